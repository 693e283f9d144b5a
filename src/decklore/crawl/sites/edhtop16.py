"""EDHTop16: cEDH tournaments from its GraphQL API. Lists have names but no quantities."""

from datetime import date
from urllib.parse import quote

from msgspec import Struct

from decklore.crawl.adapter import Page, Reply, Request, is_recent
from decklore.crawl.problems import RefusedError, UnparsableError
from decklore.decks.record import RawDeck, Tally
from decklore.sources import SOURCES

LISTINGS: tuple[str, ...] = ("tournaments",)

# It asks for neither `player` nor `decklist`, a link that names the player.
_QUERY = """query Tournaments($first: Int!, $after: String) {
  tournaments(first: $first, after: $after, sortBy: DATE) {
    pageInfo { hasNextPage endCursor }
    edges { node {
      TID name size tournamentDate
      entries { id standing wins losses draws commander { name } maindeck { name } }
    } }
  }
}"""


class _Named(Struct):
    name: str | None = None


class _Entry(Struct):
    id: str | int
    maindeck: list[_Named] | None
    commander: _Named | None = None
    standing: Tally | None = None
    wins: Tally | None = None
    losses: Tally | None = None
    draws: Tally | None = None


class _Tournament(Struct, rename={"id": "TID", "day": "tournamentDate"}):
    id: str
    day: str
    entries: list[_Entry] | None
    name: str | None = None
    size: Tally | None = None


class _Edge(Struct):
    node: _Tournament


class _PageInfo(Struct, rename="camel"):
    has_next_page: bool
    end_cursor: str | None = None


class _Tournaments(Struct, rename="camel"):
    edges: list[_Edge]
    page_info: _PageInfo


class _Data(Struct):
    tournaments: _Tournaments | None = None


class _Answer(Struct):
    data: _Data | None = None
    errors: object = None


def listing_request(listing: str, cursor: str | None) -> Request:
    body = {"query": _QUERY, "variables": {"first": 10, "after": cursor}}
    return Request("/api/graphql", json=body, max_bytes=32 << 20, also_read=(400,))


def read_listing(reply: Reply, listing: str, cursor: str | None) -> Page:
    answer = _Answer() if reply.status == 400 else reply.json(_Answer)
    listed = answer.data.tournaments if answer.data else None
    if listed is None and (reply.status == 400 or answer.errors):
        raise RefusedError(
            "The API turned the query down; it may now take only the site's own. It said: "
            f"{reply.text[:200].strip()}."
        )
    if listed is None:
        raise UnparsableError("it has neither tournaments nor errors")
    tournaments, info = [edge.node for edge in listed.edges], listed.page_info
    if info.has_next_page and not info.end_cursor:
        raise UnparsableError("it has a next page but no cursor")
    if not tournaments:
        return Page([], blank=cursor is None or info.has_next_page)
    # A field that fails on the site is null, with an error beside the rest of the answer.
    decks = [
        _deck(event, entry)
        for event in tournaments
        for entry in event.entries or []
        if entry.maindeck and (entry.commander or not answer.errors)
    ]
    return Page(
        decks,
        info.end_cursor if info.has_next_page else None,
        recent=is_recent(_day(tournaments[-1])),
        fault=f"Some lists are missing: {str(answer.errors)[:200]}." if answer.errors else None,
    )


def _deck(event: _Tournament, entry: _Entry) -> RawDeck:
    commander = (entry.commander and entry.commander.name) or ""
    return RawDeck(
        source="edhtop16",
        source_id=f"{event.id}/{entry.id}",
        format="cedh",
        commanders=[] if commander in ("", "Unknown Commander") else commander.split(" / "),
        cards=dict.fromkeys(sorted(card.name for card in entry.maindeck or [] if card.name)),
        updated=_day(event),
        url=f"{SOURCES['edhtop16'].link}/tournament/{quote(event.id, safe='')}",
        event=event.name,
        event_size=event.size,
        standing=entry.standing,
        wins=entry.wins,
        losses=entry.losses,
        draws=entry.draws,
    )


def _day(event: _Tournament) -> date:
    return date.fromisoformat(event.day[:10])
