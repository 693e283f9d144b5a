"""Checks a download, stores it with its history, and reads it back as cached frames."""

import tarfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import NamedTuple

import msgspec
import polars as pl

from decklore.codec import decode, encode
from decklore.decks.record import CLOCK_SLACK
from decklore.errors import InputError
from decklore.sources import SOURCES
from decklore.store.cache import Cache, cache_key
from decklore.store.downloads.checks import raised, shortfall
from decklore.store.downloads.snapshots import (
    Baseline,
    Snapshot,
    SnapshotFile,
    keep_snapshot,
    next_number,
    snapshot_in_use,
    stored_snapshots,
)
from decklore.store.folder import DataFolder
from decklore.store.raw.history import History, Issue
from decklore.store.raw.log import read_log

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
_ONE_LARGE_DIGEST = threading.Lock()

Tables = dict[str, pl.DataFrame]


class Digest(NamedTuple):
    """A download's files parsed into frames, with the counts by which they are checked."""

    tables: Tables
    counts: dict[str, int]
    """The sizes that must be above 0 and must not shrink much, such as `{"combos": 116000}`."""
    as_of: date | None = None
    details: Mapping[str, int] = {}
    """How often each optional field is filled. A fall to 0 suggests that the field was renamed."""
    optional_counts: Mapping[str, int] = {}
    """The sizes that must not shrink much either, but that may have been 0 from the start."""


@dataclass(frozen=True)
class Download:
    """Files that are fetched, checked and kept together."""

    name: str
    source: str
    title: str
    files: tuple[str, ...]
    digest: Callable[[Path], Digest]
    """The function that parses the directory of its files, and raises if one is not as expected."""
    issue: Callable[[DataFolder, Tables], pl.DataFrame | None] | None = None
    """The function that gives the rows for its history, or None if they cannot be made yet."""
    matches: Callable[[DataFolder, Tables], dict[str, int]] = lambda folder, tables: {}
    """The function that counts the rows known to another download too, which must not shrink."""
    is_large: bool = False
    """Whether its digest takes so much memory that no other large one may run beside it."""


class StoredDownload(NamedTuple):
    snapshot: Snapshot
    tables: Tables


def store_download(
    folder: DataFolder,
    download: Download,
    gathered: Path,
    files: Mapping[str, SnapshotFile],
    as_of: date | None = None,
    *,
    force: bool = False,
) -> Snapshot:
    """Keep the files in `gathered` as the newest snapshot, unless they fail a check.

    `as_of` dates files that have no date in them. With `force` they may be older or smaller than
    the earlier ones, and later files are measured against them.
    """
    # The oldest snapshot is about to be dropped.
    record_history(folder, download)
    baseline = Baseline() if force else _baseline(folder, download)
    digest = _digest(download, gathered)
    if missing := [what for what, count in digest.counts.items() if not count]:
        raise InputError(f"The {download.title} holds no {missing[0]}.")
    now = datetime.now(UTC).replace(microsecond=0)
    day, counts = digest.as_of or as_of, _counts(folder, download, digest)
    problem = shortfall(baseline, day, counts, digest.details)
    if day and day > now.date() + CLOCK_SLACK:
        # Such a date would keep every later file out, so it never counts.
        if baseline.counts:
            problem = f"is dated {day}, which is in the future"
        day = None
    if problem:
        raise InputError(
            f"The {download.title} {problem}. If that is right, accept it with "
            f"`decklore crawl {download.source} --force`."
        )
    counts |= digest.details
    snapshot = Snapshot(
        name=download.name,
        number=next_number(folder, download.name),
        source=download.source,
        licence=SOURCES[download.source].licence,
        as_of=day or now.date(),
        fetched_at=now,
        files=dict(files),
        counts=counts,
        baseline=raised(baseline, day, counts),
    )
    keep_snapshot(folder, snapshot, gathered)
    _cache(folder, download, snapshot, digest.tables)
    if download.issue and (rows := download.issue(folder, digest.tables)) is not None:
        _history(folder, download).record(Issue(snapshot.day, snapshot.sha256, rows))
    return snapshot


