"""Puts a build together in a staging folder, checks it, and moves it into the old one's place."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import duckdb
import pyarrow as pa

from decklore.errors import DeckloreError, InputError
from decklore.files import sync
from decklore.store.folder import DataFolder
from decklore.store.published.data_package import DESCRIPTOR, TableSources, write_descriptor
from decklore.store.published.database import TABLES_VERSION, attach, hide_progress_bar
from decklore.store.published.kept_tables import drop_other_tables, keep_tables, record_files
from decklore.store.published.own_files import own_files
from decklore.store.published.staging import Staging
from decklore.store.published.swap import discard, is_complete, mark_complete, swap_in
from decklore.store.published.user_models import make_models, model_files

OLDEST_DUCKDB = "1.5.0"
"""The oldest release that opens a build. Its makers still support it, and analysts' tools lag."""

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "memory_limit": "350MB",
    # Each one needs a part of that memory.
    "threads": min(os.cpu_count() or 1, 4),
}
# A row group is held in memory until it is full, and a row of `card_bitsets` has a bit a deck.
_FILE_OPTIONS = f"type duckdb, storage_version 'v{OLDEST_DUCKDB}', row_group_size 32768"


@contextmanager
def publishing(
    folder: DataFolder, sources: TableSources | None = None, versions: Mapping[str, str] = {}
) -> Iterator[Staging]:
    """Yield the tables to fill. They are published only if the block and the checks succeed.

    A table is kept if the last build has it in the same one of `versions`, and is otherwise empty.
    """
    database, parquet = folder.staging / folder.database.name, folder.staging / "parquet"
    with folder.writing():
        if folder.parquet.is_file():
            raise InputError(f"{folder.parquet} is a file, where a build needs a folder. Move it.")
        try:
            # A build that is still waiting there is out of date now.
            discard(folder.staging)
            parquet.mkdir(parents=True)
            kept = keep_tables(folder, versions, database, parquet)
            with _opened(database, parquet, kept.versions) as (connection, staging):
                drop_other_tables(connection, kept.versions)
                connection.execute("begin; create schema if not exists internal")
                staging.run("internal")
                staging.run("tables")
                staging.insert("internal.tables_version", pa.table({"version": [TABLES_VERSION]}))
                versioned = pa.table({"name": list(versions), "version": list(versions.values())})
                staging.insert("internal.table_versions", versioned)
                connection.commit()
                yield staging
                # The stages have given back their memory.
                connection.execute("set memory_limit = '1GB'")
                staging.run("macros")
                staging.run("models")
                staging.check_and_export()
                ours = own_files(folder)
                # On macOS and Windows, names that differ only in case are one name.
                taken = {p.name.lower() for p in folder.parquet.glob("*") if p.name not in ours}
                staging.report_problems(_spare_users_files(parquet, taken))
            if model_files(folder):
                _add_user_models(folder, database, parquet, taken)
            if DESCRIPTOR not in taken:
                with _opened(database, parquet) as (connection, _):
                    write_descriptor(connection, parquet, sources or {})
            written = [path for path in parquet.iterdir() if path.name not in kept.checksums]
            for path in (database, *written, parquet):
                sync(path)
            record_files(folder, versions, kept, [database, *written])
            mark_complete(folder.staging, ours)
        except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
            raise DeckloreError(
                f"could not publish the build in {folder.root}: {error}. The last build stays in "
                "place. If the disk is full, free some space; then build again."
            ) from error
        finally:
            if not is_complete(folder.staging):
                discard(folder.staging)
        swap_in(folder.staging, folder.database, folder.parquet)


@contextmanager
def _opened(
    database: Path, parquet: Path, kept: Collection[str] = ()
) -> Iterator[tuple[duckdb.DuckDBPyConnection, Staging]]:
    spill = {"temp_directory": str(database.with_suffix(".tmp"))}
    with duckdb.connect(config=_CONFIG | spill) as connection:
        hide_progress_bar(connection)
        attach(connection, database, "decklore", _FILE_OPTIONS)
        connection.execute("use decklore")
        yield connection, Staging(connection, parquet, Event(), kept=kept)
        # Closing would do it too, but would keep quiet about a full disk.
        connection.execute("checkpoint")


def _spare_users_files(staged: Path, taken: Collection[str]) -> list[str]:
    """Drop each staged parquet file whose name a user's file has taken, and say so."""
    clashing = sorted(path for path in staged.iterdir() if path.name.lower() in taken)
    for path in clashing:
        path.unlink()
    losses = {path.name: f"the table {path.stem} is only in the database" for path in clashing}
    if DESCRIPTOR in taken:
        losses[DESCRIPTOR] = "it does not describe this build"
    return [
        f"parquet/{name} is not a file that decklore wrote, so it was left as it is, and {loss}. "
        "Move the file away and run `decklore build`."
        for name, loss in losses.items()
    ]


def _add_user_models(
    folder: DataFolder, database: Path, parquet: Path, taken: Collection[str]
) -> None:
    made_apart = folder.staging / "models.duckdb"
    names, problems = make_models(folder, database, made_apart, taken)
    with _opened(database, parquet) as (connection, staging):
        attach(connection, made_apart, "models")
        for name in names:
            try:
                connection.execute(f"""
                    begin;
                    create table "{name}" as from models."{name}";
                    comment on table "{name}" is 'Your own model, from {name}.sql.'
                """)
                staging.export(name)
                connection.execute("commit")
            except duckdb.Error as error:
                # A column's type may be one that parquet, or the oldest DuckDB, does not have.
                connection.execute("rollback")
                (parquet / f"{name}.parquet").unlink(missing_ok=True)
                problems.append(f"models/{name}.sql, line 1: its table cannot be stored: {error}")
        staging.report_problems(problems)
