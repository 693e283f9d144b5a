"""How strongly a card is chosen over its substitutes. docs/substitutes.md gives the formula."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.sparse.linalg import cg
from scipy.special import expit

from decklore.measures.matrix import DeckMatrix, Floats, Ints, day_numbers, identity_masks

_RIVALS = 10
_RIDGE = 0.05
_CHOOSER_WEIGHT = 2
# How many decks it takes for each estimate to count half.
_DECKS_FOR_CONTEST, _DECKS_FOR_COMMANDER, _DECKS_FOR_CARD = 10, 30, 5


def card_quality(decks: DeckMatrix, cards: pl.DataFrame, similar: pl.DataFrame) -> pl.DataFrame:
    """`card_id, quality` for each played card but basic lands, from 0 to 1."""
    is_rated = (decks.card_counts() > 0) & ~cards["is_basic"].to_numpy()
    rivals = similar.filter(is_rated[similar["card_id"].to_numpy()], pl.col("rank") <= _RIVALS)
    pairs = rivals.select("card_id", "other_id").to_numpy().astype(np.int64)
    # A commander is not chosen in place of a substitute.
    picks = (decks.plays - decks.leads) @ diags_array(is_rated.astype(np.float32))

    chosen = head_to_head(decks.decks, picks, cards, pairs)
    rating = _ratings(pairs, chosen, rivals["score"].to_numpy(), cards.height)
    rating += _CHOOSER_WEIGHT * _choosers(decks.decks, picks, rating)
    # Being rare is evidence against a card, so only good news is shrunk.
    pickers = picks.T @ decks.decks["weight"].to_numpy()
    rating = np.minimum(rating, rating * pickers / (pickers + _DECKS_FOR_CARD))
    return cards.select("card_id", quality=expit(rating / 2).round(6)).filter(is_rated)


def head_to_head(decks: pl.DataFrame, picks: csr_array, cards: pl.DataFrame, pairs: Ints) -> Floats:
    """For rows of two cards: the weight of the decks that could play either and picked each."""
    deck_masks, as_of = identity_masks(decks["identity"]), day_numbers(decks["as_of"])
    needs = np.bitwise_or.reduce(identity_masks(cards["identity"])[pairs], axis=1)
    released = day_numbers(cards["released"])[pairs].max(axis=1)
    chosen = np.zeros(pairs.shape)
    for mask in np.unique(deck_masks):
        rows = np.flatnonzero(deck_masks == mask)
        rows = rows[np.argsort(as_of[rows], kind="stable")]
        # Listed by card and then from the oldest deck on, a card's picks since some day are a
        # run, whose weight is the difference of two running totals.
        listed = picks[rows].tocsc()
        keys = np.repeat(np.arange(cards.height), np.diff(listed.indptr)) * len(rows)
        totals = np.r_[0, np.cumsum(decks["weight"].to_numpy()[rows][listed.indices])]
        fits = np.flatnonzero(needs & ~mask == 0)
        contested, oldest = pairs[fits], np.searchsorted(as_of[rows], released[fits])
        starts = np.searchsorted(keys + listed.indices, contested * len(rows) + oldest[:, None])
        chosen[fits] += totals[listed.indptr[contested + 1]] - totals[starts]
    return chosen


def _ratings(pairs: Ints, chosen: Floats, likeness: Floats, cards: int) -> Floats:
    """The ratings whose differences best fit each pair's log odds, by ridge regression."""
    log_odds = np.log1p(chosen[:, 0]) - np.log1p(chosen[:, 1])
    choices = chosen.sum(axis=1)
    trust = likeness**4 * choices / (choices + _DECKS_FOR_CONTEST)
    identity = eye_array(cards, format="csr")
    contests = identity[pairs[:, 0]] - identity[pairs[:, 1]]
    normal = contests.T @ diags_array(trust) @ contests + _RIDGE * identity
    scaling = diags_array(1 / normal.diagonal())
    return np.asarray(cg(normal, contests.T @ (trust * log_odds), rtol=1e-8, M=scaling)[0])


def _choosers(decks: pl.DataFrame, picks: csr_array, rating: Floats) -> Floats:
    """For each card, how far the decks that pick it stand above their commanders' other decks.

    Price and habit make many play the worse of two cards, but seldom those whose other picks are
    good. The second round judges each deck by its cards' choosers, which no longer favours a deck
    for its many staples.
    """
    weights, sizes = decks["weight"].to_numpy(), np.maximum(picks.sum(axis=1), 1)
    commander = decks["commander"].rank("dense").to_numpy()
    peers = np.bincount(commander) + _DECKS_FOR_COMMANDER
    pickers = picks.T @ weights + _DECKS_FOR_CARD
    for _ in range(2):
        standing = picks @ rating / sizes
        standing -= standing.mean()
        standing -= (np.bincount(commander, standing) / peers)[commander]
        standing = (standing - standing.mean()) / max(standing.std(), 1e-6)
        rating = picks.T @ (weights * standing) / pickers
    return rating
