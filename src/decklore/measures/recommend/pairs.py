"""EASE's weights between the most played cards: how much each calls for each other."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, vstack

from decklore.measures.ease import gram, most_played, ridge_inverse
from decklore.measures.matrix import count_cards
from decklore.measures.recommend.lists import ListTable


@dataclass(frozen=True)
class PairWeightSettings:
    cards: int = 5_000
    fewest_lists: int = 3
    kept: int = 200
    """Of each card's weights, the furthest from 0."""
    penalty: float = 100
    """In a corpus of 10,000 lists or more. It falls with the root of their number."""
    tournament_decks: int = 3
    """Of each commander. They are so alike that more would say little."""
    profile_cards: float = 0.1
    """A profile counts as one more deck, of the cards whose rates are at least this."""


SETTINGS = PairWeightSettings()


def pair_weights(decks: ListTable, profiles: ListTable) -> csr_array:
    """Cards by cards."""
    is_used = (pl.col("format") == "commander") | (pl.col("turn") < SETTINGS.tournament_decks)
    decks = decks.where(decks.rows.select(is_used).to_series().to_numpy())
    counted = profiles.where(profiles.rows["from_edhrec"].to_numpy()).rates
    weights = np.sqrt(decks.rows["decks"].to_numpy(), dtype=np.float32)
    lists = vstack(
        [diags_array(weights) @ decks.rates, counted * (counted >= SETTINGS.profile_cards)], "csr"
    )
    shape = (lists.shape[1],) * 2
    cards = most_played(count_cards(lists), SETTINGS.fewest_lists, SETTINGS.cards)
    if not len(cards):
        return csr_array(shape, dtype=np.float32)
    penalty = SETTINGS.penalty * min(lists.shape[0] / 10_000, 1) ** 0.5
    pairs = ridge_inverse(gram(lists[:, cards]), penalty)
    pairs /= -pairs.diagonal()
    np.fill_diagonal(pairs, 0)
    kept = min(SETTINGS.kept, len(cards))
    columns = np.array([np.argpartition(np.abs(row), -kept)[-kept:].copy() for row in pairs])
    values = np.take_along_axis(pairs, columns, axis=1).ravel()
    return csr_array((values, (cards.repeat(kept), cards[columns.ravel()])), shape=shape)
