"""Accepted decks as sparse matrices, the input of every measure."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.colours import MASKS

Ints = NDArray[np.int64]
Float32Array = NDArray[np.float32]
Float64Array = NDArray[np.float64]
Flags = NDArray[np.bool_]

SHARD_DECKS = 25_000
"""Large sets of decks are processed this many at a time, to bound the memory."""


@dataclass(frozen=True)
class DeckMatrix:
    """Some accepted decks. Row i of each part is the same deck, and a column is a `card_id`."""

    decks: pl.DataFrame
    """Rows of the `decks` table, with `as_of` (how new the deck is) and `weight`."""
    plays: csr_array
    """This is 1 where the deck holds the card or commander. Widen its uint8 before a product."""
    leads: csr_array
    """This is 1 where the card is one of the deck's commanders."""

    def __len__(self) -> int:
        return self.decks.height

    def take(self, rows: Ints | slice) -> "DeckMatrix":
        plays = row_range(self.plays, rows) if isinstance(rows, slice) else self.plays[rows]
        return DeckMatrix(self.decks[rows], plays, self.leads[rows])

    def by_format(self) -> dict[str, "DeckMatrix"]:
        """Split the decks by format. The decks of each format must be consecutive."""
        runs = self.decks["format"].rle().struct.unnest().with_columns(end=pl.col("len").cum_sum())
        return {format: self.take(slice(end - size, end)) for size, format, end in runs.rows()}

    def card_counts(self) -> Ints:
        """Count the decks that hold each card."""
        return count_cards(self.plays)


def count_cards(plays: csr_array) -> Ints:
    """Count the stored entries in each column of a deck-by-card matrix."""
    # Unlike `bincount` or `sum`, this makes no widened copy of every entry.
    counts = np.zeros(plays.shape[1], dtype=np.int64)
    np.add.at(counts, plays.indices, 1)
    return counts


def row_range(matrix: csr_array, rows: slice) -> csr_array:
    """Return consecutive rows as a view of the matrix's memory. scipy's own slices are copies."""
    start, stop, step = rows.indices(matrix.shape[0])
    if step != 1 or start >= stop:
        return matrix[rows]
    first, last = matrix.indptr[[start, stop]]
    # The constructor would copy a view of less than half of an array.
    part = csr_array((stop - start, matrix.shape[1]), dtype=matrix.dtype)
    part.data, part.indices = matrix.data[first:last], matrix.indices[first:last]
    part.indptr = matrix.indptr[start : stop + 1] - first
    return part


def true_cells(flags: Flags) -> tuple[Ints, Ints]:
    """Return the rows and columns of a matrix's true cells, four times as fast as `np.nonzero`."""
    return np.divmod(np.flatnonzero(flags), max(flags.shape[1], 1))


def identity_masks(identities: pl.Series) -> NDArray[np.uint8]:
    """Turn colour identities into bit masks. A card fits a deck if `card & ~deck == 0`."""
    return identities.replace_strict(MASKS, return_dtype=pl.UInt8).to_numpy()


def allowing_weights(deck_masks: NDArray[np.uint8], weights: Float64Array) -> Float64Array:
    """Return, for each identity's mask, the total weight of the decks whose colours include it."""
    masks = np.arange(len(MASKS))
    return np.asarray((masks[:, None] & ~masks == 0) @ np.bincount(deck_masks, weights, len(masks)))


def legal_cards(cards: pl.DataFrame, format: str) -> Flags:
    """Return, for each card, whether a deck of this format may hold it today."""
    legality = cards["duel_legality" if format == "duel" else "commander_legality"]
    return legality.is_in(["legal", "restricted"]).to_numpy()


def day_numbers(dates: pl.Series) -> Ints:
    """Turn dates into days since 1970. An unknown date becomes 0."""
    return dates.cast(pl.Int64).fill_null(0).to_numpy()
