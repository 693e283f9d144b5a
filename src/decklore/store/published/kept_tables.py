"""Starts a build from the last one's tables, where nothing that they are made from has changed.

The new database begins as a copy of the published one, from which all other tables are dropped. A
kept table's parquet file is linked, not written again. Nothing is kept of a file that has been
edited or damaged since a build wrote it.
"""

import os
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

import duckdb
from msgspec import Struct

from decklore.codec import decode, encode
from decklore.files import crc32_of, sync
from decklore.store.cache import Cache, cache_key
from decklore.store.folder import DataFolder
from decklore.store.raw.log import read_log

_TABLES = """
    select schema_name, table_name from duckdb_tables() where database_name = current_database()
"""


class WrittenFiles(Struct):
    """What the files of a build hold."""

    versions: dict[str, str] = {}
    """The version of each table."""
    checksums: dict[str, int | None] = {}
    """The checksum of each file, by its name."""


def keep_tables(
    folder: DataFolder, versions: Mapping[str, str], database: Path, parquet: Path
) -> WrittenFiles:
    """Bring the tables that already have these versions to a new build, and return which they are.

    Tables of one version were filled together, so all of them are kept or none.
    """
    recorded = Cache(folder, "published").read(_key(folder))
    last = decode(recorded, WrittenFiles) if recorded else WrittenFiles()

    def is_intact(path: Path) -> bool:
        return path.name in last.checksums and _checksum(path) == last.checksums[path.name]

    files = {name: folder.parquet / f"{name}.parquet" for name in versions if "." not in name}
    outdated = {
        version
        for name, version in versions.items()
        if last.versions.get(name) != version or (name in files and not is_intact(files[name]))
    }
    kept = {name: version for name, version in versions.items() if version not in outdated}
    if kept:
        with suppress(OSError):
            shutil.copyfile(folder.database, database)
    # The copy is checked, since someone may be writing to the original.
    if not is_intact(database):
        database.unlink(missing_ok=True)
        return WrittenFiles()
    paths = [files[name] for name in kept if name in files]
    for path in paths:
        _link(path, parquet / path.name)
    return WrittenFiles(kept, {path.name: last.checksums[path.name] for path in paths})


def drop_other_tables(connection: duckdb.DuckDBPyConnection, kept: Collection[str]) -> None:
    """Drop every table that is not kept, and free its room for the rows that replace it."""
    connection.begin()
    for schema, table in connection.execute(_TABLES).fetchall():
        if f"{schema}.{table}".removeprefix("main.") not in kept:
            connection.execute(f'drop table {schema}."{table}"')
    connection.execute("commit; checkpoint")


def record_files(
    folder: DataFolder, versions: Mapping[str, str], kept: WrittenFiles, new_files: list[Path]
) -> None:
    """Note what a finished build's files hold, for the next build."""
    checksums = kept.checksums | {path.name: _checksum(path) for path in new_files}
    content = encode(WrittenFiles(dict(versions), checksums))
    Cache(folder, "published").replace(_key(folder), content)


def _key(folder: DataFolder) -> str:
    # A dropped table's rows linger in the file, so after a removal a build starts a new one.
    log = read_log(folder)
    return cache_key([log.removals, sorted(log.withdrawn)])


def _link(path: Path, link: Path) -> None:
    try:
        os.link(path.resolve(), link)
    except OSError:
        # The file is on another disk, or on one without hard links.
        sync(shutil.copyfile(path, link))


def _checksum(path: Path) -> int | None:
    """Return a file's CRC-32, or None if it cannot be read."""
    with suppress(OSError):
        return crc32_of(path)
    return None
