"""Reads the history tables for the site's charts of price and play over time.

A chart has a fixed number of points however long the history is, so the site does not grow with it.
"""

from datetime import date
from functools import cache
from typing import Literal, get_args

import numpy as np
import polars as pl

from decklore.resources import query
from decklore.store.published.database import Database

Series = Literal["price", "share", "decks"]
"""A card's price in dollars, its share of EDHREC's decks, or a commander's decks there."""

MOST_POINTS = 27
"""With a year of history, this is a point every two weeks."""

_SHARE_DIGITS = 3
_TABLES: dict[Series, str] = {
    "price": "internal.price_changes",
    "share": "internal.edhrec_card_totals",
    "decks": "edhrec_commander_history",
}
_IN_ISSUES = """
    with periods as (select unnest($days) as day, unnest($periods) as period)

    select {name} as name, period, {value}::double as value
    from {table}
    join periods using (day)
    where $name is null or {name} = $name
"""
_VALUES: dict[Series, str] = {
    "share": _IN_ISSUES.format(name="card", value="share", table="edhrec_card_history"),
    "decks": _IN_ISSUES.format(name="commander", value="decks", table="edhrec_commander_history"),
}


class HistoryPages:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._periods = cache(self._read_periods)

    def days(self) -> dict[Series, list[date]]:
        """Return the days that each series has a value for, oldest first."""
        return {series: self._days(series) for series in get_args(Series)}

    def legality_changes(self, card: str | None) -> pl.DataFrame:
        """Read the changes in the legality of a card, or of all if it is None."""
        return self._database.frame(query("card_legality_changes"), {"name": card})

    def _read_periods(self, series: Series) -> dict[date, date]:
        """Map each recorded day to the day that is shown for its period."""
        asked = {"table": _TABLES[series], "points": MOST_POINTS}
        return dict(self._database.rows(query("history_days"), asked))

    def _days(self, series: Series) -> list[date]:
        return sorted(set(self._periods(series).values()))

    def series(self, series: Series, name: str | None) -> pl.DataFrame:
        """Read a series of one `name`, or of all that have it if that is None.

        The column `SERIES_history` has a value for each of its days. A 0 stands for no value.
        """
        shown, column = self._days(series), f"{series}_history"
        if len(shown) < 2:
            return pl.DataFrame(schema={"name": pl.String, column: pl.List(pl.Float64)})
        # A price is recorded only when it changes, whereas each issue of the counts is whole.
        is_price = series == "price"
        periods = self._periods(series) if is_price else {day: day for day in shown}
        found = self._database.frame(
            query("shown_prices") if is_price else _VALUES[series],
            {"name": name, "days": list(periods), "periods": [*map(shown.index, periods.values())]},
        )
        if series == "share":
            found = found.with_columns(pl.col("value").round_sig_figs(_SHARE_DIGITS))
        names = found["name"].unique().sort()
        values = np.full((len(names), len(shown)), np.nan if is_price else 0.0)
        values[names.search_sorted(found["name"]), found["period"]] = found["value"]
        for period in range(len(shown)):
            is_unchanged = np.isnan(values[:, period])
            values[is_unchanged, period] = values[is_unchanged, period - 1] if period else 0
        return pl.DataFrame({"name": names, column: values}).filter(np.asarray(values.any(axis=1)))
