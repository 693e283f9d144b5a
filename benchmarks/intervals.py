"""How often the intervals of results, shares and trends hold the true value, in simulated seasons.

    python benchmarks/intervals.py [SEASONS]

Players differ in skill, keep a list for several events, are paired by record, and may drop.
"""

import sys
from datetime import date, timedelta

import numpy as np
import polars as pl

from decklore.measures.metagame.commander_trends import commander_trends
from decklore.measures.metagame.intervals import wilson
from decklore.measures.metagame.results import commander_results
from decklore.measures.metagame.shares import commander_shares

PLAYERS, ROUNDS, COMMANDERS = 24, 5, 20
POPULARITY = 1 / np.arange(1, COMMANDERS + 1) / (1 / np.arange(1, COMMANDERS + 1)).sum()
STRENGTHS = np.random.default_rng(0).normal(0, 0.2, COMMANDERS)
SKILL_SPREAD = 0.5
RETURN_CHANCE = 0.6
"""The chance that a seat is taken by the same player with the same list as at the event before."""
DROP_CHANCE = 0.5
"""The chance that a player drops after each loss from the third on."""


def season(events: int, random: np.random.Generator) -> pl.DataFrame:
    """Simulate entries with the columns of `tournament_results`, and their `commander`."""
    shape = events, PLAYERS
    is_new = random.random(shape) > RETURN_CHANCE
    lists = np.maximum.accumulate(np.arange(events)[:, None] * is_new, axis=0) * PLAYERS
    lists += np.arange(PLAYERS)
    commanders = random.choice(COMMANDERS, lists.size, p=POPULARITY)[lists]
    strengths = STRENGTHS[commanders] + random.normal(0, SKILL_SPREAD, lists.size)[lists]

    wins, losses, has_left = np.zeros(shape, int), np.zeros(shape, int), np.zeros(shape, bool)
    event = np.arange(events)[:, None]
    for _ in range(ROUNDS):
        order = np.argsort(100 * has_left - wins + random.random(shape), axis=1)
        a, b = order[:, 0::2], order[:, 1::2]
        is_played = ~has_left[event, b]
        a_wins = random.logistic(size=a.shape) < strengths[event, a] - strengths[event, b]
        for seat, won in ((a, a_wins), (b, ~a_wins)):
            wins[event, seat] += is_played & won
            losses[event, seat] += is_played & ~won
        has_left |= (losses >= 3) & (random.random(shape) < DROP_CHANCE)
    places = np.argsort(np.argsort(random.random(shape) - wins, axis=1), axis=1)

    columns = {
        "commander": commanders.astype(str),
        "deck_id": lists,
        "event_id": np.broadcast_to(event, shape),
        "day": np.broadcast_to(event * 180 // events, shape),
        "wins": wins,
        "losses": losses,
        "matches": wins + losses,
        "top_quarter": (places < PLAYERS / 4).astype(float),
    }
    return pl.DataFrame({name: values.ravel() for name, values in columns.items()}).with_columns(
        played=date(2025, 1, 1) + pl.col("day") * timedelta(1),
        source=pl.lit("simulated"),
        source_id=pl.int_range(pl.len()),
        draws=0,
    )


def coverage(seasons: int, events: int, seed: int = 1) -> dict[str, float]:
    """Return the share of intervals that hold the true value, taken from a very long season."""
    random = np.random.default_rng(seed)
    truth = (
        season(20_000, random)
        .group_by("commander")
        .agg(
            won=pl.col("wins").sum() / pl.col("matches").sum(),
            top=pl.col("top_quarter").mean(),
            popular=pl.col("commander")
            .first()
            .cast(int)
            .replace_strict(dict(enumerate(POPULARITY))),
        )
    )
    parts = []
    for _ in range(seasons):
        entries = season(events, random)
        parts.append(
            commander_results(entries)
            .join(commander_shares(entries, pl.lit(0)), on="commander")
            .join(commander_trends(entries), on="commander", suffix="_trend")
            .join(truth, on="commander")
        )
    matches, won = pl.sum_horizontal("wins", "losses"), pl.col("won")
    held = pl.concat(parts).select(
        win_rate=won.is_between("win_rate_low", "win_rate_high"),
        top_quarter_rate=pl.col("top").is_between("top_quarter_low", "top_quarter_high"),
        share=pl.col("popular").is_between("share_low", "share_high"),
        change=pl.col("direction") == "steady",
        win_rate_if_independent=won.is_between(*wilson(pl.col("win_rate"), matches, 0.95)),
    )
    return held.mean().row(0, named=True)


if __name__ == "__main__":
    print("Data: simulated seasons, whose true rates are known.")
    for events in (12, 50, 200):
        found = coverage(int(sys.argv[1]) if sys.argv[1:] else 200, events)
        print(
            f"{events:3} events:", ", ".join(f"{name} {part:.1%}" for name, part in found.items())
        )
