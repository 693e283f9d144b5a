"""Dates and places that cannot be true become unknown, and rows of `impossible_values`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import polars as pl
from scipy.sparse import csr_array

from decklore.decks.plausible import date_problem, place_problem
from decklore.measures.dating import date_decks

_KEY = ["source", "source_id"]
_TOO_OLD = "Most of the deck's cards came out years after this date."
_MISDATED = "Decks played the card long before this date."


@dataclass(frozen=True)
class Corrected:
    stored: pl.DataFrame
    """Every stored deck's date and results."""
    passed: pl.DataFrame
    """With `as_of`."""
    released: pl.Series
    impossible_values: pl.DataFrame


def correct_values(
    stored: pl.DataFrame, passed: pl.DataFrame, plays: csr_array, cards: pl.DataFrame
) -> Corrected:
    """`passed` holds those of `stored` that keep the rules, each with its row of `plays`."""
    # Sources write 0 for a place or a size that they do not know.
    stored = stored.with_columns(pl.col("standing", "event_size").replace(0, None))
    wrong_dates = _judged(stored, date_problem, "updated", "stored_on", "source")
    wrong_places = _judged(stored, place_problem, "standing", "event_size")
    stored = _without(_without(stored, wrong_dates, "updated"), wrong_places, "standing")
    passed = _without(passed, wrong_dates, "updated")

    last_day = stored["stored_on"].sort()[-1]
    dating = date_decks(passed, plays, cards["released"], last_day)
    too_old = _rows(passed.filter(dating.is_too_old), "updated", pl.lit(_TOO_OLD))
    misdated = cards.filter(dating.is_misdated).select(
        "released", source=pl.lit("mtgjson"), source_id="name"
    )
    found = [wrong_dates, too_old, wrong_places, _rows(misdated, "released", pl.lit(_MISDATED))]
    return Corrected(
        _without(stored, too_old, "updated"),
        _without(passed, too_old, "updated").with_columns(dating.as_of),
        cards["released"].set(pl.Series(dating.is_misdated), None),
        pl.concat(found).sort(*_KEY, "field"),
    )


def _judged(stored: pl.DataFrame, problem: Callable[..., Any], *columns: str) -> pl.DataFrame:
    """The rule runs once for each distinct value, which is that of the first column."""
    values = stored.select(columns).unique()
    reasons = pl.Series("reason", [problem(*row) for row in values.iter_rows()], pl.String)
    wrong = values.with_columns(reasons).drop_nulls("reason")
    return _rows(stored.join(wrong, on=columns), columns[0], pl.col("reason"))


def _rows(decks: pl.DataFrame, field: str, reason: pl.Expr) -> pl.DataFrame:
    return decks.with_columns(
        field=pl.lit(field), value=pl.col(field).cast(pl.String), reason=reason
    ).select(*_KEY, "field", "value", "reason")


def _without(decks: pl.DataFrame, wrong: pl.DataFrame, field: str) -> pl.DataFrame:
    marked = decks.join(wrong.select(*_KEY, "reason"), on=_KEY, how="left", maintain_order="left")
    return marked.with_columns(pl.when(pl.col("reason").is_null()).then(field)).drop("reason")
