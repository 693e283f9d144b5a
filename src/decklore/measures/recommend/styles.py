"""Fit the directions in which decks of one commander differ, such as budget and power.

Card vectors come from commanders' profiles, in which these differences have been averaged away.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import aslinearoperator, svds

from decklore.measures.ease import most_played
from decklore.measures.matrix import Float32Array, count_cards, identity_masks
from decklore.measures.recommend.lists import ListTable
from decklore.measures.recommend.model_data import ALLOWS


@dataclass(frozen=True)
class StyleSettings:
    """Which decks and cards the style vectors are fitted on, and how they are scaled."""

    dimensions: int = 48
    """The length of a vector. A small corpus gets shorter ones."""
    cards: int = 6_000
    """This many of the most played cards get a vector. The others get zeros."""
    fewest_decks: int = 3
    """A card in fewer decks gets no vector."""
    least_deck_weight: float = 0.5
    """A deck of this weight or less is too close to a precon to show its player's choices."""
    decks_for_own: float = 6
    """A commander's mean deck is shrunk as if it had this many more decks of usual cards."""
    popularity_damping: float = 0.25
    """Each card's column is divided by its plays to this power, so that staples do not dominate."""
    decks_for_trust: float = 8
    """The vector of a card in this many decks is halved."""
    mean_length: float = 0.6
    """The vectors are scaled to this mean length, which is near that of the card vectors."""
    svd_tolerance: float = 0.2
    """The tolerance of the truncated SVD. The directions need not be exact."""


SETTINGS = StyleSettings()


def style_vectors(decks: ListTable, card_masks: NDArray[np.uint8]) -> Float32Array:
    """Return each card's place in a truncated SVD of casual decks less their commanders' means."""
    is_used = (pl.col("format") == "commander") & (pl.col("decks") > SETTINGS.least_deck_weight)
    decks = decks.where(decks.rows.select(is_used).to_series().to_numpy())
    counts = count_cards(decks.rates)
    cards = most_played(counts, SETTINGS.fewest_decks, SETTINGS.cards)
    dimensions = min(SETTINGS.dimensions, min(decks.rows.height, len(cards)) // 3)
    vectors = np.zeros((len(card_masks), max(dimensions, 1)), np.float32)
    if not dimensions:
        return vectors

    counts = counts[cards].astype(np.float32)
    scales = counts**-SETTINGS.popularity_damping
    plays = csr_array(decks.rates[:, cards] @ diags_array(scales))
    masks, allows = identity_masks(decks.rows["identity"]), ALLOWS[:, card_masks[cards]]
    eligible = np.bincount(masks, minlength=len(ALLOWS)) @ allows
    usual = (allows * counts * scales / eligible.clip(1)).astype(np.float32)
    commanders = decks.rows.select(pl.struct("first", "last").rank("dense") - 1).to_numpy()[:, 0]
    own_shares = 1 / (np.bincount(commanders)[commanders] + SETTINGS.decks_for_own)
    sums = csr_array(_one_hot(commanders, np.ones(len(masks))).T @ plays)
    deviations = (
        aslinearoperator(plays)
        - aslinearoperator(_one_hot(commanders, own_shares)) @ aslinearoperator(sums)
        - aslinearoperator(_one_hot(masks, SETTINGS.decks_for_own * own_shares))
        @ aslinearoperator(usual[: masks.max() + 1])
    )
    _, strengths, directions = svds(deviations, dimensions, tol=SETTINGS.svd_tolerance, rng=0)
    found = directions.T * strengths / (scales * (counts + SETTINGS.decks_for_trust))[:, None]
    vectors[cards] = found * SETTINGS.mean_length / (np.linalg.norm(found, axis=1).mean() + 1e-9)
    return vectors


def _one_hot(columns: np.ndarray, values: np.ndarray) -> csr_array:
    """Return a matrix with one entry in each row."""
    return csr_array((values.astype(np.float32), (np.arange(len(columns)), columns)))
