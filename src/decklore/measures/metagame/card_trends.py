"""Which cards rise and fall: their share of eligible decks in one year against the year before."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from decklore.measures.metagame.intervals import with_change


@dataclass(frozen=True)
class CardTrendSettings:
    """The periods that a card's trend compares, and the evidence that it needs."""

    quarters: int = 4
    """The length of each period. A shorter history is split in half instead."""
    least_decks: int = 20
    """A card needs this many eligible decks in each period."""
    level: float = 0.99
    """The confidence level of the change. It is high because thousands of cards are compared."""


SETTINGS = CardTrendSettings()


def card_trends(
    history: pl.DataFrame, last_day: date | None, settings: CardTrendSettings = SETTINGS
) -> pl.DataFrame:
    """Return one format's rows of `card_trends`, from its history and that history's last day."""
    quarters = history["quarter"].unique().sort()
    span = min(settings.quarters, len(quarters) // 2)
    compared = quarters.tail(2 * span)
    first, since, last = (pl.lit(compared[at] if span else None, pl.Date) for at in (0, span, -1))
    quarter_end = last.dt.offset_by("1q").dt.offset_by("-1d")
    is_recent, counts = pl.col("quarter") >= since, pl.col("decks", "eligible_decks")
    earlier, recent = pl.col("earlier_eligible_decks"), pl.col("recent_eligible_decks")
    shares = (
        history.filter(pl.col("quarter") >= first)
        .group_by("card_id")
        .agg(
            counts.filter(~is_recent).sum().name.prefix("earlier_"),
            counts.filter(is_recent).sum().name.prefix("recent_"),
        )
        .filter(pl.min_horizontal(earlier, recent) >= settings.least_decks)
        .with_columns(
            earlier_since=first,
            since=since,
            until=pl.min_horizontal(quarter_end, pl.lit(last_day, pl.Date)),
            earlier_share=pl.col("earlier_decks") / earlier,
            recent_share=pl.col("recent_decks") / recent,
        )
    )
    return with_change(shares, earlier, recent, settings.level).sort("card_id")
