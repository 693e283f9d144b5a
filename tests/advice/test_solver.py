"""The solver, against trying every deck."""

from collections import Counter
from itertools import product
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decklore.advice.choose.conflicts import Conflict
from decklore.advice.choose.solver import Bound, ColourSources, Option, Programme, Target, solve

# The solver asks nothing of a card but that it is told from others.
CARDS = list("abcdefg")
GAP = 0.02


@st.composite
def programmes(draw, has_bounds=True):
    # Close values leave many cards open after the relaxed programme, and far ones leave few.
    scale = draw(st.sampled_from([20, 200]))
    options = [
        Option(
            card,
            draw(st.integers(0, 20)) / scale,
            is_new=is_new,
            price=draw(st.integers(0, 500)) / 100 * is_new,
            fewest=draw(st.sampled_from([0, 0, 0, 1])),
            most=draw(st.sampled_from([1, 1, 3])) if card in "ag" else 1,
        )
        for card in CARDS
        for is_new in [card > "b"]
    ]
    some, low = st.frozensets(st.sampled_from(CARDS)), draw(st.integers(0, 3))
    weights = st.dictionaries(st.sampled_from("cdef"), st.integers(-1, 3))
    return Programme(
        options=options,
        size=draw(st.integers(2, 5)),
        budget=draw(st.sampled_from([inf, 0, 3.3, 7.07])),
        most_new=draw(st.sampled_from([inf, 2, 3])),
        targets=[Target("ramp", draw(some), low, low + 1, 0.6)],
        colours=[ColourSources(draw(some), [0.5, 0.3, 0.1])],
        conflicts=[Conflict(draw(st.frozensets(st.sampled_from("cdef"))), 1, "")],
        bounds=[Bound(draw(weights), draw(st.integers(0, 2)))] if has_bounds else [],
        partners=[(draw(st.sampled_from("cdef")), "b")],
    )


def is_allowed(programme, deck):
    new = [one for one in programme.options if one.is_new]
    return (
        deck.total() == programme.size
        and all(one.fewest <= deck[one.card] <= one.most for one in programme.options)
        and sum(deck[one.card] for one in new) <= programme.most_new
        and round(sum(deck[one.card] * one.price for one in new), 2) <= programme.budget
        and all(sum(deck[card] for card in one.cards) <= one.most for one in programme.conflicts)
        and all(
            sum(deck[card] * weight for card, weight in one.weights.items()) <= one.most
            for one in programme.bounds
        )
        and all(deck[held] for add, held in programme.partners if deck[add])
    )


def value(programme, deck):
    [target], [colour] = programme.targets, programme.colours
    count = sum(deck[card] for card in target.cards)
    return (
        sum(deck[one.card] * one.value for one in programme.options)
        - target.penalty * max(target.low - count, count - target.high, 0)
        + sum(colour.values[: sum(deck[card] for card in colour.lands)])
    )


def every_deck(programme):
    counts = product(*(range(one.most + 1) for one in programme.options))
    decks = (Counter(dict(zip(CARDS, copies, strict=True))) for copies in counts)
    return [deck for deck in decks if is_allowed(programme, deck)]


@given(programmes())
def test_it_finds_the_best_deck_or_that_there_is_none(programme):
    decks, found = every_deck(programme), solve(programme)
    assert (found is None) == (not decks)
    if decks:
        assert is_allowed(programme, found)
        best = max(value(programme, deck) for deck in decks)
        assert value(programme, found) == pytest.approx(best, abs=GAP)


# Bounds are on spells, and only lands are swapped one at a time.
@given(programmes(has_bounds=False))
def test_a_swap_that_passes_the_quick_check_is_allowed(programme):
    for deck in every_deck(programme)[:10]:
        taken = programme.split(deck)
        allows = programme.swap_check(taken)
        for cut, add in product(programme.options, repeat=2):
            if cut != add and taken[cut] > cut.fewest and taken[add] < add.most:
                swapped = deck + Counter([add.card]) - Counter([cut.card])
                [target] = programme.targets
                count = sum(swapped[card] for card in target.cards)
                leaves = cut.card in target.cards and add.card not in target.cards
                expected = is_allowed(programme, swapped) and not (leaves and count < target.low)
                assert allows(cut, add) == expected
