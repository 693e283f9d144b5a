"""The recommender's own arithmetic, against the plain formulas."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from decklore.measures.recommend.arrays import (
    Ridge,
    best,
    column_counts,
    dense_block,
    row_sizes,
    row_sum,
)
from decklore.measures.recommend.lists import compact


@settings(max_examples=30)
@given(st.integers(0, 99), st.integers(1, 9), st.integers(1, 9), st.integers(0, 5))
def test_operations_on_sparse_rows_agree_with_a_dense_matrix(seed, height, width, asked):
    rng = np.random.default_rng(seed)
    dense = rng.integers(-2, 3, (height, width)) * (rng.random((height, width)) < 0.5)
    sparse = compact(csr_array(dense))
    rows, columns = rng.integers(height, size=asked), rng.integers(width, size=asked)
    weights = rng.random(asked)
    assert row_sum(sparse, rows, weights) == pytest.approx(weights @ dense[rows], abs=1e-5)
    assert row_sum(sparse, rows).tolist() == dense[rows].sum(axis=0).tolist()
    assert row_sizes(sparse).tolist() == (dense != 0).sum(axis=1).tolist()
    assert column_counts(sparse, rows).tolist() == (dense[rows] != 0).sum(axis=0).tolist()
    assert dense_block(sparse, rows, columns).tolist() == dense[rows][:, columns].tolist()


def test_best_takes_positive_scores_and_the_earlier_of_equals():
    scores = np.array([1.0, 3, 0, 1, -2, 1])
    assert best(scores, 3).tolist() == [1, 0, 3]
    assert best(scores, 9).tolist() == [1, 0, 3, 5]


def test_a_ridge_prediction_is_that_of_a_fit_without_the_card():
    rng = np.random.default_rng(0)
    basis, targets = rng.standard_normal((4, 12), "f"), rng.standard_normal(9, "f")
    expected = []
    for card in range(12):
        others = np.setdiff1d(range(9), card)
        fitted = basis[:, others]
        solved = np.linalg.solve(fitted @ fitted.T + 2 * np.eye(4), fitted @ targets[others])
        expected.append(solved @ basis[:, card])
    assert Ridge(basis, targets, 2).predict(np.arange(12)) == pytest.approx(expected, abs=1e-4)
