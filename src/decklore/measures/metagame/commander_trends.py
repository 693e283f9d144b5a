"""Which commanders rise and fall: their share of entries in one period against the one before."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from decklore.measures.metagame.intervals import with_change, with_direction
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
    sizes = pl.col("earlier_effective_size"), pl.col("recent_effective_size")
    changes = with_change(trends, *sizes, settings.level)
    return (
        with_direction(changes, pl.col("change_low"), pl.col("change_high"))
        .with_columns(**{name: pl.lit(day, pl.Date) for name, day in dates.items()})
        .drop("earlier_effective_size", "recent_effective_size")
        .sort("commander")
    )


def recent_entries(
    entries: pl.DataFrame, settings: CommanderTrendSettings = SETTINGS
) -> pl.DataFrame:
    """Keep the entries of the last months, up to the last entry of a full month.

    All are kept if no month is full, or if most of them are undated.
    """
    days = entries["played"].drop_nulls()
    full = _full_months(days, settings)
    if full.is_empty() or 2 * len(days) <= entries.height or settings.months is None:
        return entries
    played = pl.col("played")
    last = played.filter(played.dt.truncate("1mo") == full[-1]).max()
    return entries.filter(played > last.dt.offset_by(f"-{settings.months}mo"), played <= last)


def _full_months(days: pl.Series, settings: CommanderTrendSettings) -> pl.Series:
    counts = days.dt.truncate("1mo").value_counts(name="entries")
    return counts.filter(pl.col("entries") >= settings.least_entries).to_series().sort()


def _periods(days: pl.Series, settings: CommanderTrendSettings) -> tuple[date | None, ...]:
    """Return the first day of each period and the last day of the second, or three Nones.

    Without two full months, the entries are split at their median day.
    """
    full = _full_months(days, settings)
    full = full.tail(2 * (settings.months or len(full)))
    if len(full) > 1:
        inside = days.filter(days.dt.truncate("1mo").is_between(full[0], full[-1]))
        return inside[0], full[(len(full) + 1) // 2], inside[-1]
    if len(days) >= 2 * settings.least_entries and days[0] < days[len(days) // 2]:
        return days[0], days[len(days) // 2], days[-1]
    return None, None, None
