"""Finds dates and standings that cannot be true, blanks them, and lists them for the user."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from decklore.decks.record import date_problem, place_problem
from decklore.measures.dating import DateEvidence, date_decks, date_evidence
from decklore.pipeline.accept.packed_decks import PackedDeckFile, Shard
from decklore.pipeline.step_cache import StepRunner

_KEY = ["source", "source_id"]
_DATED = ["source", "updated", "newest_card"]
_TOO_OLD = "Most of the deck's cards came out years after this date."
_MISDATED = "Decks played the card long before this date."


@dataclass(frozen=True)
class Corrected:
    stored: pl.DataFrame
    """The decks with impossible values set to null, and with the new column `as_of`."""
    released: pl.Series
    impossible_values: pl.DataFrame


def correct_values(
    stored: pl.DataFrame, lists: PackedDeckFile, cards: pl.DataFrame, runner: StepRunner
) -> Corrected:
    """Blank the decks' impossible dates and standings, and the cards' impossible release dates.

    `stored` has its row index in `row`, and a `list_id` for each deck that passed screening.
    """
    # Sources write 0 for a place or a size that they do not know.
    stored = stored.with_columns(pl.col("standing", "event_size").replace(0, None))
    wrong_dates = _judged(stored, date_problem, "updated", "stored_on", "source")
    wrong_places = _judged(stored, place_problem, "standing", "event_size")
    stored = _without(_without(stored, wrong_dates, "updated"), wrong_places, "standing")

    passed = stored.select("row", "list_id", *_DATED).drop_nulls("list_id").sort("list_id")
    list_ids = passed["list_id"].to_numpy()
    ends = np.searchsorted(list_ids, [batch.stop for batch in lists.batches])
    shards = (passed[start:stop] for start, stop in pairwise([0, *ends]))
    jobs = (Shard(shard.select(_DATED), lists.take(shard["list_id"])) for shard in shards)
    dating = date_decks(
        passed,
        list(runner.cached(_evidence, jobs, released=cards["released"])),
        lambda rows: lists.take(list_ids[rows]).plays(),
        cards["released"],
        last_day=stored.select(pl.max("stored_on").fill_null(date.min)).item(),
    )
    too_old = _rows(stored[passed["row"].filter(dating.is_too_old)], "updated", pl.lit(_TOO_OLD))
    misdated = cards.filter(dating.is_misdated).select(
        "released", row=pl.lit(None, pl.UInt32), source=pl.lit("mtgjson"), source_id="name"
    )
    found = [wrong_dates, too_old, wrong_places, _rows(misdated, "released", pl.lit(_MISDATED))]
    as_of = pl.Series("as_of", dtype=pl.Date).extend_constant(None, stored.height)
    return Corrected(
        _without(stored, too_old, "updated").with_columns(
            as_of.scatter(passed["row"], dating.as_of)
        ),
        cards["released"].set(pl.Series(dating.is_misdated), None),
        pl.concat(found).drop("row").sort(*_KEY, "field"),
    )


def _evidence(shard: Shard, released: pl.Series) -> DateEvidence:
    return date_evidence(shard.decks, shard.lists.plays(), released)


def _judged(stored: pl.DataFrame, problem: Callable[..., Any], *columns: str) -> pl.DataFrame:
    """Return the decks whose first column is impossible, with the reason that `problem` gives.

    `problem` is called once for each distinct combination of the columns.
    """
    values = stored.select(columns).unique()
    reasons = pl.Series("reason", [problem(*row) for row in values.iter_rows()], pl.String)
    wrong = values.with_columns(reasons).drop_nulls("reason")
    decks = stored.select(*dict.fromkeys(["row", *_KEY, *columns]))
    return _rows(decks.join(wrong, on=columns), columns[0], pl.col("reason"))


def _rows(decks: pl.DataFrame, field: str, reason: pl.Expr) -> pl.DataFrame:
    return decks.with_columns(
        field=pl.lit(field), value=pl.col(field).cast(pl.String), reason=reason
    ).select("row", *_KEY, "field", "value", "reason")


def _without(decks: pl.DataFrame, wrong: pl.DataFrame, field: str) -> pl.DataFrame:
    return decks.with_columns(pl.when(~pl.col("row").is_in(wrong["row"].implode())).then(field))
