"""Imported card lists, and aliases, in the raw store."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from decklore.cards import mtgjson
from decklore.errors import DeckloreError, InputError
from decklore.files import as_utf8, read_bytes, write_whole
from decklore.store.cache import cached
from decklore.store.folder import DataFolder
from decklore.store.raw.log import Input, ListKind, Log, imports_folder, read_log


@dataclass(frozen=True)
class ImportedList:
    path: Path
    name: str
    as_of: date | None
    """The date that the list gives for itself."""
    sha256: str
    """The checksum of the file as it was imported."""
    imported_at: datetime
    import_number: int | None = None
    """The import that gave the list, or None if it dates from store format 1."""


class _Meta(Struct):
    date: str = ""


class _Dated(Struct):
    meta: _Meta


class _ListDate(Struct):
    as_of: date | None


def imported_lists(
    folder: DataFolder, kind: ListKind, log: Log | None = None
) -> list[ImportedList]:
    """Return the imported lists in force, newest first by their own dates and then by import."""
    found = _lists_of_format_1(folder, kind) + [
        ImportedList(
            folder.to_read(input_path(folder, one)),
            one.name,
            one.as_of,
            one.sha256,
            entry.at,
            entry.number,
        )
        for entry in (log or read_log(folder)).imports
        for one in entry.inputs
        if one.kind == kind
    ]
    return sorted(found, key=lambda one: one.as_of or date.min)[::-1]


def _lists_of_format_1(folder: DataFolder, kind: ListKind) -> list[ImportedList]:
    found = []
    for path in sorted((folder.raw / "cards").glob(f"{kind}.[0-9]*.*")):
        checksum, stored_at = path.name.split(".")[2], path.stat().st_mtime
        as_of = _cached_date(folder, path, checksum)
        found.append(
            ImportedList(path, kind, as_of, checksum, datetime.fromtimestamp(stored_at, UTC))
        )
    return found


def _cached_date(folder: DataFolder, path: Path, checksum: str) -> date | None:
    """Return the date inside a card list, or None if it has none."""

    def read() -> _ListDate:
        return _ListDate(_own_date(read_bytes(path, mtgjson.MAX_FILE_BYTES)))

    with suppress(DeckloreError):
        return cached(folder, f"list-date-{checksum}", checksum, _ListDate, read).as_of
    return None


def _own_date(content: bytes) -> date | None:
    with suppress(ValueError, msgspec.DecodeError):
        return date.fromisoformat(msgspec.json.decode(as_utf8(content), type=_Dated).meta.date[:10])
    return None


def input_path(folder: DataFolder, one: Input) -> Path:
    """Return where a card list or a table of aliases is kept. Repeated imports share one file."""
    return imports_folder(folder) / f"{one.kind}.{one.sha256}"


def missing_inputs(folder: DataFolder) -> list[str]:
    """Return a message for each card list or alias table that the log names and the store lacks."""
    messages = {
        path: f"{path} is missing. Import {one.name} again, restore it from a backup, or run "
        f"`decklore remove --import {entry.number}`."
        for entry in read_log(folder).imports
        for one in entry.inputs
        if one.kind != "decks" and not (path := input_path(folder, one)).exists()
    }
    return list(messages.values())


def keep_list(folder: DataFolder, kind: ListKind, path: Path, name: str) -> Input:
    """Store a card or set list, unless it does not parse. It counts once the log names it."""
    (mtgjson.read_atomic_cards if kind == "AtomicCards" else mtgjson.read_set_list)(path)
    content = read_bytes(path, mtgjson.MAX_FILE_BYTES)
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()
    one = Input(kind=kind, name=name, sha256=checksum, as_of=_own_date(content))
    folder.keep_copy(input_path(folder, one), path, content)
    return one


def keep_aliases(folder: DataFolder, aliases: Mapping[str, str], name: str) -> Input:
    """Store other names of cards. They count once the log names them."""
    content = msgspec.json.format(msgspec.json.encode(aliases, order="sorted"))
    one = Input(kind="aliases", name=name, sha256=hashlib.sha256(content).hexdigest())
    write_whole(folder.to_write(input_path(folder, one)), content)
    return one


def stored_aliases(folder: DataFolder) -> dict[str, str]:
    """Return the imported aliases. Where two imports give the same alias, the later one wins."""
    aliases = _read_aliases(folder.raw / "aliases.json")
    for entry in read_log(folder).imports:
        for one in entry.inputs:
            if one.kind == "aliases":
                aliases |= _read_aliases(folder.to_read(input_path(folder, one)))
    return aliases


def _read_aliases(path: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, str]) if path.exists() else {}
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is damaged. Delete it and import the aliases again.") from error
