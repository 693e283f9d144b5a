"""Reads casual decks from Archidekt's API."""

from collections.abc import Callable
from datetime import date
from typing import Any
from urllib.parse import parse_qsl, urlencode

from msgspec import Struct

from decklore.crawl.adapter import Page, Reply, Request, page_cursors
from decklore.crawl.errors import GoneError, TransientError, UnparsableError
from decklore.crawl.state import Lead
from decklore.decks.files.formats.archidekt import parse_archidekt
from decklore.decks.files.listing import raw_names
from decklore.decks.record import RawDeck
from decklore.sources import SOURCES

_COMMANDER = 3
LISTINGS: tuple[str, ...] = (f"deckFormat={_COMMANDER}",)

_COUNT_CAP = 1_000


class _ListedDeck(Struct, rename="camel"):
    id: int
    updated_at: str
    deck_format: int | None = _COMMANDER


class _SearchResults(Struct):
    results: list[_ListedDeck]
    next: str | None
    count: int = 0
    message: str | None = None


def listing_request(listing: str, cursor: str | None) -> Request:
    query = {**dict(parse_qsl(listing)), "orderBy": "-updatedAt", "page": cursor or "1"}
    return Request("/api/decks/v3/", query, also_read=(404,) if cursor else ())


def read_listing(reply: Reply, listing: str, cursor: str | None) -> Page:
    number, previous, following = page_cursors(cursor)
    if reply.status == 404:
        return Page([], previous=previous)
    rows = reply.json(_SearchResults)
    if not rows.results and (rows.message or rows.count < 0):
        raise TransientError("the site's search timed out")
    if not rows.results:
        return Page([], previous=previous, blank=number == 1)
    leads = [
        Lead(source_id=str(row.id), revision=row.updated_at)
        for row in rows.results
        if row.deck_format == _COMMANDER
    ]
    if not leads:
        raise UnparsableError("it lists no Commander deck, only others")
    # `next` only tells whether there is more: its address has been plain http, and private.
    return Page(leads, following if rows.next else None, previous, at_cap=rows.count >= _COUNT_CAP)


def narrower(listing: str, commanders: Callable[[], list[str]]) -> list[str]:
    if "edhBracket=" in listing:
        return []
    if "commanderName=" in listing:
        return [f"{listing}&edhBracket={bracket}" for bracket in range(1, 6)]
    return [f"{listing}&{urlencode({'commanderName': name})}" for name in commanders()]


def deck_request(lead: Lead) -> Request:
    return Request(f"/api/decks/{lead.source_id}/")


def read_deck(reply: Reply, lead: Lead) -> RawDeck:
    document = reply.json(dict[str, Any])
    if document.get("deckFormat", _COMMANDER) != _COMMANDER:
        raise GoneError("it is no longer a Commander deck")
    commanders, companion, cards = raw_names(parse_archidekt(document).entries)
    if not commanders and not cards:
        raise GoneError("it has no cards yet")
    if not isinstance(updated := document.get("updatedAt"), str):
        raise UnparsableError("it has no date")
    return RawDeck(
        source="archidekt",
        source_id=lead.source_id,
        format="commander",
        commanders=commanders,
        cards=cards,
        companion=companion,
        updated=date.fromisoformat(updated[:10]),
        url=f"{SOURCES['archidekt'].link}/decks/{lead.source_id}",
    )
