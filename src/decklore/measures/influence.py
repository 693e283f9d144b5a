"""Influence and lift between the frequent cards of a partition.

With `C = XᵀX` less its diagonal and `r` its row sums,
`influence[a, b] = C[a, b] / Σ_k C[a, k]·C[k, b] / r[k]`. Only the frequent cards' rows of `C`
are needed, and they add up over shards of decks.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.measures.matrix import Floats, Ints, row_range

FREQUENT_PERCENT = 5

# Counts are 16 bits wide while a shard is counted, so it must stay under 65,536 decks.
SHARD_DECKS = 25_000


@dataclass(frozen=True)
class Vocabulary:
    """The cards that a partition uses: the columns of its X."""

    card_ids: Ints
    card_counts: Ints
    deck_count: int

    @classmethod
    def of(cls, card_counts: Ints, deck_count: int) -> "Vocabulary":
        card_ids = np.flatnonzero(card_counts)
        return cls(card_ids, card_counts[card_ids], deck_count)

    @property
    def frequent(self) -> Ints:
        """Columns of X, not card ids."""
        return np.flatnonzero(100 * self.card_counts >= FREQUENT_PERCENT * self.deck_count)

    def narrow(self, plays: csr_array) -> csr_array:
        """X itself, from the same decks with a column for every card there is."""
        columns = np.zeros(plays.shape[1], dtype=np.int32)
        columns[self.card_ids] = np.arange(len(self.card_ids))
        return csr_array(
            (plays.data, columns.take(plays.indices), plays.indptr),
            shape=(plays.shape[0], len(self.card_ids)),
        )


@dataclass(frozen=True)
class Counts:
    together: NDArray[np.unsignedinteger]
    """Decks that hold both: a row for each column of X, a column for each frequent card."""
    row_sums: Floats


def shards(plays: csr_array, vocabulary: Vocabulary) -> Iterator[tuple[csr_array, Vocabulary]]:
    for start in range(0, plays.shape[0], SHARD_DECKS):
        yield row_range(plays, slice(start, start + SHARD_DECKS)), vocabulary


def count_shard(shard: tuple[csr_array, Vocabulary]) -> Counts:
    plays, vocabulary = shard
    narrow = vocabulary.narrow(plays)
    # Sparse times dense adds whole rows at a time, and the narrower they are the faster.
    together = narrow.T @ narrow[:, vocabulary.frequent].toarray().astype(np.uint16)
    return Counts(together, narrow.T @ (np.diff(plays.indptr) - 1.0))


def add_counts(parts: Iterable[Counts]) -> Counts:
    remaining = iter(parts)
    first = next(remaining)
    together, row_sums = first.together.astype(np.uint32), first.row_sums.copy()
    for part in remaining:
        together += part.together
        row_sums += part.row_sums
    return Counts(together, row_sums)


def measure_pairs(counts: Counts, vocabulary: Vocabulary) -> pl.DataFrame:
    """Every pair of frequent cards: `card_a_id < card_b_id`, `together`, `influence`, `lift`."""
    frequent = vocabulary.frequent
    row_sums = counts.row_sums
    scales = np.divide(1, np.sqrt(row_sums), out=np.zeros_like(row_sums), where=row_sums > 0)
    scaled = counts.together * scales[:, None]
    scaled[frequent, np.arange(len(frequent))] = 0
    a, b = np.triu_indices(len(frequent), k=1)
    two_steps = (scaled.T @ scaled)[a, b]
    together = counts.together[frequent[a], b].astype(np.int32)
    card_ids, decks = vocabulary.card_ids[frequent], vocabulary.card_counts[frequent]
    return pl.DataFrame(
        {
            "card_a_id": card_ids[a].astype(np.int32),
            "card_b_id": card_ids[b].astype(np.int32),
            "together": together,
            "influence": np.divide(together, two_steps, out=np.zeros(len(a)), where=two_steps > 0),
            "lift": together * float(vocabulary.deck_count) / (decks[a] * decks[b]),
        }
    )
