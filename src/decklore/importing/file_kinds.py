"""Detects from a file's content what kind of file it is."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from decklore.cards import mtgjson
from decklore.cards.aliases import has_alias_header
from decklore.errors import InputError
from decklore.files import as_utf8, read_bytes, read_start
from decklore.importing import archives
from decklore.importing.corpus_lines import is_corpus

FileKind = Literal[
    "AtomicCards",
    "SetList",
    "aliases",
    "printings",
    "precon",
    "corpus",
    "event",
    "other event",
    "other MTGJSON",
    "deck file",
]

_MTGJSON_START = re.compile(r'\s*\{\s*(?:"meta"\s*:\s*\{[^{}]*\}\s*,\s*)?"data"\s*:\s*[\[{]')
_EVENT_START = re.compile(r'(?i)\s*\{\s*"(?:tournament|decks|rounds|standings)"\s*:')

_members = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_items = msgspec.json.Decoder(list[msgspec.Raw]).decode


def kind_of(path: Path) -> FileKind:
    """Detect a file's kind.

    Anything unrecognised is a `deck file`, which the deck reader then accepts or refuses.
    """
    start = read_start(path)
    if (wanted := archives.is_wanted_event(start)) is not None:
        return "event" if wanted else "other event"
    if _EVENT_START.match(start) and ('"anchor_uri"' in start or '"AnchorUri"' in start):
        return "event"
    if _MTGJSON_START.match(start):
        return _mtgjson_kind(path)
    # The name only speaks for a corpus whose whole start is faulty.
    if is_corpus(start) or {".jsonl", ".ndjson"} & set(path.suffixes):
        return "corpus"
    return "aliases" if has_alias_header(start) else "deck file"


def _mtgjson_kind(path: Path) -> FileKind:
    try:
        data = _members(as_utf8(read_bytes(path, mtgjson.MAX_FILE_BYTES)))["data"]
        fields = _keys(data)
        if "mainBoard" in fields:
            return "precon" if {"code", "name"} <= fields else "deck file"
        if {"cards", "code"} <= fields:
            return "printings"
        first = _first(data)
        if not fields:
            is_set = "code" in _keys(first) and "fileName" not in _keys(first)
            return "SetList" if is_set else "other MTGJSON"
        if _keys(first) & {"cards", "setCode"}:
            return "printings"
        return "AtomicCards" if "colorIdentity" in _keys(_first(first)) else "other MTGJSON"
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not a whole JSON file ({error}). Download it again.") from error


def _keys(value: msgspec.Raw) -> set[str]:
    with suppress(msgspec.ValidationError):
        return set(_members(value))
    return set()


def _first(value: msgspec.Raw) -> msgspec.Raw:
    """Return the first value of a JSON object or array, or JSON null if there is none."""
    with suppress(msgspec.ValidationError, StopIteration):
        return next(iter(_members(value).values()))
    with suppress(msgspec.ValidationError, IndexError):
        return _items(value)[0]
    return msgspec.Raw(b"null")
