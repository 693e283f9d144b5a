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
import msgspec

from decklore.cards.aliases import with_own_aliases
from decklore.cards.catalog import Catalog
from decklore.cards.pages import lazy_catalog
from decklore.decks.record import FORMATS
from decklore.errors import InputError
from decklore.resources import query
from decklore.store.catalog import with_folder_aliases
from decklore.store.folder import DataFolder

if TYPE_CHECKING:
    import polars as pl

TABLES_VERSION = 3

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
    """One build, read-only. It keeps showing that build while later ones are published."""

    def __init__(self, folder: DataFolder) -> None:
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

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def frame(self, query: str, parameters: Parameters = None) -> "pl.DataFrame":
        import polars as pl

        with self._explaining_old_tables():
            result = self.connection.sql(query, params=parameters)
            return pl.DataFrame(None if result is None else result.to_arrow_table())

    def rows(self, query: str, parameters: Parameters = None) -> list[tuple[Any, ...]]:
        with self._explaining_old_tables():
            return self.connection.execute(query, parameters).fetchall()

    @cached_property
    def is_outdated(self) -> bool:
        """Whether an earlier release built it, or it is not decklore's at all."""
        with suppress(duckdb.CatalogException):
            versions = self.connection.sql("select version from internal.tables_version")
            return bool(versions.fetchall()[0][0] < TABLES_VERSION)
        return True

    @contextmanager
    def _explaining_old_tables(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.CatalogException, duckdb.BinderException):
            self._refuse_outdated()
            raise

    def _refuse_outdated(self) -> None:
        if self.is_outdated:
            raise InputError(
                f"{self.folder.database} lacks some of this release's tables. Run `decklore build`."
            )

    def grouped(
        self, record: Callable[..., _Record], query: str, parameters: Parameters = None
    ) -> defaultdict[Any, list[_Record]]:
        """Rows by their first column, in order, each made into a record of its other columns."""
        groups = defaultdict(list)
        for row in self.rows(query, parameters):
            groups[row[0]].append(record(*row[1:]))
        return groups

    @cached_property
    def catalog(self) -> Catalog:
        """The cards and names of this build, with the folder's `aliases.tsv` as it is now."""
        self._refuse_outdated()
        catalog = lazy_catalog(self._catalog_page, self.most_played_first)
        if self.folder.raw.is_dir() or self.folder.aliases.exists():
            return with_folder_aliases(catalog, self.folder)
        # A copied database has the aliases that it was built with.
        for (packed,) in self.rows("select content from internal.catalog_pages where page = 2"):
            catalog = with_own_aliases(catalog, msgspec.msgpack.decode(packed))
        return catalog

    def _catalog_page(self, number: int) -> bytes:
        # A cursor of its own leaves alone a result that is being streamed.
        with self.connection.cursor() as cursor:
            cursor.execute(
                "select content from decklore.internal.catalog_pages where page = ?", [number]
            )
            return cast(bytes, cursor.fetchall()[0][0])

    def most_played_first(self, cards: list[str], leading: bool) -> list[str]:
        rows = self.rows(query("most_played_first"), {"cards": cards, "leading": leading})
        return [card for (card,) in rows]

    @cached_property
    def built_at(self) -> datetime:
        with suppress(duckdb.CatalogException):
            if rows := self.connection.execute("select built_at from build_info").fetchall():
                return cast(datetime, rows[0][0]).replace(tzinfo=UTC)
        # Earlier releases did not record it.
        return datetime.fromtimestamp(self.folder.database.stat().st_mtime, UTC)

    @cached_property
    def deck_counts(self) -> dict[str, int]:
        counts = dict(self.rows("select format, sum(decks) from partitions group by format"))
        return {format: counts[format] for format in FORMATS}


@contextmanager
def last_build(folder: DataFolder) -> Iterator[Database | None]:
    """The published database, or None if there is none that can be read."""
    with ExitStack() as stack:
        database = None
        with suppress(InputError, duckdb.Error):
            opened = stack.enter_context(Database(folder))
            opened.rows(
                "select count(*) from decks, rejections, unresolved_names, card_shares limit 0"
            )
            database = opened
        yield database


@dataclass(frozen=True)
class BuildSummary:
    built_at: datetime
    fingerprint: str
    """Of the cards, decks and code that the build was made from."""
    decks: dict[str, int]
    """Accepted decks by format."""
    rejections: dict[str, int]
    """By reason, the commonest first."""
    unresolved_names: int
    model_problems: list[str]
    is_outdated: bool


def build_summary(folder: DataFolder) -> BuildSummary | None:
    if not folder.database.is_file():
        return None
    with Database(folder) as database:
        problems = [] if database.is_outdated else database.rows("from internal.model_problems")
        return BuildSummary(
            built_at=database.built_at,
            fingerprint=database.rows("select fingerprint from internal.build")[0][0],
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
