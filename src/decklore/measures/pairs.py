"""The pairs worth showing to people. Sorted raw, influence is mostly noise."""

import numpy as np
import polars as pl

from decklore.measures.matrix import DeckMatrix, Floats, Ints, day_numbers

FEW_DECKS = 50
CROWDED_SHARE = 0.5
TOP_COMMANDERS = 3

_LEADER_SHARE = 0.25
_MOST_PERIODS = 12
_LEAST_PERIOD_DECKS = 25
_EDGES_PER_CARD = 5


def strong_pairs(pairs: pl.DataFrame, decks: DeckMatrix, cards: pl.DataFrame) -> pl.DataFrame:
    """The pairs of `measure_pairs` whose `strength` is above 1, strongest first.

    Strength is a lower bound of influence, less what dates and precons explain of it.
    Cards that mostly lead their decks are left out: everything in a deck goes with its commander.
    """
    leaders = np.flatnonzero(decks.leads.sum(axis=0) > _LEADER_SHARE * decks.card_counts())
    bound = pl.col("influence") * (1 - 2 / pl.col("together").sqrt())
    pairs = pairs.filter(
        pl.col("together") > 0,
        bound > 1,
        ~pl.col("card_a_id").is_in(leaders),
        ~pl.col("card_b_id").is_in(leaders),
    )
    ends = pairs.select("card_a_id", "card_b_id").to_numpy()
    card_ids, columns = np.unique(ends, return_inverse=True)
    a, b = columns.reshape(ends.shape).T
    discount = _date_discount(decks, card_ids)[a, b] * (
        1 - _precon_decks(decks, card_ids)[a, b] / pairs["together"].to_numpy()
    )
    is_land = cards["is_land"].to_numpy()
    ranked = (
        pairs.with_columns(
            strength=bound * discount, is_land_pair=pl.Series(is_land[ends].all(axis=1))
        )
        .filter(pl.col("strength") > 1)
        .sort("strength", "card_a_id", "card_b_id", descending=[True, False, False])
    )
    return ranked.with_columns(in_graph=_among_each_others_best(ranked))


def _date_discount(decks: DeckMatrix, card_ids: Ints) -> Floats:
    """Meetings expected by chance overall, over those expected by chance period by period.

    Two cards of one new set meet often merely because only recent decks can play either.
    """
    days = day_numbers(decks.decks["as_of"])
    period_count = int(np.clip(len(decks) // _LEAST_PERIOD_DECKS, 1, _MOST_PERIODS))
    ends = np.unique(np.quantile(days, np.linspace(0, 1, period_count + 1)[1:], method="lower"))
    periods = np.searchsorted(ends, days)
    played = np.array(
        [
            decks.take(np.flatnonzero(periods == at)).card_counts()[card_ids]
            for at in range(len(ends))
        ]
    )
    by_period = (played / np.bincount(periods)[:, None]).T @ played
    overall = np.outer(played.sum(axis=0), played.sum(axis=0)) / len(decks)
    discount: Floats = overall / np.maximum(by_period, overall)
    return discount


def _precon_decks(decks: DeckMatrix, card_ids: Ints) -> Floats:
    """For each pair, how many decks' worth of its meetings came in a box."""
    boxed = 1 - decks.decks["weight"].to_numpy()
    rows = np.flatnonzero(boxed)
    plays = decks.plays[rows][:, card_ids]
    meetings: Floats = (plays.T @ plays.multiply(boxed[rows, None]).tocsr()).toarray()
    return meetings


def _among_each_others_best(ranked: pl.DataFrame) -> pl.Series:
    spells = ranked.with_row_index("pair").filter(~pl.col("is_land_pair"))
    mutual = (
        spells.unpivot(["card_a_id", "card_b_id"], index="pair", value_name="card_id")
        .filter(pl.col("pair").rank("ordinal").over("card_id") <= _EDGES_PER_CARD)
        .filter(pl.col("pair").is_duplicated())
    )
    return pl.Series(np.isin(np.arange(ranked.height), mutual["pair"].to_numpy()))


def caution(commanders: pl.Series) -> str | None:
    """What a reader should know before trusting the pairs of the decks with these commanders."""
    if not len(commanders):
        return "No decks."
    if len(commanders) < FEW_DECKS:
        return f"Too few decks ({len(commanders)}) for pairs to mean much."
    counts = commanders.rename("name").value_counts()
    top = counts.sort("count", "name", descending=[True, False]).head(TOP_COMMANDERS)
    share = top["count"].sum() / len(commanders)
    if share <= CROWDED_SHARE:
        return None
    return (
        f"{share:.0%} of these decks are led by {' or '.join(top['name'])}, "
        "so pairs may only reflect those builds."
    )
