"""Parses the lines of a corpus, each of which is one deck as a JSON object."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any

import msgspec
import pyarrow as pa
from msgspec import Meta, Struct

from decklore.cards.card import DECK_SIZE
from decklore.dates import parse_day
from decklore.decks.files.formats.headings import format_named
from decklore.decks.record import FORMATS, MAX_QUANTITY, Quantity, RawDeck, Tally, impossible_values
from decklore.store.raw.batches import deck_table

MAX_LINE_LENGTH = 1 << 20
MOST_IGNORED_FIELDS = 20
"""Once this many unknown fields have been seen, no more are collected for the user."""

_Label = Annotated[str, Meta(min_length=1, max_length=500)]


class _CorpusLine(Struct, forbid_unknown_fields=True, gc=False):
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


_decode_line = msgspec.json.Decoder(_CorpusLine, strict=False).decode
_decode_object = msgspec.json.Decoder(dict[str, Any]).decode
_decode_keys = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_BAD_LINE = (ValueError, msgspec.DecodeError, RecursionError)


def is_corpus(start: str) -> bool:
    """Return whether any line at the start of a file is a deck, even a faulty one."""
    for line in start.split("\n"):
        if line.lstrip().startswith("{"):
            with suppress(*_BAD_LINE):
                keys = _fields(line).keys()
                if len(keys & {"source", "commanders", "cards"}) > 1 and keys & {"source", "id"}:
                    return True
    return False


@dataclass(frozen=True)
class ParsedLines:
    """What some lines hold. The dictionaries' keys are positions among those lines."""

    decks: pa.Table
    faults: dict[int, str]
    """Why each line that is no deck could not be read."""
    doubtful: dict[int, RawDeck]
    """The decks with a value that cannot be true."""
    ignored_fields: set[str]


def parse_lines(texts: list[str], today: date) -> ParsedLines:
    """Parse each text that is not empty as one deck."""
    faults: dict[int, str] = {}
    doubtful: dict[int, RawDeck] = {}
    ignored_fields: set[str] = set()

    def each_deck() -> Iterator[RawDeck]:
        for position, text in enumerate(texts):
            if not text:
                continue
            try:
                deck = _deck(_parse(text, ignored_fields))
            except _BAD_LINE as error:
                faults[position] = _explain(error, text)
            else:
                if impossible_values(deck, today):
                    doubtful[position] = deck
                yield deck

    return ParsedLines(deck_table(each_deck()), faults, doubtful, ignored_fields)


def read_line(text: str) -> RawDeck:
    return _deck(_parse(text, set()))


def _parse(text: str, ignored_fields: set[str]) -> _CorpusLine:
    try:
        line = _decode_line(text)
        # The quick decoder keeps only the last of a repeated key, so the keys must add up.
        cards = len(line.cards) if isinstance(line.cards, dict) else 0
        if text.count('":') == len(_decode_keys(text)) + cards:
            return line
    except msgspec.DecodeError:
        pass
    fields = _fields(text)
    ignored = fields.keys() - _CorpusLine.__struct_fields__
    if len(ignored_fields) < MOST_IGNORED_FIELDS:
        ignored_fields |= ignored
    kept = {key: value for key, value in fields.items() if key not in ignored and value != ""}
    return msgspec.convert(kept, _CorpusLine, strict=False)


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
    """Build a JSON object from its pairs, adding up the copies of a card that is listed twice."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key not in found:
            found[key] = value
        elif key not in _CorpusLine.__struct_fields__ and f"{found[key]}{value}".isdecimal():
            found[key] = int(found[key]) + int(value)
        elif found[key] != value:
            raise ValueError(f"the key {key[:40]!r} is repeated, with different values")
    return found


def _deck(line: _CorpusLine) -> RawDeck:
    format = format_named(line.format)
    if format is None:
        raise ValueError(f"the format {line.format[:40]!r} is none of {', '.join(FORMATS)}")
    source, source_id = " ".join(line.source.split()), str(line.id).strip()
    if not source or not source_id:
        raise ValueError("its source or id is blank")
    cards = listed_cards(line.cards) if isinstance(line.cards, list) else line.cards
    if not all(cards.values()) and any(cards.values()):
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


def listed_cards(names: list[str]) -> dict[str, int | None]:
    """Convert a list of card names into quantities by name.

    The quantities are None, meaning unknown, unless the list repeats names and is as long as a
    deck.
    """
    distinct: dict[str, int | None] = dict.fromkeys(names)
    if len(distinct) < len(names) and DECK_SIZE - 2 <= len(names) <= MAX_QUANTITY:
        return dict(Counter(names))
    return distinct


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
