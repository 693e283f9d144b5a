"""Puts a build together in a staging folder, checks it, and moves it into the old one's place."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import partial
from pathlib import Path
from threading import Event, Lock
from typing import NamedTuple

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.errors import DeckloreError, InputError
from decklore.files import sync
from decklore.measures.bitsets import pack_rows
from decklore.measures.matrix import row_range
from decklore.resources import scripts
from decklore.store.folder import DataFolder
from decklore.store.memory import release_memory
from decklore.store.published.data_package import DESCRIPTOR, TableSources, write_descriptor
from decklore.store.published.database import TABLES_VERSION, attach, hide_progress_bar
from decklore.store.published.own_files import MARK, own_files
from decklore.store.published.swap import discard, is_complete, mark_complete, swap_in
from decklore.store.published.user_models import make_models, model_files

OLDEST_DUCKDB = "1.5.0"
"""The oldest release that opens a build. Its makers still support it, and analysts' tools lag."""

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    # Measured ratios do not compress.
    "disabled_compression_methods": "alp,alprd",
    "memory_limit": "350MB",
    # Each one needs a part of that memory.
    "threads": min(os.cpu_count() or 1, 4),
}
# A row group is held in memory until it is full, and a row of `card_bitsets` has a bit a deck.
_FILE_OPTIONS = f"type duckdb, storage_version 'v{OLDEST_DUCKDB}', row_group_size 32768"
_TABLE_NAMES = "select table_name from information_schema.tables where table_schema = 'main'"
# `export_rows` keeps statistics and dictionaries for these columns. For others they only cost time.
_SORTED = {"format", "identity", "commander", "deck_id"}
_REPEATED = {"format", "identity", "commander", "card", "quantity"}
_BYTES_AT_ONCE = 32 << 20
_TASKS_AT_ONCE = 2


class Task(NamedTuple):
    """Work on the new database that runs in a thread and a transaction of its own."""

    name: str
    run: Callable[["Staging"], None]
    tables: Collection[str] | None = None
    """The tables to which it may add rows, or None for all."""


