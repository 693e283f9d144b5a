"""Works out which of a deck's spells can be paid for with mana that has a restriction on it."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from decklore.cards.card import Card
from decklore.cards.mana.costs import MANA, Cost, costs, mana_mask
from decklore.cards.text.card_kinds import is_of_kind

_CHOSEN_TYPE = "of the chosen type"


class Face(NamedTuple):
    """A face of a spell that could be cast, reduced to what decides whether lands pay for it."""

    symbols: tuple[int, ...]
    turn: int
    restrictions_met: frozenset[str]
    """These are the restrictions on mana that the face meets, of those that were asked about."""


class Spending:
    """Answers questions about a deck's spells. The answers stay true while its lands change."""

    def __init__(self, spells: Sequence[Card], commanders: Sequence[Card]) -> None:
        self._spells, self._commanders = spells, commanders
        self._mostly_usable: dict[str, int] = {}
        self._alike: dict[frozenset[str], dict[tuple[Face, ...], list[Card]]] = {}

    def alike(self, restrictions: frozenset[str]) -> dict[tuple[Face, ...], list[Card]]:
        """Group the spells that lands with these restrictions pay for in the same way."""
        if restrictions not in self._alike:
            groups: dict[tuple[Face, ...], list[Card]] = {}
            for spell in self._spells:
                groups.setdefault(self.faces(spell, restrictions), []).append(spell)
            self._alike[restrictions] = groups
        return self._alike[restrictions]

    def faces(self, spell: Card, restrictions: frozenset[str]) -> tuple[Face, ...]:
        return tuple(
            Face(
                cost.symbols,
                cost.mana_value or 1,
                frozenset(one for one in restrictions if self._is_allowed(one, spell, cost)),
            )
            for cost in costs(spell)
        )

    def mostly_usable(self, only_for: str) -> int:
        """Return the mask of the mana types that a restriction leaves mostly usable.

        A type is mostly usable if it may pay for at least half of the spells that need it.
        """
        if only_for not in self._mostly_usable:
            allowed = [
                (cost, self._is_allowed(only_for, spell, cost))
                for spell in self._spells
                for cost in costs(spell)
            ]
            usable = 0
            for mana in map(mana_mask, MANA):
                needing = [may for cost, may in allowed if cost.coloured & mana] or [
                    may for _, may in allowed
                ]
                if 2 * sum(needing) >= len(needing):
                    usable |= mana
            self._mostly_usable[only_for] = usable
        return self._mostly_usable[only_for]

    def with_chosen_type(self, kind: str) -> str:
        """Put the deck's own creature type in the place of "the chosen type" in a phrase."""
        return kind.replace(_CHOSEN_TYPE, self._tribe)

    def _is_allowed(self, only_for: str, spell: Card, cost: Cost) -> bool:
        if only_for == "your commander":
            return spell in self._commanders
        kind = self.with_chosen_type(only_for)
        return bool(kind and cost.type_line) and is_of_kind(spell, kind, cost.type_line)

    @cached_property
    def _tribe(self) -> str:
        """Return the deck's commonest creature type, preferring a commander's in a tie."""
        creatures = (spell for spell in self._spells if "Creature" in spell.types)
        types = Counter(subtype for creature in creatures for subtype in creature.subtypes)
        leading = [subtype for card in self._commanders for subtype in card.subtypes]
        in_order = [subtype for subtype in (*leading, *sorted(types)) if subtype in types]
        return max(in_order, key=types.__getitem__, default="creature")


@lru_cache(maxsize=16)
def shared_spending(spells: tuple[Card, ...], commanders: tuple[Card, ...]) -> Spending:
    """Return one `Spending` for all the decks that a search for better lands goes through."""
    return Spending(spells, commanders)
