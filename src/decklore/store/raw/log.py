"""The log of imports and removals, which decks, card lists and aliases all obey."""

from collections.abc import Iterable
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from decklore.decks.record import RawDeck, source_key
from decklore.errors import DeckloreError
from decklore.files import write_whole
from decklore.store.folder import DataFolder
from decklore.words import counted

ListKind = Literal["AtomicCards", "SetList"]

_NAMED_INPUTS = 3


class Input(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A file of an import, or all its files of a kind that come in thousands."""

    kind: Literal["decks", "aliases"] | ListKind
    name: str
    """The file's name without its folder, which could name a person."""
    sha256: str
    as_of: date | None = None
    """The date that a card list gives for itself."""
    decks: dict[str, int] = {}
    """How many decks it gave, by source."""


class _Entry(Struct, kw_only=True, tag_field="action"):
    number: int
    at: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))
    undone_at: datetime | None = None
    earlier_undos: list[tuple[datetime, datetime]] = []
    """Each time that it was undone and then redone, with the moments of both."""

    def was_undone(self, moment: datetime) -> bool:
        if self.undone_at and self.undone_at <= moment:
            return True
        return any(undone <= moment < redone for undone, redone in self.earlier_undos)


class Import(_Entry, tag="import"):
    replace: bool = False
    finished: bool = False
    inputs: list[Input] = []

    @property
    def deck_count(self) -> int:
        return sum(sum(one.decks.values()) for one in self.inputs)

    def describe(self) -> str:
        names = [one.name for one in self.inputs]
        if len(names) > _NAMED_INPUTS:
            names[_NAMED_INPUTS - 1 :] = [f"{len(names) - _NAMED_INPUTS + 1:,} more"]
        remarks = [counted(self.deck_count, "deck")] if self.deck_count else []
        if self.replace:
            remarks.append("--replace")
        if not self.finished:
            remarks.append("interrupted")
        text = f"import of {', '.join(names) or 'decks'}"
        return f"{text} ({', '.join(remarks)})" if remarks else text


class Removal(_Entry, tag="removal"):
    """The removal of an import, of a source, or of one deck of a source."""

    import_number: int | None = None
    source: str | None = None
    """The source's name, normalised by `source_key`."""
    source_id: str | None = None
    erase: bool = False

    @property
    def target(self) -> str:
        if self.source is None:
            return f"import {self.import_number}"
        deck = "" if self.source_id is None else f"the deck {self.source_id} of "
        return f"{deck}the source {self.source}"

    def describe(self) -> str:
        return f"{'erasure' if self.erase else 'removal'} of {self.target}"


Entry = Import | Removal


class Log(Struct):
    entries: list[Entry] = []
    """The entries, oldest first. None is ever deleted: an undo only marks one."""

    @property
    def last_number(self) -> int:
        return self.entries[-1].number if self.entries else 0

    @property
    def removals(self) -> list[Removal]:
        """The removals that were not undone."""
        return [one for one in self.entries if isinstance(one, Removal) and not one.undone_at]

    @property
    def erasures(self) -> list[Removal]:
        """The removals that erased decks, even if undone, since no undo brings those back."""
        return [one for one in self.entries if isinstance(one, Removal) and one.erase]

    @property
    def withdrawn(self) -> set[int]:
        """The numbers of the imports that were undone or removed."""
        undone = {one.number for one in self.entries if isinstance(one, Import) and one.undone_at}
        removed = {one.import_number for one in self.removals + self.erasures}
        return undone | set(filter(None, removed))

    @property
    def imports(self) -> list[Import]:
        """The imports that were neither undone nor removed."""
        withdrawn = self.withdrawn
        return [
            one for one in self.entries if isinstance(one, Import) and one.number not in withdrawn
        ]

    @property
    def sources(self) -> set[str]:
        """Every source that an entry names, whatever became of it."""
        inputs = (each for one in self.entries if isinstance(one, Import) for each in one.inputs)
        removed = {one.source for one in self.entries if isinstance(one, Removal) and one.source}
        return removed.union(*(each.decks for each in inputs))

    def next_number(self, stored: Iterable[int]) -> int:
        """Return the next entry's number, above the log's and those in `stored`.

        The batches still have the numbers if the log has been deleted.
        """
        return 1 + max([self.last_number, *stored])

    def find(self, number: int) -> Entry | None:
        return next((one for one in self.entries if one.number == number), None)

    def removes(self, source: str) -> bool:
        """Return whether the user has removed this whole source."""
        key = source_key(source)
        return any(one.source == key and one.source_id is None for one in self.removals)

    def already_has(self, removal: Removal) -> bool:
        """Return whether an equal removal is in force, with no `import --replace` since."""
        for entry in sorted([*self.imports, *self.removals], key=lambda one: -one.number):
            if isinstance(entry, Removal) and entry.target == removal.target:
                return True
            if isinstance(entry, Import) and entry.replace:
                break
        return removal.import_number in self.withdrawn

    def has_erased_since(self, moment: datetime) -> bool:
        """Return whether what was made at that moment may show a deck that is now erased."""
        return any(one.at > moment for one in self.erasures)

    def bars(self, deck: RawDeck) -> bool:
        """Return whether a deck was erased, and so must not even be stored again."""
        return any(
            one.source == source_key(deck.source) and one.source_id in (None, deck.source_id)
            for one in self.entries
            if isinstance(one, Removal) and one.erase and not one.undone_at
        )


def imports_folder(folder: DataFolder) -> Path:
    return folder.raw / "imports"


def read_log(folder: DataFolder) -> Log:
    path = folder.to_read(imports_folder(folder) / "log.json")
    try:
        return msgspec.json.decode(path.read_bytes(), type=Log) if path.exists() else Log()
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DeckloreError(
            f"{path} is damaged ({error}). Restore it from a backup. Or delete it: every stored "
            "deck then counts again, and card lists and aliases must be imported anew."
        ) from error


def write_log(folder: DataFolder, log: Log) -> None:
    path = folder.to_write(imports_folder(folder) / "log.json")
    write_whole(path, msgspec.json.format(msgspec.json.encode(log)))
