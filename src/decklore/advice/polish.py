"""Swapping lands one at a time on the exact `castable`, which the solver only estimates."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from decklore.advice.castable import swap_gains
from decklore.advice.solver import Option, Programme
from decklore.decks.rules import Deck

_LEAST_GAIN = 0.01


def polish_lands(deck: Deck, programme: Programme, colour_weight: float) -> Deck:
    """Make the best swap that the programme allows, until none raises the deck's value."""
    lands = [option for option in programme.options if option.card.is_land]
    while True:
        taken = programme.split(deck.library)
        cuts = [one for one in lands if taken[one] > one.fewest]
        adds = [one for one in lands if taken[one] < one.most]
        swaps = [
            (cut, add)
            for cut in _one_of_a_kind(sorted(cuts, key=lambda one: -one.value), deck)
            for add in _one_of_a_kind(sorted(adds, key=lambda one: one.value), deck)
            if cut.card != add.card and programme.allows_swap(taken, cut, add)
        ]
        exact = swap_gains(deck, [(cut.card, add.card) for cut, add in swaps])
        gains = [
            colour_weight * gain + add.value - cut.value
            for gain, (cut, add) in zip(exact, swaps, strict=True)
        ]
        if max(gains, default=0) < _LEAST_GAIN:
            return deck
        cut, add = swaps[gains.index(max(gains))]
        deck = replace(deck, cards=Counter(deck.cards) + Counter([add.card]) - Counter([cut.card]))


def _one_of_a_kind(best_last: Iterable[Option], deck: Deck) -> Iterable[Option]:
    """Of lands that give the same mana, and are alike in being basic and free, only the best."""
    return {
        (deck.sources.source_of(one.card), one.card.is_basic, one.price > 0): one
        for one in best_last
    }.values()
