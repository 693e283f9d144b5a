"""Swapping lands one at a time on the exact `castable`, which the solver only estimates."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace

from decklore.advice.castable.chance import swap_gains
from decklore.advice.choose.solver import Option, Programme
from decklore.decks.rules import Deck

_LEAST_GAIN = 0.01

_Swap = tuple[Option, Option]


def polish_lands(deck: Deck, programme: Programme, colour_weight: float) -> Deck:
    """Make the best swap that the programme allows, until none raises the deck's value."""
    helpful: Collection[_Swap] = ()
    while True:
        # Few swaps help, so all are tried again only when those that did are used up.
        swaps = [swap for swap in _swaps(deck, programme) if not helpful or swap in helpful]
        exact = swap_gains(deck, [(cut.card, add.card) for cut, add in swaps])
        gains = {
            (cut, add): gain
            for castable_gain, (cut, add) in zip(exact, swaps, strict=True)
            if (gain := colour_weight * castable_gain + add.value - cut.value) >= _LEAST_GAIN
        }
        if gains:
            cut, add = max(gains, key=gains.__getitem__)
            cards = Counter(deck.cards) + Counter([add.card]) - Counter([cut.card])
            deck = replace(deck, cards=cards)
        elif not helpful:
            return deck
        helpful = gains


def _swaps(deck: Deck, programme: Programme) -> list[_Swap]:
    taken = programme.split(deck.library)
    lands = [option for option in programme.options if option.card.is_land]
    cuts = sorted((one for one in lands if taken[one] > one.fewest), key=lambda one: -one.value)
    adds = sorted((one for one in lands if taken[one] < one.most), key=lambda one: one.value)
    allows = programme.swap_check(taken)
    return [
        (cut, add)
        for cut in _one_of_a_kind(cuts, deck)
        for add in _one_of_a_kind(adds, deck)
        if _may_help(cut, add, deck) and allows(cut, add)
    ]


def _one_of_a_kind(best_last: Iterable[Option], deck: Deck) -> Iterable[Option]:
    """Keep only the best of the lands that give the same mana and are equally basic and free."""
    return {
        (deck.sources.source_of(one.card), one.card.is_basic, one.price > 0): one
        for one in best_last
    }.values()


def _may_help(cut: Option, add: Option, deck: Deck) -> bool:
    """Return whether a swap is worth testing. A land with a type may help by being fetchable."""
    had, has = deck.sources.source_of(cut.card), deck.sources.source_of(add.card)
    is_other = add.value > cut.value or bool(add.card.subtypes) or not {*had}.issuperset(has)
    return cut.card != add.card and is_other
