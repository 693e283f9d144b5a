"""Works out what each land gives in one deck, and which of the deck's spells it can pay for."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple

from decklore.cards.card import Card
from decklore.cards.mana.costs import MANA, SNOW, Cost, costs, mana_letters, mana_mask, union
from decklore.cards.mana.lands import lands_to_enter, plays_as_land
from decklore.cards.mana.production import Ability, Filter, mana_abilities
from decklore.cards.text.card_kinds import is_of_kind

_CHOSEN_TYPE = "of the chosen type"


class Supply(NamedTuple):
    """A supply is the mana that one ability gives in a deck, with the limits on its use."""

    mana: int
    fewest_lands: int
    only_for: str | None
    first_turn: int = 1
    """This is the first turn on which the ability can work, with one land played each turn."""
    needs: str = ""
    """This names the kind of permanent without which the ability gives nothing."""
    filter: Filter | None = None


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
    _supplies: dict[Card, Land] = field(default_factory=dict, compare=False)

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
        return self._usable(self.supply(card, ability) for ability in mana_abilities(card))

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
        if card not in self._supplies:
            abilities = mana_abilities(card)
            self._supplies[card] = _reliable(card, (self.supply(card, one) for one in abilities))
        return self._supplies[card]

    def mana_for(self, supplies: Land, spell: Card, cost: Cost) -> int:
        """Return the mask of the mana that a land can put towards a cost on the spell's turn.

        The other lands that its abilities need are taken to be in play.
        """
        return union(supply.mana for supply in supplies if self.may_pay(supply, spell, cost))

    def may_pay(self, supply: Supply, spell: Card, cost: Cost) -> bool:
        """Return whether a supply comes in time for a spell, and may be spent on it."""
        is_in_time = supply.first_turn <= (cost.mana_value or 1)
        return is_in_time and self._is_allowed(supply.only_for, spell, cost)

    def with_chosen_type(self, kind: str) -> str:
        """Put the deck's own creature type in the place of "the chosen type" in a phrase."""
        return kind.replace(_CHOSEN_TYPE, self._tribe)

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
            + ([add] if counts_as(add, kind) else [])
            for kind, cards in self._kinds.items()
        }
        after = Sources(library, self.commanders, self.identity, kinds)
        lost, gained = [self.supplies(cut)], [after.supplies(add)]
        changed = {kind for kind in kinds if counts_as(cut, kind) or counts_as(add, kind)}
        for land, had in before.items():
            kinds_used = (kind for one in mana_abilities(land) for kind in (one.borrows, one.needs))
            if not changed.isdisjoint(kinds_used) and (has := after.supplies(land)) != had:
                copies = self.library[land] - (land == cut)
                lost, gained = lost + [had] * copies, gained + [has] * copies
        return lost, gained

    @cached_property
    def _dependent_supplies(self) -> dict[Card, Land]:
        return {land: self.supplies(land) for land in self.lands if _depends_on_others(land)}

    def supply(self, card: Card, ability: Ability) -> Supply:
        """Return what one of a card's abilities gives in this deck."""
        mana = self._borrowed(ability) if ability.borrows else ability.mana
        supply = _supply(card, ability, mana, self.identity)
        if not ability.needs or ability.is_free_when_new:
            return supply
        commanders = [one for one in self.commanders if is_of_kind(one, ability.needs)]
        if not (needed := [*self.of_kind(ability.needs), *commanders]):
            return supply._replace(mana=0)
        # What the ability needs takes a land drop or an earlier turn's mana.
        turn = 1 + max(1, int(min(one.mana_value for one in needed)))
        return supply._replace(first_turn=max(turn, supply.first_turn))

    def of_kind(self, kind: str) -> list[Card]:
        """Return the library's cards that are of a kind when they are in play."""
        if kind not in self._kinds:
            self._kinds[kind] = [card for card in self.library if counts_as(card, kind)]
        return self._kinds[kind]

    def found_by(self, ability: Ability) -> list[Card]:
        """Return the library's lands whose mana an ability can borrow."""
        kind = ability.borrows
        return [one for one in self.of_kind(kind) if plays_as_land(one) and is_of_kind(one, kind)]

    def finders(self, land: Card) -> int:
        """Count the deck's fetch lands that can find a land."""
        return sum(
            copies
            for other, copies in self.lands.items()
            if any(
                ability.borrows_by == "fetching" and is_of_kind(land, ability.borrows)
                for ability in mana_abilities(other)
            )
        )

    def _borrowed(self, ability: Ability) -> int:
        """Return the mask of the mana that an ability gets from the deck's other lands."""
        lands = self.found_by(ability)
        if ability.borrows_by == "mirroring":
            return ability.mana & union(could_produce(land, self.identity) for land in lands)
        return union(
            mana
            for land in lands
            for mana, needs in _lent(land, self.identity)
            if not needs or self.of_kind(needs)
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
        kind = self.with_chosen_type(only_for)
        return bool(kind and cost.type_line) and is_of_kind(spell, kind, cost.type_line)

    @cached_property
    def _tribe(self) -> str:
        """Return the deck's commonest creature type, preferring a commander's in a tie."""
        creatures = (spell for spell in self.spells if "Creature" in spell.types)
        types = Counter(subtype for creature in creatures for subtype in creature.subtypes)
        return max(types, key=types.__getitem__, default="creature")


@cache
def counts_as(card: Card, kind: str) -> bool:
    """Return whether a card is of a kind in play, where it has any land type that it grants."""
    if not card.is_land:
        return is_of_kind(card, kind)
    granted = [ability.land_type for ability in mana_abilities(card)]
    return is_of_kind(card, kind, " ".join([card.type_line.partition(" // ")[0], *granted]))


@cache
def could_produce(land: Card, identity: str) -> int:
    """Return the mask of the mana that a land could produce, whatever it costs (rule 106.7)."""
    return union(
        _supply(land, ability, ability.mana, identity).mana
        for ability in mana_abilities(land)
        if not ability.borrows and not ability.is_by_chance
    )


@cache
def _supply(card: Card, ability: Ability, mana: int, identity: str) -> Supply:
    if ability.own_colours:
        mana &= mana_mask(identity.strip("C"))
    needs_another = bool(ability.filter) or ability.borrows_by in ("copying", "mirroring")
    other_lands = max(lands_to_enter(card), ability.price, int(needs_another))
    return Supply(
        mana,
        ability.fewest_lands,
        ability.only_for,
        first_turn=max(ability.fewest_lands, 1 + other_lands),
        needs="" if ability.is_free_when_new else ability.needs,
        filter=ability.filter,
    )


def snow_mana(card: Card) -> int:
    return SNOW if "Snow" in card.supertypes else 0


def _reliable(card: Card, supplies: Iterable[Supply]) -> Land:
    """Keep the supplies of a card's reliable abilities. `supplies` has one for each ability."""
    snow = snow_mana(card)
    return frozenset(
        supply._replace(mana=supply.mana | snow)
        for ability, supply in zip(mana_abilities(card), supplies, strict=True)
        if ability.is_reliable and supply.mana
    )


@cache
def _depends_on_others(card: Card) -> bool:
    return any(ability.borrows or ability.needs for ability in mana_abilities(card))


@cache
def _own_supplies(card: Card, identity: str) -> Land:
    return _reliable(card, (_supply(card, one, one.mana, identity) for one in mana_abilities(card)))


@cache
def _lent(card: Card, identity: str) -> list[tuple[int, str]]:
    """Return the mana that a card gives to a land that fetches or copies it, with its `needs`."""
    snow = snow_mana(card)
    return [
        (_supply(card, ability, ability.mana, identity).mana | snow, ability.needs)
        for ability in mana_abilities(card)
        if ability.is_reliable and not ability.borrows and ability.only_for is None
    ]
