"""The list of the batches that the store should hold, by which a missing one is noticed.

A batch enters it after it is written and leaves it before it is deleted, so an interrupted writer
never leaves a batch listed that is not there.
"""

from pathlib import Path

import msgspec
from msgspec import Struct

from decklore.files import write_whole
from decklore.store.folder import DataFolder


class Manifest(Struct, frozen=True):
    batches: frozenset[int] = frozenset()
    last_number: int = 0
    """The highest number ever given. None is used twice, so a restored batch overwrites nothing."""


def read_manifest(folder: DataFolder) -> Manifest:
    """Read the manifest. A missing or damaged one is empty until the next writer remakes it."""
    try:
        return msgspec.json.decode(_path(folder).read_bytes(), type=Manifest)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
        return Manifest()


def update_manifest(folder: DataFolder, *, present: set[int], leaving: set[int]) -> None:
    old = read_manifest(folder)
    new = Manifest((old.batches | present) - leaving, max([old.last_number, *present, *leaving]))
    if new != old:
        write_whole(_path(folder), msgspec.json.encode(new, order="deterministic"))


def _path(folder: DataFolder) -> Path:
    return folder.raw / "batches.json"
