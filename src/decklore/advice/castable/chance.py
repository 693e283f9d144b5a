"""`castable`: the chance that a deck's lands can pay for a spell on its turn.

It counts the lands among the cards seen by then, given that there are as many as the turn. There
is no mulligan and no ramp, and tapped lands count.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain
from statistics import fmean
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from decklore.advice.castable.linked_lands import LinkedLands
from decklore.advice.castable.payments import (
    DECIMALS,
    Kind,
    Symbols,
    chance_to_pay,
    coloured_symbols,
    draw_weights,
    is_quick,
    land_kinds,
    swap_changes,
)
from decklore.cards.card import Card
from decklore.cards.mana.costs import union
from decklore.cards.mana.deck_sources import Land, restrictions_of
from decklore.cards.mana.spending import Face
from decklore.decks.rules import Deck

OPENING_HAND = 7


_Value = TypeVar("_Value")
_Reduced = tuple[tuple[tuple[Kind, ...], ...], NDArray[np.intp]]
"""The distinct cuts or adds, as kinds of land, and the place of each swap's among them."""


class LandMana:
    """Says what each of some lands can pay of a spell, taking the lands that it needs as given."""

    def __init__(self, lands: Iterable[Land]) -> None:
        self.lands = list(lands)
        self.restrictions = restrictions_of(chain(*self.lands))
        self._last_turn = max((one.first_turn for one in chain(*self.lands)), default=1)
        self._masks: dict[tuple[int, frozenset[str]], list[int]] = {}

    def kinds(self, faces: Sequence[Face], symbols: Symbols) -> tuple[Kind, ...]:
        """Return, for each land, which of `symbols` it can pay when it is spent on the faces."""
        return land_kinds(symbols, map(self._masks_for, faces))

    def uncertain_symbols(self, faces: Sequence[Face]) -> Symbols:
        """Return the symbols of each face that the lands might fail to pay.

        Enough lands are assumed, so generic symbols count only if some land gives no mana for it.
        """
        return tuple(
            coloured_symbols(face.symbols) if all(self._masks_for(face)) else face.symbols
            for face in faces
        )

    def _masks_for(self, face: Face) -> list[int]:
        key = min(face.turn, self._last_turn), face.restrictions_met
        if key not in self._masks:
            plain = Face((), *key)
            self._masks[key] = [_mana_for(land, plain) for land in self.lands]
        return self._masks[key]


@lru_cache(maxsize=128)
def castable(deck: Deck) -> Mapping[Card, float]:
    """Return the chance for each spell and commander. It is 0 if the deck has too few lands."""
    sources, library = deck.sources, deck.size - len(deck.commanders)
    linked, mana = LinkedLands.of(sources), LandMana(sources.land_supplies.elements())
    chances: dict[Card, float] = {}
    for faces, spells in sources.spending.alike(mana.restrictions | linked.restrictions).items():
        turn = faces[0].turn
        weights = draw_weights(len(mana.lands), library, OPENING_HAND + turn, turn)
        if (chance := linked.chance(faces, weights)) is None:
            symbols = mana.uncertain_symbols(faces)
            chance = chance_to_pay(symbols, mana.kinds(faces, symbols), weights)
        chances |= dict.fromkeys(spells, chance)
    return chances


def mean_castable(deck: Deck) -> float:
    """Return the mean chance over the distinct spells, or 1 for a deck that has none."""
    return fmean(castable(deck).values() or [1.0])


def swap_gains(deck: Deck, swaps: Sequence[tuple[Card, Card]]) -> list[float]:
    """Return how much each swap of one land for another would raise `mean_castable`."""
    gains: list[float] = swap_gains_by_group(deck, swaps, [deck.sources.spells])[0].tolist()
    return gains


def swap_gains_by_group(
    deck: Deck, swaps: Sequence[tuple[Card, Card]], groups: Sequence[Collection[Card]]
) -> NDArray[np.float64]:
    """Return, by group of spells and by land swap, the rise in the group's mean `castable`.

    The other lands change with it: a fetch land may find more, or less. The spells stay the same.
    A cost with two symbols of every colour would take seconds, and counts as unchanged. A land that
    needs another beside it is taken to have it, so with such lands the gains are estimates.
    """
    gains = np.zeros((len(groups), len(swaps)))
    if not swaps:
        return gains
    changes, held = deck.sources.swap_effects(swaps), list(deck.sources.land_supplies.elements())
    cuts, cut_places = _distinct(lost for lost, _ in changes)
    adds, add_places = _distinct(gained for _, gained in changes)
    mana = LandMana(dict.fromkeys(chain(held, *adds)))
    numbers = {land: number for number, land in enumerate(mana.lands)}
    held_numbers, *others = ([numbers[land] for land in lands] for lands in (held, *cuts, *adds))

    @cache
    def reduced(kinds: tuple[Kind, ...]) -> tuple[tuple[Kind, ...], _Reduced, _Reduced]:
        """Reduce the deck's lands, the cuts and the adds to their kinds for one spell."""
        lands, *sides = (tuple(sorted([kinds[n] for n in one])) for one in (held_numbers, *others))
        (lost, rows), (gained, columns) = map(_distinct, (sides[: len(cuts)], sides[len(cuts) :]))
        return lands, (lost, rows[cut_places]), (gained, columns[add_places])

    for group_gains, spells in zip(gains, groups, strict=True):
        for (symbols, kinds), weights in _shared_weights(deck, mana, spells).items():
            lands, (lost, rows), (gained, columns) = reduced(kinds)
            table = swap_changes(symbols, lands, tuple(weights.tolist()), lost, gained)
            group_gains += table[rows, columns]
    return gains.round(DECIMALS)


def _shared_weights(
    deck: Deck, mana: LandMana, spells: Collection[Card]
) -> dict[tuple[Symbols, tuple[Kind, ...]], NDArray[np.float64]]:
    """Take the mean of the spells' `draw_weights`, in parts that the lands pay for in one way."""
    sources, library, asked = deck.sources, deck.size - len(deck.commanders), set(spells)
    lands = sources.land_supplies.total()
    shared: dict[tuple[Symbols, tuple[Kind, ...]], NDArray[np.float64]] = {}
    for faces, alike in sources.spending.alike(mana.restrictions).items():
        if (count := len(asked.intersection(alike))) and is_quick(faces[0].symbols):
            symbols, turn = mana.uncertain_symbols(faces), faces[0].turn
            weights = np.array(draw_weights(lands, library, OPENING_HAND + turn, turn))
            weights *= count / len(asked)
            if (key := (symbols, mana.kinds(faces, symbols))) in shared:
                shorter, weights = sorted((shared[key], weights), key=len)
                weights[: len(shorter)] += shorter
            shared[key] = weights
    return shared


def _distinct(values: Iterable[_Value]) -> tuple[tuple[_Value, ...], NDArray[np.intp]]:
    """Return the distinct values, and the place of each value among them."""
    places: dict[_Value, int] = {}
    found = [places.setdefault(value, len(places)) for value in values]
    return tuple(places), np.array(found, np.intp)


@lru_cache(maxsize=1 << 14)
def _mana_for(land: Land, face: Face) -> int:
    return union(supply.mana for supply in land if supply.may_pay(face))
