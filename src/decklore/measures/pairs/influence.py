"""Influence and lift between the frequent cards of a set of decks.

With `C = XᵀX` less its diagonal and `r` its row sums,
`influence[a, b] = C[a, b] / Σ_k C[a, k]·C[k, b] / r[k]`. Only the frequent cards' columns of `C`
are needed.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.measures.matrix import Float64Array, Ints, count_cards
from decklore.measures.together import count_together, shards


@dataclass(frozen=True)
class InfluenceSettings:
    """Which cards are frequent enough for their pairs to be measured."""

    min_share: float = 0.05
    """Pairs are measured between the cards that this share of the decks play."""
    min_decks: int = 5
    """A card in fewer decks is not frequent, however small the partition."""
    most_cards: int = 3_000
    """At most this many of the most played cards count as frequent, which bounds the memory."""


SETTINGS = InfluenceSettings()


def frequent_cards(
    shares: Float64Array, decks: Float64Array | Ints, settings: InfluenceSettings
) -> Ints:
    """Return the sorted positions of the cards that are played enough for their pairs to count."""
    # A share that is exactly at the floor must not be lost to rounding.
    is_frequent = (shares >= settings.min_share * (1 - 1e-9)) & (decks >= settings.min_decks)
    found = np.flatnonzero(is_frequent)
    return np.sort(found[np.argsort(-decks[found], kind="stable")[: settings.most_cards]])


def influence(counts: NDArray[Any], row_sums: NDArray[Any], frequent: Ints) -> NDArray[Any]:
    """Return the matrix of influence between the `frequent` cards, from their columns of XᵀX.

    The diagonal's cells in `counts` are set to 0.
    """
    counts[frequent, np.arange(len(frequent))] = 0
    scaled = counts / np.sqrt(np.where(row_sums > 0, row_sums, 1))[:, None]
    two_steps = scaled.T @ scaled
    return np.asarray(
        np.divide(counts[frequent], two_steps, out=np.zeros_like(two_steps), where=two_steps > 0)
    )


def measure_influence(plays: csr_array, settings: InfluenceSettings = SETTINGS) -> pl.DataFrame:
    """Return `together`, `influence` and `lift` for each pair of frequent cards.

    A pair appears once, with `card_a_id < card_b_id`.
    """
    decks, deck_count = count_cards(plays), plays.shape[0]
    played = np.flatnonzero(decks)
    frequent = frequent_cards(decks[played] / deck_count, decks[played], settings)
    card_ids = played[frequent]
    counts = count_together(plays, played, card_ids)
    row_sums = np.zeros(len(played))
    for shard in shards(plays):
        row_sums += ((np.diff(shard.indptr) - 1.0) @ shard)[played]
    a, b = np.triu_indices(len(frequent), k=1)
    together, card_a, card_b = counts[frequent[a], b].astype(np.int32), card_ids[a], card_ids[b]
    return pl.DataFrame(
        {
            "card_a_id": card_a.astype(np.int32),
            "card_b_id": card_b.astype(np.int32),
            "together": together,
            "influence": influence(counts, row_sums, frequent)[a, b],
            "lift": together * float(deck_count) / (decks[card_a] * decks[card_b]),
        }
    )
