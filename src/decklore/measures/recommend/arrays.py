"""Array operations that the recommender's modules share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
FloatArray = NDArray[np.floating[Any]]

_LEAST_CHANCE, _MOST_CHANCE = 1e-7, 0.99


def row_sum(matrix: csr_array, rows: Ints, weights: FloatArray | None = None) -> FloatArray:
    """Return the weighted sum of these rows. Without `weights`, each counts once."""
    chosen = matrix[rows]
    if weights is not None:
        chosen.data *= weights.repeat(row_sizes(chosen))
    return np.asarray(chosen.sum(axis=0))


def row_sizes(matrix: csr_array) -> Ints:
    """Count the stored entries in each row."""
    return np.asarray(np.diff(matrix.indptr))


def column_counts(matrix: csr_array, rows: Ints) -> FloatArray:
    """Count, for each column, how many of these rows have an entry in it."""
    return np.bincount(matrix[rows].indices, minlength=matrix.shape[1]).astype(np.float32)


def dense_block(matrix: csr_array, rows: Ints, columns: Ints) -> FloatArray:
    """Return these rows and columns as a dense array."""
    return np.asarray(matrix[rows][:, columns].toarray())


def best(scores: FloatArray, limit: int) -> Ints:
    """Return the indices of the `limit` highest positive scores, best first and ties in order."""
    found = np.flatnonzero(scores > 0)
    if len(found) > limit:
        found = found[scores[found] >= np.partition(scores[found], -limit)[-limit]]
    return found[np.argsort(-scores[found], kind="stable")[:limit]]


def logit(chances: FloatArray) -> FloatArray:
    """Return the log odds of each chance, which is first clipped to keep them finite."""
    chances = chances.clip(_LEAST_CHANCE, _MOST_CHANCE)
    return np.asarray(np.log(chances / (1 - chances)))


def expit(log_odds: FloatArray) -> FloatArray:
    """Invert `logit`. Importing scipy's function of this name would delay every answer."""
    return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))


class Ridge:
    """A ridge regression over cards, whose predictions never rest on the card's own target.

    `basis` has a column for each card, and the first `len(targets)` are fitted.
    """

    def __init__(self, basis: FloatArray, targets: FloatArray, penalty: float) -> None:
        self._basis, self._targets = basis, targets
        self._fitted = fitted = basis[:, : len(targets)]
        gram = fitted @ fitted.T + penalty * np.eye(len(basis), dtype=np.float32)
        self._inverse = np.linalg.inv(gram)

    def predict(self, cards: Ints) -> FloatArray:
        """Predict these columns of the basis, each as if it had been left out of the fit."""
        columns = self._basis[:, cards]
        solved = self._inverse @ columns
        predictions = (self._fitted @ self._targets) @ solved
        is_fitted = cards < len(self._targets)
        leverage = (columns * solved).sum(axis=0) * is_fitted
        own = np.append(self._targets, np.float32(0))[np.where(is_fitted, cards, -1)]
        return np.asarray((predictions - leverage * own) / (1 - leverage))