def read_download(folder: DataFolder, download: Download) -> StoredDownload | None:
    """Return the tables of the newest undamaged snapshot, or None if there is none."""
    if not (snapshot := snapshot_in_use(folder, download.name)):
        return None
    if (tables := _cached_tables(folder, download, snapshot)) is None:
        tables = _digest(download, snapshot.directory(folder)).tables
        _cache(folder, download, snapshot, tables)
    return StoredDownload(snapshot, tables)


def record_history(folder: DataFolder, download: Download) -> None:
    """Add the snapshots that the history lacks: an earlier release's, or an interrupted run's."""
    for issue in _unrecorded_issues(folder, download):
        _history(folder, download).record(issue)


def read_history(
    folder: DataFolder, download: Download, since: date = date.min, before: date = date.max
) -> Iterator[pl.DataFrame]:
    """Yield the history a month at a time, oldest first, including snapshots not yet recorded."""
    if not read_log(folder).removes(download.source):
        unrecorded = list(_unrecorded_issues(folder, download))
        yield from _history(folder, download).months(unrecorded, since, before)


def history_checksums(folder: DataFolder, download: Download) -> dict[date, str]:
    """Return a checksum for each day of `read_history`, in order, without reading any rows."""
    if read_log(folder).removes(download.source):
        return {}
    recorded = {day: one.content for day, one in _history(folder, download).index().items()}
    waiting = {one.day: one.sha256 for one in _unrecorded_snapshots(folder, download)}
    return dict(sorted((recorded | waiting).items()))


def _history(folder: DataFolder, download: Download) -> History:
    return History(folder, download.source, download.name)


def _unrecorded_snapshots(folder: DataFolder, download: Download) -> list[Snapshot]:
    index = _history(folder, download).index()
    latest_of_day = {one.day: one for one in reversed(stored_snapshots(folder, download.name))}
    return [
        snapshot
        for day, snapshot in latest_of_day.items()
        if (day not in index or index[day].snapshot != snapshot.sha256)
        and snapshot.is_whole(folder)
    ]


def _unrecorded_issues(folder: DataFolder, download: Download) -> Iterator[Issue]:
    if download.issue is None:
        return
    for snapshot in _unrecorded_snapshots(folder, download):
        tables = _cached_tables(folder, download, snapshot)
        # A snapshot that this release cannot read must not keep the next one out.
        with suppress(InputError):
            tables = tables or _digest(download, snapshot.directory(folder)).tables
        if tables and (rows := download.issue(folder, tables)) is not None:
            yield Issue(snapshot.day, snapshot.sha256, rows)


def _baseline(folder: DataFolder, download: Download) -> Baseline:
    stored = stored_snapshots(folder, download.name)
    if stored and stored[0].baseline:
        return stored[0].baseline
    baseline = Baseline()
    for snapshot in stored:
        counts = snapshot.counts
        # The release that stored it counted fewer things.
        with suppress(InputError):
            digest = _digest(download, snapshot.directory(folder))
            counts = counts | _counts(folder, download, digest)
        baseline = raised(
            baseline, snapshot.as_of if snapshot.as_of == snapshot.day else None, counts
        )
    return baseline


def _counts(folder: DataFolder, download: Download, digest: Digest) -> dict[str, int]:
    return {**digest.counts, **digest.optional_counts, **download.matches(folder, digest.tables)}


def _digest(download: Download, directory: Path) -> Digest:
    try:
        with _ONE_LARGE_DIGEST if download.is_large else nullcontext():
            return download.digest(directory)
    except _FAULTS as error:
        problem = str(error).replace(f"{directory}/", "").partition("\n")[0][:200].rstrip(".")
        raise InputError(f"The {download.title} cannot be read ({problem}).") from error


def _cached_tables(folder: DataFolder, download: Download, snapshot: Snapshot) -> Tables | None:
    content = _cache_of(folder, download).read(cache_key(snapshot.sha256))
    return decode(content, Tables) if content else None


def _cache(folder: DataFolder, download: Download, snapshot: Snapshot, tables: Tables) -> None:
    _cache_of(folder, download).replace(cache_key(snapshot.sha256), encode(tables))


def _cache_of(folder: DataFolder, download: Download) -> Cache:
    return Cache(folder, f"download-{download.name}")
