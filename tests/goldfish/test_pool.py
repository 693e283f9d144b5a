from itertools import permutations

from hypothesis import given, settings
from hypothesis import strategies as st

from decklore.cards.mana.costs import ANY_MANA
from decklore.goldfish.pool import ManaRows, can_pay

ROWS = ManaRows([1, 2, 4])
mana = st.lists(st.sampled_from([1, 2, 4, 3, 5, 6, 7, 32]), max_size=3).map(tuple)
symbols = st.lists(st.sampled_from([1, 2, 4, 3, ANY_MANA]), max_size=3)


def leftovers(pool, cost):
    """Yield what is left of a pool after each way of paying a cost."""
    for order in permutations(pool):
        if len(order) >= len(cost) and all(map(int.__and__, order, cost)):
            yield order[len(cost) :]


@settings(max_examples=400)
@given(mana, symbols, mana, symbols)
def test_a_pool_pays_as_the_best_choice_of_lands_would(lands, first, added, second):
    pool, left = ROWS.supply(lands), list(leftovers(lands, first))
    assert can_pay(pool, ROWS.demand(first))[0] == bool(left)
    if left:
        pool = ROWS.added(pool - ROWS.demand(first), ROWS.supply(added))
        possible = any(True for rest in left for _ in leftovers(rest + added, second))
        assert can_pay(pool, ROWS.demand(second))[0] == possible
