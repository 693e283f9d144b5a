"""What kind of deck plays a card, and which phrases of rules text decide that."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from decklore.measures.ease import Singles
from decklore.measures.matrix import DeckMatrix, Floats, Ints

_DIMENSIONS = 64
_HOLDERS_FOR_HALF_TRUST = 10


def card_columns(decks: DeckMatrix) -> csr_array:
    """Cards by decks, weighted and scaled so that a product of two rows is their cosine."""
    weights = np.sqrt(decks.decks["weight"].to_numpy()).astype(np.float32)
    columns = csr_array(decks.plays.T.astype(np.float32) @ diags_array(weights))
    return diags_array(1 / np.sqrt(columns.power(2).sum(axis=1) + 1e-9)) @ columns


def deck_profiles(columns: csr_array, well_played: Ints) -> Singles:
    """A short unit vector for each played card, close to those of cards that similar decks play.

    It is the card's column, projected on the main directions of the well-played cards' columns.
    Two rounds of subspace iteration find those well enough.
    """
    known = columns[well_played]
    basis = np.random.default_rng(0).standard_normal((known.shape[1], _DIMENSIONS), np.float32)
    for _ in range(2):
        basis = known.T @ (known @ basis)
    return _unit(columns @ np.linalg.qr(basis)[0])


def coherence(holders: csr_array, profiles: Singles) -> Floats:
    """For each phrase, the mean cosine between the centred profiles of two cards that hold it.

    Deck builders seek out "proliferate" and ignore "until end of turn", and this tells the two
    apart. It is never negative, and is shrunk towards 0 for a phrase on few cards.
    """
    centred = _unit(profiles - profiles.sum(axis=0) / max(len(profiles), 1))
    cards = holders.sum(axis=0)
    sums = holders.T @ centred
    # The square of a sum holds every ordered pair's product, and each card's with itself.
    mean = (np.vecdot(sums, sums) - cards) / np.maximum(cards * (cards - 1), 1)
    return np.asarray(np.maximum(mean, 0) * cards / (cards + _HOLDERS_FOR_HALF_TRUST))


def _unit(rows: Singles) -> Singles:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))
