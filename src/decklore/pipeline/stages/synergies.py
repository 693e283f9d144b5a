"""The columns of `synergies` that count every stored deck, not only the models' subset."""

import numpy as np
import polars as pl

from decklore.measures.bitsets import pair_counts
from decklore.measures.matrix import SHARD_DECKS, Ints
from decklore.measures.weighted_decks import rests_on
from decklore.pipeline.accept.accepted import Accepted
from decklore.pipeline.accept.packed_decks import Lists
from decklore.pipeline.step_cache import StepRunner


def with_together(rows: pl.DataFrame, accepted: Accepted, runner: StepRunner) -> pl.DataFrame:
    """Add `together`, and replace `is_counted` by `rests_on`."""
    together = np.zeros(rows.height, np.int64)
    for (format,), decks in accepted.runs("format").items():
        is_own = (rows["format"] == format).to_numpy()
        if is_own.any():
            pairs = rows.filter(is_own).select("card_id", "other_id").to_numpy()
            shards = (accepted.lists.take(d["list_id"]) for d in decks.iter_slices(SHARD_DECKS))
            together[is_own] += sum(runner.cached(_count_pairs, shards, pairs=pairs))
    evidence = rests_on(together, rows["is_counted"].to_numpy())
    return rows.with_columns(evidence, together=together).drop("is_counted")


def _count_pairs(lists: Lists, pairs: Ints) -> Ints:
    return pair_counts(lists.plays(), pairs)
