"""Swapping lands one at a time on the exact `castable`, which the solver only estimates."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from decklore.advice.castable.chance import swap_gains_by_group
from decklore.advice.castable.priorities import Standing, most_commander_gain
from decklore.advice.choose.solver import Option, Programme
from decklore.cards.card import Card
from decklore.cards.mana.land_modes import needs_other_lands
from decklore.decks.rules import Deck

_LEAST_GAIN = 0.01
_ROUNDING = 1e-9
_PRICE_STEPS = (0, 0.5, 2, 8)
"""Of the lands that give the same mana, the best one between each two of these prices is tried."""

_Swap = tuple[Option, Option]


def polish_lands(deck: Deck, programme: Programme, colour_weight: float) -> Deck:
    """Make the best swap that the programme allows, until none raises the deck's value."""
    search = _Search(programme, colour_weight, refused=set())
    helpful: Collection[_Swap] = ()
    while True:
        # Few swaps help, so all are tried again only when those that did are used up.
        better, promising = search.step(deck, helpful)
        if not (better or helpful):
            return deck
        deck, helpful = (better, promising) if better else (deck, ())


def land_upgrades(deck: Deck, programme: Programme, colour_weight: float) -> Iterator[Deck]:
    """Yield the deck after each swap: first the free ones, then those that gain most for the money.

    Once a land has been bought, no swap lowers the mean `castable` or that of a commander. The
    order does not depend on a budget, so a larger one only goes further along it.
    """
    upgrade: _Upgrade | None = _Upgrade(deck, has_bought=False, refused=frozenset())
    while upgrade and (upgrade := _next_upgrade(upgrade, programme, colour_weight)):
        yield upgrade.deck


class _Upgrade(NamedTuple):
    """A point on the way of `land_upgrades`, with all that the next step depends on."""

    deck: Deck
    has_bought: bool
    refused: frozenset[_Swap]


@lru_cache(maxsize=128)
def _next_upgrade(last: _Upgrade, programme: Programme, colour_weight: float) -> _Upgrade | None:
    """Take one step. Steps are kept, since another budget for a deck follows the same ones."""
    refused = set(last.refused)
    search = _Search(programme, colour_weight, refused, is_thrifty=True, has_bought=last.has_bought)
    deck, _ = search.step(last.deck)
    return _Upgrade(deck, search.has_bought, frozenset(refused)) if deck else None


