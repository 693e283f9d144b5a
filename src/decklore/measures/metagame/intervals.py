"""Confidence intervals for shares and rates, and the guess at which entries are one player's."""

from collections.abc import Callable
from statistics import NormalDist

import polars as pl

PLAYER_ENTRIES = 8
"""No names are stored. This many entries of one list in a row are taken to be one player's."""


def with_players(entries: pl.DataFrame) -> pl.DataFrame:
    """Number the presumed `player` of each entry, as one player's results are not independent."""
    run = pl.int_range(pl.len()).over("deck_id") // PLAYER_ENTRIES
    return (
        entries.sort("deck_id", "played", "source", "source_id")
        .with_columns(run=run)
        .with_columns(player=pl.struct("deck_id", "run").rle_id())
        .drop("run")
    )


def wilson(rate: pl.Expr, trials: pl.Expr, level: float) -> tuple[pl.Expr, pl.Expr]:
    """Return both ends of Wilson's score interval for a rate in this many independent trials."""
    z = NormalDist().inv_cdf((1 + level) / 2)
    centre = rate + z**2 / (2 * trials)
    margin = z * (rate * (1 - rate) / trials + z**2 / (4 * trials**2)).sqrt()
    low, high = (((centre + sign * margin) / (1 + z**2 / trials)).round(12) for sign in (-1, 1))
    return low.clip(0, rate), high.clip(rate, 1)


def clopper_pearson(rate: pl.Expr, trials: pl.Expr, level: float) -> tuple[pl.Expr, pl.Expr]:
    """Return both ends of the exact interval. Unlike Wilson's, it holds at very high levels."""
    from scipy.special import betaincinv

    def lower_end(share: pl.Expr) -> pl.Expr:
        shape = [share * trials, (1 - share) * trials + 1]
        end = pl.map_batches(
            shape,
            lambda both: pl.Series(betaincinv(*(s.to_numpy() for s in both), (1 - level) / 2)),
            pl.Float64,
        )
        return pl.when(share > 0).then(end).otherwise(0)

    return lower_end(rate), 1 - lower_end(1 - rate)


def with_change(
    shares: pl.DataFrame,
    earlier_trials: pl.Expr,
    recent_trials: pl.Expr,
    level: float,
    interval: Callable[[pl.Expr, pl.Expr, float], tuple[pl.Expr, pl.Expr]] = wilson,
) -> pl.DataFrame:
    """Add the `change` from `earlier_share` to `recent_share`, and `change_low` and `change_high`.

    Each share's own `interval` is combined with the other's by Newcombe's method.
    """
    earlier, recent = pl.col("earlier_share"), pl.col("recent_share")
    earlier_low, earlier_high = interval(earlier, earlier_trials, level)
    recent_low, recent_high = interval(recent, recent_trials, level)
    change = recent - earlier
    low = change - ((recent - recent_low) ** 2 + (earlier_high - earlier) ** 2).sqrt()
    high = change + ((recent_high - recent) ** 2 + (earlier - earlier_low) ** 2).sqrt()
    return shares.with_columns(change=change, change_low=low, change_high=high)


def with_direction(changes: pl.DataFrame, low: pl.Expr, high: pl.Expr) -> pl.DataFrame:
    """Add `sure_change`, the value from `low` to `high` that is closest to 0, and `direction`."""
    falling_or_steady = pl.when(high < 0).then(pl.lit("falling")).otherwise(pl.lit("steady"))
    return changes.with_columns(
        sure_change=pl.max_horizontal(low, pl.min_horizontal(high, 0)),
        direction=pl.when(low > 0).then(pl.lit("rising")).otherwise(falling_or_steady),
    )
