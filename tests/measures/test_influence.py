import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.sparse import csr_array

from decklore.measures.bitsets import pack_rows
from decklore.measures.matrix import row_range
from decklore.measures.pairs.influence import measure_influence

MATRICES = arrays(np.bool_, st.tuples(st.integers(1, 45), st.integers(1, 12)))


def measure(x):
    return measure_influence(csr_array(x.astype(np.uint8)))


def assert_equals_the_dense_formula(x):
    x = x.astype(float)
    c = x.T @ x
    np.fill_diagonal(c, 0)
    p = c / np.maximum(c.sum(axis=1, keepdims=True), 1)
    two_steps, share = p @ p, x.mean(axis=0)
    frequent = np.flatnonzero((20 * x.sum(axis=0) >= len(x)) & (x.sum(axis=0) >= 5))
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


@pytest.mark.parametrize(("decks", "least"), [(140, 7), (60, 5)])
def test_a_frequent_card_is_in_five_percent_of_the_decks_and_in_five(decks, least):
    x = np.arange(decks)[:, None] < [least, 0, least - 1, decks]
    assert measure(x).select("card_a_id", "card_b_id").rows() == [(0, 3)]


@given(MATRICES, st.integers(0, 15))
def test_packed_rows_equal_numpys(x, leading):
    padded = np.pad(x, ((0, 0), (leading, 0)))
    assert np.array_equal(pack_rows(csr_array(x), leading), np.packbits(padded, axis=1))


@given(MATRICES, st.slices(45))
def test_row_ranges_equal_slices(x, rows):
    assert np.array_equal(row_range(csr_array(x), rows).toarray(), x[rows])
