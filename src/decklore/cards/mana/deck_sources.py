"""Works out what each land gives in one deck, and which of the deck's spells it can pay for."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from decklore.cards.card import Card
from decklore.cards.mana.costs import MANA, SNOW, Cost, costs, mana_letters, mana_mask, union
from decklore.cards.mana.lands import plays_as_land
from decklore.cards.mana.production import Ability, mana_abilities
from decklore.cards.text.card_kinds import is_of_kind

_CHOSEN_TYPE = "of the chosen type"


class Supply(NamedTuple):
    """A supply is the mana that one ability gives in a deck, with the limits on its use."""

    mana: int
    fewest_lands: int
    only_for: str | None


Land = frozenset[Supply]
"""A land is reduced to its supplies, since lands with equal supplies pay for the same spells."""


@dataclass(frozen=True)
class Sources:
    """Answers what mana a card gives in one deck. The card asked about need not be in the deck."""

    library: Mapping[Card, int]
    commanders: Sequence[Card]
    identity: str
    _kinds: dict[str, list[Card]] = field(default_factory=dict, compare=False)
    """This caches the library's cards of each kind that a land's ability names."""
    _sources: dict[Card, str] = field(default_factory=dict, compare=False)

    @cached_property
    def lands(self) -> dict[Card, int]:
        return {card: copies for card, copies in self.library.items() if plays_as_land(card)}

    @cached_property
    def land_supplies(self) -> Counter[Land]:
        """Count the deck's lands by their `supplies`."""
        lands: Counter[Land] = Counter()
        for land, copies in self.lands.items():
            lands[self.supplies(land)] += copies
        return lands

    @cached_property
    def spells(self) -> list[Card]:
        return [card for card in dict.fromkeys([*self.commanders, *self.library]) if costs(card)]

    @cached_property
    def needed(self) -> str:
        """Return the deck's colours, followed by `C` if a spell needs colourless mana."""
        symbols = {s for spell in self.spells for cost in costs(spell) for s in cost.symbols}
        return self.identity.strip("C") + ("C" if mana_mask("C") in symbols else "")

    def gives(self, card: Card) -> str:
        """Return the mana that a card can make or fetch in this deck at any cost, as `WUBRGC`.

        Restricted mana counts if it can pay for at least half of the spells that need it.
        """
        return self._usable(map(self._supply, mana_abilities(card)))

    def source_of(self, card: Card) -> str:
        """Return the part of `gives` that can pay for a spell on its turn."""
        if card not in self._sources:
            self._sources[card] = self._usable(self.supplies(card))
        return self._sources[card]

    def counts(self) -> dict[str, int]:
        """Count the lands that are sources of each type of mana that the deck needs."""
        sources = Counter(
            letter
            for land, copies in self.lands.items()
            for letter in self.source_of(land) * copies
        )
        return {letter: sources[letter] for letter in self.needed or "C"}

    def supplies(self, card: Card) -> Land:
        """Return the mana that a land gives without extra mana, a sacrifice or luck."""
        if not _depends_on_others(card):
            return _own_supplies(card, self.identity)
        return _reliable(card, map(self._supply, mana_abilities(card)))

    def mana_for(self, supplies: Land, spell: Card, cost: Cost) -> int:
        """Return the mask of the mana that a land can put towards a cost on the spell's turn."""
        return union(
            supply.mana
            for supply in supplies
            if supply.fewest_lands <= cost.mana_value
            and self._is_allowed(supply.only_for, spell, cost)
        )

    def swap_effect(self, cut: Card, add: Card) -> tuple[list[Land], list[Land]]:
        """Return the entries that `land_supplies` loses and gains if one land replaces another.

        Other lands may change too, since a fetch land then finds more or fewer colours.
        """
        library = {**self.library, cut: self.library[cut] - 1}
        library[add] = library.get(add, 0) + 1
        if not library[cut]:
            del library[cut]
        before = self._dependent_supplies
        kinds = {
            kind: [card for card in cards if card != cut or cut in library]
            + ([add] if is_of_kind(add, kind) else [])
            for kind, cards in self._kinds.items()
        }
        after = Sources(library, self.commanders, self.identity, kinds)
        lost, gained = [self.supplies(cut)], [after.supplies(add)]
        for land, had in before.items():
            if (has := after.supplies(land)) != had:
                copies = self.library[land] - (land == cut)
                lost, gained = lost + [had] * copies, gained + [has] * copies
        return lost, gained

    @cached_property
    def _dependent_supplies(self) -> dict[Card, Land]:
        return {land: self.supplies(land) for land in self.lands if _depends_on_others(land)}

    def _supply(self, ability: Ability) -> Supply:
        if ability.needs and not self._of_kind(ability.needs):
            return _supply(ability, 0, self.identity)
        mana = self._borrowed(ability.borrows) if ability.borrows else ability.mana
        return _supply(ability, mana, self.identity)

    def _of_kind(self, kind: str) -> list[Card]:
        if kind not in self._kinds:
            self._kinds[kind] = [card for card in self.library if is_of_kind(card, kind)]
        return self._kinds[kind]

    def _borrowed(self, kind: str) -> int:
        """Return the mask of the unrestricted mana that the deck's lands of one kind make."""
        return union(
            mana
            for card in self._of_kind(kind)
            for mana, needs in _lent(card, self.identity)
            if not needs or self._of_kind(needs)
        )

    def _usable(self, supplies: Iterable[Supply]) -> str:
        return mana_letters(
            union(
                supply.mana
                if supply.only_for is None
                else supply.mana & self._mostly_usable(supply.only_for)
                for supply in supplies
            )
        )

    def _mostly_usable(self, only_for: str) -> int:
        """Return the mask of the mana types that a restriction leaves mostly usable.

        A type is mostly usable if it may pay for at least half of the spells that need it.
        """
        allowed = [
            (cost, self._is_allowed(only_for, spell, cost))
            for spell in self.spells
            for cost in costs(spell)
        ]
        usable = 0
        for mana in map(mana_mask, MANA):
            needing = [may for cost, may in allowed if cost.coloured & mana] or [
                may for _, may in allowed
            ]
            if 2 * sum(needing) >= len(needing):
                usable |= mana
        return usable

    def _is_allowed(self, only_for: str | None, spell: Card, cost: Cost) -> bool:
        if only_for is None:
            return True
        if only_for == "your commander":
            return spell in self.commanders
        kind = only_for.replace(_CHOSEN_TYPE, self._tribe)
        return bool(kind and cost.type_line) and is_of_kind(spell, kind, cost.type_line)

    @cached_property
    def _tribe(self) -> str:
        """Return the deck's commonest creature type, preferring a commander's in a tie."""
        creatures = (spell for spell in self.spells if "Creature" in spell.types)
        types = Counter(subtype for creature in creatures for subtype in creature.subtypes)
        return max(types, key=types.__getitem__, default="creature")


