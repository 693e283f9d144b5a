"""A deck as its source gave it: the unit of the raw store."""

from datetime import date, timedelta
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

Format = Literal["commander", "cedh", "duel"]
FORMATS: tuple[Format, ...] = get_args(Format)

PRECON_SOURCE = "precons"
"""Decks stored under this source are preconstructed products, with ids `SET/Product name`."""

MAX_QUANTITY = 9_999

FIRST_DAY = date(1996, 1, 1)
"""Nobody played Commander before this."""
CLOCK_SLACK = timedelta(days=1)
"""How far ahead of ours another time zone's date can be."""

Quantity = Annotated[int, Meta(ge=1, le=MAX_QUANTITY)]
Tally = Annotated[int, Meta(ge=0, le=1_000_000)]


class RawDeck(Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """Names are spelled as the source spelled them. No field holds a player or user name."""

    source: str
    source_id: str
    format: Format
    commanders: list[str]
    """The command zone. It may hold two partners in one name, a companion or Attractions."""
    cards: dict[str, int | None]
    """The rest of the 100. Every quantity is None where the source records none."""
    companion: str | None = None
    updated: date | None = None
    revision: str | None = None
    """The source's own mark of a change, by which a crawl knows not to fetch the deck again."""
    url: str | None = None
    event: str | None = None
    event_id: str | None = None
    """The source's own id of the event."""
    event_size: int | None = None
    standing: int | None = None
    last_standing: int | None = None
    """The last place of the range that `standing` opens: 8 for "5-8"."""
    wins: int | None = None
    losses: int | None = None
    draws: int | None = None


def possible_days(stored_on: date) -> tuple[date, date]:
    """The first and last date that a deck can truly have, if it was stored on this day."""
    return FIRST_DAY, stored_on + CLOCK_SLACK


def source_key(source: str) -> str:
    """What the spellings of one source's name have in common."""
    return " ".join(source.split()).casefold()
