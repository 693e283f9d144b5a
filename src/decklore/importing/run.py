"""Runs one import: card lists and aliases first, then the decks that depend on them."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from decklore.cards import mtgjson
from decklore.cards.aliases import printing_aliases, read_aliases
from decklore.cards.catalog import Catalog
from decklore.decks.files.formats.precons import parse_precon
from decklore.decks.record import Format, RawDeck
from decklore.errors import InputError
from decklore.files import STANDARD_INPUT, read_bytes
from decklore.importing import deck_files
from decklore.importing.archives import read_event
from decklore.importing.corpora import read_corpus
from decklore.importing.deck_tables import TableReader
from decklore.importing.file_kinds import FileKind
from decklore.importing.found_files import FoundFiles
from decklore.importing.summary import ImportSummary
from decklore.importing.table_files import DeckTable, find_deck_table
from decklore.store.catalog import card_list_in_use, card_lists, load_catalog
from decklore.store.downloads.snapshots import sha256_of
from decklore.store.folder import DataFolder
from decklore.store.raw.batches import deck_table
from decklore.store.raw.card_lists import (
    imported_lists,
    keep_aliases,
    keep_list,
    stored_aliases,
)
from decklore.store.raw.decks import RawStore, in_batches
from decklore.store.raw.dry_run import RehearsalFolder, RehearsalStore
from decklore.store.raw.file_places import Places
from decklore.store.raw.imports import ImportWriter
from decklore.store.raw.log import Input, ListKind

_LIST_NAMES: dict[ListKind, str] = {"AtomicCards": "card list", "SetList": "set list"}


def import_paths(
    folder: DataFolder,
    paths: Sequence[Path],
    format: Format | None = None,
    *,
    replace: bool = False,
    dry_run: bool = False,
) -> ImportSummary:
    """Store what these files and folders hold. `format` is that of the deck files among them."""
    for path in paths:
        if path != STANDARD_INPUT and not path.exists():
            raise InputError(f"{path}: no such file or folder. Nothing was imported.")
    folder.refuse_database_file()
    folder.refuse_demo()
    folder.check_version()
    with TemporaryDirectory() as scratch:
        if dry_run:
            store: RawStore = RehearsalStore(RehearsalFolder(folder.root, Path(scratch, "data")))
        else:
            store = RawStore(folder)
        with store.folder.writing():
            summary = ImportSummary()
            files = FoundFiles(paths, folder, Path(scratch), summary)
            _Importer(store, files, summary, format, replace).run()
    return summary


class _Importer:
    def __init__(
        self,
        store: RawStore,
        files: FoundFiles,
        summary: ImportSummary,
        format: Format | None,
        replace: bool,
    ) -> None:
        self.store, self.folder, self.files, self.summary = store, store.folder, files, summary
        self.format = format
        self.writer = ImportWriter(store, replace)
        self.parts: list[tuple[str, int, int]] = []
        """The label, first index and number of decks of each group of decks that was added."""

    def run(self) -> None:
        self.summary.other_formats += len(self.files.by_kind["other event"])
        self._add_card_lists()
        self._add_aliases()
        for path in self.files.by_kind["corpus"]:
            self._add_corpus(path)
        self._add_files("MTGJSON deck files", "precon", self._precon)
        self._add_files("Tournament events", "event", self._event)
        self._add_files("Deck files", "deck file", self._deck_file)
        if self.files.by_kind["deck file"]:
            self._places.save()
        outcomes = self.writer.finish()
        for what, start, count in self.parts:
            self.summary.add_decks(what, outcomes.slice(start, count))
        self.summary.number = self.writer.entry.number if self.writer.is_logged else None
        self._check_damaged_batches()
        for copy, label in self.files.piped.items():
            self.summary.rename(str(copy), label)

    @cached_property
    def _catalog(self) -> Catalog:
        # An archive's README must not make its import ask for a card list.
        return load_catalog(self.folder) if card_lists(self.folder) else Catalog.of([])

    def _add_card_lists(self) -> None:
        before = {kind: imported_lists(self.folder, kind) for kind in _LIST_NAMES}
        # Both kinds are stored first, or finding the list in use would make the catalog twice.
        stored = {kind: self._keep_lists(kind) for kind in _LIST_NAMES}
        for kind, what in _LIST_NAMES.items():
            earlier = before[kind]
            for path, one in stored[kind].items():
                is_cards, best = kind == "AtomicCards", imported_lists(self.folder, kind)[0]
                in_use = card_list_in_use(self.folder) if is_cards else best
                state = "unchanged" if one.sha256 in {old.sha256 for old in earlier} else "stored"
                if one.sha256 != in_use.sha256:
                    state += f", but the list{_of_date(in_use.as_of)} stays in use"
                elif earlier and earlier[0].sha256 != one.sha256:
                    state += f". It replaces the list{_of_date(earlier[0].as_of)}"
                self.summary.stored.append(f"{path}: {what}{_of_date(one.as_of)}, {state}.")

    def _keep_lists(self, kind: ListKind) -> dict[Path, Input]:
        kept = {}
        for path in self.files.by_kind[kind]:
            with self.summary.reading(path):
                kept[path] = keep_list(self.folder, kind, path, self.files.name_of(path))
                self.writer.add_input(kept[path])
        return kept

    def _add_aliases(self) -> None:
        found: dict[str, str] = {}
        tables: dict[Path, dict[str, str]] = {}
        printings = self.files.by_kind["printings"]
        for path in printings + self.files.by_kind["precon"]:
            with self.summary.reading(path):
                found |= printing_aliases(read_bytes(path, mtgjson.MAX_FILE_BYTES), str(path))
        for path in self.files.by_kind["aliases"]:
            with self.summary.reading(path):
                if not (table := read_aliases(path)):
                    raise InputError(f"{path}: this alias file has a header but no rows.")
                tables[path] = table
                found |= table
        if not found and not printings:
            return
        earlier = stored_aliases(self.folder)
        fresh = {alias: name for alias, name in found.items() if earlier.get(alias) != name}
        if found:
            name = self._name_of([*printings, *tables], "Aliases")
            self.writer.add_input(keep_aliases(self.folder, found, name))
        self.summary.stored.append(f"Other names of cards: {len(found):,} ({len(fresh):,} new).")
        self.summary.stored += [
            f"  Replaced the alias {alias!r}: {earlier[alias]!r}, by {name!r}."
            for alias, name in fresh.items()
            if alias in earlier
        ]
        for path, table in tables.items():
            for doubt in _alias_warnings(table, self._catalog):
                self.summary.add_note(f"{path}: {doubt}")

    def _add_corpus(self, path: Path) -> None:
        before = self.summary.problem_count
        if not self._store(str(path), [path], read_corpus(path, self.summary)):
            self.summary.unreadable.add(path)
            if self.summary.problem_count == before:
                self.summary.add_problem(f"{path}: no decks in it.")

    def _add_files(
        self, what: str, kind: FileKind, read: Callable[[Path], Iterable[RawDeck]]
    ) -> None:
        with_decks: list[Path] = []

        def decks() -> Iterator[RawDeck]:
            for path in self.files.by_kind[kind]:
                with self.summary.reading(path):
                    if found := read(path):
                        with_decks.append(path)
                    for deck in found:
                        self.summary.note_doubts(path, deck)
                        yield deck

        self._store(what, with_decks, map(deck_table, in_batches(decks())))

    def _store(self, what: str, paths: list[Path], decks: Iterable[pa.Table]) -> int:
        """Store batches of decks, log their input files and return the number of decks.

        `paths` is read only after `decks` is exhausted, so the caller may fill it along the way.
        """
        start = self.writer.deck_count
        sources = self.writer.add_decks(decks)
        if sources:
            self.parts.append((what, start, sources.total()))
            name = self._name_of(paths, what)
            self.writer.add_input(
                Input(kind="decks", name=name, sha256=_checksum(paths), decks=dict(sources))
            )
        return sources.total()

    def _name_of(self, paths: list[Path], what: str) -> str:
        return self.files.name_of(paths[0]) if len(paths) == 1 else what

    def _precon(self, path: Path) -> list[RawDeck]:
        deck = parse_precon(read_bytes(path, mtgjson.MAX_FILE_BYTES), str(path))
        if not deck.commanders:
            self.summary.other_formats += 1
            return []
        return [deck]

    def _event(self, path: Path) -> list[RawDeck]:
        decks = read_event(path, self.summary.add_problem)
        if decks is None:
            self.summary.other_formats += 1
        return decks or []

    @cached_property
    def _places(self) -> Places:
        return Places(self.folder)

    @cached_property
    def _earlier_files(self) -> deck_files.EarlierFiles:
        return deck_files.EarlierFiles(self.writer, self._catalog, self._places)

    def _deck_table(self, table: DeckTable) -> Iterator[RawDeck]:
        reader, earlier = TableReader(table, self._catalog, self.summary), self._earlier_files
        if table.path in self.files.piped:
            file_id = deck_files.id_of_content(table.path)
        else:
            file_id = earlier.identify_table(reader.first_commanders(), table.path)
        return reader.decks(file_id, lambda *deck: self.format or earlier.format_of(*deck))

    def _deck_file(self, path: Path) -> Iterable[RawDeck]:
        if table := find_deck_table(path, self._catalog):
            return self._deck_table(table)
        if path not in self.summary.named and not deck_files.may_be_deck(path, self._catalog):
            self.summary.unrelated.append(path)
            return []
        file = deck_files.read_deck_file(path, self._catalog)
        remarks: list[str] = []
        if path in self.files.piped:
            file_id = deck_files.id_of_content(path)
        else:
            file_id, remarks = self._earlier_files.identify(file, path)
        deck, more = self._earlier_files.as_raw_deck(file, file_id, self.format)
        for text in deck_files.remarks(file, self._catalog) + remarks + more:
            self.summary.add_note(f"{path}: {text}")
        return [deck]

    def _check_damaged_batches(self) -> None:
        for path, lost in self.store.damage().items():
            state = "damaged" if path.exists() else "missing"
            if lost:
                self.summary.add_note(f"{path} is {state}, and {lost:,} of its decks are missing.")
            elif lost == 0 or self.parts:
                # Of a batch without an index nothing can be known, so any import has to do.
                held = (
                    "All its decks are stored again" if lost == 0 else "What it held is not known"
                )
                aside = self.store.set_aside(path)
                end = (
                    f"it is now in {aside}" if state == "damaged" else "it is no longer looked for"
                )
                self.summary.add_note(f"{path} was {state}. {held}, and {end}.")
        self.store.compact()


def _of_date(day: object) -> str:
    return f" of {day}" if day else ""


def _checksum(paths: list[Path]) -> str:
    """Return the SHA-256 of a single file or, for several, of their sorted checksums."""
    checksums = sorted(map(sha256_of, paths))
    return (
        checksums[0] if len(paths) == 1 else hashlib.sha256("".join(checksums).encode()).hexdigest()
    )


def _alias_warnings(aliases: dict[str, str], catalog: Catalog) -> Iterator[str]:
    if not catalog.cards:
        return
    for alias, name in aliases.items():
        card, taken = catalog.find(name), catalog.find(alias)
        if not card:
            yield f"{name!r} is no card, so the alias {alias!r} has no effect until it is one."
        if taken and taken != card:
            yield f"{alias!r} already is a card's name, and goes on meaning {taken.name}."
