"""Telling the files in `parquet/` that decklore wrote from those that a user keeps beside them."""

from contextlib import suppress
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from decklore.store.folder import DataFolder
from decklore.store.published.data_package import DESCRIPTOR, is_our_descriptor
from decklore.store.published.database import Database, last_build

MARK = "decklore_table"
"""The key in a parquet file's metadata under which a build writes the table's name."""


def own_files(folder: DataFolder) -> set[str]:
    """Return the names of the files in `parquet/` that a build may replace."""
    own = {DESCRIPTOR} if is_our_descriptor(folder.parquet / DESCRIPTOR) else set()
    with last_build(folder, any_release=True) as database:
        for path in folder.parquet.glob("*.parquet"):
            with suppress(OSError, ValueError, pa.ArrowException):
                if _is_ours(path, database):
                    own.add(path.name)
    return own


def _is_ours(path: Path, database: Database | None) -> bool:
    with path.open("rb") as file:
        metadata = pq.read_metadata(file)
    if mark := (metadata.metadata or {}).get(MARK.encode()):
        # The mark names the file, so that a user's copy under another name is theirs.
        return bool(mark.decode() == path.stem.lower())
    # Earlier releases left files unmarked. Such a file has the shape of the published table.
    shape = metadata.schema.to_arrow_schema().names, metadata.num_rows
    return database is not None and shape == _shape(database, path.stem)


def _shape(database: Database, table: str) -> tuple[list[str], int] | None:
    """Return the column names and the row count of a published table, if there is such a table."""
    with suppress(duckdb.Error):
        columns = database.rows(
            "select column_name from information_schema.columns "
            "where table_schema = 'main' and table_name = ? order by ordinal_position",
            [table],
        )
        if columns:
            [(count,)] = database.rows("select count(*) from query_table(?)", [table])
            return [name for (name,) in columns], count
    return None
