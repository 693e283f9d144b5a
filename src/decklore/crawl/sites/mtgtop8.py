"""Reads cEDH and Duel Commander decks from MTGTop8's deck search and event pages."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from decklore.crawl.adapter import (
    Page,
    Reply,
    Request,
    is_recent,
    page_cursors,
    parse_card_line,
    sum_quantities,
)
from decklore.crawl.errors import GoneError, UnparsableError
from decklore.crawl.state import Lead
from decklore.decks.record import Format, RawDeck, parse_places

_FORMATS: dict[str, Format] = {"cEDH": "cedh", "EDH": "duel"}
LISTINGS: tuple[str, ...] = tuple(_FORMATS)

_PAGE_DECKS = 25


def listing_request(listing: str, cursor: str | None) -> Request:
    levels = {f"compet_check[{level}]": "1" for level in "PMCR"}
    return Request("/search", form={"format": listing, "current_page": cursor or "1", **levels})


def read_listing(reply: Reply, listing: str, cursor: str | None) -> Page:
    number, previous, following = page_cursors(cursor)
    page = reply.html()
    total = re.search(r"(\d+) decks? matching", reply.text)
    if not total:
        raise UnparsableError("it does not say how many decks match")
    remaining = int(total[1]) - (number - 1) * _PAGE_DECKS
    rows = [lead for row in page.css("tr.hover_tr") if (lead := _lead(row))]
    if not rows:
        return Page([], previous=previous, blank=remaining > 0)
    leads = [lead for lead in rows if lead.facts["format"] == listing]
    if not leads:
        raise UnparsableError(f"it lists no deck of the format {listing}, only others")
    return Page(
        leads,
        following if remaining > len(rows) else None,
        previous,
        recent=is_recent(_day(rows[-1].facts["date"])),
    )


def deck_request(lead: Lead) -> Request:
    query = {"e": lead.facts["event_id"], "d": lead.source_id, "f": lead.facts["format"]}
    return Request("/event", query)


def read_deck(reply: Reply, lead: Lead) -> RawDeck:
    if "No event could be found" in reply.text:
        raise GoneError("its event does not exist")
    page = reply.html()
    lines = list(_lines(page))
    main = [line for heading, line in lines if not _is_outside(heading)]
    if not main:
        raise UnparsableError("it has no list of cards")
    size = re.search(r"(\d{1,6}) players", _summary(page))
    # A league's decks are numbered too. The build knows that those numbers are no places.
    standing, last_standing = parse_places(lead.facts["rank"])
    return RawDeck(
        source="mtgtop8",
        source_id=lead.source_id,
        format=_FORMATS[lead.facts["format"]],
        # Older decks have no heading for commanders, and a companion is in the sideboard.
        commanders=[name for heading, (name, _) in lines if _is_outside(heading)],
        cards=sum_quantities(main),
        updated=_day(lead.facts["date"]),
        url=reply.url,
        event=lead.facts["event"] or None,
        event_size=int(size[1]) if size else None,
        event_id=lead.facts["event_id"],
        standing=standing,
        last_standing=last_standing,
    )


def _lead(row: LexborNode) -> Lead | None:
    cells = row.css("td")
    link = cells[1].css_first("a[href]") if len(cells) == 8 else None
    query = dict(parse_qsl(urlsplit(link.attrs["href"] or "").query)) if link else {}
    if not {"e", "d", "f"} <= query.keys():
        return None
    if any(cell.css_first('a[href*="player"], a.player') for cell in cells[4:]):
        raise UnparsableError("its columns have moved")
    event, _, rank, day = (" ".join(cell.text().split()) for cell in cells[4:])
    facts = {"event_id": query["e"], "format": query["f"], "event": event}
    return Lead(source_id=query["d"], facts=facts | {"rank": rank, "date": day})


def _lines(page: LexborHTMLParser) -> Iterator[tuple[str, tuple[str, int]]]:
    heading = ""
    for node in page.css("div.O14, div.deck_line"):
        if name := node.css_first("span.L14"):
            quantity = node.text().split()[0]
            yield heading, parse_card_line(f"{quantity} {name.text()}")
        elif "O14" in (node.attrs["class"] or ""):
            heading = node.text().upper()
        else:
            raise UnparsableError("a line has no card")


def _is_outside(heading: str) -> bool:
    return any(word in heading for word in ("COMMANDER", "COMPANION", "SIDEBOARD"))


def _summary(page: LexborHTMLParser) -> str:
    title = page.css_first("div.meta_arch")
    return title.parent.text(separator=" ") if title and title.parent else ""


def _day(text: str) -> date | None:
    with suppress(ValueError):
        return datetime.strptime(text, "%d/%m/%y").date()
    return None
