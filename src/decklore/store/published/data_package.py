"""Describes a build's parquet files as a Frictionless data package (https://datapackage.org)."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from decklore.decks.sites import site_of
from decklore.sources import CREDITED, Source

DESCRIPTOR = "datapackage.json"
DECK_SOURCES = "decks"
"""Stands, among the names of publishers, for every source that has given decks."""

TableSources = Mapping[str, Collection[str]]
"""Whose data each table is made from. A table that is not listed may be made from anyone's."""

_BUILD_KEY = "decklore_build"
_DESCRIPTION = (
    "The tables of one decklore build. Each table lists the sources that it may draw on, and the "
    "terms of all of them apply to it at once. The terms are summaries, so read a source's own "
    "before you republish."
)
_UNKNOWN_TERMS = "These decks were imported, and their terms are not known."
# A list is `any`, since the `frictionless` validator rejects parquet's lists as an `array`.
_FIELD_TYPES = (
    (pa.types.is_boolean, "boolean"),
    (pa.types.is_integer, "integer"),
    (pa.types.is_floating, "number"),
    (pa.types.is_decimal, "number"),
    (pa.types.is_string, "string"),
    (pa.types.is_large_string, "string"),
    (pa.types.is_date, "date"),
    (pa.types.is_time, "time"),
    (pa.types.is_timestamp, "datetime"),
)
_COMMENTS = """
    select table_name, null, comment from duckdb_tables()
    where database_name = current_database() and schema_name = 'main'
    union all
    select view_name, null, comment from duckdb_views()
    where database_name = current_database() and schema_name = 'main'
    union all
    select table_name, column_name, comment from duckdb_columns()
    where database_name = current_database() and schema_name = 'main'
"""
_INPUTS = """
    select source, decks is not null as gave_decks, max(as_of) as as_of
    from provenance
    where decks is not null or source != 'aliases'
    group by source, gave_decks
    order by source, gave_decks
"""


class _Input(NamedTuple):
    """A publisher of downloads, or a source of decks, that has a part in the build."""

    name: str
    gave_decks: bool
    as_of: date | None

    @property
    def site(self) -> Source | None:
        return site_of(self.name) if self.gave_decks else CREDITED.get(self.name)

    def is_among(self, sources: Collection[str]) -> bool:
        return (DECK_SOURCES if self.gave_decks else self.name) in sources


def write_descriptor(
    connection: duckdb.DuckDBPyConnection, parquet: Path, sources: TableSources
) -> None:
    """Describe the files in `parquet`, from the database that they were exported from."""
    comments = {(row[0], row[1]): row[2] for row in connection.sql(_COMMENTS).fetchall()}
    inputs = [_Input(*row) for row in connection.sql(_INPUTS).fetchall()]
    resources = []
    for path in sorted(parquet.glob("*.parquet")):
        named = sources.get(path.stem)
        own = [one for one in inputs if named is None or one.is_among(named)]
        resources.append(_resource(path, comments) | _terms(own))
    package = {
        "name": "decklore",
        "title": "A corpus of Commander decklists",
        "description": _DESCRIPTION,
        **_build(connection),
        **_terms(inputs),
        "resources": resources,
    }
    (parquet / DESCRIPTOR).write_text(json.dumps(package, indent=2) + "\n", encoding="utf-8")


def is_our_descriptor(path: Path) -> bool:
    """Return whether a build wrote this file. A user may have a descriptor of their own."""
    with suppress(OSError, ValueError):
        package = json.loads(path.read_bytes())
        return isinstance(package, dict) and _BUILD_KEY in package
    return False


def _build(connection: duckdb.DuckDBPyConnection) -> dict[str, Any]:
    rows = connection.sql("select version, built_at, settings from build_info").fetchall()
    if not rows:
        return {_BUILD_KEY: None}
    [(version, built_at, settings)] = rows
    created = f"{built_at.isoformat()}Z"
    build = {"version": version, "built_at": created, "settings": json.loads(settings)}
    return {"created": created, _BUILD_KEY: build}


def _resource(path: Path, comments: Mapping[tuple[str, str | None], str | None]) -> dict[str, Any]:
    def described(column: str | None) -> dict[str, str]:
        comment = comments.get((path.stem, column))
        return {"description": comment} if comment else {}

    with path.open("rb") as file:
        metadata = pq.read_metadata(file)
    # The file's own columns, since it holds a bitset as a blob.
    fields = [_field(one) | described(one.name) for one in metadata.schema.to_arrow_schema()]
    return {
        "name": path.stem.lower(),
        **described(None),
        "path": path.name,
        "format": "parquet",
        "mediatype": "application/vnd.apache.parquet",
        "rows": metadata.num_rows,
        # Parquet has nulls of its own, so empty text is a value.
        "schema": {"fields": fields, "missingValues": []},
    }


def _field(column: pa.Field) -> dict[str, Any]:
    kind = next((name for matches, name in _FIELD_TYPES if matches(column.type)), "any")
    field: dict[str, Any] = {"name": column.name, "type": kind, "arrow_type": str(column.type)}
    # That validator reads through pandas, which turns a null among integers into this.
    return field | {"missingValues": ["nan"]} if kind == "integer" else field


def _terms(inputs: list[_Input]) -> dict[str, list[dict[str, str]]]:
    """Return the `sources` and `licenses` of a table or of the package."""
    if not inputs:
        return {}
    licences = {one.site or one.name: _licence(one) for one in inputs}
    return {"sources": [_source(one) for one in inputs], "licenses": list(licences.values())}


def _source(one: _Input) -> dict[str, str]:
    source = {"name": one.name, "title": one.name, "terms": _UNKNOWN_TERMS}
    if site := one.site:
        source.update(title=site.title, terms=site.terms, path=site.link, credit=site.credit)
    if one.as_of:
        source["as_of"] = one.as_of.isoformat()
    return source


def _licence(one: _Input) -> dict[str, str]:
    if site := one.site:
        return {"title": f"{site.title}: {site.licence or site.terms}", "path": site.link}
    # The Open Definition's identifier for a licence that nobody has stated.
    return {"title": f"{one.name}: {_UNKNOWN_TERMS}", "name": "notspecified"}
