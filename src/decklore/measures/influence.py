"""Influence and lift between the frequent cards of a set of decks.

With `C = XᵀX` less its diagonal and `r` its row sums,
`influence[a, b] = C[a, b] / Σ_k C[a, k]·C[k, b] / r[k]`. Only the frequent cards' rows of `C`
are needed, and they add up over shards of decks.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.measures.matrix import Floats, Ints, count_cards, row_range


@dataclass(frozen=True)
class InfluenceSettings:
    frequent_percent: int = 5
    """Pairs are measured between the cards that this share of the decks play."""
    shard_decks: int = 25_000
    """Decks counted in one job. Its counts are 16 bits wide, so this must stay under 65,536."""


SETTINGS = InfluenceSettings()


class _Columns(NamedTuple):
    """The cards that the decks play: the columns of X."""

    card_ids: Ints
    card_counts: Ints
    frequent: Ints
    """Positions among these columns."""


class _Counts(NamedTuple):
    together: NDArray[np.unsignedinteger]
    """Decks that hold both: a row for each column of X, a column for each frequent card."""
    row_sums: Floats


def measure_influence(
    matrices: Sequence[csr_array],
    mapper: Callable[[Any, Any], Iterable[Any]] = map,
    settings: InfluenceSettings = SETTINGS,
) -> Iterator[pl.DataFrame]:
    """For each deck-by-card matrix, a frame of every pair of its frequent cards.

    It has `card_a_id < card_b_id`, `together`, `influence` and `lift`. The shards of all the
    matrices go to `mapper` as one stream, so that small matrices are counted side by side too.
    """
    size = settings.shard_decks
    columns = [_columns(plays, settings) for plays in matrices]
    starts = [range(0, max(plays.shape[0], 1), size) for plays in matrices]
    shards = (
        (row_range(plays, slice(start, start + size)), used)
        for plays, used, each in zip(matrices, columns, starts, strict=True)
        for start in each
    )
    counted = iter(mapper(_count_shard, shards))
    for plays, used, each in zip(matrices, columns, starts, strict=True):
        yield _pairs(_add_up(islice(counted, len(each))), used, plays.shape[0])


def _columns(plays: csr_array, settings: InfluenceSettings) -> _Columns:
    counts = count_cards(plays)
    card_ids = np.flatnonzero(counts)
    is_frequent = 100 * counts[card_ids] >= settings.frequent_percent * plays.shape[0]
    return _Columns(card_ids, counts[card_ids], np.flatnonzero(is_frequent))


def _count_shard(shard: tuple[csr_array, _Columns]) -> _Counts:
    plays, columns = shard
    x = plays[:, columns.card_ids]
    # Sparse times dense adds whole rows at a time, and the narrower they are the faster.
    together = x.T @ x[:, columns.frequent].toarray().astype(np.uint16)
    return _Counts(together, x.T @ (np.diff(plays.indptr) - 1.0))


def _add_up(parts: Iterator[_Counts]) -> _Counts:
    first = next(parts)
    together, row_sums = first.together.astype(np.uint32), first.row_sums.copy()
    for part in parts:
        together += part.together
        row_sums += part.row_sums
    return _Counts(together, row_sums)


def _pairs(counts: _Counts, columns: _Columns, deck_count: int) -> pl.DataFrame:
    frequent, row_sums = columns.frequent, counts.row_sums
    scales = np.divide(1, np.sqrt(row_sums), out=np.zeros_like(row_sums), where=row_sums > 0)
    scaled = counts.together * scales[:, None]
    scaled[frequent, np.arange(len(frequent))] = 0
    a, b = np.triu_indices(len(frequent), k=1)
    two_steps = (scaled.T @ scaled)[a, b]
    together = counts.together[frequent[a], b].astype(np.int32)
    card_ids, decks = columns.card_ids[frequent], columns.card_counts[frequent]
    return pl.DataFrame(
        {
            "card_a_id": card_ids[a].astype(np.int32),
            "card_b_id": card_ids[b].astype(np.int32),
            "together": together,
            "influence": np.divide(together, two_steps, out=np.zeros(len(a)), where=two_steps > 0),
            "lift": together * float(deck_count) / (decks[a] * decks[b]),
        }
    )
