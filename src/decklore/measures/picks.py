"""What a commander's next deck is likely to play: the measure that its cards are ranked by."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.measures.matrix import DeckMatrix, Floats, Ints, eligible_counts

_PRIOR_DECKS = 10


def chosen_counts(plays: csr_array, weights: Floats) -> Floats:
    """For each card, the total weight of the decks that hold it."""
    counts = np.zeros(plays.shape[1])
    np.add.at(counts, plays.indices, 1.0)
    # Most weights are 1, and a product with all of them would copy the matrix as floats.
    if len(rows := np.flatnonzero(weights != 1)):
        counts -= (1 - weights[rows]) @ plays[rows]
    return counts


def usual_chances(decks: DeckMatrix, cards: pl.DataFrame) -> Floats:
    """Each card's share of a format's eligible decks, shrunk towards none."""
    chosen = chosen_counts(decks.plays, decks.decks["weight"].to_numpy())
    return _shrunk(chosen, eligible_counts(decks.decks, cards).astype(np.float64), 0)


def pick_chances(
    chosen: Floats, released: Ints, usual: Floats, as_of: Ints, weights: Floats
) -> Floats:
    """Inclusion under one commander, shrunk towards `usual`.

    The first three arrays describe some cards, and the last two the commander's decks.
    """
    order = np.argsort(as_of, kind="stable")
    older = np.concatenate([[0], weights[order].cumsum()])
    return _shrunk(chosen, older[-1] - older[np.searchsorted(as_of[order], released)], usual)


def _shrunk(chosen: Floats, eligible: Floats, prior: Floats | float) -> Floats:
    decks: Floats = np.maximum(eligible, chosen) + _PRIOR_DECKS
    return (chosen + _PRIOR_DECKS * prior) / decks
