"""What kind of deck plays a card, and which phrases of rules text decide that."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from decklore.analytics.ease import Singles
from decklore.analytics.matrix import DeckMatrix, Floats, Ints

_DIMENSIONS = 64
_HOLDERS_FOR_HALF_TRUST = 10


def deck_profiles(decks: DeckMatrix, well_played: Ints) -> Singles:
    """A unit vector for each played card, close to those of cards that similar decks play.

    It is the card's column of X, projected on the main directions of the well-played cards'
    columns. Two rounds of subspace iteration find those well enough.
    """
    weights = np.sqrt(decks.decks["weight"].to_numpy()).astype(np.float32)
    columns = csr_array((diags_array(weights) @ decks.plays.astype(np.float32)).T)
    known = columns[well_played]
    known = diags_array(1 / np.sqrt(known.power(2).sum(axis=1) + 1e-9)) @ known
    basis = np.random.default_rng(0).standard_normal((len(decks), _DIMENSIONS), dtype=np.float32)
    for _ in range(2):
        basis = np.linalg.qr(known.T @ (known @ basis))[0]
    return _unit(columns @ basis)


def coherence(phrases: csr_array, profiles: Singles) -> Floats:
    """For each phrase, the mean cosine between the centred profiles of two cards that hold it.

    Deck builders seek out "proliferate" and ignore "until end of turn", and this tells the two
    apart. It is never negative, and is shrunk towards 0 for a phrase on few cards.
    """
    centred = _unit(profiles - profiles.sum(axis=0) / max(len(profiles), 1))
    holders = phrases.sum(axis=0)
    # The square of a sum holds every ordered pair's product, and each card's with itself.
    products = np.square(phrases.T @ centred).sum(axis=1) - holders
    mean = products / np.maximum(holders * (holders - 1), 1)
    return np.asarray(np.maximum(mean, 0) * holders / (holders + _HOLDERS_FOR_HALF_TRUST))


def _unit(rows: Singles) -> Singles:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))
