"""Reads tournament archives, which have one JSON file for each event, as in mtg_decklist_cache.

The layout of MTGODecklistCache differs only in its keys, which are renamed on reading.
"""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import parse_qs, urlsplit

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from decklore.dates import parse_day
from decklore.decks.files.formats.headings import format_named
from decklore.decks.record import MAX_QUANTITY, Format, RawDeck, Tally, parse_places
from decklore.errors import InputError
from decklore.files import as_utf8, read_bytes
from decklore.importing.archive_rounds import ArchivedRound, link_matches

MAX_FILE_BYTES = 64 << 20

_MOST_STANDINGS = 32
"""The most standings that Magic Online shows. A list of this length may be incomplete."""
_HEADER = re.compile(r'\s*\{\s*"[Tt]ournament"\s*:\s*(\{[^{}]*\})')
_FORMAT_IN_NAME = re.compile(r"(?i)\b(?:(?:duel|french)[\s-]?(?:commander|edh)|cedh)\b")
_RENAMED_KEYS = {
    "Uri": "url",
    "AnchorUri": "anchor_uri",
    "CardName": "name",
    "Formats": "format",
    "PlayerCount": "players",
    "RoundName": "round_name",
    "Player1": "player_1",
    "Player2": "player_2",
}


class _EventHeader(Struct):
    url: str
    format: str | list[str] | None = None
    name: str | None = None
    date: str | None = None
    players: Tally | None = None


class _ArchivedStanding(Struct):
    player: str | None = None
    rank: Tally | None = None
    wins: Tally | None = None
    losses: Annotated[int, Meta(le=1_000_000)] | None = None
    """The archive derives losses from a guess at the number of rounds, so they can be negative."""
    draws: Tally | None = None


class _ArchivedEvent(Struct):
    tournament: _EventHeader
    decks: list[msgspec.Raw]
    standings: list[_ArchivedStanding] | None = None
    rounds: msgspec.Raw = msgspec.Raw(b"null")
    """These are decoded apart, so that a fault in them costs no deck."""


class _ArchivedCard(Struct, gc=False):
    name: str
    count: Annotated[int, Meta(ge=0, le=MAX_QUANTITY)]
    """The number of copies. The archive's scraper writes 0 for a blank line."""


class _ArchivedDeck(Struct):
    mainboard: list[_ArchivedCard]
    sideboard: list[_ArchivedCard] | None = None
    date: str | None = None
    player: str | None = None
    result: Tally | str | None = None
    anchor_uri: str | None = None


def is_wanted_event(start: str) -> bool | None:
    """Tell from the start of a file whether it is an event of a Commander format.

    Return None if the start has no event header.
    """
    if found := _HEADER.match(start):
        with suppress(msgspec.DecodeError, RecursionError):
            header = _with_usual_keys(msgspec.json.decode(found[1]))
            if header.keys() & {"format", "url"}:
                return bool(_format(header.get("format"), header.get("name")))
    return None


