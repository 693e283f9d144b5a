"""The limits on the size of a deck file and of a collection."""

from typing import NamedTuple


class SizeLimits(NamedTuple):
    bytes: int
    text_bytes: int
    """This limits a text or table.

    JSON decks are far larger, since they describe every printing.
    """
    lines: int
    """This limits the lines of a text or table, and the cards listed in XML or JSON."""


DECK_LIMITS = SizeLimits(bytes=16 << 20, text_bytes=1 << 20, lines=5_000)
COLLECTION_LIMITS = SizeLimits(bytes=64 << 20, text_bytes=64 << 20, lines=300_000)
