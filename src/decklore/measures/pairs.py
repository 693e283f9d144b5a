"""The pairs worth showing to people. Sorted raw, influence is mostly noise."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from decklore.colours import IDENTITIES
from decklore.measures.matrix import (
    DeckMatrix,
    Floats,
    Ints,
    count_cards,
    day_numbers,
    identity_masks,
)


@dataclass(frozen=True)
class PairSettings:
    leader_share: float = 0.25
    """A card that leads more than this share of its decks is in no pair."""
    standard_errors: float = 2
    """How far below its influence a pair's strength starts."""
    most_periods: int = 12
    least_period_decks: int = 25
    edges_per_card: int = 5
    """The graph joins two cards if their pair is among this many strongest of both."""


SETTINGS = PairSettings()


def strong_pairs(
    pairs: pl.DataFrame, decks: DeckMatrix, cards: pl.DataFrame, settings: PairSettings = SETTINGS
) -> pl.DataFrame:
    """The pairs of `measure_influence` whose `strength` is above 1, strongest first.

    Strength is a lower bound of influence, less what dates, colours and precons explain of it.
    Cards that mostly lead their decks are left out: everything in a deck goes with its commander.
    """
    leaders = np.flatnonzero(decks.leads.sum(axis=0) > settings.leader_share * decks.card_counts())
    bound = pl.col("influence") * (1 - settings.standard_errors / pl.col("together").sqrt())
    pairs = pairs.filter(
        pl.col("together") > 0,
        bound > 1,
        ~pl.col("card_a_id").is_in(leaders),
        ~pl.col("card_b_id").is_in(leaders),
    )
    ends = pairs.select("card_a_id", "card_b_id").to_numpy()
    card_ids, columns = np.unique(ends, return_inverse=True)
    a, b = columns.reshape(ends.shape).T
    together = pairs["together"].to_numpy()
    periods = _periods(decks, settings)
    overall = together / pairs["lift"].to_numpy()
    by_period = _expected_meetings(decks, card_ids, periods)[a, b]
    # Two cards of one new set meet often merely because only recent decks can play either.
    discount = overall / np.maximum(by_period, overall)
    if decks.decks["identity"].n_unique() > 1:
        # And two red cards because only red decks can. Influence allows for a part of that, so a
        # further discount would count it twice: the lift among like decks is a ceiling instead.
        strata = periods * len(IDENTITIES) + identity_masks(decks.decks["identity"])
        lift = together / _expected_meetings(decks, card_ids, strata)[a, b]
        discount = np.minimum(discount, lift / pairs["influence"].to_numpy())
    discount *= 1 - _precon_meetings(decks, card_ids)[a, b] / together
    is_land = cards["is_land"].to_numpy()
    ranked = (
        pairs.with_columns(
            strength=bound * discount, is_land_pair=pl.Series(is_land[ends].all(axis=1))
        )
        .filter(pl.col("strength") > 1)
        .sort("strength", "card_a_id", "card_b_id", descending=[True, False, False])
    )
    return ranked.with_columns(in_graph=_is_mutually_strongest(ranked, settings.edges_per_card))


def _periods(decks: DeckMatrix, settings: PairSettings) -> Ints:
    """The decks cut by date into parts of about equal size."""
    days = day_numbers(decks.decks["as_of"])
    count = int(np.clip(len(decks) // settings.least_period_decks, 1, settings.most_periods))
    ends = np.unique(np.quantile(days, np.linspace(0, 1, count + 1)[1:], method="lower"))
    return np.searchsorted(ends, days)


def _expected_meetings(decks: DeckMatrix, card_ids: Ints, strata: Ints) -> Floats:
    """How often each two cards would meet by chance, if they were shuffled within each stratum."""
    parts = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    played = np.array([count_cards(decks.plays[rows])[card_ids] for rows in parts])
    expected: Floats = (played.T / list(map(len, parts))) @ played
    return expected


def _precon_meetings(decks: DeckMatrix, card_ids: Ints) -> Floats:
    """For each pair, the weight that its decks lose for being close to a precon."""
    boxed = 1 - decks.decks["weight"].to_numpy()
    rows = np.flatnonzero(boxed)
    plays = decks.plays[rows][:, card_ids]
    meetings: Floats = (plays.T @ plays.multiply(boxed[rows, None]).tocsr()).toarray()
    return meetings


def _is_mutually_strongest(ranked: pl.DataFrame, count: int) -> pl.Series:
    spells = ranked.with_row_index("pair").filter(~pl.col("is_land_pair"))
    mutual = (
        spells.unpivot(["card_a_id", "card_b_id"], index="pair", value_name="card_id")
        .filter(pl.col("pair").rank("ordinal").over("card_id") <= count)
        .filter(pl.col("pair").is_duplicated())
    )
    return pl.Series(np.isin(np.arange(ranked.height), mutual["pair"].to_numpy()))
