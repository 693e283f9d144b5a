"""The recommender's own arithmetic, against the plain formulas."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.special import expit

from decklore.measures.recommend.arrays import (
    Ridge,
    best,
    column_counts,
    dense_block,
    row_sizes,
    row_sum,
)
from decklore.measures.recommend.lists import compact
from decklore.measures.recommend.network import Network, fit_network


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


def test_the_networks_gradients_are_the_slopes_of_its_log_loss():
    rng = np.random.default_rng(0)
    features, labels, weights = rng.normal(size=(20, 3)), rng.random(20), rng.random(20)
    parameters = rng.normal(size=(4, 5)), rng.normal(size=5), rng.normal(size=4)
    network = Network(np.zeros(3), np.ones(3), *parameters)

    def loss():
        log_odds = features[:, 0] + network.predict(features)
        return weights @ (np.logaddexp(0, log_odds) - labels * log_odds)

    gradients = network.gradients(network.inputs(features), features[:, 0], labels, weights)
    for values, gradient in zip(parameters, gradients, strict=True):
        for place in np.ndindex(values.shape):
            before = loss()
            values[place] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[place], abs=1e-4)


def test_the_network_learns_a_curve_and_ignores_a_feature_that_never_varied():
    features = np.random.default_rng(0).standard_normal((20_000, 3), "f") * np.float32([1, 1, 0])
    correction = np.abs(features[:, 1]) - 1
    network = fit_network(features, expit(features[:, 0] + correction), np.ones(20_000, "f"))
    features[:, 2] = 5
    assert np.abs(network.predict(features) - correction).mean() < 0.1
