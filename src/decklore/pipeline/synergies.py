"""The build step for `synergies`."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from decklore.cards.mechanics import Mechanics
from decklore.measures.ease import Singles, discounts, gram, most_played, ridge_inverse
from decklore.measures.matrix import DeckMatrix, Ints, row_range
from decklore.measures.synergy import MIN_DECKS, synergies
from decklore.pipeline.jobs import Mapper

_FEWEST_CARDS, _MOST_CARDS = 1_500, 4_000
_PENALTY = 100
_SHARD_DECKS = 100_000


def synergy_tables(
    by_format: Mapping[str, DeckMatrix],
    cards: pl.DataFrame,
    mechanics: Mechanics,
    similar: pl.DataFrame,
    mapper: Mapper,
) -> list[pl.DataFrame]:
    """The rows of each format."""
    return [
        synergies(
            decks, cards, mechanics, similar.filter(format=format), *invert(decks, cards, mapper)
        ).with_columns(format=pl.lit(format))
        for format, decks in by_format.items()
    ]


def invert(decks: DeckMatrix, cards: pl.DataFrame, mapper: Mapper) -> tuple[Ints, Singles, Singles]:
    """The most played cards, XᵀX over them, and the ridge inverse of XᵀWX."""
    counts = decks.card_counts() * ~cards["is_basic"].to_numpy()
    size = np.clip((counts >= MIN_DECKS).sum(), _FEWEST_CARDS, _MOST_CARDS)
    vocabulary = most_played(counts, 2, int(size))
    shards = (
        row_range(decks.plays, slice(start, start + _SHARD_DECKS))[:, vocabulary]
        for start in range(0, len(decks), _SHARD_DECKS)
    )
    together = np.zeros((len(vocabulary),) * 2, np.float32)
    for part in mapper(gram, shards):
        together += part
    weighted = gram(discounts(decks)[:, vocabulary])
    np.subtract(together, weighted, out=weighted)
    # In single precision the penalty must stay above the rounding of the largest counts.
    return vocabulary, together, ridge_inverse(weighted, max(_PENALTY, len(decks) / 1_000))
