"""Corpora: JSON Lines files with one deck a line."""

import json
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, pairwise
from pathlib import Path
from typing import Annotated, Any, NamedTuple, cast

import msgspec
import numpy as np
import pyarrow as pa
from msgspec import Meta, Struct

from decklore.decks.files.headings import format_named
from decklore.decks.record import FORMATS, MAX_QUANTITY, Quantity, RawDeck, Tally
from decklore.decks.rules import DECK_SIZE
from decklore.errors import InputError
from decklore.files import read_lines
from decklore.importing.dates import parse_day
from decklore.importing.plain_cards import STAND_IN, Cut, PlainCards, cut_cards
from decklore.importing.summary import Summary
from decklore.store import raw
from decklore.store.batches import DECK_SCHEMA, deck_table, digest_of

MAX_LINE_LENGTH = 1 << 20
_CHUNK_CHARACTERS = 64 << 20

# What may pass between two decks, so that an endless run of junk is refused quickly.
_MAX_JUNK = 128 << 20
_LEAST_JUNK_A_LINE = 1 << 10

_Label = Annotated[str, Meta(min_length=1, max_length=500)]


class _Line(Struct, forbid_unknown_fields=True, gc=False):
    source: _Label
    id: _Label | int
    format: str
    commanders: list[str] | str
    cards: dict[str, Quantity | None] | list[str]
    date: str | None = None
    companion: str | None = None
    url: str | None = None
    event: str | None = None
    event_id: _Label | int | None = None
    event_size: Tally | None = None
    standing: Tally | None = None
    last_standing: Tally | None = None
    wins: Tally | None = None
    losses: Tally | None = None
    draws: Tally | None = None


_decode_line = msgspec.json.Decoder(_Line, strict=False).decode
_decode_object = msgspec.json.Decoder(dict[str, Any]).decode
_decode_keys = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_BAD_LINE = (ValueError, msgspec.DecodeError, RecursionError)


def is_corpus(start: str) -> bool:
    """Whether any line at the start of a file is a deck, even a faulty one."""
    for line in start.split("\n"):
        if line.lstrip().startswith("{"):
            with suppress(*_BAD_LINE):
                keys = _fields(line).keys()
                if len(keys & {"source", "commanders", "cards"}) > 1 and keys & {"source", "id"}:
                    return True
    return False


def read_corpus(path: Path, summary: Summary) -> Iterator[pa.Table]:
    """Stream the decks as tables. What cannot be read goes to `summary`, and the rest goes on."""
    reader = _Reader(path, summary)
    with ThreadPoolExecutor(1) as pool:
        chunks = ((chunk, pool.submit(PlainCards, chunk.cuts)) for chunk in _chunks(path))
        # The next chunk's cards are split on the other thread while this one's decks are made.
        for (chunk, cards), _ in pairwise(chain(chunks, [cast(Any, None)])):
            yield reader.read(chunk, cards.result())
            if fault := reader.fault or chunk.fault:
                summary.add_problem(f"{fault} It was read up to line {reader.number}.")
                break
    if reader.ignored_fields:
        names = ", ".join(repr(name[:40]) for name in sorted(reader.ignored_fields))
        summary.add_note(f"{path}: fields that are not kept: {names}.")


def read_line(text: str) -> RawDeck:
    return _deck(_parse(text, set()))


class _Chunk(NamedTuple):
    pieces: list[str]
    """Lines, and the parts of those that are too long."""
    cuts: list[Cut]
    fault: InputError | None
    """Why nothing after it can be read."""


def _chunks(path: Path) -> Iterator[_Chunk]:
    pieces: list[str] = []
    size, fault = 0, None
    try:
        for piece in read_lines(path, MAX_LINE_LENGTH):
            pieces.append(piece)
            size += len(piece)
            if len(pieces) == raw.BATCH_DECKS or size > _CHUNK_CHARACTERS:
                yield _Chunk(pieces, list(map(cut_cards, pieces)), None)
                pieces, size = [], 0
    except InputError as error:
        fault = error
    yield _Chunk(pieces, list(map(cut_cards, pieces)), fault)


