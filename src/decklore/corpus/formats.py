"""Which format a question is about."""

from decklore.advice.evidence import FEW_FORMAT_DECKS
from decklore.decks.record import FORMATS
from decklore.errors import InputError
from decklore.store.database import Database


def default_format(database: Database) -> str:
    """`commander`, or the largest format if that has few decks."""
    decks = database.deck_counts
    enough = decks["commander"] >= FEW_FORMAT_DECKS
    return "commander" if enough else max(FORMATS, key=decks.__getitem__)


def parse_format(format: str) -> str:
    if format.lower() not in FORMATS:
        raise InputError(f"{format!r} is not a format. Choose one of {', '.join(FORMATS)}.")
    return format.lower()
