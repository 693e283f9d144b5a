from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from decklore.measures.bitsets import pack_rows
from decklore.measures.caution import caution
from decklore.measures.influence import measure_influence
from decklore.measures.matrix import DeckMatrix, row_range
from decklore.measures.pairs import strong_pairs

MATRICES = arrays(np.bool_, st.tuples(st.integers(1, 45), st.integers(1, 12)))


def measure(x):
    return measure_influence(csr_array(x.astype(np.uint8)))


def assert_equals_the_dense_formula(x):
    x = x.astype(float)
    c = x.T @ x
    np.fill_diagonal(c, 0)
    p = c / np.maximum(c.sum(axis=1, keepdims=True), 1)
    two_steps, share = p @ p, x.mean(axis=0)
    frequent = np.flatnonzero(20 * x.sum(axis=0) >= len(x))
    expected = [
        (
            a,
            b,
            c[a, b],
            p[a, b] / two_steps[a, b] if two_steps[a, b] else 0,
            c[a, b] / len(x) / (share[a] * share[b]),
        )
        for a in frequent
        for b in frequent
        if a < b
    ]
    np.testing.assert_allclose(
        measure(x).to_numpy(), np.reshape(expected, (-1, 5)), rtol=1e-9, atol=0
    )


@given(MATRICES.filter(np.any))
def test_influence_and_lift_equal_the_dense_formula(x):
    assert_equals_the_dense_formula(x)


def test_rare_cards_count_in_the_denominator_and_counts_pass_sixteen_bits():
    chances = np.r_[0.99, 0.98, np.linspace(0.3, 0.001, 40)]
    x = np.random.default_rng(0).random((70_000, len(chances))) < chances
    assert measure(x)["together"].max() > 2**16
    assert_equals_the_dense_formula(x)


def test_a_card_in_exactly_five_percent_of_decks_is_frequent():
    x = np.arange(60)[:, None] < [3, 0, 2, 60]
    assert measure(x).select("card_a_id", "card_b_id").rows() == [(0, 3)]


@given(MATRICES, st.integers(0, 15))
def test_packed_rows_equal_numpys(x, leading):
    padded = np.pad(x, ((0, 0), (leading, 0)))
    assert np.array_equal(pack_rows(csr_array(x), leading), np.packbits(padded, axis=1))


@given(MATRICES, st.slices(45))
def test_row_ranges_equal_slices(x, rows):
    assert np.array_equal(row_range(csr_array(x), rows).toarray(), x[rows])


@pytest.fixture(scope="module")
def shown():
    """Pairs that raw influence cannot tell apart, and only the first of which is a real one."""
    rng, size = np.random.default_rng(1), 3000
    x = rng.random((size, 70)) < 0.3
    x[:, :10] = False
    for first in (0, 2, 4, 6):
        x[rng.random(size) < 0.1, first : first + 2] = True
    x[-size // 12 :, 8:10] = rng.random((size // 12, 2)) < 0.9
    leads = np.zeros_like(x)
    leads[:, 2] = x[:, 2]
    days = [date(2020, 1, 1) + timedelta(day) for day in range(size)]
    decks = pl.DataFrame({"as_of": days, "identity": "B", "weight": np.where(x[:, 4], 0.1, 1)})
    cards = pl.DataFrame({"is_land": np.isin(np.arange(70), [6, 7])})
    matrix = DeckMatrix(decks, csr_array(x.astype(np.uint8)), csr_array(leads.astype(np.uint8)))
    assert measure(x).filter(pl.col("influence") > 5)["card_a_id"].to_list() == [0, 2, 4, 6, 8]
    return {row["card_a_id"]: row for row in strong_pairs(measure(x), matrix, cards).to_dicts()}


def test_a_real_pair_is_shown_at_its_lower_bound(shown):
    pair = shown[0]
    bound = pair["influence"] * (1 - 2 / pair["together"] ** 0.5)
    assert 0.8 * bound < pair["strength"] <= bound
    assert pair["in_graph"]


def test_commanders_precon_filler_and_new_sets_make_no_pairs(shown):
    assert set(shown) == {0, 6}


def test_land_pairs_are_kept_apart(shown):
    assert (shown[6]["is_land_pair"], shown[6]["in_graph"]) == (True, False)


def test_cards_of_one_colour_are_no_pair_for_that_alone():
    rng, size = np.random.default_rng(2), 3000
    is_red = np.arange(size) < size // 5
    x = rng.random((size, 90)) < 0.4
    x[~is_red, :12] = False
    x[:, 1] = x[:, 0]
    identities = np.where(is_red, "R", "U")
    decks = pl.DataFrame({"identity": identities, "as_of": date(2020, 1, 1), "weight": 1.0})
    plays = csr_array(x.astype(np.uint8))
    cards = pl.DataFrame({"is_land": [False] * 90})

    def shown(decks):
        pairs = strong_pairs(measure(x), DeckMatrix(decks, plays, plays * 0), cards)
        # Of the thousands of pairs of other cards, one or two pass two standard errors by luck.
        return pairs.filter(pl.col("card_a_id") < 12).select("card_a_id", "card_b_id").rows()

    assert len(shown(decks.with_columns(identity=pl.lit("UR")))) >= 12 * 11 / 2
    assert shown(decks) == [(0, 1)]


def test_cautions():
    assert caution(pl.Series([], dtype=pl.String)) == "No decks."
    assert "Too few decks (3)" in caution(pl.Series(["a"] * 3))
    assert "62% of these decks" in caution(pl.Series(["a"] * 60 + list(map(str, range(40)))))
    assert caution(pl.Series(list(map(str, range(100))))) is None
