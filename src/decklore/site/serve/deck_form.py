"""The deck page's form. It holds all of a visit's state, so that the server holds none."""

from collections import Counter
from dataclasses import replace
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from decklore.advice.limits import Limits
from decklore.cards.card import DECK_SIZE, Card
from decklore.cards.catalog import Catalog
from decklore.corpus.arguments import LimitArguments
from decklore.decks.record import MAX_QUANTITY
from decklore.decks.rules import Deck, copy_limit
from decklore.errors import InputError

_MOST_DECISIONS = 1_000
_MOST_EDITED_CARDS = 10
"""An edited list with more new names than this counts as a different deck."""

_Value = TypeVar("_Value")


class Decision(Struct, frozen=True, array_like=True):
    kind: Literal["take", "keep", "refuse", "resize"]
    """`take` swaps `card` in for `cut`, `keep` requires `card`, and `refuse` never offers it.

    `resize` fills or trims the deck to 100 cards, by its `changes`.
    """
    card: str = ""
    cut: str = ""
    changes: tuple[tuple[str, Annotated[int, Meta(ge=-MAX_QUANTITY, le=DECK_SIZE)]], ...] = ()
    """Each card's name, with the copies that it gains or, if negative, loses."""


Decisions = Annotated[list[Decision], Meta(max_length=_MOST_DECISIONS)]


class DecisionHistory(Struct):
    commanders: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    """The names in the list that the decisions were made about."""
    decisions: Decisions = field(default_factory=list)
    is_brewed: bool = False
    """Whether the list came from a brew, so that its cards are still to buy."""
    named: str = ""
    """The text of the commander's field when the list was last read."""

    def has_commanders_of(self, deck: Deck) -> bool:
        return self.commanders == [card.name for card in deck.commanders]

    def has_list_of(self, deck: Deck) -> bool:
        return len({card.name for card in deck.cards} - {*self.listed}) <= _MOST_EDITED_CARDS

    def about(self, deck: Deck) -> "DecisionHistory":
        """Return the history for this deck.

        It survives small edits, but a new deck starts afresh.
        """
        commanders, listed = ([c.name for c in cards] for cards in (deck.commanders, deck.cards))
        if not self.listed or (self.has_commanders_of(deck) and self.has_list_of(deck)):
            return DecisionHistory(commanders, listed, self.decisions, self.is_brewed)
        return DecisionHistory(commanders, listed)

    def for_new_brew(self, start: Deck, catalog: Catalog) -> "DecisionHistory":
        """Return the history for a brew. Another brew for the same commanders keeps the choices.

        A swap means nothing in a new list, so it becomes a card to keep and one to refuse.
        """
        is_again = self.is_brewed and self.has_commanders_of(start)
        wanted = _wanted_cards(self.decisions if is_again else [], catalog)
        decisions = [Decision("keep" if wanted[card] else "refuse", card.name) for card in wanted]
        return DecisionHistory(decisions=decisions[:_MOST_DECISIONS], is_brewed=True)


class Form(Struct):
    """The form's fields, as the text that was typed into them."""

    text: str = ""
    commander: str = ""
    precon: str = ""
    brew: str = ""
    budget: str = ""
    currency: str = "usd"
    bracket: str = ""
    format: str = ""
    theme: str = ""
    history: str = "{}"

    # The buttons. Only the one that was pressed has a value.
    do: str = ""
    """The action that was asked for: `check`, `precon`, `brew`, `rebrew` or `fill`."""
    choose: str = ""
    """The commander that was picked from the candidates."""
    respell: str = ""
    """A correction, as JSON: the line's number, the misspelt name, and the right name."""
    decide: str = ""
    """The decisions to add to the history, as JSON."""
    undo: str = ""
    """The position of the decision to undo, or `all`."""

    def limits(self) -> LimitArguments:
        try:
            budget = float(self.budget) if self.budget.strip() else None
            bracket = int(self.bracket) if self.bracket else None
        except ValueError as error:
            raise InputError("the budget and the bracket must be numbers, such as 3.") from error
        return LimitArguments(
            format=self.format or None, budget=budget, currency=self.currency, bracket=bracket
        )

    def history_now(self) -> DecisionHistory:
        """Return the history with the decisions that the pressed button adds or undoes."""
        history = _decoded(self.history, DecisionHistory)
        kept = [
            one for at, one in enumerate(history.decisions) if self.undo not in (str(at), "all")
        ]
        history.decisions = (kept + _decoded(self.decide or "[]", list[Decision]))[:_MOST_DECISIONS]
        return history

    def respelled(self) -> str:
        if not self.respell:
            return self.text
        number, wrong, right = _decoded(self.respell, tuple[int, str, str])
        return "\n".join(
            line.replace(wrong, right, 1) if at == number else line
            for at, line in enumerate(self.text.split("\n"), start=1)
        )


def replay(deck: Deck, decisions: list[Decision], catalog: Catalog) -> tuple[Deck, list[Decision]]:
    """Return the deck after the swaps that were taken, and the decisions that still apply."""
    library, standing = Counter(deck.library), []
    for decision in decisions:
        if decision.kind == "resize":
            found = ((catalog.find(name), copies) for name, copies in decision.changes)
            changes = {card: copies for card, copies in found if card}
            # It no longer applies once an edit of the list has put the size right.
            gain = sum(changes.values())
            missing = DECK_SIZE - deck.size + sum(deck.library.values()) - library.total()
            if gain * missing > 0:
                library.update(changes)
                library = +library
                standing.append(decision)
            continue
        card, cut = catalog.find(decision.card), catalog.find(decision.cut)
        if not card or (decision.kind != "take" and decision in standing):
            continue
        if decision.kind == "take":
            if not cut or not library[cut] or library[card] >= copy_limit(card):
                continue
            library.update({card: 1, cut: -1})
        standing.append(Decision(decision.kind, card.name, cut.name if cut else ""))
    return replace(deck, cards=library + Counter(deck.commanders)), standing


def with_decisions(
    limits: Limits, deck: Deck, decisions: list[Decision], catalog: Catalog
) -> Limits:
    """Keep and exclude cards so that advice undoes no decision."""
    wanted = _wanted_cards(decisions, catalog)
    keep = frozenset(card for card in wanted if wanted[card])
    # To exclude a card of the deck would cut every copy of it.
    return replace(limits, keep=keep, exclude=frozenset(wanted) - keep - {*deck.with_companion})


def _wanted_cards(decisions: list[Decision], catalog: Catalog) -> dict[Card, bool]:
    """Map each card that was decided on to whether it is wanted. The last decision counts."""
    wanted: dict[Card, bool] = {}
    for decision in decisions:
        card, cut = catalog.find(decision.card), catalog.find(decision.cut)
        if card and cut:
            wanted |= {one: one is card for one in (cut, card) if not one.is_basic}
        elif card:
            wanted[card] = decision.kind == "keep"
    return wanted


def _decoded(text: str, kind: type[_Value]) -> _Value:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError("the page's record of your swaps was damaged, and is cleared.") from error
