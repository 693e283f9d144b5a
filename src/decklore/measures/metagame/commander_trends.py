"""Which commanders rise and fall: their share of entries in one period against the one before."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from decklore.measures.metagame.intervals import with_change
from decklore.measures.metagame.shares import commander_shares


@dataclass(frozen=True)
class CommanderTrendSettings:
    months: int | None = 3
    """The length of each period. With None, or with fewer months, each has half of them."""
    least_entries: int = 20
    """A month with fewer neither opens nor ends a period."""
    level: float = 0.99
    """High, because hundreds of commanders are compared at once."""


SETTINGS = CommanderTrendSettings()


def commander_trends(
    entries: pl.DataFrame, settings: CommanderTrendSettings = SETTINGS
) -> pl.DataFrame:
    """The table of that name, from one format's `metagame`. Empty without two periods."""
    first, since, last = _periods(entries["played"].drop_nulls().sort(), settings)
    compared = entries.filter(pl.col("played").is_between(pl.lit(first), pl.lit(last)))
    shares = commander_shares(compared, pl.col("played") >= pl.lit(since))
    trends = shares.select("commander").unique()
    for name, period in (("earlier", False), ("recent", True)):
        columns = pl.col("entries", "share", "worth").name.prefix(f"{name}_")
        trends = trends.join(
            shares.filter(period=period).select("commander", columns), on="commander", how="left"
        ).with_columns(
            pl.col(f"{name}_entries", f"{name}_share").fill_null(0),
            pl.col(f"{name}_worth").fill_null(strategy="max"),
        )
    dates = {"earlier_since": first, "since": since, "until": last}
    return (
        with_change(trends, pl.col("earlier_worth"), pl.col("recent_worth"), settings.level)
        .with_columns(**{name: pl.lit(day, pl.Date) for name, day in dates.items()})
        .drop("earlier_worth", "recent_worth")
        .sort("commander")
    )


def _periods(days: pl.Series, settings: CommanderTrendSettings) -> tuple[date | None, ...]:
    """The first day of each period, and the last of all. Within one month, it is cut in half."""
    months = days.dt.truncate("1mo")
    counts = months.value_counts(name="entries").filter(pl.col("entries") >= settings.least_entries)
    full = counts.to_series().sort().tail(2 * (settings.months or len(counts)))
    if len(full) > 1:
        inside = days.filter(months.is_between(full[0], full[-1]))
        return inside[0], full[(len(full) + 1) // 2], inside[-1]
    if len(days) >= 2 * settings.least_entries and days[0] < days[len(days) // 2]:
        return days[0], days[len(days) // 2], days[-1]
    return None, None, None
