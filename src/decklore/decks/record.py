"""Defines `RawDeck`, a deck as its source gave it, and checks its date and tournament place.

A date or place that cannot be true is stored as it came, and counts as unknown in the build.
"""

import re
from datetime import date, timedelta
from typing import Annotated, Literal, NamedTuple, get_args

from msgspec import Meta, Struct

Format = Literal["commander", "cedh", "duel"]
FORMATS: tuple[Format, ...] = get_args(Format)

PRECON_SOURCE = "precons"
"""Decks stored under this source are preconstructed products, with ids `SET/Product name`."""

MAX_QUANTITY = 9_999

FIRST_DAY = date(1996, 1, 1)
"""Nobody played Commander before this day."""
CLOCK_SLACK = timedelta(days=1)
"""The date in another time zone can be this far ahead of ours."""

_ORDINAL = r"([1-9]\d{0,5})(?:st|nd|rd|th)?"
_PLACES = re.compile(rf"(?i)\s*{_ORDINAL}(?:\s*[-–]\s*{_ORDINAL})?(?: place)?\s*")

Quantity = Annotated[int, Meta(ge=1, le=MAX_QUANTITY)]
Tally = Annotated[int, Meta(ge=0, le=1_000_000)]


MatchResult = Literal["win", "loss", "draw"]


class Match(NamedTuple):
    """This is a two-player match, from the side of the deck that holds it."""

    round_number: int
    """This is the round's position among those that the source lists, from 1."""
    round: str
    opponent: str
    """This is the `source_id` of the other deck, which has the same source."""
    result: MatchResult
    games_won: int | None = None
    games_lost: int | None = None


class RawDeck(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """This is a deck in the raw store, with card names as its source spelled them.

    No field holds a player or user name.
    """

    source: str
    source_id: str
    format: Format
    commanders: list[str]
    """This is the command zone.

    It may hold two partners in one name, a companion or Attractions.
    """
    cards: dict[str, int | None]
    """These are the rest of the 100. Every quantity is None if the source records none."""
    companion: str | None = None
    updated: date | None = None
    revision: str | None = None
    """This is the source's own version mark.

    A crawl does not refetch a deck while it is the same.
    """
    url: str | None = None
    event: str | None = None
    event_id: str | None = None
    """This is the source's own id of the event."""
    event_size: int | None = None
    standing: int | None = None
    last_standing: int | None = None
    """This is the last place of the range that starts at `standing`, such as 8 for "5-8"."""
    wins: int | None = None
    losses: int | None = None
    draws: int | None = None
    swiss_rank: int | None = None
    """This is the place after the Swiss rounds, before any play-off."""
    rounds: list[Match] | None = None
    """These are the deck's matches, in the rounds whose pairings the source gives."""


def possible_days(stored_on: date) -> tuple[date, date]:
    """Return the first and last date that a deck can truly have, if it was stored on this day."""
    return FIRST_DAY, stored_on + CLOCK_SLACK


def source_key(source: str) -> str:
    """Normalise the case and spacing of a source's name, so that its spellings compare equal."""
    return " ".join(source.split()).casefold()


def parse_places(result: str) -> tuple[int | None, int | None]:
    """Read the place in `2` or `2nd`, or both ends of `5-8`. A record such as `4-1` is no place."""
    places = _PLACES.fullmatch(result)
    if not places or (places[2] and int(places[2]) <= int(places[1])):
        return None, None
    return int(places[1]), int(places[2]) if places[2] else None


def impossible_values(deck: RawDeck, stored_on: date) -> list[str]:
    """Return a sentence for each of the deck's values that the build will treat as unknown."""
    found = [
        date_problem(deck.updated, stored_on, deck.source),
        place_problem(deck.standing, deck.event_size),
    ]
    return [problem for problem in found if problem]


def date_problem(day: date | None, stored_on: date, source: str) -> str | None:
    """Return why a deck's date cannot be true, or None if it can be.

    The future is judged from the day of storing, so that no build depends on the clock.
    """
    first, last = possible_days(stored_on)
    if day and day < first:
        return f"The date {day} is before Commander was played."
    # A precon's list is published before its release.
    if day and day > last and source != PRECON_SOURCE:
        return f"The date {day} was in the future when the deck was stored."
    return None


def place_problem(standing: int | None, event_size: int | None) -> str | None:
    if standing and event_size and standing > event_size:
        return f"There is no place {standing} among {event_size} players."
    return None
