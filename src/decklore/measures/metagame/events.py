"""Find the events and their entries, and count each once however many sources report it."""

from typing import NamedTuple

import polars as pl

from decklore.measures.keys import is_repeated, key_order
from decklore.measures.metagame.event_reports import IS_ENTRY, RESULT_COLUMNS, read_reports
from decklore.measures.metagame.matches import event_matches
from decklore.measures.metagame.repeated_events import (
    SETTINGS,
    RepeatSettings,
    main_reports,
    repeated_decks,
    repeated_entries,
)

_ENTRY = ("source", "source_id", "deck_id", "event_id", "played")
_RECORD = ("wins", "losses", "draws", "matches")
_FILLED = ("event", "standing", "last_standing", "swiss_rank", "top_quarter", *_RECORD)
_DECK = ("source", "source_id", "deck_id", "commander")
_IS_ACCEPTED = pl.col("deck_id").is_not_null()
_COUNTED = ("format", "commander", *_ENTRY)


class Events(NamedTuple):
    """Rows for the tables `events`, `tournament_results`, `matches` and `metagame`."""

    events: pl.DataFrame
    entries: pl.DataFrame
    matches: pl.DataFrame
    metagame: pl.DataFrame
    reported: pl.DataFrame
    """The `source`, `source_id` and corrected results of every deck that names an event."""


def find_events(
    decks: pl.DataFrame, settings: RepeatSettings = SETTINGS, is_played: pl.Expr | bool = True
) -> Events:
    """Find the events among the stored decks that meet the condition `is_played`.

    A rejected deck has no `deck_id`, and a `commander` only if that could be read. It is no entry,
    but it helps to recognise its event, and another source may give its list.
    """
    reported = _best_first(read_reports(decks.filter(IS_ENTRY & is_played)))
    listed = reported.filter(_IS_ACCEPTED.any().over("report"))
    reports = (
        listed.group_by("report")
        .agg(
            pl.col("source", "format", "event_key", "event_size", "played", "url").first(),
            pl.col("is_league", "is_complete", "listed").first(),
            pl.col("event").drop_nulls().first(),
        )
        .sort("report")
    )
    main = pl.col("report").replace(main_reports(reports, listed, settings))
    events = _events(reports.with_columns(main=main))
    listed = (
        listed.drop("event_id", "played", "event_size", "is_league")
        .with_columns(main=main)
        .join(events.select("main", "event_id", "played", "is_league", event_size="size"), "main")
    )
    entries, repeats = _merged(listed.drop("rounds"))
    events = events.join(entries.group_by("event_id").len("entries"), on="event_id")
    is_loose = decks.select(~IS_ENTRY & _IS_ACCEPTED & is_played).to_series()
    loose = decks.select("format", *_DECK, played="updated").filter(is_loose)
    return Events(
        events.drop("main").sort("event_id"),
        entries.select(*_ENTRY, *RESULT_COLUMNS, "top_quarter", "matches"),
        event_matches(listed, entries, repeats),
        _metagame(entries, loose, settings),
        reported.select("source", "source_id", *RESULT_COLUMNS),
    )


def _best_first(entries: pl.DataFrame) -> pl.DataFrame:
    """Renumber the reports so that complete ones come first, then fuller, then earlier ones."""
    return (
        entries.with_columns(
            played=pl.col("updated").drop_nulls().mode().min().over("report"),
            results=(pl.col("top_quarter").count() + pl.col("matches").count()).over("report"),
        )
        .sort(
            ["is_complete", "results", "listed", "played", "report", "entry"],
            descending=[True, True, True, False, False, False],
            nulls_last=True,
        )
        .with_columns(report=pl.col("report").rle_id().cast(pl.Int64))
    )


