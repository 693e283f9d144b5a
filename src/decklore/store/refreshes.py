"""The log of refreshes, which keeps their history without a Prefect server.

It is a file of JSON lines in the raw store, since it cannot be made again.
"""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import duckdb
import msgspec
from msgspec import Meta, Struct

from decklore.files import as_utf8, write_whole
from decklore.store.folder import DataFolder

Outcome = Literal["ok", "failed", "interrupted"]

_COLUMNS = {"started_at": "timestamp", "step": "varchar", "outcome": "varchar", "seconds": "double"}


class LoggedStep(Struct, frozen=True):
    """A row of the table `refreshes`. It has no message, which could name a folder or a host."""

    started_at: Annotated[datetime, Meta(tz=True)]
    step: str
    outcome: Outcome
    seconds: float


class RefreshLog(NamedTuple):
    steps: list[LoggedStep]
    problems: list[str]


def record_steps(folder: DataFolder, steps: Iterable[LoggedStep]) -> None:
    """Add steps to the log. The caller holds the folder's lock."""
    lines = [*_lines(folder), *map(msgspec.json.encode, steps)]
    write_whole(_path(folder), b"".join(line + b"\n" for line in lines))


def read_refreshes(folder: DataFolder) -> RefreshLog:
    """Return the logged steps, and a message if some lines cannot be read."""
    steps, damaged = [], []
    for number, line in enumerate(_lines(folder), 1):
        try:
            if line.strip():
                steps.append(msgspec.json.decode(line, type=LoggedStep))
        except msgspec.DecodeError:
            damaged.append(number)
    problems = [
        f"{_path(folder)}, line {number} is damaged, so `refreshes` lacks it. Delete the line."
        for number in damaged[:1]
    ]
    return RefreshLog(steps, problems)


def show_latest_refreshes(connection: duckdb.DuckDBPyConnection, folder: DataFolder) -> None:
    """Put the whole log in front of the published table, which ends where its build began."""
    if steps := read_refreshes(folder).steps:
        connection.execute(
            "create temporary table if not exists refreshes as "
            "select unnest(from_json(?, ?), recursive := true)",
            [msgspec.json.encode(value).decode() for value in (steps, [_COLUMNS])],
        )


def _path(folder: DataFolder) -> Path:
    return folder.raw / "refreshes.jsonl"


def _lines(folder: DataFolder) -> list[bytes]:
    path = _path(folder)
    return as_utf8(path.read_bytes()).splitlines() if path.is_file() else []
