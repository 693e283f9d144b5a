"""Influence and lift between the frequent cards of a set of decks.

With `C = XᵀX` less its diagonal and `r` its row sums,
`influence[a, b] = C[a, b] / Σ_k C[a, k]·C[k, b] / r[k]`. Only the frequent cards' columns of `C`
are needed.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.measures.matrix import count_cards
from decklore.measures.together import count_together, shards


@dataclass(frozen=True)
class InfluenceSettings:
    frequent_percent: int = 5
    """Pairs are measured between the cards that this share of the decks play."""


SETTINGS = InfluenceSettings()


def measure_influence(plays: csr_array, settings: InfluenceSettings = SETTINGS) -> pl.DataFrame:
    """Every pair of frequent cards: `card_a_id < card_b_id`, `together`, `influence` and `lift`."""
    decks, deck_count = count_cards(plays), plays.shape[0]
    played = np.flatnonzero(decks)
    frequent = np.flatnonzero(100 * decks[played] >= settings.frequent_percent * deck_count)
    card_ids = played[frequent]
    counts = count_together(plays, played, card_ids)
    counts[frequent, np.arange(len(frequent))] = 0

    row_sums = np.zeros(len(played))
    for shard in shards(plays):
        row_sums += ((np.diff(shard.indptr) - 1.0) @ shard)[played]
    scaled = counts * (1 / np.sqrt(np.maximum(row_sums, 1)))[:, None]
    a, b = np.triu_indices(len(frequent), k=1)
    two_steps = (scaled.T @ scaled)[a, b]
    together, card_a, card_b = counts[frequent[a], b].astype(np.int32), card_ids[a], card_ids[b]
    return pl.DataFrame(
        {
            "card_a_id": card_a.astype(np.int32),
            "card_b_id": card_b.astype(np.int32),
            "together": together,
            "influence": np.divide(together, two_steps, out=np.zeros(len(a)), where=two_steps > 0),
            "lift": together * float(deck_count) / (decks[card_a] * decks[card_b]),
        }
    )
