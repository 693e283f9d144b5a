"""What each land gives in one deck, and which of the deck's spells it can pay for."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from decklore.cards.card import Card
from decklore.cards.costs import ANY_MANA, SNOW, Cost, costs, mana_letters, mana_mask
from decklore.cards.kinds import is_of_kind
from decklore.cards.lands import plays_as_land
from decklore.cards.mana import Ability, mana_abilities, union

_CHOSEN_TYPE = "of the chosen type"


class Supply(NamedTuple):
    """Mana that a card gives in a deck, and the limits on its use."""

    mana: int
    fewest_lands: int
    only_for: str | None


@dataclass(frozen=True)
class Sources:
    """A deck's mana. The cards asked about need not be in the deck."""

    library: Mapping[Card, int]
    commanders: Sequence[Card]
    identity: str

    @cached_property
    def lands(self) -> dict[Card, int]:
        return {card: copies for card, copies in self.library.items() if plays_as_land(card)}

    @cached_property
    def land_supplies(self) -> Counter[frozenset[Supply]]:
        """How many lands have each set of `supplies`."""
        lands: Counter[frozenset[Supply]] = Counter()
        for land, copies in self.lands.items():
            lands[self.supplies(land)] += copies
        return lands

    @cached_property
    def spells(self) -> list[Card]:
        return [card for card in dict.fromkeys([*self.commanders, *self.library]) if costs(card)]

    @cached_property
    def needed(self) -> str:
        """The deck's colours, and `C` if a spell needs colourless mana."""
        symbols = {s for spell in self.spells for cost in costs(spell) for s in cost.symbols}
        return self.identity.strip("C") + "C" * (mana_mask("C") in symbols)

    def gives(self, card: Card) -> str:
        """The mana that a card can make or fetch here, at whatever price: letters of `WUBRGC`.

        Restricted mana counts if it can pay for at least half of the spells that need it.
        """
        return self._usable(map(self._supply, mana_abilities(card)))

    def source_of(self, card: Card) -> str:
        """The part of `gives` that can pay for a spell on its turn."""
        return self._usable(self.supplies(card))

    def counts(self) -> dict[str, int]:
        """The lands that are sources of each type of mana that the deck needs."""
        sources = Counter(
            letter
            for land, copies in self.lands.items()
            for letter in self.source_of(land) * copies
        )
        return {letter: sources[letter] for letter in self.needed or "C"}

    def supplies(self, card: Card) -> frozenset[Supply]:
        """A land's reliable mana. Lands with the same supplies pay for the same spells."""
        found = (self._supply(ability) for ability in mana_abilities(card) if ability.is_reliable)
        snow = SNOW * ("Snow" in card.supertypes)
        return frozenset(one._replace(mana=one.mana | snow) for one in found if one.mana)

    def mana_for(self, supplies: frozenset[Supply], spell: Card, cost: Cost) -> int:
        """The mask of what a land's supplies can pay towards one cost on the spell's turn."""
        return union(
            supply.mana
            for supply in supplies
            if supply.fewest_lands <= cost.mana_value and self._is_allowed(supply, spell, cost)
        )

    def swapped(self, cut: Card, add: Card) -> "Sources":
        library = dict(self.library)
        library[add] = library.get(add, 0) + 1
        library[cut] -= 1
        if not library[cut]:
            del library[cut]
        return replace(self, library=library)

    def _supply(self, ability: Ability) -> Supply:
        mana = self._borrowed(ability.borrows) if ability.borrows else ability.mana
        if ability.own_colours:
            mana &= mana_mask(self.identity.strip("C"))
        if ability.needs and not any(is_of_kind(card, ability.needs) for card in self.library):
            mana = 0
        return Supply(mana, ability.fewest_lands, ability.only_for)

    def _borrowed(self, kind: str) -> int:
        return union(mana for land, mana in self._own_mana.items() if is_of_kind(land, kind))

    @cached_property
    def _own_mana(self) -> dict[Card, int]:
        """What each land makes by itself, for any spell."""
        return {
            land: union(
                self._supply(ability).mana | SNOW * ("Snow" in land.supertypes)
                for ability in mana_abilities(land)
                if ability.is_reliable and not ability.borrows and ability.only_for is None
            )
            for land in self.lands
        }

    def _usable(self, supplies: Iterable[Supply]) -> str:
        return mana_letters(
            union(
                supply.mana if supply.only_for is None else union(self._mostly_usable(supply))
                for supply in supplies
            )
        )

    def _mostly_usable(self, supply: Supply) -> Iterator[int]:
        every = [(spell, cost) for spell in self.spells for cost in costs(spell)]
        for mana in map(mana_mask, mana_letters(supply.mana)):
            needing = [
                (spell, cost)
                for spell, cost in every
                if any(symbol & mana for symbol in cost.symbols if symbol != ANY_MANA)
            ]
            allowed = [self._is_allowed(supply, *use) for use in needing or every]
            if 2 * sum(allowed) >= len(allowed):
                yield mana

    def _is_allowed(self, supply: Supply, spell: Card, cost: Cost) -> bool:
        if supply.only_for is None:
            return True
        if supply.only_for == "your commander":
            return spell in self.commanders
        kind = supply.only_for.replace(_CHOSEN_TYPE, self._tribe)
        return bool(kind and cost.type_line) and is_of_kind(spell, kind, cost.type_line)

    @cached_property
    def _tribe(self) -> str:
        """The creature type that a player would choose: the commonest, a commander's in a tie."""
        creatures = (spell for spell in self.spells if "Creature" in spell.types)
        types = Counter(subtype for creature in creatures for subtype in creature.subtypes)
        return max(types, key=types.__getitem__, default="creature")
