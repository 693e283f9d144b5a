"""EDHTop16: cEDH tournaments from its GraphQL API. Lists have names but no quantities."""

from datetime import date
from urllib.parse import quote

from msgspec import Struct

from decklore.crawl.adapter import Page, Reply, Request, is_recent
from decklore.crawl.problems import RefusedError, UnparsableError
from decklore.crawl.sources import SOURCES
from decklore.decks.corpus import Tally
from decklore.decks.record import RawDeck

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
    entries: list[_Entry]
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
    tournaments: _Tournaments


class _Answer(Struct):
    data: _Data


class _Errors(Struct):
    errors: object = None


def listing_request(listing: str, cursor: str | None) -> Request:
    body = {"query": _QUERY, "variables": {"first": 10, "after": cursor}}
    return Request("/api/graphql", json=body, max_bytes=32 << 20, also_read=(400,))


def read_listing(reply: Reply, listing: str, cursor: str | None) -> Page:
    if reply.status == 400 or reply.json(_Errors).errors:
        raise RefusedError(
            "The API turned the query down; it may now take only the site's own. It said: "
            f"{reply.text[:200].strip()}."
        )
    answer = reply.json(_Answer).data.tournaments
    tournaments, info = [edge.node for edge in answer.edges], answer.page_info
    if info.has_next_page and not info.end_cursor:
        raise UnparsableError("it has a next page but no cursor")
    if not tournaments:
        return Page([], blank=cursor is None or info.has_next_page)
    return Page(
        [_deck(event, entry) for event in tournaments for entry in event.entries if entry.maindeck],
        info.end_cursor if info.has_next_page else None,
        recent=is_recent(_day(tournaments[-1])),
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