class Staging:
    """A database and its parquet files while they are being filled."""

    def __init__(
        self,
        connection: duckdb.DuckDBPyConnection,
        parquet: Path,
        stop: Event,
        task: Task | None = None,
    ) -> None:
        self._connection, self._parquet, self._stop, self._task = connection, parquet, stop, task
        self._files: dict[str, pq.ParquetWriter] = {}

    def side_by_side(
        self, tasks: Sequence[Task], progress: Callable[[str], None] = lambda name: None
    ) -> None:
        """Run tasks two at a time. If one fails, the others stop at their next insert."""
        progress_lock = Lock()

        def run(task: Task) -> None:
            with progress_lock:
                progress(task.name)
            release_memory()
            self._run_in_transaction(task)

        with ThreadPoolExecutor(_TASKS_AT_ONCE) as pool:
            try:
                running = {pool.submit(copy_context().run, run, task) for task in tasks}
                while running:
                    # Once polars is loaded, a wait with no time limit does not notice Ctrl-C.
                    finished, running = wait(running, 0.5, FIRST_EXCEPTION)
                    release_memory()
                    for future in finished:
                        future.result()
            except BaseException:
                self._stop.set()
                pool.shutdown(cancel_futures=True)
                raise

    def _run_in_transaction(self, task: Task) -> None:
        with self._connection.cursor() as connection, ExitStack() as stack:
            hide_progress_bar(connection)
            staging = Staging(connection, self._parquet, self._stop, task)
            stack.callback(staging._close_files)
            # Within a transaction, rows skip the write-ahead log.
            connection.execute("use decklore; begin")
            task.run(staging)
            connection.commit()

    def _require_declared(self, table: str) -> None:
        if self._task and self._task.tables is not None and table not in self._task.tables:
            raise DeckloreError(
                f"the stage {self._task.name!r} fills {table}, which is not among its tables. The "
                "last build stays published. This is a fault in decklore: please report it."
            )

    def _close_files(self) -> None:
        for table, file in self._files.items():
            file.add_key_value_metadata({MARK: table})
            file.close()

    def insert(self, table: str, rows: pl.DataFrame | pa.Table | pa.RecordBatchReader) -> None:
        """Add rows to a table declared in `sql/`. Columns are matched by name."""
        self._require_declared(table)
        if self._stop.is_set():
            raise CancelledError
        # DuckDB finds `rows` among the local variables. Registered, it would live until the commit.
        self._connection.execute(f'insert into {table} by name select * from "rows"')

    def insert_bits(self, table: str, keys: pl.DataFrame, matrix: csr_array) -> None:
        """Add each row of a 0/1 matrix as `bits`, beside the same row of `keys`."""
        step = max(1, 8 * _BYTES_AT_ONCE // matrix.shape[1])
        for start in range(0, keys.height, step):
            part = row_range(matrix, slice(start, start + step))
            part_keys = keys.slice(start, step).to_arrow()
            self.insert(table, part_keys.append_column("bits", _as_bit(part)))
            # Parquet has no type for bits, and DuckDB would write them out as text.
            self.export_rows(table, part_keys.append_column("bits", _as_blobs(pack_rows(part))))

    def export_rows(self, table: str, rows: pa.Table) -> None:
        """Add rows to a table's parquet file, which is then not written from the database."""
        self._require_declared(table)
        if table not in self._files:
            self._files[table] = pq.ParquetWriter(
                self._parquet / f"{table}.parquet",
                rows.schema,
                compression="zstd",
                use_dictionary=list(_REPEATED.intersection(rows.column_names)),
                write_statistics=list(_SORTED.intersection(rows.column_names)),
                dictionary_pagesize_limit=_BYTES_AT_ONCE,
                store_schema=False,
            )
        self._files[table].write_table(rows, row_group_size=rows.num_rows)

    def report_problems(self, problems: list[str]) -> None:
        """Record problems with the user's own files, which `build` and `status` then show."""
        self.insert("internal.model_problems", pa.table({"problem": pa.array(problems, "string")}))

    def run(self, folder: str) -> None:
        for script in scripts(folder).values():
            self._connection.execute(script)

    def check_and_export(self) -> None:
        tables = [name for (name,) in self._connection.sql(_TABLE_NAMES).fetchall()]
        checks = [Task(name, partial(Staging.check, name=name)) for name in scripts("checks")]
        exports = [Task(name, partial(Staging.export, table=name)) for name in tables]
        self.side_by_side([*exports, *checks])

    def check(self, name: str) -> None:
        """Run a query of `sql/checks`, and raise if it finds anything that does not add up."""
        if wrong := self._connection.execute(scripts("checks")[name]).fetchmany(3):
            raise DeckloreError(
                f"the new build failed the check {name} ({wrong}), so the last good one "
                "stays published. This is a fault in decklore: please report it."
            )

    def export(self, table: str) -> None:
        if not (path := self._parquet / f"{table}.parquet").exists():
            self._connection.execute(
                f"""copy "{table}" to ? (format parquet, compression zstd, compression_level 1,
                    kv_metadata {{{MARK}: '{table.lower()}'}})""",
                [str(path)],
            )


def as_names(card_ids: NDArray[np.int32], names: pl.Series) -> pa.Array:
    """Turn card ids into a dictionary-encoded column of names, which is quick to export."""
    return pa.DictionaryArray.from_arrays(card_ids, names.to_arrow().cast(pa.string()), safe=False)


def labelled(rows: pl.DataFrame, **labels: str) -> pl.DataFrame:
    """Put a constant column in front of the rows for each label, even if there are no rows."""
    columns = (pl.repeat(value, pl.len()).alias(name) for name, value in labels.items())
    return rows.select(*columns, pl.all())


@contextmanager
def publishing(folder: DataFolder, sources: TableSources | None = None) -> Iterator[Staging]:
    """Yield empty tables to fill. They are published only if the block and the checks succeed."""
    database, parquet = folder.staging / folder.database.name, folder.staging / "parquet"
    with folder.writing():
        if folder.parquet.is_file():
            raise InputError(f"{folder.parquet} is a file, where a build needs a folder. Move it.")
        try:
            # A build that is still waiting there is out of date now.
            discard(folder.staging)
            parquet.mkdir(parents=True)
            with _opened(database, parquet) as (connection, staging):
                connection.execute("begin; create schema internal")
                staging.run("internal")
                staging.run("tables")
                staging.insert("internal.tables_version", pa.table({"version": [TABLES_VERSION]}))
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
            for path in (database, *parquet.iterdir(), parquet):
                sync(path)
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
def _opened(database: Path, parquet: Path) -> Iterator[tuple[duckdb.DuckDBPyConnection, Staging]]:
    spill = {"temp_directory": str(database.with_suffix(".tmp"))}
    with duckdb.connect(config=_CONFIG | spill) as connection:
        hide_progress_bar(connection)
        attach(connection, database, "decklore", _FILE_OPTIONS)
        connection.execute("use decklore")
        yield connection, Staging(connection, parquet, Event())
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


def _as_blobs(rows: NDArray[np.uint8]) -> pa.Array:
    offsets = np.arange(len(rows) + 1, dtype=np.int64) * rows.shape[1]
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(rows)]
    return pa.Array.from_buffers(pa.large_binary(), len(rows), buffers)


def _as_bit(matrix: csr_array) -> pa.Array:
    """Encode rows as DuckDB's BIT: a byte that counts the padding, that many ones, the bits."""
    padding = -matrix.shape[1] % 8
    rows = pack_rows(matrix, leading_bits=8 + padding)
    rows[:, 0] = padding
    rows[:, 1] |= 0xFF00 >> padding & 0xFF
    bit = pa.opaque(pa.large_binary(), type_name="bit", vendor_name="DuckDB")
    return pa.ExtensionArray.from_storage(bit, _as_blobs(rows))
