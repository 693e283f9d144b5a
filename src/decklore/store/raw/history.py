"""What each good download said, by its own date: `raw/history/SOURCE/NAME/YYYY-MM.parquet`.

An issue is what one snapshot said, as a frame with a `name` column. A file holds the issues of one
month in full, so that one day can be replaced and damage never spreads to another month. The rows
are sorted by name and day, which puts a card's nearly equal values side by side to be compressed.
"""

import errno
import hashlib
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

import msgspec
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec import Struct

from decklore.files import replacing
from decklore.store.folder import DataFolder

_INDEX = b"decklore_issues"
_MONTH_FILES = "[0-9][0-9][0-9][0-9]-[0-9][0-9].parquet"
_DAMAGE = (OSError, ValueError, LookupError, pa.ArrowException, msgspec.DecodeError)


class IssueChecksums(Struct, frozen=True):
    snapshot: str
    """The checksum of the snapshot that the issue was taken from."""
    content: str
    """The checksum of its rows, which is the same on two days between which nothing changed."""


class Issue(NamedTuple):
    day: date
    snapshot_sha256: str
    rows: pl.DataFrame


class History:
    """The history of one download: an issue for each day, holding the rows that it gave then."""

    def __init__(self, folder: DataFolder, source: str, name: str) -> None:
        self._directory = _home(folder) / source / name

    def index(self) -> dict[date, IssueChecksums]:
        """Return the checksums of the recorded issues by day, reading only the files' footers."""
        index: dict[date, IssueChecksums] = {}
        for path in self._directory.glob(_MONTH_FILES):
            with suppress(*_DAMAGE):
                index |= _decode_index(pq.read_metadata(path).metadata)
        return index

    def months(self, unrecorded: list[Issue], since: date, before: date) -> Iterator[pl.DataFrame]:
        """Yield each month's rows with their `day`, oldest first, including `unrecorded`.

        The first month is that of `since`, and the last is the one before that of `before`.
        """
        paths = {*self._directory.glob(_MONTH_FILES), *(self._path(one.day) for one in unrecorded)}
        for path in sorted(one for one in paths if self._path(since) <= one < self._path(before)):
            rows = None
            # `status` names a damaged month, and the others are of use without it.
            try:
                rows = _read_month(path)[0] if path.exists() else None
            except _DAMAGE as error:
                if _is_system_failure(error):
                    raise
            for issue in unrecorded:
                if self._path(issue.day) == path:
                    rows = _with_issue(rows, issue)
            if rows is not None:
                yield rows

    def record(self, issue: Issue) -> None:
        """Add an issue. It replaces an earlier one of the same day, as a correction does."""
        path = self._path(issue.day)
        rows: pl.DataFrame | None = None
        index: dict[date, IssueChecksums] = {}
        if path.exists():
            try:
                rows, index = _read_month(path)
            except _DAMAGE as error:
                if _is_system_failure(error):
                    raise
                # Kept, since part of it may be recoverable and it cannot be fetched again.
                path.rename(path.with_suffix(f".{path.stat().st_mtime_ns}.damaged"))
        content = issue.rows.sort(pl.all()).write_csv().encode()
        index[issue.day] = IssueChecksums(
            issue.snapshot_sha256, hashlib.sha256(content).hexdigest()[:16]
        )
        table = _with_issue(rows, issue).to_arrow()
        with replacing(path) as unfinished:
            pq.write_table(
                table.replace_schema_metadata({_INDEX: msgspec.json.encode(index)}),
                unfinished,
                row_group_size=table.num_rows or None,
                compression="zstd",
                compression_level=9,
                dictionary_pagesize_limit=16 << 20,
                write_page_checksum=True,
            )

    def _path(self, day: date) -> Path:
        return self._directory / f"{day.year:04}-{day.month:02}.parquet"


def erase_history(folder: DataFolder, source: str) -> None:
    """Delete the history of all of a source's downloads. Most sources have none."""
    # Compared by name, since a source that was imported may be called anything, even `..`.
    for directory in _home(folder).glob("*"):
        if directory.name == source:
            shutil.rmtree(directory)


def damaged_history(folder: DataFolder) -> list[Path]:
    """Return the files of the months that cannot be read, or were set aside for that reason."""
    damaged = list(_home(folder).glob("*/*/*.damaged"))
    for path in _home(folder).glob(f"*/*/{_MONTH_FILES}"):
        try:
            _read_month(path)
        except _DAMAGE:
            damaged.append(path)
    return sorted(damaged)


def _is_system_failure(error: Exception) -> bool:
    """Return whether a read failed for a reason outside the file, which may well be sound."""
    # pyarrow reports damage as an OSError too, but without an error number.
    is_refused = isinstance(error, OSError) and error.errno not in (None, errno.EIO)
    return is_refused or isinstance(error, MemoryError)


def _home(folder: DataFolder) -> Path:
    return folder.raw / "history"


def _read_month(path: Path) -> tuple[pl.DataFrame, dict[date, IssueChecksums]]:
    with pq.ParquetFile(path, page_checksum_verification=True) as file:
        return pl.DataFrame(file.read()), _decode_index(file.metadata.metadata)


def _decode_index(metadata: Mapping[bytes, bytes] | None) -> dict[date, IssueChecksums]:
    return msgspec.json.decode((metadata or {})[_INDEX], type=dict[date, IssueChecksums])


def _with_issue(rows: pl.DataFrame | None, issue: Issue) -> pl.DataFrame:
    parts = [] if rows is None else [rows.filter(pl.col("day") != issue.day)]
    parts.append(issue.rows.with_columns(day=pl.lit(issue.day)))
    return pl.concat(parts, how="diagonal").sort("name", "day", maintain_order=True)