def _supply(ability: Ability, mana: int, identity: str) -> Supply:
    if ability.own_colours:
        mana &= mana_mask(identity.strip("C"))
    return Supply(mana, ability.fewest_lands, ability.only_for)


def _snow(card: Card) -> int:
    return SNOW if "Snow" in card.supertypes else 0


def _reliable(card: Card, supplies: Iterable[Supply]) -> Land:
    """Keep the supplies of a card's reliable abilities. `supplies` has one for each ability."""
    snow = _snow(card)
    return frozenset(
        Supply(supply.mana | snow, supply.fewest_lands, supply.only_for)
        for ability, supply in zip(mana_abilities(card), supplies, strict=True)
        if ability.is_reliable and supply.mana
    )


@cache
def _depends_on_others(card: Card) -> bool:
    return any(ability.borrows or ability.needs for ability in mana_abilities(card))


@cache
def _own_supplies(card: Card, identity: str) -> Land:
    return _reliable(card, (_supply(one, one.mana, identity) for one in mana_abilities(card)))


@cache
def _lent(card: Card, identity: str) -> list[tuple[int, str]]:
    """Return the mana that a card gives to a land that fetches or copies it, with its `needs`."""
    if not plays_as_land(card):
        return []
    snow = _snow(card)
    return [
        (_supply(ability, ability.mana, identity).mana | snow, ability.needs)
        for ability in mana_abilities(card)
        if ability.is_reliable and not ability.borrows and ability.only_for is None
    ]