@dataclass
class _Search:
    programme: Programme
    colour_weight: float
    refused: set[_Swap]
    """The swaps that seemed to help, but did not when they were counted exactly."""
    is_thrifty: bool = False
    has_bought: bool = False

    def step(
        self, deck: Deck, only: Collection[_Swap] = ()
    ) -> tuple[Deck | None, Collection[_Swap]]:
        """Return the deck after its best swap, if any helps, and all the swaps that seemed to."""
        swaps = _swaps(deck, self.programme, self.refused)
        standing = Standing.of(deck)
        gains = self._estimates(deck, standing, [one for one in swaps if not only or one in only])
        return self._first_confirmed(deck, standing, gains), gains

    def _estimates(self, deck: Deck, standing: Standing, swaps: list[_Swap]) -> dict[_Swap, float]:
        """Return the swaps that seem to help, each with its gain."""
        cards = [(cut.card, add.card) for cut, add in swaps]
        groups = [deck.sources.spells, *([card] for card in standing.commanders)]
        means, *others = swap_gains_by_group(deck, cards, groups)
        leaders = dict(zip(standing.commanders, others, strict=True))
        # Most swaps fall short even with the most that their gains could be worth.
        values = np.array([add.value - cut.value for cut, add in swaps])
        most = self.colour_weight * (means + most_commander_gain(others)) + values
        gains = {}
        for place in np.flatnonzero(most >= _LEAST_GAIN - _ROUNDING).tolist():
            chances = {card: standing.commanders[card] + leaders[card][place] for card in leaders}
            after = Standing(standing.mean + means[place], chances)
            if (gain := self._gain(swaps[place], standing, after)) >= _LEAST_GAIN:
                gains[swaps[place]] = gain
        return gains

    def _first_confirmed(
        self, deck: Deck, standing: Standing, gains: dict[_Swap, float]
    ) -> Deck | None:
        """Make the best swap that still helps when counted exactly, and note those refused."""
        overrated: set[Card] = set()
        for cut, add in sorted(gains, key=lambda swap: self._rank(swap, gains[swap]), reverse=True):
            if overrated.isdisjoint((cut.card, add.card)):
                cards = Counter(deck.cards) + Counter([add.card]) - Counter([cut.card])
                swapped = replace(deck, cards=cards)
                after = Standing.of(swapped)
                if self._gain((cut, add), standing, after) >= _LEAST_GAIN:
                    self.has_bought |= add.price > cut.price
                    return swapped
                # The estimate was wrong about one of the two, and would be for its other swaps.
                overrated.add(add.card if needs_other_lands(add.card) else cut.card)
            self.refused.add((cut, add))
        return None

    def _gain(self, swap: _Swap, before: Standing, after: Standing) -> float:
        """Return what a swap adds to the deck's value, or 0 if it costs colours that it may not."""
        cut, add = swap
        if self.is_thrifty:
            changes = [after.mean - before.mean]
            if self.has_bought or add.price > cut.price:
                changes += [after.commanders[c] - chance for c, chance in before.commanders.items()]
            elif any(after.commanders[c] > before.commanders[c] for c in before.hard_to_cast):
                changes = []
            if any(change < -_ROUNDING for change in changes):
                return 0
        return self.colour_weight * (after.score - before.score) + add.value - cut.value

    def _rank(self, swap: _Swap, gain: float) -> tuple[bool, float]:
        cost = swap[1].price - swap[0].price
        return (False, gain / cost) if self.is_thrifty and cost > 0 else (True, gain)


def _swaps(deck: Deck, programme: Programme, refused: Collection[_Swap]) -> list[_Swap]:
    taken = programme.split(deck.library)
    lands = programme.lands
    cuts = sorted((one for one in lands if taken[one] > one.fewest), key=lambda one: -one.value)
    adds = sorted((one for one in lands if taken[one] < one.most), key=lambda one: one.value)
    allows, best_adds = programme.swap_check(taken), _one_of_a_kind(adds, deck)
    colours = {one: {*deck.sources.source_of(one.card)} for one in (*cuts, *best_adds)}
    plain = [(one, colours[one]) for one in best_adds if _is_plain(one.card, deck)]
    offers = [
        (
            add,
            colours[add],
            [one for one, has in plain if has > colours[add] and _outdoes(one, add)],
        )
        for add in best_adds
    ]
    swaps = []
    for cut in _one_of_a_kind(cuts, deck):
        had, is_refused = colours[cut], {add for other, add in refused if other == cut}.__contains__
        tried = {
            add: better
            for add, has, better in offers
            # A land with a type may help by being fetchable.
            if (add.value > cut.value or add.card.subtypes or not had >= has)
            and add.card != cut.card
            and not is_refused(add)
            and allows(cut, add)
        }
        swaps += [(cut, add) for add, better in tried.items() if tried.keys().isdisjoint(better)]
    return swaps


def _outdoes(one: Option, other: Option) -> bool:
    """Return whether a plain land with more colours than another is as good in every other way."""
    return one.value >= other.value and one.price <= other.price and not other.card.subtypes


def _is_plain(land: Card, deck: Deck) -> bool:
    """Return whether a land gives its colours to every spell, from the first turn and alone."""
    supplies = deck.sources.supplies(land)
    return all(supply.only_for is None and supply.first_turn == 1 for supply in supplies)


def _one_of_a_kind(best_last: Iterable[Option], deck: Deck) -> Collection[Option]:
    """Keep only the best of the lands that give the same mana in the same way, at a like price."""
    return {
        (
            deck.sources.source_of(one.card),
            one.card.is_basic,
            _is_plain(one.card, deck),
            bisect_left(_PRICE_STEPS, one.price),
        ): one
        for one in best_last
    }.values()
