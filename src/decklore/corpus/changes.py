"""What differs between the last two builds."""

from collections import Counter, defaultdict
from datetime import UTC, datetime

from msgspec import Struct

from decklore.resources import query
from decklore.store.database import Database

_Counts = defaultdict[str, Counter[tuple[str, str]]]
"""Decks by the kind of count, then by its scope and name."""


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
    """A card's or commander's share of all its format's decks."""

    format: str
    name: str
    before: float
    after: float
    decks_before: int
    decks_after: int


class Changes(Struct):
    built_at: datetime
    previous_built_at: datetime | None
    """None if this is the first build, which is then compared with an empty corpus."""
    sources: list[SourceChange]
    rejections: list[RejectionChange]
    new_unknown_names: list[UnknownName]
    commanders: list[Move]
    cards: list[Move]


def changes(database: Database, limit: int) -> Changes:
    """Every source and kind of rejection; of the names and moves, the first `limit`."""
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
    return Changes(
        built_at=database.built_at,
        previous_built_at=previous[0][0].replace(tzinfo=UTC) if previous else None,
        sources=[SourceChange(source, old, new) for (_, source), old, new in both("source")],
        rejections=[RejectionChange(*key, old, new) for key, old, new in both("rejection")],
        new_unknown_names=sorted(unknown, key=lambda one: -one.decks)[:limit],
        commanders=moves("commander"),
        cards=moves("card"),
    )


def _counts(rows: list[tuple[str, str, str, int]]) -> _Counts:
    counts: _Counts = defaultdict(Counter)
    for kind, scope, name, decks in rows:
        counts[kind][scope, name] = decks
    return counts
