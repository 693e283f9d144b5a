"""Putting a finished build in the last one's place, in steps that can be repeated after a kill."""

import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from decklore.files import UNFINISHED_SUFFIX, sync, write_whole

_COMPLETE = "complete"
LAST_TO_ARRIVE = "decks.parquet"
"""If it is there, so are all the other parquet files."""


def mark_complete(staging: Path, old_files: Iterable[str]) -> None:
    """From here on, the build gets published. `old_files` are the last one's parquet files."""
    write_whole(
        staging / _COMPLETE,
        json.dumps(sorted(old_files, key=lambda name: name != LAST_TO_ARRIVE)).encode(),
    )


def swap_in(staging: Path, database: Path, parquet: Path) -> None:
    """The old parquet files leave before the new database arrives, so the two never disagree."""
    if not (staging / _COMPLETE).exists():
        return
    if (staging / database.name).exists():
        for name in json.loads((staging / _COMPLETE).read_bytes() or "[]"):
            (parquet / name).unlink(missing_ok=True)
        target = Path(os.path.realpath(database))
        # A log left by somebody's write to the old file would be replayed onto the new one.
        target.with_name(f"{target.name}.wal").unlink(missing_ok=True)
        _move(staging / database.name, target)
        sync(target.parent)
    Path(os.path.realpath(parquet)).mkdir(parents=True, exist_ok=True)
    for path in sorted(
        (staging / "parquet").glob("*.parquet"), key=lambda p: p.name == LAST_TO_ARRIVE
    ):
        _move(path, parquet / path.name)
    sync(parquet)


def _move(path: Path, target: Path) -> None:
    """A link may lead to another disk, where a file has to be copied whole before it is named."""
    if path.stat().st_dev == target.parent.stat().st_dev:
        path.replace(target)
        return
    copy = Path(shutil.copy(path, target.with_name(f".{target.name}{UNFINISHED_SUFFIX}")))
    sync(copy)
    copy.replace(target)
    path.unlink()
