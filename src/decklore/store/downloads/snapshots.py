"""The last two good snapshots of each download, in `raw/downloads/NAME/NUMBER/`."""

import hashlib
import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime
from functools import cache, lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from decklore.decks.record import CLOCK_SLACK
from decklore.files import sync, write_whole
from decklore.store.folder import DataFolder
from decklore.store.raw.log import read_log

KEPT_SNAPSHOTS = 2

_MANIFEST = "snapshot.json"

logger = logging.getLogger(__name__)


class SnapshotFile(Struct, frozen=True, omit_defaults=True):
    origin: str
    sha256: str
    fetched_at: datetime
    """When the file was fetched. If the same content came more than once, this is the last time."""
    etag: str | None = None
    last_modified: str | None = None

    @property
    def conditions(self) -> dict[str, str]:
        """The headers that ask the host for the file only if it has changed."""
        headers = {"If-None-Match": self.etag, "If-Modified-Since": self.last_modified}
        return {name: value for name, value in headers.items() if value and value.isascii()}


class Baseline(Struct, frozen=True):
    """The latest date and the largest sizes that a download has had, to check the next against."""

    day: date | None = None
    counts: dict[str, int] = {}


class Snapshot(Struct, frozen=True, kw_only=True):
    """Files that belong together, exactly as their publisher sent them."""

    name: str
    number: int
    source: str
    licence: str | None
    as_of: date
    """The publisher's own date for the data, or else the day on which it was fetched."""
    fetched_at: datetime
    files: dict[str, SnapshotFile]
    counts: dict[str, int]
    """How much the snapshot holds, such as `{"combos": 116000}`."""
    baseline: Baseline | None = None
    """What the next snapshot is checked against. Snapshots of store format 2 have none."""

    @property
    def day(self) -> date:
        """Its day in the history: `as_of`, or the day of fetching if `as_of` was in the future."""
        fetched = self.fetched_at.date()
        return self.as_of if self.as_of <= fetched + CLOCK_SLACK else fetched

    @property
    def sha256(self) -> str:
        """The checksum of its one file, or else of its files' checksums in name order."""
        checksums = [self.files[name].sha256 for name in sorted(self.files)]
        if len(checksums) == 1:
            return checksums[0]
        return hashlib.sha256("".join(checksums).encode()).hexdigest()

    def directory(self, folder: DataFolder) -> Path:
        return _home(folder, self.name) / f"{self.number:06}"

    def holds_whole(self, folder: DataFolder, file_name: str) -> bool:
        with suppress(OSError, KeyError):
            path = self.directory(folder) / file_name
            status = path.stat()
            stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            return _sha256_while_unchanged(path, stamp) == self.files[file_name].sha256
        return False

    def is_whole(self, folder: DataFolder) -> bool:
        return all(self.holds_whole(folder, name) for name in self.files)


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@lru_cache(maxsize=64)
def _sha256_while_unchanged(path: Path, stamp: tuple[int, ...]) -> str:
    """Hash a file once, though a refresh asks a dozen times whether its 275 MB are whole."""
    return sha256_of(path)


def stored_snapshots(folder: DataFolder, name: str = "*") -> list[Snapshot]:
    """Return one download's snapshots, or all, newest first. A removed source has none."""
    log = read_log(folder)
    stored = [each for each in _on_disk(folder, name) if not log.removes(each.source)]
    return sorted(stored, key=_recency, reverse=True)


def _recency(snapshot: Snapshot) -> tuple[str, int, date, int]:
    """Return a sort key: by number for snapshots with a baseline, and by date for older ones."""
    checked_number = snapshot.number if snapshot.baseline else 0
    return snapshot.name, checked_number, snapshot.day, snapshot.number


def _on_disk(folder: DataFolder, name: str) -> Iterator[Snapshot]:
    """Yield the snapshots on disk, leaving out any whose manifest is damaged."""
    for directory in _directories(folder, name):
        with suppress(OSError, ValueError, msgspec.DecodeError):
            yield msgspec.json.decode((directory / _MANIFEST).read_bytes(), type=Snapshot)


def snapshot_ids(folder: DataFolder, names: Iterable[str]) -> list[tuple[int, str]]:
    """Return the number and checksum of each snapshot of these downloads, for a cache key."""
    # A damaged snapshot that is fetched again has its old checksum, but a new number.
    return [(each.number, each.sha256) for name in names for each in stored_snapshots(folder, name)]


def snapshot_in_use(folder: DataFolder, name: str) -> Snapshot | None:
    """Return the newest snapshot whose files match their checksums."""
    for snapshot in stored_snapshots(folder, name):
        if snapshot.is_whole(folder):
            return snapshot
        _report_damage(snapshot.directory(folder), snapshot.source)
    return None


@cache
def _report_damage(directory: Path, source: str) -> None:
    """Warn of a damaged snapshot. The cache makes each warning appear only once."""
    logger.warning(
        "%s is damaged, and is passed over. `decklore crawl %s` mends it.", directory, source
    )


def snapshots_in_use(folder: DataFolder) -> list[Snapshot]:
    names = dict.fromkeys(snapshot.name for snapshot in stored_snapshots(folder))
    return [snapshot for name in names if (snapshot := snapshot_in_use(folder, name))]


def next_number(folder: DataFolder, name: str) -> int:
    return 1 + max((int(directory.name) for directory in _directories(folder, name)), default=0)


@contextmanager
def incoming(folder: DataFolder, name: str) -> Iterator[Path]:
    """Yield an empty directory in which to gather a snapshot's files for `keep_snapshot`."""
    directory = _home(folder, name) / ".incoming"
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir(parents=True)
    try:
        yield directory
    finally:
        shutil.rmtree(directory, ignore_errors=True)


def keep_snapshot(folder: DataFolder, snapshot: Snapshot, gathered: Path) -> None:
    """Move checked files into the store at one stroke, then drop older and damaged snapshots."""
    earlier = [each for each in stored_snapshots(folder, snapshot.name) if each.is_whole(folder)]
    for name in snapshot.files:
        sync(gathered / name)
    _write_manifest(gathered, snapshot)
    gathered.rename(snapshot.directory(folder))
    sync(gathered.parent)
    kept = {each.directory(folder) for each in [snapshot, *earlier][:KEPT_SNAPSHOTS]}
    for directory in set(_directories(folder, snapshot.name)) - kept:
        shutil.rmtree(directory)


def erase_snapshots(folder: DataFolder, source: str) -> None:
    for snapshot in list(_on_disk(folder, "*")):
        if snapshot.source == source:
            shutil.rmtree(_home(folder, snapshot.name), ignore_errors=True)


def update_manifest(folder: DataFolder, snapshot: Snapshot) -> None:
    _write_manifest(snapshot.directory(folder), snapshot)


def _write_manifest(directory: Path, snapshot: Snapshot) -> None:
    write_whole(directory / _MANIFEST, msgspec.json.format(msgspec.json.encode(snapshot)))


def _home(folder: DataFolder, name: str) -> Path:
    return folder.raw / "downloads" / name


def _directories(folder: DataFolder, name: str) -> list[Path]:
    return sorted(folder.raw.glob(f"downloads/{name}/{'[0-9]' * 6}"), reverse=True)
