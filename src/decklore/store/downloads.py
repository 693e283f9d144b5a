"""Checking a download, storing it and reading it back, through a cached digest."""

import hashlib
import shutil
import tarfile
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

import msgspec
import polars as pl

from decklore.errors import DeckloreError, InputError
from decklore.files import replacing
from decklore.resources import code_digest
from decklore.sources import SOURCES
from decklore.store.folder import DataFolder
from decklore.store.snapshots import (
    Snapshot,
    SnapshotFile,
    keep_snapshot,
    next_number,
    snapshot_in_use,
    stored_snapshots,
)

SHRUNKEN_BELOW = 0.75
"""A file with less than this share of what the one before it held is taken for a faulty one."""

_FAULTS = (
    ValueError,
    TypeError,
    LookupError,
    ArithmeticError,
    OSError,
    RecursionError,
    tarfile.TarError,
    msgspec.DecodeError,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
)
# Sources are fetched side by side, and two large digests at once would double the peak of memory.
_ONE_AT_A_TIME = threading.Lock()

Tables = dict[str, pl.DataFrame]


class Digest(NamedTuple):
    tables: Tables
    counts: dict[str, int]
    """Sizes that must be above 0 and must not shrink much, as `{"combos": 116000}`."""
    as_of: date | None = None
    details: Mapping[str, int] = {}
    """How often optional fields are filled. One that was, and now never is, has been renamed."""


@dataclass(frozen=True)
class Download:
    """Files that are fetched, checked and kept together."""

    name: str
    source: str
    title: str
    files: tuple[str, ...]
    tables: tuple[str, ...]
    digest: Callable[[Path], Digest]
    """Reads the directory of its files, and raises if one is not as expected."""


class StoredDownload(NamedTuple):
    snapshot: Snapshot
    tables: Tables


def store_download(
    folder: DataFolder,
    download: Download,
    gathered: Path,
    files: Mapping[str, SnapshotFile],
    as_of: date | None = None,
) -> Snapshot:
    """Keep the files in `gathered` as the newest snapshot, unless they fail a check."""
    digest = _digest(download, gathered)
    _check_size(folder, download, digest)
    now = datetime.now(UTC).replace(microsecond=0)
    snapshot = Snapshot(
        name=download.name,
        number=next_number(folder, download.name),
        source=download.source,
        licence=SOURCES[download.source].licence,
        as_of=digest.as_of or as_of or now.date(),
        fetched_at=now,
        files=dict(files),
        counts={**digest.counts, **digest.details},
    )
    keep_snapshot(folder, snapshot, gathered)
    _cache(folder, download, snapshot, digest.tables)
    return snapshot


def read_download(folder: DataFolder, download: Download) -> StoredDownload | None:
    """The tables of the newest snapshot that is whole, if there is one."""
    if snapshot := snapshot_in_use(folder, download.name):
        cache = _cache_of(folder, download, snapshot)
        with suppress(*_FAULTS):
            tables = {name: _read_parquet(cache / name) for name in download.tables}
            return StoredDownload(snapshot, tables)
        tables = _digest(download, snapshot.directory(folder)).tables
        _cache(folder, download, snapshot, tables)
        return StoredDownload(snapshot, tables)
    return None


def _digest(download: Download, directory: Path) -> Digest:
    try:
        with _ONE_AT_A_TIME:
            return download.digest(directory)
    except _FAULTS as error:
        problem = str(error).replace(f"{directory}/", "").partition("\n")[0][:200].rstrip(".")
        raise InputError(f"The {download.title} cannot be read ({problem}).") from error


def _check_size(folder: DataFolder, download: Download, digest: Digest) -> None:
    last = next(iter(stored_snapshots(folder, download.name)), None)
    vanished = {what: 0 for what, count in digest.details.items() if not count}
    for what, count in (digest.counts | vanished).items():
        if not count and what not in vanished:
            raise InputError(f"The {download.title} holds no {what}.")
        if last and count < SHRUNKEN_BELOW * last.counts.get(what, 0):
            raise InputError(
                f"The {download.title} has shrunk from {last.counts[what]:,} {what} to {count:,}. "
                f"If that is right, delete {last.directory(folder).parent} and fetch it again."
            )


def _cache_of(folder: DataFolder, download: Download, snapshot: Snapshot) -> Path:
    # The code that made a digest counts too, so that an upgrade never reads a stale one.
    key = hashlib.sha256(snapshot.sha256.encode() + code_digest()).hexdigest()[:16]
    return folder.cache / "digests" / download.name / key


def _cache(folder: DataFolder, download: Download, snapshot: Snapshot, tables: Tables) -> None:
    cache = _cache_of(folder, download, snapshot)
    # A folder that cannot be written to still answers, only more slowly.
    with suppress(OSError, DeckloreError):
        shutil.rmtree(cache.parent, ignore_errors=True)
        for name, table in tables.items():
            with replacing(cache / name) as path:
                table.write_parquet(path, compression_level=1)


def _read_parquet(path: Path) -> pl.DataFrame:
    return pl.read_parquet(path, glob=False, hive_partitioning=False)
