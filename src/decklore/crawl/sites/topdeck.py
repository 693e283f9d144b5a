"""Reads cEDH and Duel Commander tournaments from TopDeck.gg's API, a few days at a time."""

import hashlib
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec import Struct

from decklore.crawl.adapter import Page, Reply, Request, is_recent, parse_card_line, sum_quantities
from decklore.crawl.errors import UnparsableError
from decklore.crawl.state import now
from decklore.decks.record import Format, RawDeck, Tally
from decklore.sources import SOURCES

_FORMATS: dict[str, Format] = {"EDH": "cedh", "Duel Commander": "duel"}
LISTINGS: tuple[str, ...] = tuple(_FORMATS)

_DAY = 86_400
# A week of EDH is over 20 MB, and such transfers break off.
_DAYS, _MOST_DAYS = 3, 48
_FIRST_DAY = (date(2021, 1, 1) - date(1970, 1, 1)).days

_Sections = dict[str, list[tuple[str, int]]]


class _CardCount(Struct):
    count: int


class _Standing(Struct, rename="camel"):
    id: str | int | None = None
    decklist: str | msgspec.UnsetType | None = msgspec.UNSET
    deck_obj: dict[str, Any] | None = None
    standing: Tally | None = None
    wins: Tally | None = None
    losses: Tally | None = None
    draws: Tally | None = None


class _Tournament(Struct, rename={"id": "TID", "name": "tournamentName", "start": "startDate"}):
    id: str
    start: float
    standings: list[_Standing]
    name: str | None = None
    format: str | None = None


def listing_request(listing: str, cursor: str | None) -> Request:
    end, days = _window(cursor)
    body = {
        "game": "Magic: The Gathering",
        "format": listing,
        "start": (end - days) * _DAY,
        "end": end * _DAY,
        "columns": ["id", "decklist", "wins", "losses", "draws"],
    }
    return Request("/api/v2/tournaments", json=body, max_bytes=128 << 20)


def read_listing(reply: Reply, listing: str, cursor: str | None) -> Page:
    end, days = _window(cursor)
    tournaments = reply.json(list[_Tournament])
    rows = [row for event in tournaments for row in event.standings]
    if rows and all(row.decklist is msgspec.UNSET and not row.deck_obj for row in rows):
        raise UnparsableError("its standings have no field for a decklist")
    # Events dated in the future are organisers' tests.
    held = [event for event in tournaments if event.start <= now().timestamp()]
    wanted = [event for event in held if event.format in (listing, None)]
    wanted.sort(key=lambda event: (-event.start, event.id))
    unreadable: list[str] = []
    decks = [deck for event in wanted for deck in _decks(event, _FORMATS[listing], unreadable)]
    if len(unreadable) > len(decks):
        raise UnparsableError(unreadable[0])
    start = end - days
    following = f"{start}/{_DAYS if tournaments else min(2 * days, _MOST_DAYS)}"
    return Page(
        decks,
        following if start > _FIRST_DAY else None,
        recent=is_recent(_date(start * _DAY)),
        notes=unreadable[:1],
    )


def _window(cursor: str | None) -> tuple[int, int]:
    """Return the range of days that a cursor stands for, as its end and its length.

    The end is in days since 1970. The length grows while no events are found.
    """
    if cursor is None:
        return int(now().timestamp()) // _DAY + 1, _DAYS
    end, days = cursor.split("/")
    return int(end), int(days)


def _decks(event: _Tournament, format: Format, unreadable: list[str]) -> Iterator[RawDeck]:
    for number, row in enumerate(event.standings, start=1):
        try:
            sections = _sections(row)
            cards = sum_quantities(sections.get("mainboard", []))
        except (msgspec.ValidationError, UnparsableError) as error:
            # One odd list must not bar the way to every earlier event.
            unreadable.append(f"A list in the event {event.id} is unreadable: {error}.")
            continue
        if not cards:
            continue
        # `id` follows a player from event to event, so only a hash with this event's is kept.
        entry = hashlib.sha256(f"{event.id}/{row.id}".encode()).hexdigest()[:12]
        yield RawDeck(
            source="topdeck",
            source_id=f"{event.id}/{entry if row.id else number}",
            format=format,
            commanders=[name for name, _ in sections.get("commanders", [])],
            cards=cards,
            companion=next((name for name, _ in sections.get("companion", [])), None),
            updated=_date(event.start),
            url=f"{SOURCES['topdeck'].link}/event/{quote(event.id, safe='')}",
            event=event.name,
            event_size=len(event.standings),
            event_id=event.id,
            # The order of the search's rows is no ranking.
            standing=row.standing or None,
            last_standing=row.standing or None,
            wins=row.wins,
            losses=row.losses,
            draws=row.draws,
        )


def _sections(row: _Standing) -> _Sections:
    sections: _Sections = {}
    for title, cards in (row.deck_obj or {}).items():
        if title != "metadata":
            copies = msgspec.convert(cards, dict[str, _CardCount])
            sections[title.lower()] = [(name, one.count) for name, one in copies.items()]
    if sections and "mainboard" not in sections and "commanders" not in sections:
        raise UnparsableError("it has no section Mainboard")
    return sections or _text_sections(row.decklist if isinstance(row.decklist, str) else "")


def _text_sections(decklist: str) -> _Sections:
    """Split a decklist in plain text into its sections.

    The result is empty if the text is a link to another site, which is not followed.
    """
    text = re.sub(r"\\(['\"])", r"\1", decklist.replace("\\n", "\n"))
    _, *parts = re.split(r"~~([^~\n]+)~~", text)
    # Players type these, so a line that is no card is their remark, not a change of the site.
    return {
        title.lower(): [
            parse_card_line(line) for line in re.findall(r"(?m)^ *\d{1,3}x? +\S.*", lines)
        ]
        for title, lines in zip(parts[::2], parts[1::2], strict=True)
    }


def _date(seconds: float) -> date:
    return datetime.fromtimestamp(seconds, UTC).date()
