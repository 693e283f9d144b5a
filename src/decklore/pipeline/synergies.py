"""The build step for `synergies`."""

import numpy as np
import polars as pl

from decklore.cards.mechanics import Mechanics
from decklore.measures.ease import Singles, discounts, gram, most_played, ridge_inverse
from decklore.measures.matrix import DeckMatrix, Ints
from decklore.measures.synergy import MIN_DECKS, synergies

_FEWEST_CARDS, _MOST_CARDS = 1_500, 4_000
_PENALTY = 100


def synergy_table(
    decks: DeckMatrix, cards: pl.DataFrame, mechanics: Mechanics, similar: pl.DataFrame, format: str
) -> pl.DataFrame:
    rows = synergies(decks, cards, mechanics, similar.filter(format=format), *invert(decks, cards))
    return rows.with_columns(format=pl.repeat(format, pl.len()))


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
