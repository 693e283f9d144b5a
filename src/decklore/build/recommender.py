"""The build step for `synergies` and the recommender, which share one inverse in each format."""

import io
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from decklore.analytics.ease import Singles, discounts, gram, most_played, ridge_inverse
from decklore.analytics.matrix import DeckMatrix, Ints, row_range
from decklore.analytics.mechanics import Mechanics
from decklore.analytics.recommend import Recommender
from decklore.analytics.recommend.fit import card_facts, fit_recommender, text_vectors
from decklore.analytics.recommend.parts import CardFacts
from decklore.analytics.substitutes import CardFeatures
from decklore.analytics.synergy import MIN_DECKS, synergies
from decklore.build.jobs import Mapper
from decklore.cards.frame import with_names
from decklore.decks.record import FORMATS

_FEWEST_CARDS, _MOST_CARDS = 1_500, 6_200
_PENALTY = 100
_SHARD_DECKS = 100_000
# Tournament lists are so alike that there is less to learn from them.
LESSONS = {"commander": 1_600, "cedh": 300, "duel": 400}


def recommender_tables(
    by_format: Mapping[str, DeckMatrix],
    features: CardFeatures,
    similar: pl.DataFrame,
    mapper: Mapper,
) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each table's name with some of its rows. A format without decks gets an empty model."""
    cards = features.cards
    mechanics, text = Mechanics.of(cards), text_vectors(features.phrases.holders)
    for format in FORMATS:
        facts = card_facts(cards, cards["roles"], text, format)
        model = Recommender.empty(facts)
        if decks := by_format.get(format):
            likeness = similar.filter(format=format)
            pairs, model = _fit(decks, cards, facts, mechanics, likeness, LESSONS[format], mapper)
            yield "synergies", with_names(pairs, cards).with_columns(format=pl.lit(format))
        yield "internal.recommenders", _stored(model, format)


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


def _fit(
    decks: DeckMatrix,
    cards: pl.DataFrame,
    facts: CardFacts,
    mechanics: Mechanics,
    similar: pl.DataFrame,
    lessons: int,
    mapper: Mapper,
) -> tuple[pl.DataFrame, Recommender]:
    vocabulary, together, inverse = invert(decks, cards, mapper)
    # A thread rather than the mapper: both read the inverse, which is too large to send about.
    with ThreadPoolExecutor(1) as pool:
        pairs = pool.submit(
            synergies, decks, cards, mechanics, similar, vocabulary, together, inverse
        )
        model = fit_recommender(decks, cards, facts, vocabulary, inverse, lessons)
        return pairs.result(), model


def _stored(model: Recommender, format: str) -> pl.DataFrame:
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **model.to_arrays())
    return pl.DataFrame({"format": [format], "arrays": [content.getvalue()]})
