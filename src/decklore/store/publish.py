"""Publishing: a build is put together and checked aside, then takes the old one's place."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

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
from decklore.store.database import TABLES_VERSION, hide_progress_bar
from decklore.store.folder import DataFolder

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    # The oldest release that DuckDB's makers support, since analysts' tools lag behind.
    "storage_compatibility_version": "v1.5.0",
    "memory_limit": "1GB",
    "autoinstall_known_extensions": False,
}
# Measured ratios do not compress, and within one transaction rows skip the write-ahead log.
_OPENING = """
    set disabled_compression_methods = 'alp,alprd';
    begin;
    create schema internal
"""
_BYTES_AT_ONCE = 64 << 20


class Staging:
    """A database and its parquet files while they are being filled."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, parquet: Path, stack: ExitStack):
        self._connection, self._parquet, self._stack = connection, parquet, stack
        self._bit_files: dict[str, pq.ParquetWriter] = {}

    def insert(self, table: str, rows: pl.DataFrame | pa.Table | pa.RecordBatchReader) -> None:
        """Add rows to a table declared in `sql/`. Columns are matched by name."""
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
            blobs = part_keys.append_column("bits", _as_blobs(pack_rows(part)))
            if table not in self._bit_files:
                self._bit_files[table] = self._stack.enter_context(
                    pq.ParquetWriter(
                        self._parquet / f"{table}.parquet",
                        blobs.schema,
                        compression="zstd",
                        use_dictionary=keys.columns,
                        write_statistics=keys.columns,
                    )
                )
            self._bit_files[table].write_table(blobs)

    def run(self, folder: str) -> None:
        for script in scripts(folder).values():
            self._connection.execute(script)

    def check(self) -> None:
        """Each query in `sql/checks` lists what does not add up, and so must return nothing."""
        for name, script in scripts("checks").items():
            if wrong := self._connection.execute(script).fetchmany(3):
                raise DeckloreError(
                    f"the new build failed the check {name} ({wrong}), so the last good one "
                    "stays published. This is a fault in decklore: please report it."
                )

    def export(self) -> None:
        tables = self._connection.sql(
            "select table_name from information_schema.tables where table_schema = 'main'"
        ).fetchall()
        for (table,) in tables:
            if table not in self._bit_files:
                self._connection.execute(
                    f"copy {table} to ? (format parquet, compression zstd, compression_level 1)",
                    [str(self._parquet / f"{table}.parquet")],
                )


@contextmanager
def publishing(folder: DataFolder) -> Iterator[Staging]:
    """Yield empty tables to fill. They are published only if the block and the checks succeed."""
    database, parquet = folder.staging / folder.database.name, folder.staging / "parquet"
    with folder.writing():
        _refuse_foreign(folder)
        try:
            parquet.mkdir(parents=True)
            with ExitStack() as stack:
                connection = stack.enter_context(duckdb.connect(database, config=_CONFIG))
                hide_progress_bar(connection)
                connection.execute(_OPENING)
                staging = Staging(connection, parquet, stack)
                staging.run("internal")
                staging.run("tables")
                staging.insert("internal.tables_version", pa.table({"version": [TABLES_VERSION]}))
                yield staging
                connection.execute("commit")
                staging.run("macros")
                staging.run("models")
                staging.check()
                staging.export()
                # Closing would do it too, but would keep quiet about a full disk.
                connection.execute("checkpoint")
            for path in (database, *parquet.iterdir(), parquet):
                sync(path)
            _swap(folder)
        except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
            raise DeckloreError(
                f"could not publish the build in {folder.root}: {error}. The last build stays in "
                "place. If the disk is full, free some space; then build again."
            ) from error
        finally:
            folder.settle_staging()


def _refuse_foreign(folder: DataFolder) -> None:
    """The parquet folder is replaced whole, so it may hold nothing but a build's tables."""
    if not folder.parquet.exists():
        return
    tables = {f"{name}.parquet" for kind in ("tables", "models") for name in scripts(kind)}
    found = folder.parquet.glob("[!.]*") if folder.parquet.is_dir() else [folder.parquet]
    if foreign := sorted(path for path in found if path.name not in tables):
        raise InputError(
            f"{foreign[0]} is not decklore's, and a build replaces all of {folder.parquet}. "
            "Move it elsewhere, then build again."
        )


def _swap(folder: DataFolder) -> None:
    """The old parquet files leave before the new database arrives, so the two never disagree."""
    (folder.staging / "complete").touch()
    if folder.parquet.exists():
        shutil.move(folder.parquet, folder.staging / "old-parquet")
    # A log left by somebody's write to the old file would be replayed onto the new one.
    folder.database.with_suffix(".duckdb.wal").unlink(missing_ok=True)
    (folder.staging / folder.database.name).replace(folder.database)
    (folder.staging / "parquet").rename(folder.parquet)
    sync(folder.root)


def _as_blobs(rows: NDArray[np.uint8]) -> pa.Array:
    offsets = np.arange(len(rows) + 1, dtype=np.int64) * rows.shape[1]
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(rows)]
    return pa.Array.from_buffers(pa.large_binary(), len(rows), buffers)


def _as_bit(matrix: csr_array) -> pa.Array:
    """DuckDB's Arrow form of BIT: a byte counting the padding, that many ones, then the bits."""
    padding = -matrix.shape[1] % 8
    rows = pack_rows(matrix, leading_bits=8 + padding)
    rows[:, 0] = padding
    rows[:, 1] |= 0xFF00 >> padding & 0xFF
    bit = pa.opaque(pa.large_binary(), type_name="bit", vendor_name="DuckDB")
    return pa.ExtensionArray.from_storage(bit, _as_blobs(rows))
