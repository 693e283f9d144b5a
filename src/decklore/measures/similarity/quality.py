"""Rate how strongly a card is chosen over its substitutes. docs/substitutes.md has the formula."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.sparse.linalg import cg
from scipy.special import expit

from decklore.measures.matrix import Float64Array, Ints, count_cards, day_numbers, identity_masks
from decklore.measures.weighted_decks import WeightedDecks


@dataclass(frozen=True)
class QualitySettings:
    """How contests between substitutes become ratings, and how far those are shrunk."""

    rivals: int = 10
    """A card is compared with this many of its best substitutes."""
    counts_weight: float = 0.2
    """The weight of EDHREC's counts is scaled by this, because they lack the rarest cards."""
    ridge: float = 0.05
    """The penalty that pulls every rating towards 0."""
    similarity_power: int = 4
    """A contest is weighted by the two cards' similarity to this power."""
    temperature: float = 2
    """A rating is divided by this before the logistic function turns it into a quality."""
    chooser_rounds: int = 2
    """The number of times that decks are rated by their cards, and cards by their decks."""
    chooser_weight: float = 2
    """The weight, in a card's rating, of how good the other cards in its decks are."""
    other_format: float = 0.25
    """A card also gets this part of its rating in each other format."""
    decks_for_contest: float = 10
    """A contest between two cards counts half when this many decks chose either."""
    decks_for_commander: float = 30
    """The mean rating of a commander's decks is halved when it has this many."""
    decks_for_card: float = 5
    """A positive rating, and the rating of a card's decks, is halved at this many decks."""


SETTINGS = QualitySettings()


def card_quality(
    by_format: Mapping[str, WeightedDecks], cards: pl.DataFrame, similar: pl.DataFrame
) -> pl.DataFrame:
    """Return `format`, `card_id` and a `quality` from 0 to 1 for each played nonbasic card."""
    ratings = {
        format: _rating(decks, cards, similar.filter(format=format))
        for format, decks in by_format.items()
    }
    # Price and habit sway casual players more than those who enter tournaments.
    total = np.nansum(list(ratings.values()), axis=0)
    parts = [pl.DataFrame(schema={"format": pl.String, "card_id": pl.Int32, "quality": float})]
    for format, own in ratings.items():
        quality = expit((own + SETTINGS.other_format * (total - own)) / SETTINGS.temperature).round(
            6
        )
        parts.append(cards.select(pl.lit(format).alias("format"), "card_id", quality=quality))
    return pl.concat(parts).drop_nans("quality")


def _rating(decks: WeightedDecks, cards: pl.DataFrame, similar: pl.DataFrame) -> Float64Array:
    """Return each card's log odds of being chosen over a substitute, or nan if it is not rated."""
    is_rated = (count_cards(decks.picks + decks.leads) > 0) & ~cards["is_basic"].to_numpy()
    rivals = similar.filter(
        is_rated[similar["card_id"].to_numpy()], pl.col("rank") <= SETTINGS.rivals
    )
    pairs = rivals.select("card_id", "other_id").to_numpy().astype(np.int64)
    # A commander is not chosen in place of a substitute.
    picks = decks.picks @ diags_array(is_rated.astype(np.float32))

    weights = decks.weights * np.where(decks.from_edhrec, SETTINGS.counts_weight, 1)
    chosen = head_to_head(decks.rows.with_columns(weight=weights), picks, cards, pairs)
    rating = _fit_contests(pairs, chosen, rivals["score"].to_numpy(), cards.height)
    # Counts cannot tell which players chose a card.
    if (is_stored := ~decks.from_edhrec).any():
        choosers = _choosers(decks.rows.filter(is_stored), picks[is_stored], rating)
        rating += SETTINGS.chooser_weight * choosers
    # Being rare is evidence against a card, so only good news is shrunk.
    pickers = picks.T @ weights
    rating = np.minimum(rating, rating * pickers / (pickers + SETTINGS.decks_for_card))
    return np.where(is_rated, rating, np.nan)


def head_to_head(
    decks: pl.DataFrame, picks: csr_array, cards: pl.DataFrame, pairs: Ints
) -> Float64Array:
    """Return, for each pair, the weight of the decks that play each card and could play both."""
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
        totals = np.r_[0, np.cumsum(decks["weight"].to_numpy()[rows][listed.indices] * listed.data)]
        fits = np.flatnonzero(needs & ~mask == 0)
        contested, oldest = pairs[fits], np.searchsorted(as_of[rows], released[fits])
        starts, ends = listed.indptr[contested], listed.indptr[contested + 1]
        # Most runs are empty or begin with the oldest deck, and so need no search.
        is_cut = (starts < ends) & (oldest[:, None] > 0)
        wanted = (contested * len(rows) + oldest[:, None])[is_cut]
        starts[is_cut] = np.searchsorted(keys + listed.indices, wanted)
        chosen[fits] += totals[ends] - totals[starts]
    return chosen


def _fit_contests(
    pairs: Ints, chosen: Float64Array, likeness: Float64Array, cards: int
) -> Float64Array:
    """Fit ratings whose differences match each pair's log odds, by ridge regression."""
    log_odds = np.log1p(chosen[:, 0]) - np.log1p(chosen[:, 1])
    choices = chosen.sum(axis=1)
    trust = likeness**SETTINGS.similarity_power * choices / (choices + SETTINGS.decks_for_contest)
    identity = eye_array(cards, format="csr")
    contests = identity[pairs[:, 0]] - identity[pairs[:, 1]]
    normal = contests.T @ diags_array(trust) @ contests + SETTINGS.ridge * identity
    scaling = diags_array(1 / normal.diagonal())
    return np.asarray(cg(normal, contests.T @ (trust * log_odds), rtol=1e-8, M=scaling)[0])


def _choosers(decks: pl.DataFrame, picks: csr_array, rating: Float64Array) -> Float64Array:
    """Return, for each card, how much better its decks are than their commanders' other decks.

    Price and habit make many play the worse of two cards, but seldom those whose other picks are
    good. The second round judges each deck by its cards' choosers, which no longer favours a deck
    for its many staples.
    """
    weights, sizes = decks["weight"].to_numpy(), np.maximum(picks.sum(axis=1), 1)
    commander = decks["commander"].rank("dense").to_numpy()
    peers = np.bincount(commander) + SETTINGS.decks_for_commander
    pickers = picks.T @ weights + SETTINGS.decks_for_card
    for _ in range(SETTINGS.chooser_rounds):
        standing = picks @ rating / sizes
        usual = standing.mean()
        standing -= usual
        standing -= (np.bincount(commander, standing) / peers)[commander]
        standing -= standing.mean()
        # A card is no witness for itself.
        own = (rating - usual) * (picks.T @ (weights / sizes))
        rating = (picks.T @ (weights * standing) - own) / pickers / max(standing.std(), 1e-6)
    return rating
