"""The recommender's own arithmetic, against the plain formulas."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from decklore.measures.recommend.arrays import Ridge, best
from decklore.measures.recommend.lists import sparse_rows


@settings(max_examples=30)
@given(st.integers(0, 99), st.integers(1, 9), st.integers(1, 9), st.integers(0, 5))
def test_sparse_rows_agree_with_a_dense_matrix(seed, height, width, asked):
    rng = np.random.default_rng(seed)
    dense = rng.integers(-2, 3, (height, width)) * (rng.random((height, width)) < 0.5)
    sparse = sparse_rows(csr_array(dense))
    rows, columns = rng.integers(height, size=asked), rng.integers(width, size=asked)
    weights, vector, distinct = rng.random(asked), rng.random(width), np.unique(columns)
    assert sparse.sum(rows, weights) == pytest.approx(weights @ dense[rows], abs=1e-5)
    assert sparse.dot(rows, vector) == pytest.approx(dense[rows] @ vector, abs=1e-5)
    assert sparse.block(rows, distinct).tolist() == dense[rows][:, distinct].tolist()
    for each in (sparse, sparse.indexed()):
        expected = dense[:, columns] @ weights
        assert each.column_sum(columns, weights) == pytest.approx(expected, abs=1e-5)
        assert each.column_sum(columns).tolist() == dense[:, columns].sum(axis=1).tolist()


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
