"""How often a card is chosen over its substitutes. docs/substitutes.md gives the formula."""

import numpy as np
import polars as pl

from decklore.analytics.matrix import DeckMatrix, eligible_counts


def card_quality(decks: DeckMatrix, cards: pl.DataFrame, similar: pl.DataFrame) -> pl.DataFrame:
    """`card_id, quality` for each played card but basic lands."""
    counts = decks.card_counts()
    share = (decks.plays.T @ decks.decks["weight"].to_numpy() + 1) / (
        eligible_counts(decks.decks, cards) + 100
    )
    card, other = similar["card_id"].to_numpy(), similar["other_id"].to_numpy()
    weight = similar["score"].to_numpy() ** 2
    wins = np.bincount(card, weight * share[card] / (share[card] + share[other]), cards.height)
    quality = (wins + 0.01) / (np.bincount(card, weight, cards.height) + 0.02)
    rated = (counts > 0) & ~cards["is_basic"].to_numpy()
    return cards.select("card_id", quality=quality).filter(rated)