class _Reader:
    def __init__(self, path: Path, summary: Summary) -> None:
        self.path, self.summary = path, summary
        self.ignored_fields: set[str] = set()
        self.number, self.fault = 0, ""
        self._junk, self._is_line_ended = 0, True

    def read(self, chunk: _Chunk, cards: PlainCards) -> pa.Table:
        plain: dict[int, RawDeck] = {}
        others: dict[int, RawDeck] = {}
        for row in self._line_starts(chunk.pieces):
            if cards.is_plain[row] and (deck := self._without_cards(chunk.cuts[row].rest)):
                plain[row] = deck
            elif deck := self._whole(chunk.pieces[row]):
                others[row] = deck
            else:
                continue
            self._junk = 0
            self.summary.note_doubts(self.path, deck)
        digests = [digest_of(deck, cards.packed(row)) for row, deck in plain.items()]
        if len(plain) == len(chunk.pieces):
            return deck_table(list(plain.values()), digests, (cards.names, cards.quantities))
        rows = np.array(list(plain), np.int64)
        columns = cards.names.take(rows), cards.quantities.take(rows)
        tables = [
            deck_table(list(plain.values()), digests, columns).cast(DECK_SCHEMA),
            deck_table(list(others.values())),
        ]
        return pa.concat_tables(tables).take(np.argsort([*plain, *others]))

    def _line_starts(self, pieces: list[str]) -> Iterator[int]:
        for row, piece in enumerate(pieces):
            self._junk += max(len(piece), _LEAST_JUNK_A_LINE)
            if self._junk > _MAX_JUNK:
                self.fault = f"{self.path}: far too much in a row that is no deck. Check the file."
                return
            starts_line, self._is_line_ended = self._is_line_ended, piece.endswith("\n")
            self.number += starts_line
            if starts_line and not piece.isspace():
                yield row

    def _without_cards(self, text: str) -> RawDeck | None:
        try:
            line = _parse(text, self.ignored_fields)
            return _deck(line) if line.cards == STAND_IN else None
        except _BAD_LINE:
            return None

    def _whole(self, text: str) -> RawDeck | None:
        try:
            return _deck(_parse(text, self.ignored_fields))
        except _BAD_LINE as error:
            self.summary.add_problem(f"{self.path}, line {self.number}: {_explain(error, text)}")
            return None


def _parse(text: str, ignored_fields: set[str]) -> _Line:
    try:
        line = _decode_line(text)
        # The quick decoder keeps only the last of a repeated key, so the keys must add up.
        cards = len(line.cards) if isinstance(line.cards, dict) else 0
        if text.count('":') == len(_decode_keys(text)) + cards:
            return line
    except msgspec.DecodeError:
        pass
    fields = _fields(text)
    ignored = fields.keys() - _Line.__struct_fields__
    if len(ignored_fields) < 20:
        ignored_fields |= ignored
    kept = {key: value for key, value in fields.items() if key not in ignored and value != ""}
    return msgspec.convert(kept, _Line, strict=False)


def _fields(text: str) -> dict[str, Any]:
    # Files joined end to end leave a byte order mark at the start of a line.
    text = text.strip().removeprefix("\ufeff").removesuffix(",")
    # It is stricter than `json`, and says better what is wrong.
    _decode_object(text)
    return {
        key.strip().lower(): value
        for key, value in json.loads(text, object_pairs_hook=_adding_copies).items()
    }


def _adding_copies(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A card that is listed twice has the copies of both entries."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key not in found:
            found[key] = value
        elif key not in _Line.__struct_fields__ and f"{found[key]}{value}".isdecimal():
            found[key] = int(found[key]) + int(value)
        elif found[key] != value:
            raise ValueError(f"the key {key[:40]!r} is repeated, with different values")
    return found


def _deck(line: _Line) -> RawDeck:
    format = format_named(line.format)
    if format is None:
        raise ValueError(f"the format {line.format[:40]!r} is none of {', '.join(FORMATS)}")
    source, source_id = " ".join(line.source.split()), str(line.id).strip()
    if not source or not source_id:
        raise ValueError("its source or id is blank")
    cards = _listed(line.cards) if isinstance(line.cards, list) else line.cards
    if None in cards.values() and any(cards.values()):
        raise ValueError("some cards have a quantity and some have none")
    commanders = [line.commanders] if isinstance(line.commanders, str) else line.commanders
    if "" in cards or "" in commanders:
        raise ValueError("a card has an empty name")
    return RawDeck(
        source=source,
        source_id=source_id,
        format=format,
        commanders=commanders,
        cards=cards,
        companion=line.companion,
        updated=parse_day(line.date),
        url=line.url,
        event=line.event,
        event_id=None if line.event_id is None else str(line.event_id),
        event_size=line.event_size,
        standing=line.standing,
        last_standing=line.last_standing,
        wins=line.wins,
        losses=line.losses,
        draws=line.draws,
    )


def _listed(names: list[str]) -> dict[str, int | None]:
    """Names without quantities, unless there is one for every copy of a whole deck."""
    copies = Counter(names)
    if len(copies) < len(names) and DECK_SIZE - 2 <= len(names) <= MAX_QUANTITY:
        return dict(copies)
    return dict.fromkeys(copies)


def _explain(error: Exception, text: str) -> str:
    if len(text) >= MAX_LINE_LENGTH:
        fault = f"longer than the limit of {MAX_LINE_LENGTH:,} characters"
    elif text.lstrip().startswith("["):
        fault = "an array, where JSON Lines has one object, a deck, on each line"
    elif isinstance(error, RecursionError):
        fault = "nested too deeply"
    elif type(error) is msgspec.DecodeError:
        fault = f"not one whole JSON object ({error})"
    else:
        fault = str(error)
    return f"{fault}. Correct the line and import the file again."
