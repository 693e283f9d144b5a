"""The build step for `similar_cards` and `card_quality`."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from decklore.measures.matrix import DeckMatrix
from decklore.measures.quality import card_quality
from decklore.measures.substitutes import CardFeatures, similar_cards
from decklore.pipeline.jobs import Mapper

_MOST_DECKS = 50_000


def substitute_tables(
    by_format: Mapping[str, DeckMatrix], features: CardFeatures, mapper: Mapper
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """`format, card_id, other_id, score, rank`, then `format, card_id, quality`."""
    if not by_format:
        keys = {"format": pl.String, "card_id": pl.Int32}
        return (
            pl.DataFrame(schema=keys | {"other_id": pl.Int32, "score": float, "rank": pl.Int32}),
            pl.DataFrame(schema=keys | {"quality": float}),
        )
    # The most varied first, since it takes longest.
    varied = sorted(by_format.items(), key=lambda item: -np.count_nonzero(item[1].card_counts()))
    jobs = ((format, _sample(decks), features) for format, decks in varied)
    similar, quality = zip(*mapper(_format_tables, jobs), strict=True)
    return pl.concat(similar), pl.concat(quality)


def _sample(decks: DeckMatrix) -> DeckMatrix:
    if len(decks) <= _MOST_DECKS:
        return decks
    rows = np.random.default_rng(0).choice(len(decks), _MOST_DECKS, replace=False)
    return decks.take(np.sort(rows))


def _format_tables(job: tuple[str, DeckMatrix, CardFeatures]) -> tuple[pl.DataFrame, pl.DataFrame]:
    format, decks, features = job
    similar = similar_cards(decks, features, format)
    quality = card_quality(decks, features.cards, similar)
    label = pl.lit(format).alias("format")
    return similar.select(label, pl.all()), quality.select(label, pl.all())
