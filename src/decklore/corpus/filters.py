"""The conditions that choose some of the accepted decks."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

import duckdb

from decklore.cards.card import Card
from decklore.colours import IDENTITY_NAMES
from decklore.corpus.arguments import (
    Names,
    as_names,
    check_commanders,
    find_cards,
    find_commanders,
    optional_identity,
)
from decklore.corpus.questions.themes import optional_theme
from decklore.corpus.window import Day, Window
from decklore.decks.commanders import commander_label
from decklore.decks.record import source_key
from decklore.errors import InputError
from decklore.resources import query
from decklore.store.published.database import Database
from decklore.words import FORMAT_NAMES

_HARMLESS_TABLE_FUNCTIONS = {"unnest", "range", "generate_series"}
_WHERE_ADVICE = "Give one condition on the columns of decks, such as \"source = 'mtgo'\"."


class FilterArguments(TypedDict, total=False):
    """The conditions as `Corpus.select` takes them."""

    format: str | None
    identity: str | None
    commanders: Names
    cards: Names
    without: Names
    source: Names
    since: Day
    until: Day
    where: str | None
    theme: str | None


@dataclass(frozen=True)
class Filters:
    """The conditions that one of a list's entries must meet. Card names are in their full form."""

    format: str
    identity: str | None = None
    window: Window = field(default_factory=Window)
    commander: str | None = None
    cards: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    where: str | None = None
    theme: str | None = None

    @property
    def is_partition(self) -> bool:
        """Whether these are all the decks of one format and identity, which the build measures."""
        return self.identity is not None and self == Filters(self.format, self.identity)

    @property
    def takes_counts(self) -> bool:
        """Whether EDHREC's counts are evidence too. They can be chosen by colours and theme."""
        return self == Filters("commander", self.identity, theme=self.theme)

    @property
    def title(self) -> str:
        game = FORMAT_NAMES[self.format]
        colours = f"{IDENTITY_NAMES[self.identity]} in {game}" if self.identity else game
        return ", ".join([f"{colours} {self.window}".strip(), *self._further()])

    @property
    def name(self) -> str:
        """The conditions joined by hyphens, to name an output file."""
        words = [self.format, self.identity or "", str(self.window), *self._further()]
        return "-".join(" ".join(words).split())

    def _further(self) -> list[str]:
        conditions = {
            "led by": self.commander,
            "with": " and ".join(self.cards),
            "without": " or ".join(self.without),
            "from": " or ".join(self.sources),
            "following": self.theme,
            "where": self.where,
        }
        return [f"{word} {value}" for word, value in conditions.items() if value]


def find_filters(
    database: Database,
    format: str,
    identity: str | None,
    window: Window,
    *,
    commanders: Names = (),
    cards: Names = (),
    without: Names = (),
    source: Names = None,
    where: str | None = None,
    theme: str | None = None,
) -> Filters:
    """Make the filters from names as people spell them."""
    leaders = find_commanders(database.catalog, commanders)
    wanted, unwanted = (find_cards(database.catalog, names) for names in (cards, without))
    check_conditions(leaders, wanted, unwanted)
    return Filters(
        format,
        optional_identity(identity),
        window,
        commander_label(leaders) or None,
        tuple(card.name for card in wanted),
        tuple(card.name for card in unwanted),
        _find_sources(database, as_names(source)),
        (where or "").strip() or None,
        optional_theme(database, theme),
    )


def check_conditions(
    commanders: Sequence[Card], with_cards: Sequence[Card], without_cards: Sequence[Card]
) -> None:
    """Raise `InputError` for conditions that no deck could ever meet."""
    if commanders:
        check_commanders(commanders)
    if both := [card.name for card in (*with_cards, *commanders) if card in without_cards]:
        raise InputError(f"no deck can be both with and without {both[0]}. Drop one of the two.")


def _find_sources(database: Database, names: list[str]) -> tuple[str, ...]:
    if not names:
        return ()
    stored = database.rows(
        "select source from decks union select source from rejections order by source"
    )
    known = {source_key(source): source for (source,) in stored}
    if unknown := [name for name in names if source_key(name) not in known]:
        raise InputError(
            f"no deck comes from {unknown[0]!r}. Choose from {', '.join(known.values())}."
        )
    return tuple(known[source_key(name)] for name in names)


def filtered_entries(database: Database, filters: Filters) -> duckdb.DuckDBPyRelation:
    """Select the matching rows of `internal.deck_entries`, which `where` knows as `decks`.

    A faulty `where` raises DuckDB's own error, either here or when the rows are read.
    """
    decks = database.connection.sql(
        query("filtered_entries"),
        params={
            "format": filters.format,
            "identity": filters.identity,
            **vars(filters.window),
            "commander": filters.commander,
            "wanted": list(filters.cards),
            "unwanted": list(filters.without),
            "sources": list(filters.sources),
            "theme": filters.theme,
        },
    ).set_alias("decks")
    return decks.filter(_condition(database, filters.where)) if filters.where else decks


def where_error(where: str | None, error: object) -> InputError:
    return InputError(f"cannot select decks where {where}: {error}\n{_WHERE_ADVICE}")


def _condition(database: Database, where: str) -> duckdb.Expression:
    """Parse `where` as one expression, and refuse it if it reads anything but the corpus."""
    [(parsed,)] = database.rows("select json_serialize_sql(?::varchar)", [f"select ({where}\n)"])
    tree = json.loads(parsed)
    if tree["error"]:
        raise where_error(where, tree["error_message"])
    own = database.rows(
        "select schema_name || '.' || table_name from duckdb_tables() union all "
        "select schema_name || '.' || view_name from duckdb_views() where not internal union all "
        "select function_name from duckdb_functions() where database_name = current_database()"
    )
    allowed = {name for (name,) in own} | _HARMLESS_TABLE_FUNCTIONS
    if foreign := [name for name in _read_by(tree) if name.lower() not in allowed]:
        raise where_error(where, f"{foreign[0]} is not one of the corpus's tables.")
    return duckdb.SQLExpression(where)


def _read_by(node: Any) -> Iterator[str]:
    """Yield the table functions in a syntax tree, and the table names that could be files."""
    if isinstance(node, dict):
        if node.get("type") == "TABLE_FUNCTION":
            yield node["function"]["function_name"]
        if node.get("table_name"):
            parts = (node.get(key) for key in ("catalog_name", "schema_name", "table_name"))
            if not re.fullmatch(r"\w+", name := ".".join(filter(None, parts))):
                yield name
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _read_by(child)
