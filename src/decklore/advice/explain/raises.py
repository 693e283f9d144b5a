"""Saying when a suggestion would raise the bracket of a casual deck whose player named none."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from decklore.advice.aims.bracket import own_bracket
from decklore.advice.context import Evidence
from decklore.advice.explain.notes import Note
from decklore.advice.limits import Limits
from decklore.cards.card import Card
from decklore.decks.brackets import lowest_bracket
from decklore.decks.combos import Combo
from decklore.decks.rules import Deck


@dataclass(frozen=True)
class BracketRaises:
    before: Deck
    after: Deck
    """The deck after the plan. A suggestion may be taken with the plan or without it."""
    limits: Limits
    evidence: Evidence

    def to(self, card: Card) -> int | None:
        """Return the bracket to which adding this card would raise the deck, if it would."""
        if self._own is None:
            return None
        raised = max(
            lowest_bracket(
                {*deck.with_companion, card},
                [*held, *(combo for missing, combo in near if missing == card)],
            ).bracket
            for deck, held, near in self._combos
        )
        is_new = card in self.limits.keep or raised > self._after_plan
        return raised if raised > self._own and is_new else None

    def notes(self) -> Iterator[Note]:
        """Say if the plan raises the bracket, which only a card that the player keeps can do."""
        if self._own is not None and self._after_plan > self._own:
            yield Note(f"The cards to keep raise the deck to bracket {self._after_plan}.")

    @cached_property
    def _own(self) -> int | None:
        is_open = self.limits.bracket is None and self.limits.format == "commander"
        return own_bracket(self.before, self.evidence) if is_open else None

    @cached_property
    def _after_plan(self) -> int:
        return own_bracket(self.after, self.evidence)

    @cached_property
    def _combos(self) -> list[tuple[Deck, list[Combo], list[tuple[Card, Combo]]]]:
        """List both decks, each with the combos that it has and those that one card would add."""
        index, catalog = self.evidence.combos, self.evidence.catalog
        return [
            (deck, self.evidence.held_combos(deck), index.one_away(deck, catalog) if index else [])
            for deck in (self.before, self.after)
        ]


def raise_warning(bracket: int | None) -> str:
    return f"It would raise the deck to bracket {bracket}." if bracket else ""
