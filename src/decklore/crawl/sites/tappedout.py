"""Reads casual decks from TappedOut's search pages and deck pages."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from itertools import pairwise
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from decklore.crawl.adapter import (
    Page,
    Reply,
    Request,
    page_cursors,
    parse_card_line,
    sum_quantities,
)
from decklore.crawl.errors import GoneError, TransientError, UnparsableError
from decklore.crawl.state import Lead, now
from decklore.dates import span
from decklore.decks.record import RawDeck

LISTINGS: tuple[str, ...] = ("format=edh",)

_PAGE_DECKS = 20
_LAST_PAGE = 10
_PRICES = (0, 50, 100, 150, 200, 300, 400, 600, 1_000, 2_000, 1_000_000)
# The fewest and the most seconds that each unit can stand for.
_UNITS = {
    "second": (1, 1),
    "minute": (60, 60),
    "hour": (3_600, 3_600),
    "day": (86_400, 86_400),
    "week": (604_800, 604_800),
    "month": (28 * 86_400, 31 * 86_400),
    "year": (365 * 86_400, 366 * 86_400),
}
_AGE = re.compile(rf"\b(\d{{1,4}}|an?)\s+({'|'.join(_UNITS)})")
_PRINTING = re.compile(r"\s+\([A-Z0-9_]{0,8}\)(\s+\S+)?$")


def listing_request(listing: str, cursor: str | None) -> Request:
    page = cursor or "1"
    query = {"q": "", **dict(parse_qsl(listing)), "o": "-date_updated", "p": page, "page": page}
    return Request("/mtg-decks/search/", query, also_read=(404,))


def read_listing(reply: Reply, listing: str, cursor: str | None) -> Page:
    number, previous, following = page_cursors(cursor)
    if reply.status == 404:
        return Page([], previous=previous, blank=number == 1)
    leads = list(_leads(reply.html()))
    if not leads:
        says_so = re.search(r"\bno (decks|results)\b", reply.text, re.IGNORECASE)
        return Page([], previous=previous, blank=number == 1 or not says_so)
    short = len(leads) < _PAGE_DECKS
    # The cap is known from one old report, so any listing that ends on a full page may be capped.
    at_cap = number > 1 and not short
    return Page(
        leads, following, previous, at_cap=at_cap, may_be_last=short or number == _LAST_PAGE
    )


def narrower(listing: str, commanders: Callable[[], list[str]]) -> list[str]:
    if "price_min=" in listing:
        return []
    if "general=" in listing:
        return [f"{listing}&price_min={low}&price_max={high}" for low, high in pairwise(_PRICES)]
    slugs = dict.fromkeys(filter(None, map(_slug, commanders())))
    return [f"{listing}&general={slug}" for slug in slugs]


def deck_request(lead: Lead) -> Request:
    return Request(f"/mtg-decks/{lead.source_id}/")


def read_deck(reply: Reply, lead: Lead) -> RawDeck:
    page = reply.html()
    label = page.css_first('a.btn-success.btn-xs[href*="/mtg-deck-builder/"]')
    if label and not re.match(r"\s*(Commander|EDH)", label.text()):
        raise GoneError("it is no longer a Commander deck")
    if export := page.css_first("textarea#mtga-textarea"):
        if "</textarea>" not in reply.text.partition("mtga-textarea")[2]:
            raise TransientError("the page was cut short")
        blocks = _blocks(export.text())
        commanders = [name for name, _ in blocks.get("commander", [])]
        lines = blocks.get("deck", [])
    else:
        commanders = _under_heading(page, "Commander")
        lines = [
            (row.attrs["data-name"] or "", int(row.attrs["data-qty"] or ""))
            for row in page.css('ul.boardlist li.member a.qty.board[data-board="main"]')
        ]
    if not lines and not commanders:
        raise UnparsableError("it has no list of cards")
    return RawDeck(
        source="tappedout",
        source_id=lead.source_id,
        format="commander",
        commanders=commanders,
        cards=sum_quantities(lines),
        companion=next(iter(_under_heading(page, "Companion")), None),
        updated=_updated(page),
        url=reply.url,
    )


def _leads(page: LexborHTMLParser) -> Iterator[Lead]:
    # In document order, so that a date goes with the link before it however rows are nested.
    nodes = page.css("h3.deck-wide-header, h5")
    for node, following in pairwise([*nodes, None]):
        links = node.css("a[href]") if node and node.tag == "h3" else []
        paths = (urlsplit(link.attrs["href"] or "").path for link in links)
        found = (re.fullmatch(r"/mtg-decks/(\w[\w%-]*)/?", path) for path in paths)
        if slug := next(filter(None, found), None):
            age = following.text() if following and following.tag == "h5" else ""
            earliest, latest = change_window(age, now())
            yield Lead(source_id=slug[1], revision=latest, changed_after=earliest)


def change_window(age: str, moment: datetime) -> tuple[str | None, str | None]:
    """Return the earliest and latest time that words such as `Updated 3 days ago.` can mean."""
    parts = [(int(n) if n.isdecimal() else 1, *_UNITS[unit]) for n, unit in _AGE.findall(age)]
    if not parts and re.search(r"\b(now|moments?|seconds)\b", age):
        parts = [(0, *_UNITS["minute"])]
    if not parts:
        return None, None
    least = sum(count * fewest for count, fewest, _ in parts)
    most = sum(count * longest for count, _, longest in parts) + max(parts[-1][2], 60)
    earliest, latest = (moment - timedelta(seconds=seconds) for seconds in (most, least))
    return earliest.isoformat(timespec="milliseconds"), latest.isoformat(timespec="milliseconds")


def _blocks(export: str) -> dict[str, list[tuple[str, int]]]:
    blocks: dict[str, list[tuple[str, int]]] = {}
    block = "deck"
    for line in filter(None, map(str.strip, export.splitlines())):
        if line.lower() in ("about", "commander", "companion", "deck", "sideboard", "maybeboard"):
            block = line.lower()
        elif block in ("commander", "deck"):
            blocks.setdefault(block, []).append(parse_card_line(_PRINTING.sub("", line)))
    return blocks


def _under_heading(page: LexborHTMLParser, title: str) -> list[str]:
    for heading in page.css("h3"):
        if re.fullmatch(rf"{title}s?(\s+\(\d\))?", heading.text().strip()):
            row: LexborNode | None = heading.next
            while row and row.tag not in ("div", "h3"):
                row = row.next
            cards = row.css("a.card-hover[data-name]") if row else []
            return list(dict.fromkeys(card.attrs["data-name"] or "" for card in cards))
    return []


def _updated(page: LexborHTMLParser) -> date | None:
    description = page.css_first('meta[name="Description" i]')
    content = (description.attrs.get("content") if description else None) or ""
    words = content.lower().partition(" by ")[0].split()
    if words[:1] == ["updated"]:
        with suppress(ValueError):
            return span(" ".join(words[1:4]))[0]
    return None


def _slug(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name.partition(" // ")[0]).encode("ascii", "ignore")
    return "-".join(re.sub(r"[^a-z0-9\s-]", "", plain.decode().lower()).replace("-", " ").split())
