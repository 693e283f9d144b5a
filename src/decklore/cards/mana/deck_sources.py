"""Works out what each land gives in one deck, and which of the deck's spells it can pay for."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from decklore.cards.card import Card
from decklore.cards.mana.costs import SNOW, costs, mana_letters, mana_mask, union
from decklore.cards.mana.lands import lands_to_enter, plays_as_land
from decklore.cards.mana.production import Ability, Filter, mana_abilities
from decklore.cards.mana.spending import Face, Spending, shared_spending
from decklore.cards.text.card_kinds import is_of_kind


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

    def may_pay(self, face: Face) -> bool:
        """Return whether the mana comes in time for a spell, and may be spent on it."""
        is_allowed = self.only_for is None or self.only_for in face.restrictions_met
        return is_allowed and self.first_turn <= face.turn


Land = frozenset[Supply]
"""A land is reduced to its supplies, since lands with equal supplies pay for the same spells."""

Change = tuple[tuple[Land, ...], tuple[Land, ...]]
"""A change is the entries that `Sources.land_supplies` loses, and those that it gains."""


def restrictions_of(supplies: Iterable[Supply]) -> frozenset[str]:
    return frozenset(supply.only_for for supply in supplies if supply.only_for is not None)


@dataclass(frozen=True)
class Sources:
    """Answers what mana a card gives in one deck. The card asked about need not be in the deck."""

    library: Mapping[Card, int]
    commanders: Sequence[Card]
    identity: str
    _find_kind: Callable[[str], list[Card]] | None = field(default=None, compare=False)
    """This stands in for a search of the library in `of_kind`, where there is a quicker way."""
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
    def spending(self) -> Spending:
        return shared_spending(tuple(self.spells), tuple(self.commanders))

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
        if not _kinds_used(card):
            return _own_supplies(card, self.identity)
        if card not in self._supplies:
            abilities = mana_abilities(card)
            self._supplies[card] = _reliable(card, (self.supply(card, one) for one in abilities))
        return self._supplies[card]

    def swap_effects(self, swaps: Sequence[tuple[Card, Card]]) -> list[Change]:
        """Return how `land_supplies` changes with each swap of one land for another.

        Other lands may change too, since a fetch land then finds more or fewer colours. Few cuts
        affect them, so the cuts and the adds are tried apart, and together only where they must be.
        """
        dependent = {land: self.supplies(land) for land in self.lands if _kinds_used(land)}
        after = cache(self._swapped)

        @cache
        def changed(cut: Card | None, add: Card | None) -> list[tuple[Card, Land, Land]]:
            return [
                (land, had, has)
                for land, had in dependent.items()
                if (cut and _may_use(land, cut)) or (add and _may_use(land, add))
                if (has := after(cut, add).supplies(land)) != had
            ]

        cuts = {
            cut: (self.supplies(cut), self.library[cut] == 1, cut if changed(cut, None) else None)
            for cut in {cut for cut, _ in swaps}
        }
        adds = {
            add: (
                (after(None, add) if _may_use(add, add) else self).supplies(add),
                _kinds_used(add),
            )
            for add in {add for _, add in swaps}
        }
        changes = []
        for cut, add in swaps:
            (taken, is_last, missed), (given, kinds) = cuts[cut], adds[add]
            if kinds and is_last and _may_use(add, cut):
                given = after(cut, add if _may_use(add, add) else None).supplies(add)
            lost: tuple[Land, ...] = (taken,)
            gained: tuple[Land, ...] = (given,)
            for land, had, has in changed(missed, add):
                copies = self.library[land] - (land == cut)
                lost, gained = lost + (had,) * copies, gained + (has,) * copies
            changes.append((lost, gained))
        return changes

    def _swapped(self, cut: Card | None, add: Card | None) -> "Sources":
        library = dict(self.library)
        if cut:
            library[cut] -= 1
        if add:
            library[add] = library.get(add, 0) + 1
        gone = cut if cut and not library[cut] else None
        if gone:
            del library[gone]

        def of_kind(kind: str) -> list[Card]:
            cards = [card for card in self.of_kind(kind) if card != gone]
            return [*cards, add] if add and counts_as(add, kind) else cards

        return Sources(library, self.commanders, self.identity, of_kind)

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
            self._kinds[kind] = (
                self._find_kind(kind)
                if self._find_kind
                else [card for card in self.library if counts_as(card, kind)]
            )
        return self._kinds[kind]

    def found_by(self, ability: Ability) -> list[Card]:
        """Return the library's lands whose mana an ability can borrow."""
        return [one for one in self.of_kind(ability.borrows) if _is_found(one, ability.borrows)]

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
                else supply.mana & self.spending.mostly_usable(supply.only_for)
                for supply in supplies
            )
        )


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
    reliable = frozenset(
        supply._replace(mana=supply.mana | snow) if snow else supply
        for ability, supply in zip(mana_abilities(card), supplies, strict=True)
        if ability.is_reliable and supply.mana
    )
    return _interned(reliable)


@cache
def _kinds_used(card: Card) -> list[str]:
    """Return the kinds of card that a card's mana is borrowed from, or needs."""
    return [kind for one in mana_abilities(card) for kind in (one.borrows, one.needs) if kind]


@cache
def _may_use(land: Card, other: Card) -> bool:
    """Return whether a land's mana may depend on another card's being in the deck."""
    return any(counts_as(other, kind) for kind in _kinds_used(land))


@cache
def _is_found(card: Card, kind: str) -> bool:
    return plays_as_land(card) and is_of_kind(card, kind)


@lru_cache(maxsize=4096)
def _interned(land: Land) -> Land:
    """Return one object for all equal lands, since identical ones are compared far more quickly."""
    return land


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
