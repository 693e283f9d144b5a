"""The little linear algebra that scoring needs, since SciPy takes too long to import."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
FloatArray = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class SparseRows:
    """A matrix in compressed sparse row form."""

    starts: Ints
    columns: NDArray[np.unsignedinteger[Any]]
    values: FloatArray
    width: int

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    def entries(self, rows: Ints) -> tuple[Ints, Ints, FloatArray]:
        """For each entry of these rows: its place in `rows`, its column and its value."""
        columns, values = self._gather(rows)
        return np.arange(len(rows)).repeat(self.sizes[rows]), columns, values

    def sum(self, rows: Ints, weights: FloatArray | None = None) -> FloatArray:
        """The weighted sum of these rows."""
        columns, values = self._gather(rows)
        if weights is not None:
            values *= weights.repeat(self.sizes[rows])
        total = np.zeros(self.width, np.float32)
        np.add.at(total, columns, values)
        return total

    def column_sum(self, columns: Ints, weights: FloatArray | None = None) -> FloatArray:
        """The weighted sum of these columns."""
        vector = np.bincount(columns, weights, self.width)
        places = np.flatnonzero((vector != 0).take(self.columns))
        rows = self.starts.searchsorted(places, "right") - 1
        products = self.values.take(places) * vector.take(self.columns.take(places))
        return np.bincount(rows, products, len(self)).astype(np.float32)

    def dot(self, rows: Ints, vector: FloatArray) -> FloatArray:
        row, column, value = self.entries(rows)
        return np.bincount(row, value * vector[column], len(rows)).astype(np.float32)

    def block(self, rows: Ints, columns: Ints) -> FloatArray:
        """These rows and distinct columns, dense."""
        row, column, value = self.entries(rows)
        # The columns that were not asked for land in a last one, which is dropped.
        places = np.full(self.width, len(columns))
        places[columns] = np.arange(len(columns))
        dense = np.zeros((len(rows), len(columns) + 1), np.float32)
        dense[row, places[column]] = value
        return dense[:, :-1]

    def indexed(self) -> "IndexedRows":
        return IndexedRows(self.starts, self.columns, self.values, self.width)

    def _gather(self, rows: Ints) -> tuple[Ints, FloatArray]:
        sizes = self.sizes[rows]
        places = (self.starts[rows] - sizes.cumsum() + sizes).repeat(sizes)
        places += np.arange(len(places))
        return self.columns.take(places).astype(np.int64), self.values.take(places).astype("f")


class IndexedRows(SparseRows):
    """The same, for hundreds of queries: it pays once for a copy by columns."""

    def column_sum(self, columns: Ints, weights: FloatArray | None = None) -> FloatArray:
        return self._transposed.sum(columns, weights)

    @cached_property
    def _transposed(self) -> SparseRows:
        order = np.argsort(self.columns, kind="stable")
        rows = np.arange(len(self), dtype=np.min_scalar_type(len(self))).repeat(self.sizes)
        starts = np.r_[0, np.bincount(self.columns, minlength=self.width).cumsum()]
        return SparseRows(starts, rows.take(order), self.values.take(order), len(self))


def best(scores: FloatArray, limit: int) -> Ints:
    """The places of the highest scores above 0, best first, and the earlier of equals."""
    found = np.flatnonzero(scores > 0)
    if len(found) > limit:
        found = found[scores[found] >= np.partition(scores[found], -limit)[-limit]]
    return found[np.argsort(-scores[found], kind="stable")[:limit]]


def logit(chances: FloatArray) -> FloatArray:
    chances = chances.clip(1e-7, 0.99)
    return np.asarray(np.log(chances / (1 - chances)))


def expit(log_odds: FloatArray) -> FloatArray:
    return np.asarray(1 / (1 + np.exp(-log_odds)))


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
        """For these columns of the basis, each as if it had been left out of the fit."""
        columns = self._basis[:, cards]
        solved = self._inverse @ columns
        predictions = (self._fitted @ self._targets) @ solved
        is_fitted = cards < len(self._targets)
        leverage = (columns * solved).sum(axis=0) * is_fitted
        own = np.append(self._targets, np.float32(0))[np.where(is_fitted, cards, -1)]
        return np.asarray((predictions - leverage * own) / (1 - leverage))
