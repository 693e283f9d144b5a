"""Mana pools that pay for spells exactly, without choosing which land pays for what.

A pool is a column of counts. Row 0 is all its mana, and row S is the mana that could be of a type
in the set S. A cost has the same rows: all its symbols, and those that only types in S can pay. By
Hall's marriage theorem, a pool can pay a cost if it is at least as large in every row. Paying is a
subtraction, so the lands that pay for one spell are in effect chosen with the next spell in view.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from decklore.cards.mana.costs import ANY_MANA, union

Counts = NDArray[np.int16]
"""Its last axis is the game, and has length 1 if the counts are the same in every game."""


class ManaRows:
    """The rows of one deck's pools: a row for each set of the types that its costs ask for."""

    def __init__(self, symbols: Iterable[int]) -> None:
        asked = union(symbol for symbol in symbols if symbol != ANY_MANA)
        self.masks = [mask for mask in range(asked + 1) if not mask & ~asked]
        self._types = asked.bit_count()
        self._supplies: dict[tuple[int, ...], Counts] = {}

    def supply(self, mana: tuple[int, ...]) -> Counts:
        """Return the pool that holds these mana, each given as the mask of what it may be."""
        if mana not in self._supplies:
            rows = [sum(bool(one & mask) for one in mana) for mask in self.masks[1:]]
            self._supplies[mana] = np.array([len(mana), *rows], np.int16)[:, None]
        return self._supplies[mana]

    def demand(self, symbols: Sequence[int]) -> Counts:
        """Return the rows of a cost."""
        coloured = [symbol for symbol in symbols if symbol != ANY_MANA]
        rows = [sum(not symbol & ~mask for symbol in coloured) for mask in self.masks[1:]]
        return np.array([len(symbols), *rows], np.int16)[:, None]

    def added(self, pool: Counts, mana: Counts) -> Counts:
        """Return a pool with more mana in it.

        Payments can leave a row above the row of a larger set. That excess is lowered first, or
        the new mana could pay for what is already cast, such as the rock that makes it.
        """
        pool = np.minimum(pool, pool[..., :1, :])
        *views, rows, games = pool.shape
        total = pool[..., 0, :].copy()
        for bit in range(self._types):
            pairs = pool.reshape(*views, rows >> (bit + 1), 2, 1 << bit, games)
            np.minimum(pairs[..., 0, :, :], pairs[..., 1, :, :], out=pairs[..., 0, :, :])
        pool[..., 0, :] = total
        pool += mana
        return pool


def can_pay(pool: Counts, cost: Counts) -> NDArray[np.bool_]:
    return np.logical_and.reduce(pool >= cost, axis=-2)  # type: ignore[no-any-return]
