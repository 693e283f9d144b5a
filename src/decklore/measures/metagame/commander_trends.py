"""Which commanders rise and fall: their share of entries in one period against the one before."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from decklore.measures.metagame.intervals import with_change
from decklore.measures.metagame.shares import commander_shares


@dataclass(frozen=True)
class CommanderTrendSettings:
    """The periods that a commander's trend compares, and the evidence that it needs."""

    months: int | None = 3
    """The length of each period. With None, or a shorter history, the months are split in half."""
    least_entries: int = 20
    """A month with fewer entries than this cannot be the first or last of a period."""
    level: float = 0.99
    """The confidence level of the change. It is high, as hundreds of commanders are compared."""


SETTINGS = CommanderTrendSettings()


def commander_trends(
    entries: pl.DataFrame, settings: CommanderTrendSettings = SETTINGS
) -> pl.DataFrame:
    """Return one format's rows of `commander_trends`, or none if it lacks two periods."""
    first, since, last = _periods(entries["played"].drop_nulls().sort(), settings)
    compared = entries.filter(pl.col("played").is_between(pl.lit(first), pl.lit(last)))
    shares = commander_shares(compared, pl.col("played") >= pl.lit(since))
    trends = shares.select("commander").unique()
    for name, period in (("earlier", False), ("recent", True)):
        columns = pl.col("entries", "share", "effective_size").name.prefix(f"{name}_")
        trends = trends.join(
            shares.filter(period=period).select("commander", columns), on="commander", how="left"
        ).with_columns(
            pl.col(f"{name}_entries", f"{name}_share").fill_null(0),
            pl.col(f"{name}_effective_size").fill_null(strategy="max"),
        )
    dates = {"earlier_since": first, "since": since, "until": last}
    return (
        with_change(
            trends,
            pl.col("earlier_effective_size"),
            pl.col("recent_effective_size"),
            settings.level,
        )
        .with_columns(**{name: pl.lit(day, pl.Date) for name, day in dates.items()})
        .drop("earlier_effective_size", "recent_effective_size")
        .sort("commander")
    )


def _periods(days: pl.Series, settings: CommanderTrendSettings) -> tuple[date | None, ...]:
    """Return the first day of each period and the last day of the second, or three Nones.

    Without two full months, the entries are split at their median day.
    """
    months = days.dt.truncate("1mo")
    counts = months.value_counts(name="entries").filter(pl.col("entries") >= settings.least_entries)
    full = counts.to_series().sort().tail(2 * (settings.months or len(counts)))
    if len(full) > 1:
        inside = days.filter(months.is_between(full[0], full[-1]))
        return inside[0], full[(len(full) + 1) // 2], inside[-1]
    if len(days) >= 2 * settings.least_entries and days[0] < days[len(days) // 2]:
        return days[0], days[len(days) // 2], days[-1]
    return None, None, None
