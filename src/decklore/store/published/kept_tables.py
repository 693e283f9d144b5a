"""Starts a build from the last one's tables, where nothing that they are made from has changed.

The new database begins as a copy of the published one, from which all other tables are dropped. A
kept table's parquet file is linked, not written again.
"""

import os
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

import duckdb

from decklore.codec import decode, encode
from decklore.store.cache import Cache, cache_key
from decklore.store.folder import DataFolder
from decklore.store.published.database import last_build
from decklore.store.raw.log import read_log

_Stamps = dict[str, tuple[int, int]]
"""The size and the time of last change of some files, by their names."""

_TABLES = """
    select schema_name, table_name from duckdb_tables() where database_name = current_database()
"""


def keep_tables(
    folder: DataFolder, versions: Mapping[str, str], database: Path, parquet: Path
) -> set[str]:
    """Bring the tables that already have these versions to a new build, and return their names.

    Tables of one version were filled together, so all of them are kept or none. Nothing is kept of
    a file that someone has changed since it was published.
    """
    recorded = Cache(folder, "published").read(_key(folder))
    stamps = decode(recorded, _Stamps) if recorded else {}

    def is_untouched(path: Path) -> bool:
        return path.name in stamps and _stamps([path]).get(path.name) == stamps[path.name]

    with last_build(folder) as last:
        published = last.table_versions if last and is_untouched(folder.database) else {}
    files = {name: folder.parquet / f"{name}.parquet" for name in versions if "." not in name}
    outdated = {
        version
        for name, version in versions.items()
        if published.get(name) != version or (name in files and not is_untouched(files[name]))
    }
    if not (kept := {name for name, version in versions.items() if version not in outdated}):
        return kept
    shutil.copyfile(folder.database, database)
    # Someone may have been writing to it meanwhile.
    if not is_untouched(folder.database):
        database.unlink()
        return set()
    for name in kept & files.keys():
        try:
            os.link(files[name], parquet / files[name].name)
        except OSError:
            # The file is on another disk, or on one without hard links.
            shutil.copy2(files[name], parquet)
    return kept


def drop_other_tables(connection: duckdb.DuckDBPyConnection, kept: Collection[str]) -> None:
    """Drop every table that is not kept, and free its room for the rows that replace it."""
    connection.begin()
    for schema, table in connection.execute(_TABLES).fetchall():
        if f"{schema}.{table}".removeprefix("main.") not in kept:
            connection.execute(f'drop table {schema}."{table}"')
    connection.execute("commit; checkpoint")


def record_files(folder: DataFolder) -> None:
    """Note the state of the files that have just been published."""
    stamps = _stamps([folder.database, *folder.parquet.glob("*.parquet")])
    Cache(folder, "published").replace(_key(folder), encode(stamps))


def _key(folder: DataFolder) -> str:
    # A dropped table's rows linger in the file, so after a removal a build starts a new one.
    log = read_log(folder)
    return cache_key([log.removals, sorted(log.withdrawn)])


def _stamps(paths: list[Path]) -> _Stamps:
    stamps = {}
    for path in paths:
        with suppress(OSError):
            status = path.stat()
            stamps[path.name] = status.st_size, status.st_mtime_ns
    return stamps
