"""Finds the files under the paths that an import was given, and sorts them by kind."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from decklore.decks.files.listing import NotADeckError
from decklore.files import STANDARD_INPUT, label_of, open_file
from decklore.importing.file_kinds import FileKind, kind_of
from decklore.importing.summary import ImportSummary
from decklore.store.folder import DataFolder


class FoundFiles:
    def __init__(
        self, paths: Sequence[Path], data: DataFolder, scratch: Path, summary: ImportSummary
    ) -> None:
        self.by_kind: dict[FileKind, list[Path]] = defaultdict(list)
        self.piped: dict[Path, str] = {}
        """The display name of each piped input, keyed by the temporary file that holds it.
        """
        self._data, self._scratch, self._summary = data, scratch, summary
        found: list[Path] = []
        for path in paths:
            if path != STANDARD_INPUT and path.is_dir():
                found += self._walk(path)
            else:
                summary.named.add(file := self._on_disk(path))
                found.append(file)
        for path in {os.path.abspath(path): path for path in found}.values():  # noqa: PTH100
            with summary.reading(path):
                kind = kind_of(path)
                if kind == "other MTGJSON":
                    raise NotADeckError(f"{path}: no cards, sets, printings or deck in this JSON.")
                self.by_kind[kind].append(path)

    def name_of(self, path: Path) -> str:
        """Return a file's name for the import log, which never records the names of folders."""
        return (
            "standard input" if path in self.piped else path.name.encode(errors="replace").decode()
        )

    def _walk(self, top: Path) -> Iterator[Path]:
        """Yield the files under a folder in name order.

        Hidden files, the data folder's own files and demo folders are skipped.
        """
        data = self._data
        own = {path.resolve() for path in (data.raw, data.cache, data.report, data.parquet)}

        def report(error: OSError) -> None:
            self._summary.add_problem(f"{error.filename}: {error.strerror}.")

        for parent, folders, names in os.walk(top, onerror=report):
            if DataFolder(Path(parent)).is_demo:
                # Its invented card list would take the place of the real one.
                folders.clear()
                continue
            folders[:] = sorted(
                name
                for name in folders
                if not name.startswith((".", "__")) and Path(parent, name).resolve() not in own
            )
            files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
            yield from filter(Path.is_file, files)

    def _on_disk(self, path: Path) -> Path:
        """Return a path that can be read repeatedly, copying a pipe's content to a file first."""
        if path != STANDARD_INPUT and path.is_file():
            return path
        copy = self._scratch / f"{len(self.piped)}.piped"
        self.piped[copy] = label_of(path)
        with open_file(path) as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        return copy
