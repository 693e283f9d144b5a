"""What a figure rests on: how many lists, entries and events, of which dates and sources."""

from datetime import date
from typing import TYPE_CHECKING

import duckdb
from msgspec import Struct

from decklore.store.published.database import Database
from decklore.words import counted, listed

if TYPE_CHECKING:
    import polars as pl

HAS_PLACE, HAS_RECORD = "top_quarter is not null", "matches is not null"
"""The conditions under which an entry's place and its record count."""

_SAMPLE = "internal.sample(deck_id, event_id, played, source)"


class Sample(Struct):
    """Describes some rows of `metagame`. As text, it is a phrase that says all of it."""

    lists: int = 0
    entries: int = 0
    events: int = 0
    entries_at_events: int = 0
    """The entries whose source names their event."""
    undated: int = 0
    since: date | None = None
    until: date | None = None
    sources: list[str] = []

    def __str__(self) -> str:
        size = counted(self.lists, "list")
        if not self.entries:
            return size
        if self.entries > self.lists or self.events:
            size = f"{counted(self.entries, 'entry', 'entries')} of {size}"
        if self.entries_at_events == self.entries:
            size += f" at {counted(self.events, 'event')}"
        elif self.events:
            size += (
                f" ({self.entries_at_events:,} entries at {counted(self.events, 'known event')})"
            )
        elif self.entries > self.lists:
            size += " (no event is named)"
        dates = f"{self.since} to {self.until}" if self.since else "undated"
        if self.since and self.undated:
            dates += f" ({self.undated:,} undated)"
        return f"{size}, {dates}, from {listed(self.sources)}"


def sample_of(entries: duckdb.DuckDBPyRelation) -> Sample:
    """Describe rows that have a `deck_id`, `event_id`, `played` and `source`."""
    [(figures,)] = entries.aggregate(_SAMPLE).fetchall()
    return Sample(**figures)


def frame_sample(database: Database, entries: "pl.DataFrame") -> Sample:
    described = entries.select("deck_id", "event_id", "played", "source")
    return sample_of(database.connection.from_arrow(described.to_arrow()))


def format_sample(database: Database, format: str, condition: str | None = None) -> Sample:
    """Describe all of a format's entries, or those that meet an SQL `condition` of our own."""
    if condition is None:
        stored = "select figures from internal.format_samples where format = ?"
        return next((Sample(**figures) for (figures,) in database.rows(stored, [format])), Sample())
    return sample_of(_entries(database, format, None).filter(condition))


def samples_by(
    database: Database,
    column: str,
    format: str,
    commander: str | None = None,
    condition: str = "true",
) -> dict[str, Sample]:
    """Do the same for each value of a column of `decks`, among `commander`'s if one is given."""
    entries = _entries(database, format, commander).filter(condition)
    rows = entries.aggregate(f"{column}, {_SAMPLE}", column).fetchall()
    return {value: Sample(**figures) for value, figures in rows}


def _entries(database: Database, format: str, commander: str | None) -> duckdb.DuckDBPyRelation:
    # A relation that is given parameters is read whole at once, and these are mostly counted.
    entries = database.connection.sql("from internal.deck_entries")
    for column, value in {"format": format, "commander": commander}.items():
        if value is not None:
            is_asked = duckdb.ColumnExpression(column) == duckdb.ConstantExpression(value)
            entries = entries.filter(is_asked)
    return entries
