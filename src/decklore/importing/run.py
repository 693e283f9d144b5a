"""One import: sort the files by kind, then store cards before the decks that need them."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from decklore.cards import mtgjson
from decklore.cards.aliases import printing_aliases, read_aliases
from decklore.cards.catalog import Catalog
from decklore.decks.files.listing import NotADeckError
from decklore.decks.files.precons import parse_precon
from decklore.decks.record import Format, RawDeck
from decklore.errors import InputError
from decklore.files import STANDARD_INPUT, label_of, open_file, read_bytes
from decklore.importing import deck_files
from decklore.importing.archives import read_event
from decklore.importing.corpora import read_corpus
from decklore.importing.kinds import Kind, kind_of
from decklore.importing.summary import Summary
from decklore.store.cards import SnapshotKind, add_aliases, add_snapshot, snapshots
from decklore.store.catalog import load_catalog
from decklore.store.folder import DataFolder
from decklore.store.raw import RawStore

_CARD_FILES: dict[SnapshotKind, str] = {"AtomicCards": "card list", "SetList": "set list"}


def import_paths(
    folder: DataFolder, paths: Sequence[Path], format: Format = "commander"
) -> Summary:
    """Store what these files and folders hold. `format` is that of the deck files among them."""
    for path in paths:
        if path != STANDARD_INPUT and not path.exists():
            raise InputError(f"{path}: no such file or folder. Nothing was imported.")
    folder.refuse_demo()
    with folder.writing(), TemporaryDirectory() as scratch:
        return _Import(folder, format, Path(scratch)).run(paths)


class _Import:
    def __init__(self, folder: DataFolder, format: Format, scratch: Path) -> None:
        self.folder = folder
        self.format = format
        self.scratch = scratch
        self.store = RawStore(folder)
        self.summary = Summary()
        self.files: dict[Kind, list[Path]] = defaultdict(list)
        self.piped: dict[Path, str] = {}

    def run(self, paths: Sequence[Path]) -> Summary:
        self._sort(paths)
        self._add_card_lists()
        self._add_aliases()
        for path in self.files["corpus"]:
            self._add_corpus(path)
        self._store("MTGJSON deck files", self._precons())
        self._store("Tournament events", self._events())
        self._store("Deck files", self._deck_files())
        self.store.compact()
        for copy, label in self.piped.items():
            self.summary.rename(str(copy), label)
        return self.summary

    def _sort(self, paths: Sequence[Path]) -> None:
        found: list[Path] = []
        for path in paths:
            if path != STANDARD_INPUT and path.is_dir():
                found += self._walk(path)
            else:
                self.summary.named.add(file := self._on_disk(path))
                found.append(file)
        for path in {os.path.abspath(path): path for path in found}.values():  # noqa: PTH100
            with self.summary.reading(path):
                kind = kind_of(path)
                if kind == "other MTGJSON":
                    raise NotADeckError(f"{path}: no cards, sets, printings or deck in this JSON.")
                self.files[kind].append(path)
        self.summary.other_formats += len(self.files["other event"])

    def _walk(self, top: Path) -> Iterator[Path]:
        """Files in name order, but for hidden ones, such as git's, the store's and a demo's."""
        data = self.folder
        own = {path.resolve() for path in (data.raw, data.cache, data.report, data.parquet)}

        def report(error: OSError) -> None:
            self.summary.add_problem(f"{error.filename}: {error.strerror}.")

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
        """A pipe can be read only once, so its content is kept in a file for the time being."""
        if path != STANDARD_INPUT and path.is_file():
            return path
        copy = self.scratch / f"{len(self.piped)}.piped"
        self.piped[copy] = label_of(path)
        with open_file(path) as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        return copy

    def _add_card_lists(self) -> None:
        for kind, what in _CARD_FILES.items():
            for path in self.files[kind]:
                with self.summary.reading(path):
                    state = "stored" if add_snapshot(self.folder, kind, path) else "unchanged"
                    self.summary.stored.append(f"{path}: {what}, {state}.")

    def _add_aliases(self) -> None:
        found: dict[str, str] = {}
        for path in self.files["printings"] + self.files["precon"]:
            with self.summary.reading(path):
                found |= printing_aliases(read_bytes(path, mtgjson.MAX_FILE_BYTES), str(path))
        for path in self.files["aliases"]:
            with self.summary.reading(path):
                found |= read_aliases(path)
        if found or self.files["printings"]:
            fresh = add_aliases(self.folder, found)
            self.summary.stored.append(f"Other names of cards: {len(found):,} ({fresh:,} new).")

    def _add_corpus(self, path: Path) -> None:
        ignored: set[str] = set()
        before = self.summary.problem_count
        decks = read_corpus(path, self.summary.add_problem, ignored)
        if not self._store(str(path), decks):
            self.summary.unreadable.add(path)
            if self.summary.problem_count == before:
                self.summary.add_problem(f"{path}: no decks in it.")
        if ignored:
            names = ", ".join(repr(name[:40]) for name in sorted(ignored))
            self.summary.notes.append(f"{path}: fields that are not kept: {names}.")

    def _store(self, what: str, decks: Iterable[RawDeck]) -> int:
        read = 0

        def counted() -> Iterator[RawDeck]:
            nonlocal read
            for read, deck in enumerate(decks, start=1):  # noqa: B007
                yield deck

        added = self.store.add(counted())
        if read:
            self.summary.add_decks(what, read, added)
        return read

    def _precons(self) -> Iterator[RawDeck]:
        for path in self.files["precon"]:
            with self.summary.reading(path):
                deck = parse_precon(read_bytes(path, mtgjson.MAX_FILE_BYTES), str(path))
                if deck.commanders:
                    yield deck
                else:
                    self.summary.other_formats += 1

    def _events(self) -> Iterator[RawDeck]:
        for path in self.files["event"]:
            with self.summary.reading(path):
                decks = read_event(path, self.summary.add_problem)
                self.summary.other_formats += decks is None
                yield from decks or ()

    def _deck_files(self) -> Iterator[RawDeck]:
        paths = self.files["deck file"]
        # An archive's README must not make its import ask for a card list.
        has_cards = paths and snapshots(self.folder, "AtomicCards")
        catalog = load_catalog(self.folder) if has_cards else Catalog.of([])
        for path in paths:
            with self.summary.reading(path):
                if path not in self.summary.named and not deck_files.may_be_deck(path, catalog):
                    self.summary.unrelated.append(path)
                    continue
                file = deck_files.read_deck_file(path, catalog)
                identify = deck_files.id_of_content if path in self.piped else deck_files.id_of_path
                yield deck_files.as_raw_deck(file, identify(path), self.format)
                self.summary.notes += [
                    f"{path}: {text}" for text in deck_files.remarks(file, catalog)
                ]
