"""Which cards rise and fall: their share of eligible decks in one year against the year before."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl

from decklore.measures.counting import eligible_weights
from decklore.measures.matrix import DeckMatrix
from decklore.measures.metagame.card_history import QUARTER, group_counts, shown_quarters
from decklore.measures.metagame.intervals import with_change, with_direction
from decklore.measures.metagame.within_commanders import SIDES, with_split, within_sums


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


class Periods(NamedTuple):
    """The first day of each quarter in the two periods. Both are empty for too short a history."""

    earlier: list[date]
    recent: list[date]


def trend_periods(decks: pl.DataFrame, settings: CardTrendSettings = SETTINGS) -> Periods:
    """Choose the quarters that are compared for one format's decks."""
    quarters = shown_quarters(decks)
    span = min(settings.quarters, len(quarters) // 2)
    compared = quarters[len(quarters) - 2 * span :]
    return Periods(compared[:span], compared[span:])


def trend_sums(decks: DeckMatrix, cards: pl.DataFrame, periods: Periods) -> pl.DataFrame:
    """Return the `within_sums` of a shard, which must hold all the decks of its commanders."""
    groups = decks.decks["commander"].rank("dense").to_numpy().astype(np.int64)
    quarters = decks.decks.select(QUARTER).to_series()
    inside = {
        side: quarters.is_in(pl.Series(period, dtype=pl.Date).implode()).fill_null(False).to_numpy()
        for side, period in zip(SIDES, periods, strict=True)
    }
    earlier, recent = (
        group_counts(decks, np.flatnonzero(rows), groups[rows]).rename({"decks": f"{side}_decks"})
        for side, rows in inside.items()
    )
    key = ["group", "card_id"]
    cells = earlier.join(recent, on=key, how="full", coalesce=True).fill_null(0).sort(key)
    facts = cards.select("identity", "released")[cells["card_id"]]
    for side, rows in inside.items():
        numbers = groups, cells["group"].to_numpy()
        eligible = eligible_weights(decks.decks, facts, rows.astype(np.float64), numbers)
        total = np.maximum(eligible, cells[f"{side}_decks"].to_numpy())
        cells = cells.with_columns(**{f"{side}_total": total, f"{side}_effective_size": total})
    return within_sums(cells)


def card_trends(
    history: pl.DataFrame,
    sums: pl.DataFrame,
    periods: Periods,
    last_day: date | None,
    settings: CardTrendSettings = SETTINGS,
) -> pl.DataFrame:
    """Return one format's rows of `card_trends`, from its history and its shards' `trend_sums`."""
    first, since, last = (
        pl.lit(quarters[at] if quarters else None, pl.Date)
        for quarters, at in ((periods.earlier, 0), (periods.recent, 0), (periods.recent, -1))
    )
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
    changes = with_change(shares, earlier, recent, settings.level)
    split = with_split(changes, sums, earlier, recent, settings.level)
    low, high = (pl.col(end).fill_null(0) for end in ("within_low", "within_high"))
    return with_direction(split, low, high).sort("card_id")
