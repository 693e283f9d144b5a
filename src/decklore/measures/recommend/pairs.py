"""Fit EASE's weights, which say how much playing one card adds to the chance of another."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, vstack

from decklore.measures.ease import gram, most_played, ridge_inverse
from decklore.measures.matrix import Float32Array, Ints, count_cards, day_numbers
from decklore.measures.recommend.lists import ListTable


@dataclass(frozen=True)
class PairWeightSettings:
    """Which cards and lists EASE is fitted on, and how strongly it is regularised."""

    cards: int = 5_000
    """Weights are fitted between this many of the most played cards."""
    fewest_lists: int = 3
    """A card in fewer lists gets no weights."""
    kept: int = 200
    """Each card keeps this many of its weights, those furthest from 0."""
    penalty: float = 100
    """The ridge penalty in a corpus of `full_penalty_lists` or more."""
    full_penalty_lists: int = 10_000
    """With fewer lists, the penalty falls with the square root of their number."""
    tournament_decks: int = 3
    """Only this many of a commander's tournament decks are used, as they are much alike."""
    least_profile_rate: float = 0.1
    """An EDHREC profile counts as one more deck, of the cards with at least this rate."""


SETTINGS = PairWeightSettings()


def pair_weights(decks: ListTable, profiles: ListTable) -> csr_array:
    """Return a sparse card-by-card matrix of the largest weights between the most played cards."""
    decks = _used(decks)
    counted = profiles.where(profiles.rows["from_edhrec"].to_numpy()).rates
    weights = np.sqrt(decks.rows["decks"].to_numpy(), dtype=np.float32)
    lists = vstack(
        [diags_array(weights) @ decks.rates, counted * (counted >= SETTINGS.least_profile_rate)],
        "csr",
    )
    shape = (lists.shape[1],) * 2
    cards = most_played(count_cards(lists), SETTINGS.fewest_lists, SETTINGS.cards)
    if not len(cards):
        return csr_array(shape, dtype=np.float32)
    penalty = SETTINGS.penalty * min(lists.shape[0] / SETTINGS.full_penalty_lists, 1) ** 0.5
    pairs = ridge_inverse(gram(lists[:, cards]), penalty)
    pairs /= -pairs.diagonal()
    np.fill_diagonal(pairs, 0)
    kept = min(SETTINGS.kept, len(cards))
    columns = np.array([np.argpartition(np.abs(row), -kept)[-kept:].copy() for row in pairs])
    values = np.take_along_axis(pairs, columns, axis=1).ravel()
    return csr_array((values, (cards.repeat(kept), cards[columns.ravel()])), shape=shape)


def pair_exposure(decks: ListTable, profiles: ListTable, released: Ints) -> Float32Array:
    """Return, for each card, the share of the lists behind the weights that date from its time.

    The weights take a card's absence from an older list for a choice, and so undervalue a new card.
    """
    dates = _used(decks).rows["as_of"], profiles.rows.filter("from_edhrec")["as_of"]
    days = np.sort(np.concatenate([day_numbers(each) for each in dates]))
    return (1 - np.searchsorted(days, released) / max(len(days), 1)).astype(np.float32)


def _used(decks: ListTable) -> ListTable:
    is_used = (pl.col("format") == "commander") | (pl.col("turn") < SETTINGS.tournament_decks)
    return decks.where(decks.rows.select(is_used).to_series().to_numpy())
