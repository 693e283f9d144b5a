"""Count the decks that hold two cards together, which gives some columns of XᵀX.

Each deck's row of those columns is added to a tally for each of its cards. The time goes with the
bytes added, so a tally counts in single bytes, and a card takes a fresh one before any overflows.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from decklore.measures.matrix import Ints, row_range

_MOST_IN_A_BYTE = 255
_VECTOR_BYTES = 16
_SHARD_DECKS = 25_000


def count_together(plays: csr_array, played: Ints, others: Ints) -> NDArray[np.uint32]:
    """Return `plays[:, played].T @ plays[:, others]`. `played` must list every card in a deck."""
    together = np.zeros((len(played), len(others)), np.uint32)
    for shard in shards(plays):
        adding, owners = _tallies(shard, played)
        # scipy is quicker with 16-bit words, and no byte ever carries into its neighbour.
        tallies = (adding @ _byte_rows(shard, others).view(np.uint16)).view(np.uint8)
        owning = _ones(owners, np.arange(len(owners) + 1), len(played))
        together += (owning @ tallies)[:, : len(others)]
    return together


def shards(plays: csr_array) -> Iterator[csr_array]:
    """Yield the decks in runs that are small enough to copy, and to count in 16 bits."""
    for start in range(0, plays.shape[0], _SHARD_DECKS):
        yield row_range(plays, slice(start, start + _SHARD_DECKS))


def _tallies(plays: csr_array, played: Ints) -> tuple[csc_array, Ints]:
    """Deal each card's decks out to tallies of at most 255 decks.

    Return a tally-by-deck matrix, and for each tally the position of its card in `played`.
    """
    positions = np.zeros(plays.shape[1], np.int32)
    positions[played] = np.arange(len(played))
    current, taken = positions.copy(), np.zeros(len(positions), np.int64)
    owners, count = [positions[played]], len(played)
    tallies = np.empty(plays.nnz, np.int32)
    starts = plays.indptr[:-1:_MOST_IN_A_BYTE]
    for start, stop in zip(starts, [*starts[1:], plays.nnz], strict=True):
        cards = plays.indices[start:stop].astype(np.intp)
        coming = np.bincount(cards, minlength=len(taken))
        taken += coming
        full = np.flatnonzero(taken > _MOST_IN_A_BYTE)
        current[full], taken[full] = np.arange(count, count + len(full)), coming[full]
        owners.append(positions[full])
        count += len(full)
        tallies[start:stop] = current.take(cards)
    return _ones(tallies, plays.indptr, count), np.concatenate(owners)


def _byte_rows(plays: csr_array, cards: Ints) -> NDArray[np.uint8]:
    """Return `plays[:, cards]` as dense bytes, padded with zeros to a multiple of 16 columns."""
    width = (len(cards) // _VECTOR_BYTES + 1) * _VECTOR_BYTES
    # Sending all other cards to a spare column is quicker than leaving them out.
    columns = np.full(plays.shape[1], width - 1, np.int32)
    columns[cards] = np.arange(len(cards))
    parts = plays.data.astype(np.uint8, copy=False), columns[plays.indices], plays.indptr
    rows: NDArray[np.uint8] = csr_array(parts, shape=(plays.shape[0], width)).toarray()
    rows[:, -1] = 0
    return rows


def _ones(rows: NDArray[np.integer], starts: NDArray[np.integer], height: int) -> csc_array:
    """Build a matrix of ones from the row indices and the column starts of its entries."""
    parts = np.ones(len(rows), np.uint16), rows, starts
    return csc_array(parts, shape=(height, len(starts) - 1))
