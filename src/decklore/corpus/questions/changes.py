"""Answers `decklore changes`: what differs between the last two builds."""

from collections import Counter, defaultdict
from datetime import UTC, datetime

from msgspec import Struct

from decklore.decks.price import Currency
from decklore.resources import query
from decklore.store.published.database import Database

LARGE_MOVE_SHARE = 0.2
LARGE_MOVE_AMOUNT = 1.0
"""A price change is listed if it is at least both that share and this many dollars or euros."""

_CountsByKind = defaultdict[str, Counter[tuple[str, str]]]
"""Numbers of decks, keyed first by the kind of count and then by its scope and name."""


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


def changes(database: Database, limit: int) -> Changes:
    """Compare the published build with the one before it.

    Every source, kind of rejection and ban is listed. The other lists are cut to `limit` rows.
    """
    previous = database.rows(
        "select built_at, kind, scope, name, decks from internal.previous_counts"
    )
    before = _counts([row[1:] for row in previous])
    after = _counts(database.rows(query("build_counts")))

    def both(kind: str) -> list[tuple[tuple[str, str], int, int]]:
        keys = sorted(before[kind].keys() | after[kind].keys())
        return [(key, before[kind][key], after[kind][key]) for key in keys]

    def moves(kind: str) -> list[Move]:
        found = []
        for (format, name), old, new in both(kind):
            old_total, new_total = before["format"]["", format], after["format"]["", format]
            if old_total and new_total and old * new_total != new * old_total:
                found.append(Move(format, name, old / old_total, new / new_total, old, new))
        # In decks rather than points, or a format with a handful of them would fill the list.
        found.sort(key=lambda one: -abs(one.after - one.before) * after["format"]["", one.format])
        return found[:limit]

    unknown = [UnknownName(name, new) for (_, name), old, new in both("unknown name") if not old]
    legalities, prices = _card_changes(database, limit)
    return Changes(
        built_at=database.built_at,
        previous_built_at=previous[0][0].replace(tzinfo=UTC) if previous else None,
        sources=[SourceChange(source, old, new) for (_, source), old, new in both("source")],
        rejections=[RejectionChange(*key, old, new) for key, old, new in both("rejection")],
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


def _counts(rows: list[tuple[str, str, str, int]]) -> _CountsByKind:
    counts: _CountsByKind = defaultdict(Counter)
    for kind, scope, name, decks in rows:
        counts[kind][scope, name] = decks
    return counts
