"""The build step for `synergies`."""

import numpy as np
import polars as pl

from decklore.cards.mechanics import Mechanics
from decklore.measures.bitsets import pair_counts
from decklore.measures.ease import Singles, discounts, gram, most_played, ridge_inverse
from decklore.measures.matrix import SHARD_DECKS, DeckMatrix, Ints
from decklore.measures.synergy import MIN_DECKS, synergies
from decklore.pipeline.accepted import Accepted
from decklore.pipeline.lists import Lists
from decklore.pipeline.workers import Workers

_FEWEST_CARDS, _MOST_CARDS = 1_500, 4_000
_PENALTY = 100


def synergy_table(
    decks: DeckMatrix, cards: pl.DataFrame, mechanics: Mechanics, similar: pl.DataFrame, format: str
) -> pl.DataFrame:
    rows = synergies(decks, cards, mechanics, similar.filter(format=format), *invert(decks, cards))
    return rows.with_columns(format=pl.repeat(format, pl.len()))


def with_other_decks(
    rows: pl.DataFrame, others: pl.DataFrame, accepted: Accepted, workers: Workers
) -> pl.DataFrame:
    """`together` is a plain count, so it takes in the decks that the model was not fitted on."""
    together = rows["together"].to_numpy().astype(np.int64)
    for (format,), decks in others.partition_by("format", as_dict=True).items():
        is_own = (rows["format"] == format).to_numpy()
        if is_own.any():
            pairs = rows.filter(is_own).select("card_id", "other_id").to_numpy()
            shards = (accepted.lists.take(d["list_id"]) for d in decks.iter_slices(SHARD_DECKS))
            together[is_own] += sum(workers.map(_count_pairs, shards, pairs=pairs))
    return rows.with_columns(together=together)


def _count_pairs(lists: Lists, pairs: Ints) -> Ints:
    return pair_counts(lists.plays(), pairs)


def invert(decks: DeckMatrix, cards: pl.DataFrame) -> tuple[Ints, Singles, Singles]:
    """The most played cards, XᵀX over them, and the ridge inverse of XᵀWX."""
    counts = decks.card_counts() * ~cards["is_basic"].to_numpy()
    size = np.clip((counts >= MIN_DECKS).sum(), _FEWEST_CARDS, _MOST_CARDS)
    vocabulary = most_played(counts, 2, int(size))
    together = gram(decks.plays[:, vocabulary])
    weighted = gram(discounts(decks)[:, vocabulary])
    np.subtract(together, weighted, out=weighted)
    # In single precision the penalty must stay above the rounding of the largest counts.
    return vocabulary, together, ridge_inverse(weighted, max(_PENALTY, len(decks) / 1_000))
