"""The build step for synergies and the recommender."""

import io
from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from decklore.analytics.ease import gram, most_played, ridge_inverse
from decklore.analytics.matrix import DeckMatrix
from decklore.analytics.recommend import fit_recommender
from decklore.analytics.synergy import MIN_DECKS, synergies
from decklore.build.jobs import Mapper
from decklore.cards.frame import with_names
from decklore.decks.record import FORMATS


def recommender_tables(
    by_format: Mapping[str, DeckMatrix], cards: pl.DataFrame, similar: pl.DataFrame, mapper: Mapper
) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each table's name with some of its rows."""
    for format in FORMATS:
        vocabulary, inverse = np.zeros(0, np.int64), np.zeros((0, 0), np.float32)
        if decks := by_format.get(format):
            counts = decks.card_counts() * ~cards["is_basic"].to_numpy()
            vocabulary = most_played(counts, MIN_DECKS, 6_000)
            plays = decks.plays[:, vocabulary]
            inverse = ridge_inverse(gram(plays, decks.decks["weight"].to_numpy()), 100)
            pairs = synergies(inverse, gram(plays, np.ones(len(decks))), vocabulary)
            twins = similar.filter(format=format).select(
                "card_id", "other_id", relation=pl.lit("twins")
            )
            labelled = pairs.join(
                twins, on=["card_id", "other_id"], how="left", maintain_order="left"
            ).with_columns(pl.col("relation").fill_null("partners"), format=pl.lit(format))
            yield "synergies", with_names(labelled, cards)
        content = io.BytesIO()
        np.savez(content, **vars(fit_recommender(inverse, vocabulary, cards, format)))
        yield (
            "internal.recommenders",
            pl.DataFrame({"format": format, "arrays": content.getvalue()}),
        )
