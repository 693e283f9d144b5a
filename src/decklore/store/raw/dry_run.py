"""A dry run: the real import, on a folder and a store that keep what it writes to themselves."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
import pyarrow as pa

from decklore.store.folder import DataFolder
from decklore.store.raw.batches import Batch, index_of
from decklore.store.raw.decks import RawStore


@dataclass(frozen=True)
class RehearsalFolder(DataFolder):
    """Files are read where they are, until the import writes its own version under `scratch`."""

    scratch: Path
    _originals: dict[Path, Path] = field(default_factory=dict, compare=False)

    def to_read(self, path: Path) -> Path:
        written = self.to_write(path)
        return written if written.exists() else self._originals.get(path, path)

    def to_write(self, path: Path) -> Path:
        return self.scratch / path.relative_to(self.root)

    def keep_copy(self, path: Path, original: Path, content: bytes) -> None:
        self._originals[path] = original

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Nothing in the folder changes, so it is neither locked nor migrated."""
        yield


class RehearsalStore(RawStore):
    """Of the decks that it is given, it keeps only the index, in memory."""

    def __init__(self, folder: RehearsalFolder) -> None:
        super().__init__(folder)
        self._written: list[Batch] = []

    def _open_batches(self) -> list[Batch]:
        return [*super()._open_batches(), *self._written]

    def write(self, table: pa.Table) -> None:
        self._written.append(Batch(Path(), index_of(table), is_sound=True, has_index=True))

    def write_repeats(self, number: int, repeats: pl.DataFrame) -> None:
        """Write nothing, since only later commands read the record of repeated decks."""

    def set_aside(self, batch: Path) -> Path:
        return self._damaged

    def compact(self) -> None:
        """Do nothing, since merging batches changes nothing that an import reports."""
