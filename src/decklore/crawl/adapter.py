"""What an adapter is: it builds requests and parses replies, and does nothing else."""

import codecs
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from email.message import Message
from functools import cached_property
from pathlib import Path
from typing import Protocol, TypeVar

import msgspec
from selectolax.lexbor import LexborHTMLParser

from decklore.crawl.problems import TransientError, UnparsableError
from decklore.crawl.state import Lead
from decklore.decks.record import MAX_QUANTITY, RawDeck
from decklore.files import decode

MAX_PAGE_BYTES = 8 << 20

_LATE_LISTS_DAYS = 10
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

_Shape = TypeVar("_Shape")


@dataclass(frozen=True)
class Request:
    path: str
    """Under the source's base URL, or a whole address on one of the source's own hosts."""
    query: Mapping[str, str] = field(default_factory=dict)
    form: Mapping[str, str] | None = None
    json: object = None
    accept: str = "*/*"
    headers: Mapping[str, str] = field(default_factory=dict)
    max_bytes: int = MAX_PAGE_BYTES
    cut_at_limit: bool = False
    """Whether a larger answer is read up to its last whole line within the limit, or refused."""
    also_read: tuple[int, ...] = ()
    """Statuses besides 200 that go to the parser."""
    save_to: Path | None = None


@dataclass(frozen=True)
class Reply:
    url: str
    body: bytes
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        """By the charset that the site declares, unless a byte order mark or the bytes deny it."""
        if self._charset and not self.body.startswith(_BYTE_ORDER_MARKS):
            with suppress(LookupError, ValueError):
                return self.body.decode(self._charset)
        return decode(self.body)

    @property
    def _charset(self) -> str | None:
        head = Message()
        head["content-type"] = self.headers.get("content-type", "")
        charset = head.get_content_charset()
        # As in browsers: sites that say Latin-1 send Windows' quotation marks and dashes.
        return "cp1252" if charset in ("iso-8859-1", "latin1", "latin-1") else charset

    def html(self) -> LexborHTMLParser:
        # An HTML parser makes a page of any beginning of one, so the end is looked for here.
        lowered = self.text.lower()
        opened = not lowered.strip() or "<html" in lowered or "<!doctype" in lowered
        if opened and "</html>" not in lowered and "</body>" not in lowered:
            raise TransientError("the page was cut short")
        return LexborHTMLParser(self.text)

    def json(self, shape: type[_Shape]) -> _Shape:
        try:
            is_utf8 = self._charset in (None, "utf-8")
            return msgspec.json.decode(self.body if is_utf8 else self.text, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            if "truncated" in str(error):
                raise TransientError("the answer was cut short") from error
            raise UnparsableError(f"not the JSON expected ({error})") from error


@dataclass(frozen=True)
class Page:
    """One page of a listing, newest first."""

    entries: Sequence[Lead | RawDeck]
    next: str | None = None
    previous: str | None = None
    """Set where pages are numbered, since entries can then slip from one page to another."""
    recent: bool = False
    """Decks may still be added this far down, so knowing them all is no reason to stop."""
    at_cap: bool = False
    """If the listing ends here, the site may have more than it shows."""
    may_be_last: bool = False
    blank: bool = False
    """It has no entries and does not say why: a failure, unless the page before may be last."""
    notes: Sequence[str] = ()


class Adapter(Protocol):
    """A module of `sites`. A listing is named by a string, and a cursor of None is its start."""

    LISTINGS: tuple[str, ...]

    def listing_request(self, listing: str, cursor: str | None) -> Request: ...

    def read_listing(self, reply: Reply, listing: str, cursor: str | None) -> Page: ...


class DeckPages(Protocol):
    """An adapter whose listings give leads."""

    def deck_request(self, lead: Lead) -> Request: ...

    def read_deck(self, reply: Reply, lead: Lead) -> RawDeck: ...


Narrower = Callable[[str, Callable[[], list[str]]], list[str]]
"""Divides a listing that the site caps into narrower ones, such as one for each commander."""


def neighbours(cursor: str | None) -> tuple[int, str | None, str]:
    """A numbered page, with the cursors before and after it."""
    number = int(cursor or 1)
    return number, str(number - 1) if number > 1 else None, str(number + 1)


def is_recent(day: date | None) -> bool:
    """Whether lists of an event on this day may still be to come."""
    return day is not None and (date.today() - day).days <= _LATE_LISTS_DAYS


def add_up(lines: Iterable[tuple[str, int]]) -> dict[str, int | None]:
    cards: dict[str, int] = {}
    for name, quantity in lines:
        cards[name] = cards.get(name, 0) + quantity
        if not name or not 0 <= cards[name] <= MAX_QUANTITY:
            raise UnparsableError("a card has no name, or an impossible quantity")
    return {name: quantity for name, quantity in cards.items() if quantity}


def card_line(line: str) -> tuple[str, int]:
    """`2 Name` or `2x Name`."""
    if found := re.fullmatch(r"(\d{1,9})x?\s+(\S.*)", line.strip()):
        return found[2], int(found[1])
    raise UnparsableError("a line is not a quantity and a card")
