"""Answers `decklore changes`: what differs between the last two builds."""

from datetime import UTC, datetime
from heapq import nlargest

from msgspec import Struct

from decklore.decks.price import Currency
from decklore.resources import query
from decklore.store.published.database import Database

LARGE_MOVE_SHARE = 0.2
LARGE_MOVE_AMOUNT = 1.0
"""A price change is listed if it is at least both that share and this many dollars or euros."""


class SourceChange(Struct):
    source: str
    before: int
    after: int


class RejectionChange(Struct):
    source: str
    reason: str
    before: int
    after: int


class UnknownName(Struct):
    name: str
    decks: int


class Move(Struct):
    """A change in a card's or commander's share of all its format's decks."""

    format: str
    name: str
    before: float
    after: float
    decks_before: int
    decks_after: int


class LegalityChange(Struct):
    card: str
    format: str
    before: str
    after: str


class PriceMove(Struct):
    """A large change in a card's price. It is in dollars unless only the euro price moved much."""

    card: str
    currency: Currency
    before: float
    after: float


class Changes(Struct):
    built_at: datetime
    previous_built_at: datetime | None
    """When the build before was made. If None, this build is compared with an empty corpus."""
    sources: list[SourceChange]
    rejections: list[RejectionChange]
    new_unknown_names: list[UnknownName]
    commanders: list[Move]
    cards: list[Move]
    legalities: list[LegalityChange]
    prices: list[PriceMove]


def source_changes(database: Database) -> tuple[list[SourceChange], list[RejectionChange]]:
    """Compare each source's accepted decks, and its rejected ones by reason."""
    return (
        [SourceChange(*row[1:]) for row in _compared(database, "source")],
        [RejectionChange(*row) for row in _compared(database, "rejection")],
    )


def changes(database: Database, limit: int) -> Changes:
    """Compare the published build with the one before it.

    Every source, kind of rejection and ban is listed. The other lists are cut to `limit` rows.
    """
    totals = {format: (old, new) for _, format, old, new in _compared(database, "format")}

    def moves(kind: str) -> list[Move]:
        found = []
        for format, name, old, new in _compared(database, kind):
            old_total, new_total = totals[format]
            if old_total and new_total and old * new_total != new * old_total:
                found.append(Move(format, name, old / old_total, new / new_total, old, new))
        # In decks rather than points, or a format with a handful of them would fill the list.
        return nlargest(
            limit, found, lambda one: abs(one.after - one.before) * totals[one.format][1]
        )

    names = _compared(database, "unknown name")
    unknown = [UnknownName(name, new) for _, name, old, new in names if not old]
    [(previous,)] = database.rows("select max(built_at) from internal.previous_counts")
    sources, rejections = source_changes(database)
    legalities, prices = _card_changes(database, limit)
    return Changes(
        built_at=database.built_at,
        previous_built_at=previous and previous.replace(tzinfo=UTC),
        sources=sources,
        rejections=rejections,
        new_unknown_names=sorted(unknown, key=lambda one: -one.decks)[:limit],
        commanders=moves("commander"),
        cards=moves("card"),
        legalities=legalities,
        prices=prices,
    )


def _card_changes(database: Database, limit: int) -> tuple[list[LegalityChange], list[PriceMove]]:
    large = {"least_share": LARGE_MOVE_SHARE, "least_amount": LARGE_MOVE_AMOUNT, "limit": limit}
    return (
        [LegalityChange(*row) for row in database.rows(query("legality_changes"))],
        [PriceMove(*row) for row in database.rows(query("price_moves"), large)],
    )


def _compared(database: Database, kind: str) -> list[tuple[str, str, int, int]]:
    """Return the scope and name of each count of a kind, and its decks before and after."""
    counts = f"with counts as ({query('build_counts')})"
    return database.rows(counts + query("compared_counts"), {"kind": kind})