def _events(reports: pl.DataFrame) -> pl.DataFrame:
    """Merge the reports of each event into one row, and give it an `event_id`."""
    return (
        reports.group_by("main")
        .agg(
            pl.col("format", "played", "is_complete").first(),
            pl.col("is_league").any(),
            name=pl.col("event").drop_nulls().first(),
            size=pl.col("event_size").drop_nulls().first(),
            sources=pl.col("source").unique(maintain_order=True),
        )
        .sort("format", "played", "main", nulls_last=True)
        .with_columns(event_id=pl.int_range(pl.len(), dtype=pl.Int32))
    )


def _merged(entries: pl.DataFrame) -> tuple[pl.DataFrame, dict[int, int]]:
    """Keep the entries of each event's best report, and add what its other reports have besides.

    Also returned is the kept `entry` for each one that repeats it.
    """
    repeats: dict[int, int] = {}
    entries = entries.with_columns(turn=pl.col("report").rank("dense").over("event_id"))
    kept = entries.filter(turn=1)
    for turn in entries["turn"].unique().sort()[1:]:
        further = entries.filter(turn=turn)
        same = repeated_entries(further, kept)
        repeats |= same
        is_repeat = pl.col("entry").is_in(list(same))
        fillers = further.filter(is_repeat).select(pl.col("entry").replace(same), *_FILLED, *_DECK)
        filled = kept.join(fillers, on="entry", how="left").with_columns(
            *map(_filled, _FILLED), *map(_from_accepted_copy, _DECK)
        )
        # These are not a whole field, so their results would be a biased few.
        missing = further.filter(~is_repeat).with_columns(top_quarter=None, matches=None)
        kept = pl.concat([filled.select(kept.columns), missing], how="vertical_relaxed")
    places = pl.when(~pl.col("is_league")).then(pl.col("standing", "last_standing"))
    kept = kept.filter(_IS_ACCEPTED).with_columns(places.name.keep())
    return kept.sort("source", "source_id"), repeats


def _filled(name: str) -> pl.Expr:
    """Take a column from the further report if the kept one lacks it or has no usable record."""
    further = pl.col(f"{name}_right")
    has_better_record = pl.col("matches").is_null() & pl.col("matches_right").is_not_null()
    is_better = pl.col(name).is_null()
    if name in _RECORD:
        is_better |= has_better_record
    return pl.when(is_better).then(further).otherwise(name).alias(name)


def _from_accepted_copy(name: str) -> pl.Expr:
    """Take a column from the further report if only its copy of the deck was accepted."""
    is_better = ~_IS_ACCEPTED & pl.col("deck_id_right").is_not_null()
    return pl.when(is_better).then(f"{name}_right").otherwise(name).alias(name)


def _metagame(entries: pl.DataFrame, loose: pl.DataFrame, settings: RepeatSettings) -> pl.DataFrame:
    """Return all entries, and the decks without an event that do not repeat another deck."""
    loose = loose.with_columns(event_id=pl.lit(None, pl.Int32)).select(_COUNTED)
    kept, is_casual = entries.select(_COUNTED), pl.col("format") == "commander"
    for _, decks in sorted(loose.filter(~is_casual).partition_by("source", as_dict=True).items()):
        decks = _earliest_first(decks).with_row_index("entry")
        repeats = repeated_decks(decks, kept.with_row_index("entry"), settings)
        kept = pl.concat([kept, decks.filter(~pl.col("entry").is_in(repeats)).drop("entry")])

    # A casual list that is stored twice was copied. A tournament list was played twice.
    is_counted = is_casual & ~pl.col("deck_id").is_in(entries["deck_id"].implode())
    is_copied = pl.lit(is_repeated(loose["deck_id"]))
    copied = _earliest_first(loose.filter(is_counted, is_copied)).unique("deck_id", keep="first")
    rows = pl.concat([kept, copied, loose.filter(is_counted, ~is_copied)])
    return rows[key_order(rows, "format")]


def _earliest_first(decks: pl.DataFrame) -> pl.DataFrame:
    return decks.sort("played", "source", "source_id", nulls_last=True)
