"""The new database and its parquet files while a build fills, checks and exports them."""

import re
from collections.abc import Callable, Collection, Sequence, Set
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextlib import ExitStack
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

from decklore.errors import DeckloreError
from decklore.resources import scripts
from decklore.store.memory import release_memory
from decklore.store.published.database import hide_progress_bar
from decklore.store.published.own_files import MARK

_CREATE = re.compile(r"^create (table|view|macro|index) ", re.MULTILINE)
_TABLE_NAMES = """
    select if(table_schema = 'main', '', table_schema || '.') || table_name
    from information_schema.tables
    -- The views take longest to export, so they come first.
    order by table_type desc, table_name
"""
# `export_rows` keeps statistics and dictionaries for these columns. For others they only cost time.
_SORTED = {"format", "identity", "commander", "deck_id"}
_REPEATED = {"format", "identity", "commander", "card", "quantity"}
_DICTIONARY_BYTES = 32 << 20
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
        kept: Collection[str] = (),
    ) -> None:
        self.kept = kept
        """The tables that the last build filled, and that stay as they are."""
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
            staging = Staging(connection, self._parquet, self._stop, task, self.kept)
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
                dictionary_pagesize_limit=_DICTIONARY_BYTES,
                store_schema=False,
            )
        self._files[table].write_table(rows, row_group_size=rows.num_rows)

    def report_problems(self, problems: list[str]) -> None:
        """Record problems with the user's own files, which `build` and `status` then show."""
        self.insert("internal.model_problems", pa.table({"problem": pa.array(problems, "string")}))

    def run(self, folder: str) -> None:
        """Run the scripts of a folder of `sql/`, but keep what the database already has."""
        for script in scripts(folder).values():
            self._connection.execute(_CREATE.sub(r"create \1 if not exists ", script))

    def check_and_export(self) -> None:
        names = (name for (name,) in self._connection.sql(_TABLE_NAMES).fetchall())
        new = [name for name in names if name not in self.kept]
        check = partial(Staging.check, new_tables=set(new))
        checks = [Task(name, partial(check, name=name)) for name in scripts("checks")]
        exports = [
            Task(name, partial(Staging.export, table=name))
            for name in new
            if "." not in name and not (self._parquet / f"{name}.parquet").exists()
        ]
        self.side_by_side([*exports, *checks])

    def check(self, name: str, new_tables: Set[str]) -> None:
        """Run the queries of a script in `sql/checks`, and raise if one finds anything.

        A query that names only kept tables is skipped, since they passed it when they were filled.
        """
        for statement in self._connection.extract_statements(scripts("checks")[name]):
            if new_tables.isdisjoint(re.findall(r"[\w.]+", statement.query)):
                continue
            if wrong := self._connection.execute(statement).fetchmany(3):
                raise DeckloreError(
                    f"the new build failed the check {name} ({wrong}), so the last good one "
                    "stays published. This is a fault in decklore: please report it."
                )

    def export(self, table: str) -> None:
        self._connection.execute(
            f"""copy "{table}" to ? (format parquet, compression zstd, compression_level 1,
                kv_metadata {{{MARK}: '{table.lower()}'}})""",
            [str(self._parquet / f"{table}.parquet")],
        )


def as_names(card_ids: NDArray[np.int32], names: pl.Series) -> pa.Array:
    """Turn card ids into a dictionary-encoded column of names, which is quick to export."""
    return pa.DictionaryArray.from_arrays(card_ids, names.to_arrow().cast(pa.string()), safe=False)


def labelled(rows: pl.DataFrame, **labels: str) -> pl.DataFrame:
    """Put a constant column in front of the rows for each label, even if there are no rows."""
    columns = (pl.repeat(value, pl.len()).alias(name) for name, value in labels.items())
    return rows.select(*columns, pl.all())
