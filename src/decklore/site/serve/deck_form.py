"""The deck page's form. It holds all of a visit's state, so that the server holds none."""

from collections import Counter
from dataclasses import replace
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from decklore.advice.limits import Limits
from decklore.cards.card import Card
from decklore.cards.catalog import Catalog
from decklore.corpus.arguments import LimitArguments
from decklore.decks.rules import Deck, copy_limit
from decklore.errors import InputError

_MOST_DECISIONS = 1_000
_MOST_EDITED_CARDS = 10
"""An edited list with more new names than this counts as a different deck."""

_Value = TypeVar("_Value")


class Decision(Struct, frozen=True, array_like=True):
    kind: Literal["take", "keep", "refuse"]
    """`take` swaps `card` in for `cut`, `keep` requires `card`, and `refuse` never offers it."""
    card: str
    cut: str = ""


Decisions = Annotated[list[Decision], Meta(max_length=_MOST_DECISIONS)]


class DecisionHistory(Struct):
    commanders: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    """The names in the list that the decisions were made about."""
    decisions: Decisions = field(default_factory=list)
    had: list[str] | None = None
    """The cards that the player had before a brew, if there was one."""

    @property
    def owned(self) -> list[str]:
        return self.listed if self.had is None else self.had

    @property
    def is_brewed(self) -> bool:
        return self.had == []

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
            return DecisionHistory(commanders, listed, self.decisions, self.had)
        return DecisionHistory(commanders, listed)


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
    history: str = "{}"

    # The buttons. Only the one that was pressed has a value.
    do: str = ""
    """The action that was asked for: `check`, `precon`, `brew` or `fill`."""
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
    """Keep and exclude cards so that advice undoes no decision. The last one on a card counts."""
    wanted: dict[Card, bool] = {}
    for decision in decisions:
        card = catalog.require(decision.card)
        if decision.kind == "take":
            swap = {catalog.require(decision.cut): False, card: True}
            wanted |= {one: swap[one] for one in swap if not one.is_basic}
        else:
            wanted[card] = decision.kind == "keep"
    keep = frozenset(card for card in wanted if wanted[card])
    # To exclude a card of the deck would cut every copy of it.
    return replace(limits, keep=keep, exclude=frozenset(wanted) - keep - {*deck.with_companion})


def _decoded(text: str, kind: type[_Value]) -> _Value:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError("the page's record of your swaps was damaged, and is cleared.") from error
