"""The build step for `synergies` and the recommender, which share one inverse in each format."""

import io
from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from decklore.cards.frame import with_names
from decklore.cards.mechanics import Mechanics
from decklore.decks.record import FORMATS
from decklore.measures.ease import Singles, discounts, gram, most_played, ridge_inverse
from decklore.measures.matrix import DeckMatrix, Ints, row_range
from decklore.measures.recommend import Recommender
from decklore.measures.recommend.fit import card_facts, fit_recommender, text_vectors
from decklore.measures.substitutes import CardFeatures
from decklore.measures.synergy import MIN_DECKS, synergies
from decklore.pipeline.jobs import Mapper, map_locally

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
    facts = {str(format): card_facts(cards, cards["roles"], text, format) for format in FORMATS}

    def fit(job: tuple[str, Ints, Singles, Singles]) -> tuple[str, pl.DataFrame, Recommender]:
        format, vocabulary, together, inverse = job
        decks, likeness = by_format[format], similar.filter(format=format)
        model = fit_recommender(decks, cards, facts[format], vocabulary, inverse, LESSONS[format])
        pairs = synergies(decks, cards, mechanics, likeness, vocabulary, together, inverse)
        return format, pairs, model

    # The slowest first, on threads rather than the mapper: an inverse is too large to send about.
    played = sorted(by_format, key=lambda format: -LESSONS[format])
    jobs = ((format, *invert(by_format[format], cards, mapper)) for format in played)
    for format, pairs, model in map_locally(fit, jobs):
        yield "synergies", with_names(pairs, cards).with_columns(format=pl.lit(format))
        yield "internal.recommenders", _stored(model, format)
    for format in FORMATS:
        if format not in by_format:
            yield "internal.recommenders", _stored(Recommender.empty(facts[format]), format)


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


def _stored(model: Recommender, format: str) -> pl.DataFrame:
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **model.to_arrays())
    return pl.DataFrame({"format": [format], "arrays": [content.getvalue()]})
