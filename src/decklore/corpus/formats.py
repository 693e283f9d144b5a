"""Decides which format a question is about."""

from typing import TYPE_CHECKING

from decklore.decks.record import FORMATS
from decklore.errors import InputError
from decklore.measures import FEW_FORMAT_DECKS

if TYPE_CHECKING:
    from decklore.store.published.database import Database


def default_format(database: "Database") -> str:
    """Return `commander` if it has enough decks or EDHREC's counts, else the largest format."""
    decks = database.deck_counts
    enough = decks["commander"] >= FEW_FORMAT_DECKS or has_edhrec(database)
    return "commander" if enough else max(FORMATS, key=decks.__getitem__)


def has_edhrec(database: "Database") -> bool:
    return bool(database.rows("select true from edhrec_shares limit 1"))


def parse_format(format: str) -> str:
    if format.lower() not in FORMATS:
        raise InputError(f"{format!r} is not a format. Choose one of {', '.join(FORMATS)}.")
    return format.lower()