def read_event(path: Path, on_problem: Callable[[str], None]) -> list[RawDeck] | None:
    """Return an event's decks, or None if it is not of a Commander format.

    A faulty deck, or faulty rounds, are left out and reported to `on_problem`.
    """
    content = as_utf8(read_bytes(path, MAX_FILE_BYTES))
    try:
        if b'"Tournament"' in content:
            content = msgspec.json.encode(_with_usual_keys(msgspec.json.decode(content)))
        event = msgspec.json.decode(content, type=_ArchivedEvent, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not a whole event ({error}). Fetch it again.") from error
    format = _format(event.tournament.format, event.tournament.name)
    if format is None:
        return None
    # Where a site gave no records, some archives write 0-0 for everybody.
    if not any(row.wins for row in event.standings or []):
        event.standings = [_ArchivedStanding(row.player, row.rank) for row in event.standings or []]
    decks: list[RawDeck] = []
    by_player: dict[str, list[RawDeck]] = {}
    placed: dict[tuple[str, int], RawDeck] = {}
    for position, raw in enumerate(event.decks, start=1):
        try:
            listed = msgspec.json.decode(raw, type=_ArchivedDeck, strict=False)
            deck = _raw_deck(event, format, listed, position)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            on_problem(f"{path}, deck {position}: {error}. The deck was left out.")
            continue
        if listed.player and deck.standing:
            first = placed.setdefault((listed.player, deck.standing), deck)
            # A player who is listed twice, in one place and with one list, entered once.
            if first is not deck and first.cards == deck.cards:
                continue
        decks.append(deck)
        if listed.player:
            by_player.setdefault(listed.player, []).append(deck)
    try:
        rounds = msgspec.json.decode(event.rounds, type=list[ArchivedRound] | None, strict=False)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        on_problem(f"{path}, rounds: {error}. The event's matches were left out.")
        rounds = None
    # A name that two decks share links to neither.
    players = {player: own[0] for player, own in by_player.items() if len(own) == 1}
    matches = link_matches(rounds or [], players)
    is_swiss = _has_swiss_standings(decks)
    return [
        replace(
            deck,
            swiss_rank=deck.swiss_rank if is_swiss else None,
            rounds=matches.get(deck.source_id),
        )
        for deck in decks
    ]


def _has_swiss_standings(decks: list[RawDeck]) -> bool:
    """Tell whether an event's standings are those before its play-off.

    Magic Online's always are. Other sites' may be final, unless they differ from the final places.
    """
    return any(
        deck.source == "mtgo"
        or not deck.standing <= deck.swiss_rank <= (deck.last_standing or deck.standing)
        for deck in decks
        if deck.standing and deck.swiss_rank
    )


def _with_usual_keys(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            _RENAMED_KEYS.get(key, key.lower()): _with_usual_keys(item)
            for key, item in value.items()
        }
    return list(map(_with_usual_keys, value)) if isinstance(value, list) else value


def _raw_deck(event: _ArchivedEvent, format: Format, deck: _ArchivedDeck, position: int) -> RawDeck:
    tournament, standings = event.tournament, event.standings or []
    source, source_id, url = _identify_deck(tournament.url, deck.anchor_uri or "", position)
    # The player's name only ties a deck to its record, and goes no further.
    record = next((row for row in standings if deck.player and row.player == deck.player), None)
    record = record or _ArchivedStanding()
    cards: Counter[str] = Counter()
    for copies in deck.mainboard:
        cards[copies.name] += copies.count
    if max(cards.values(), default=0) > MAX_QUANTITY:
        raise ValueError(f"more than {MAX_QUANTITY:,} copies of a card")
    listed = len(standings) if len(standings) != _MOST_STANDINGS else None
    first, last = parse_places(str(deck.result))
    return RawDeck(
        source=source,
        source_id=source_id,
        format=format,
        commanders=[copies.name for copies in deck.sideboard or [] if copies.count],
        cards=dict(+cards),
        updated=parse_day(deck.date or tournament.date),
        url=url,
        event=tournament.name or None,
        event_size=tournament.players or listed or None,
        standing=first or record.rank,
        last_standing=last,
        wins=record.wins,
        losses=record.losses if (record.losses or 0) >= 0 else None,
        draws=record.draws,
        swiss_rank=record.rank or None,
    )


def _format(stated: object, event_name: object) -> Format | None:
    """Return an event's format, or None if it is neither cEDH nor Duel Commander.

    Sites use a bare `Commander` or `EDH` for both, so in that case the event's name decides.
    """
    format = format_named(str(stated)) if stated else "commander"
    if format != "commander":
        return format
    named = _FORMAT_IN_NAME.search(str(event_name))
    return format_named(named[0]) if named else None


def _identify_deck(event_url: str, deck_url: str, position: int) -> tuple[str, str, str]:
    """Return a deck's source, id and link.

    The link is the event's except on MTGTop8, since other sites' deck links hold the player's name.
    """
    event = urlsplit(event_url)
    if not event.hostname:
        raise ValueError(f"the event's url {event_url[:80]!r} names no site")
    source = event.hostname.removeprefix("www.").removeprefix("mtg.").partition(".")[0]
    if source == "mtgtop8" and (deck_ids := parse_qs(urlsplit(deck_url).query).get("d")):
        return source, deck_ids[0], deck_url.partition("#")[0]
    slug = event.query or event.path.rstrip("/").rpartition("/")[2]
    return source, f"{slug}/{position}", event_url.partition("#")[0]
