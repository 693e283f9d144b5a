"""Defines the interface of a site adapter, and the helpers that adapters share.

An adapter builds requests and parses replies. It does no I/O.
"""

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

from decklore.crawl.errors import TransientError, UnparsableError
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
    """A path under the source's base URL, or a full URL on one of the source's own hosts."""
    query: Mapping[str, str] = field(default_factory=dict)
    form: Mapping[str, str] | None = None
    json: object = None
    accept: str = "*/*"
    headers: Mapping[str, str] = field(default_factory=dict)
    max_bytes: int = MAX_PAGE_BYTES
    cut_at_limit: bool = False
    """If true, a body over `max_bytes` is cut at its last whole line instead of being refused."""
    also_read: tuple[int, ...] = ()
    """The HTTP statuses besides 200 whose replies are passed to the parser."""
    save_to: Path | None = None


@dataclass(frozen=True)
class Reply:
    url: str
    body: bytes
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        """The body as text, decoded with the charset that the site declares.

        The encoding is detected instead if there is a byte order mark or the charset does not fit.
        """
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
    """One page of a site's deck listing, with the newest deck first."""

    entries: Sequence[Lead | RawDeck]
    next: str | None = None
    previous: str | None = None
    """The previous page's cursor. It is set for numbered pages, between which entries can slip."""
    recent: bool = False
    """Whether decks may still be added to this page, so that the crawl must not stop at it."""
    at_cap: bool = False
    """Whether the site may have more decks than it shows, should the listing end on this page."""
    may_be_last: bool = False
    blank: bool = False
    """Whether the page is empty for no stated reason.

    That counts as a failure, unless the page before it has `may_be_last` set.
    """
    notes: Sequence[str] = ()


class Adapter(Protocol):
    """The interface of a module in `sites/`.

    A listing is identified by a string, and a page of it by a cursor, which is None for the first.
    """

    LISTINGS: tuple[str, ...]

    def listing_request(self, listing: str, cursor: str | None) -> Request: ...

    def read_listing(self, reply: Reply, listing: str, cursor: str | None) -> Page: ...


class DeckPages(Protocol):
    """The further interface of an adapter whose decks each need a request of their own."""

    def deck_request(self, lead: Lead) -> Request: ...

    def read_deck(self, reply: Reply, lead: Lead) -> RawDeck: ...


Narrower = Callable[[str, Callable[[], list[str]]], list[str]]
"""A function that splits a listing with capped paging into narrower ones, as by commander."""


def page_cursors(cursor: str | None) -> tuple[int, str | None, str]:
    """Return the page number of a cursor, and the cursors of the previous and the next page."""
    number = int(cursor or 1)
    return number, str(number - 1) if number > 1 else None, str(number + 1)


def is_recent(day: date | None) -> bool:
    """Return whether an event on this day is so recent that more of its lists may be published."""
    return day is not None and (date.today() - day).days <= _LATE_LISTS_DAYS


def sum_quantities(lines: Iterable[tuple[str, int]]) -> dict[str, int | None]:
    cards: dict[str, int] = {}
    for name, quantity in lines:
        cards[name] = cards.get(name, 0) + quantity
        if not name or not 0 <= cards[name] <= MAX_QUANTITY:
            raise UnparsableError("a card has no name, or an impossible quantity")
    return {name: quantity for name, quantity in cards.items() if quantity}


def parse_card_line(line: str) -> tuple[str, int]:
    """Parse a line such as `2 Name` or `2x Name` into the card's name and quantity."""
    if found := re.fullmatch(r"(\d{1,9})x?\s+(\S.*)", line.strip()):
        return found[2], int(found[1])
    raise UnparsableError("a line is not a quantity and a card")
