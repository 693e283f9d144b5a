"""Embed cards as short vectors, so that cards which the same commanders play lie close together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, aslinearoperator, cg, svds

from decklore.colours import IDENTITIES
from decklore.measures.matrix import Float32Array, Float64Array


@dataclass(frozen=True)
class CardVectorSettings:
    """The size of the card vectors, and how play and rules text are mixed in them."""

    dimensions: int = 64
    """The length of a vector. A small corpus gets shorter ones."""
    fewest_profiles: int = 3
    """A card in fewer commanders' profiles gets its vector from its text alone."""
    profiles_for_trust: float = 8
    """A card in this many profiles gets half of its vector from them, and half from its text."""
    text_penalty: float = 0.7
    """The ridge penalty of the regression from text to vectors."""
    text_steps: int = 8
    """That regression is solved by this many steps of conjugate gradients."""
    popularity_damping: float = 0.4
    """Each card's column is divided by its plays to this power, so that staples do not dominate."""
    svd_tolerance: float = 0.1
    """The tolerance of the truncated SVD. The directions need not be exact."""
    most_colours: int = 4
    """Decks of this many colours or more are one group when usual rates are computed."""
    holders_for_trust: int = 10
    """The coherence of a phrase that is on this many cards is halved."""


SETTINGS = CardVectorSettings()


def fit_card_vectors(
    rates: csr_array,
    weights: Float64Array,
    votes: Float64Array,
    deck_masks: NDArray[np.uint8],
    card_masks: NDArray[np.uint8],
    text: csr_array,
) -> Float32Array:
    """Return a vector for each card, close to those of cards that the same commanders favour.

    `rates` is commanders' profiles by cards, and `text` cards by phrases. The vectors are the main
    directions in which profiles differ from what their colours explain. A ridge regression from
    text to those vectors places the cards that few profiles or none hold. A profile counts by its
    `weights` for the directions, and by its `votes` for how well a card is known.
    """
    support = np.bincount(rates.indices, minlength=rates.shape[1])
    known = np.flatnonzero(support >= SETTINGS.fewest_profiles)
    dimensions = min(SETTINGS.dimensions, min(rates.shape[0], len(known)) // 3)
    if not dimensions:
        return np.zeros((rates.shape[1], 1), np.float32)
    seen = _main_directions(rates[:, known], weights, deck_masks, card_masks[known], dimensions)
    voters = (votes @ (rates > 0))[known, None]
    trust = (voters / (voters + SETTINGS.profiles_for_trust)).astype(np.float32)
    vectors = text @ _ridge(csr_array(text[known] * np.sqrt(trust)), seen * np.sqrt(trust))
    vectors[known] += trust * (seen - vectors[known])
    return np.asarray(vectors / np.sqrt(np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6))


def coherence(holders: csr_array, vectors: Float32Array) -> Float64Array:
    """Return, for each phrase, the mean cosine between the centred vectors of its cards.

    Deck builders seek out "proliferate" and ignore "until end of turn", and this tells the two
    apart. It is never negative, and is shrunk towards 0 for a phrase on few cards.
    """
    centred = unit(vectors - vectors.sum(axis=0) / max(len(vectors), 1))
    cards = holders.sum(axis=0)
    sums = holders.T @ centred
    # The square of a sum holds every ordered pair's product, and each card's with itself.
    mean = (np.vecdot(sums, sums) - cards) / np.maximum(cards * (cards - 1), 1)
    return np.asarray(np.maximum(mean, 0) * cards / (cards + SETTINGS.holders_for_trust))


def unit(rows: Float32Array) -> Float32Array:
    """Scale each row to length 1. A row of zeros stays as it is."""
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))


def _main_directions(
    rates: csr_array,
    weights: Float64Array,
    deck_masks: NDArray[np.uint8],
    card_masks: NDArray[np.uint8],
    dimensions: int,
) -> Float32Array:
    """Return unit vectors from a truncated SVD of the rates, less what colours explain of them."""
    rates = csr_array(rates.sqrt())
    of_mask = (deck_masks[:, None] == np.arange(len(IDENTITIES))).astype(np.float32)
    allows = card_masks & ~np.arange(len(IDENTITIES), dtype=np.uint8)[:, None] == 0
    # A card is more usual in decks of fewer colours, so each number of colours has its own share.
    breadth = np.bitwise_count(np.arange(len(IDENTITIES))).clip(1, SETTINGS.most_colours)
    peers = (breadth[:, None] == breadth) @ of_mask.T * weights
    usual = (peers @ rates) / (peers @ of_mask @ allows + 1e-6) * allows
    rows = diags_array(np.sqrt(weights).astype(np.float32))
    scales = ((weights @ rates.power(2) + 1) ** -SETTINGS.popularity_damping).astype(np.float32)
    deviations = aslinearoperator(rows @ rates @ diags_array(scales)) - aslinearoperator(
        rows @ of_mask
    ) @ aslinearoperator((usual * scales).astype(np.float32))
    _, strengths, directions = svds(deviations, dimensions, tol=SETTINGS.svd_tolerance, rng=0)
    return unit((directions.T * np.sqrt(strengths)).astype(np.float32))


def _ridge(inputs: csr_array, targets: Float32Array) -> Float32Array:
    """Fit a ridge regression for each column of `targets`, and return the coefficients."""
    transposed = csr_array(inputs.T)

    def normal(flat: Float32Array) -> Float32Array:
        duals = flat.reshape(targets.shape)
        return np.asarray(inputs @ (transposed @ duals) + SETTINGS.text_penalty * duals).ravel()

    system = LinearOperator((targets.size,) * 2, normal, dtype=np.float32)
    duals = cg(system, targets.ravel(), maxiter=SETTINGS.text_steps)[0]
    return np.asarray(transposed @ duals.reshape(targets.shape), np.float32)
