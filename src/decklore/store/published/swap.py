"""Putting a finished build in the last one's place, in steps that can be repeated after a kill.

Nothing is deleted until the new database has its name. If it cannot get it, the old files return
and the new build waits in the staging folder for the next writer.
"""

import json
import os
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from decklore.errors import DeckloreError
from decklore.files import UNFINISHED_SUFFIX, sync, write_whole

LAST_TO_ARRIVE = "decks.parquet"
"""The parquet file that is moved into place last. If it is there, so are all the others."""

WAIT_SECONDS = 15.0
"""How long readers have to close the database, where an open file cannot be replaced."""

_RETRY_SECONDS = 0.1
_REQUEST_LIFETIME_SECONDS = 2.0
_COMPLETE = "complete"
_CLOSE_REQUEST = "please-close"
_SET_ASIDE_SUFFIX = ".replaced"


class UnpublishedError(DeckloreError):
    """A finished build could not be moved into place, and still waits in the staging folder."""


def mark_complete(staging: Path, old_files: Iterable[str]) -> None:
    """Mark the staged build as ready to publish. `old_files` are the last build's parquet files."""
    write_whole(
        staging / _COMPLETE,
        json.dumps(sorted(old_files, key=lambda name: name != LAST_TO_ARRIVE)).encode(),
    )


def is_complete(staging: Path) -> bool:
    return (staging / _COMPLETE).exists()


def discard(staging: Path) -> None:
    """Remove the staging folder. The mark goes first, so that no partial build is published."""
    (staging / _COMPLETE).unlink(missing_ok=True)
    shutil.rmtree(staging, ignore_errors=True)


def readers_should_close(staging: Path) -> bool:
    """Return whether a writer is waiting for the published database to be closed.

    The writer renews its request at every attempt, so that of a killed writer soon expires.
    """
    with suppress(OSError):
        age = time.time() - (staging / _CLOSE_REQUEST).stat().st_mtime
        return abs(age) < _REQUEST_LIFETIME_SECONDS
    return False


def swap_in(staging: Path, database: Path, parquet: Path) -> None:
    """Publish the staged build if it is complete, and then clear the staging folder."""
    if is_complete(staging):
        try:
            _swap(staging, database, parquet)
        except OSError as error:
            raise UnpublishedError(_explain(error, staging, database)) from error
    discard(staging)


def _swap(staging: Path, database: Path, parquet: Path) -> None:
    """Move the build into place. The old parquet files go first, so that no two builds mix."""
    new_database, target = staging / database.name, Path(os.path.realpath(database))
    old_files = [parquet / name for name in json.loads((staging / _COMPLETE).read_bytes() or "[]")]
    # A log left by somebody's write to the old file would be replayed onto the new one.
    old_files.append(target.with_name(f"{target.name}.wal"))
    Path(os.path.realpath(parquet)).mkdir(parents=True, exist_ok=True)

    files = sorted((staging / "parquet").glob("*"), key=lambda p: p.name == LAST_TO_ARRIVE)
    destinations = {path: parquet / path.name for path in files}
    if new_database.exists():
        destinations[new_database] = target
    with _on_their_disks(destinations) as ready:
        if new_database in ready:
            _replace_database(staging, ready[new_database], target, old_files)
            new_database.unlink(missing_ok=True)
            sync(target.parent)
        for path in old_files:
            with suppress(OSError):
                _set_aside_path(path).unlink()
        for path in files:
            # Ours have all left, so a file that has this name now is the user's.
            if not os.path.lexists(destinations[path]):
                ready[path].replace(destinations[path])
        sync(parquet)


@contextmanager
def _on_their_disks(destinations: Mapping[Path, Path]) -> Iterator[dict[Path, Path]]:
    """Yield, for each staged file, a path from which a rename puts it at its destination.

    A link may lead to another disk, and then that path is a temporary copy.
    """
    copies = {
        path: destination.with_name(f".{destination.name}{UNFINISHED_SUFFIX}")
        for path, destination in destinations.items()
        if not _on_same_disk(path, destination.parent)
    }
    try:
        for path, copy in copies.items():
            shutil.copy(path, copy)
            sync(copy)
        yield {path: copies.get(path, path) for path in destinations}
    finally:
        for copy in copies.values():
            copy.unlink(missing_ok=True)


def _on_same_disk(path: Path, other: Path) -> bool:
    return path.stat().st_dev == other.stat().st_dev


def _replace_database(staging: Path, new: Path, target: Path, old_files: list[Path]) -> None:
    """Set the old files aside and rename the new database, or else leave all as it was."""
    try:
        for path in old_files:
            with suppress(FileNotFoundError):
                path.replace(_set_aside_path(path))
        _replace_once_closed(staging, new, target)
    finally:
        if new.exists():
            for path in reversed(old_files):
                if os.path.lexists(_set_aside_path(path)) and not os.path.lexists(path):
                    _set_aside_path(path).replace(path)


def _replace_once_closed(staging: Path, new: Path, target: Path) -> None:
    """Replace the database, waiting for its readers to close it if the system requires that.

    Windows refuses to replace an open file. `decklore serve` closes it when it is asked to.
    """
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            new.replace(target)
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            (staging / _CLOSE_REQUEST).touch()
            time.sleep(_RETRY_SECONDS)
        else:
            return


def _set_aside_path(path: Path) -> Path:
    return path.with_name(f".{path.name}{_SET_ASIDE_SUFFIX}")


def _explain(error: OSError, staging: Path, database: Path) -> str:
    state = (
        "The last build stays in place, and the new one waits"
        if (staging / database.name).exists()
        else "The database is new, but some of its parquet files wait"
    )
    remedy = (
        f"Close any program that has {database.name} or a parquet file open, such as a notebook, "
        "and check that you may write there."
        if isinstance(error, PermissionError)
        else "If the database or parquet/ links to another disk, check that it is connected and "
        "has space for a second copy."
    )
    return (
        f"could not publish the finished build: {error}. {state} in {staging}. {remedy} "
        "The next `decklore build` or `decklore refresh` then publishes it."
    )
