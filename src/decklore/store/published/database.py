"""Reading the published database.

Commands start quickly because nothing here imports polars until a frame is asked for.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from tempfile import gettempdir
from typing import TYPE_CHECKING, Any, TypeVar, cast

import duckdb
from msgspec.structs import replace

from decklore.cards.aliases import with_own_aliases
from decklore.cards.catalog import Catalog
from decklore.codec import decode
from decklore.decks.record import FORMATS
from decklore.errors import InputError
from decklore.resources import query
from decklore.store.catalog import with_folder_aliases
from decklore.store.folder import DataFolder
from decklore.store.refreshes import show_latest_refreshes

if TYPE_CHECKING:
    import polars as pl

TABLES_VERSION = 6
"""Raise this whenever questions need something that earlier builds lack."""

Parameters = Sequence[Any] | Mapping[str, Any] | None

_Record = TypeVar("_Record")


def hide_progress_bar(connection: duckdb.DuckDBPyConnection) -> None:
    # In Jupyter without ipywidgets, the bar is already off and DuckDB refuses to set it.
    with suppress(duckdb.InvalidInputException):
        connection.execute("set enable_progress_bar = false")


def attach(
    connection: duckdb.DuckDBPyConnection,
    path: Path,
    name: str,
    options: str = "read_only, type duckdb",
) -> None:
    quoted = str(path.resolve()).replace("'", "''")
    connection.execute(f"attach '{quoted}' as {name} ({options})")


class Database:
    """A read-only connection to one build. It keeps that build while later ones are published."""

    def __init__(self, folder: DataFolder, *, any_release: bool = False) -> None:
        """Open the folder's database. Unless `any_release` is set, an outdated one is refused."""
        if not folder.database.is_file():
            raise InputError(
                f"{folder.root} has no published corpus yet. Run `decklore build` if it has decks, "
                "`decklore refresh` to fetch some, or `decklore demo` to try an invented one."
            )
        self.folder = folder
        # Connecting by path would reuse this process's view of a file that has been replaced.
        self.connection = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                # DuckDB makes it when a query spills, and deletes it on closing.
                "temp_directory": str(Path(gettempdir(), f"decklore-{os.urandom(8).hex()}")),
            }
        )
        try:
            attach(self.connection, folder.database, "decklore")
            self.connection.execute("use decklore")
        except duckdb.Error as error:
            advice = (
                "--data takes a data folder, or a copy of its decklore.duckdb."
                if folder.is_database_file
                else "Otherwise run `decklore build` to replace it."
            )
            raise InputError(
                f"cannot open {folder.database}: {error}\nIf another program has it open for "
                f"writing, reopen it there read-only. {advice}"
            ) from error
        hide_progress_bar(self.connection)
        if self.is_outdated and not any_release:
            self.connection.close()
            where = " in the data folder that it came from" if folder.is_database_file else ""
            raise InputError(
                f"{folder.database} was not built by this release of decklore. Run "
                f"`decklore build`{where}."
            )

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def frame(self, query: str, parameters: Parameters = None) -> "pl.DataFrame":
        import polars as pl

        result = self.connection.sql(query, params=parameters)
        return pl.DataFrame(None if result is None else result.to_arrow_table())

    def rows(self, query: str, parameters: Parameters = None) -> list[tuple[Any, ...]]:
        return self.connection.execute(query, parameters).fetchall()

    def prepare_for(self, query: str) -> None:
        """Bring `refreshes`, which grows between builds, up to date if a user's query names it."""
        if "refreshes" in query.lower():
            show_latest_refreshes(self.connection, self.folder)

    @cached_property
    def is_outdated(self) -> bool:
        """Whether another release built it, or it is not decklore's at all."""
        with suppress(duckdb.CatalogException):
            return self.rows("select version from internal.tables_version") != [(TABLES_VERSION,)]
        return True

    def grouped(
        self, record: Callable[..., _Record], query: str, parameters: Parameters = None
    ) -> defaultdict[Any, list[_Record]]:
        """Group a query's rows by their first column, making a `record` of the other columns."""
        groups = defaultdict(list)
        for row in self.rows(query, parameters):
            groups[row[0]].append(record(*row[1:]))
        return groups

    @cached_property
    def catalog(self) -> Catalog:
        """The cards and names of this build, with the folder's `aliases.tsv` as it is now."""
        # A cursor of its own leaves alone a result that is being streamed.
        with self.connection.cursor() as cursor:
            cursor.execute("select content, own_aliases from decklore.internal.catalog")
            [(content, aliases)] = cursor.fetchall()
        catalog = replace(decode(content, Catalog), ranking=self.most_played_first)
        if self.folder.raw.is_dir() or self.folder.aliases.exists():
            return with_folder_aliases(catalog, self.folder)
        # A copied database has the aliases that it was built with.
        return with_own_aliases(catalog, decode(aliases, dict[str, str]))

    def most_played_first(self, cards: list[str], leading: bool) -> list[str]:
        rows = self.rows(query("most_played_first"), {"cards": cards, "leading": leading})
        return [card for (card,) in rows]

    @cached_property
    def built_at(self) -> datetime:
        [(built_at,)] = self.rows("select built_at from build_info")
        return cast(datetime, built_at).replace(tzinfo=UTC)

    @cached_property
    def table_versions(self) -> dict[str, str]:
        """A hash for each table, which stays the same from build to build only if its rows do."""
        return dict(self.rows("select name, version from internal.table_versions"))

    @cached_property
    def deck_counts(self) -> dict[str, int]:
        counts = dict(self.rows("select format, sum(decks) from partitions group by format"))
        return {format: counts[format] for format in FORMATS}


@contextmanager
def last_build(folder: DataFolder, *, any_release: bool = False) -> Iterator[Database | None]:
    """Yield the published database, or None if there is none that can be read.

    With `any_release`, it may be outdated, and then only its public tables may be read.
    """
    with ExitStack() as stack:
        database = None
        with suppress(InputError, duckdb.Error):
            opened = stack.enter_context(Database(folder, any_release=any_release))
            opened.rows("from build_info, decks limit 0")
            database = opened
        yield database


@dataclass(frozen=True)
class BuildSummary:
    built_at: datetime
    decks: dict[str, int]
    """The number of accepted decks in each format."""
    rejections: dict[str, int]
    """The number of rejected decks for each reason, the commonest first."""
    unresolved_names: int
    model_problems: list[str]
    is_outdated: bool


def build_summary(folder: DataFolder) -> BuildSummary | None:
    """Describe the last build, even if it is outdated, or return None if there is none."""
    if not folder.database.is_file():
        return None
    # Opening a database that cannot be read raises an error that says why.
    with last_build(folder, any_release=True) as last, last or Database(folder) as database:
        problems = [] if database.is_outdated else database.rows("from internal.model_problems")
        return BuildSummary(
            built_at=database.built_at,
            decks=database.deck_counts,
            rejections=dict(
                database.rows(
                    "select reason, count(*) as decks from rejections "
                    "group by reason order by decks desc, reason"
                )
            ),
            unresolved_names=database.rows("select count(*) from unresolved_names")[0][0],
            model_problems=[problem for (problem,) in problems],
            is_outdated=database.is_outdated,
        )
