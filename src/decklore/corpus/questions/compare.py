"""Answers `decklore compare`: what changed at a date."""

from dataclasses import replace
from datetime import date, timedelta

import polars as pl
from msgspec import Struct, convert

from decklore.corpus.filters import Filters, filtered_entries
from decklore.corpus.questions.selection import Selection
from decklore.corpus.sample import Sample
from decklore.corpus.window import Window
from decklore.errors import InputError
from decklore.store.published.database import Database

_SOURCE_SHIFT = 0.2
"""There is a caution if one source's part of the entries changes by more than this."""


class Change(Struct):
    """The share of the entries that a commander leads, or that follow a theme, on both sides."""

    name: str
    before: float
    after: float
    change: float
    low: float
    high: float
    entries_before: int
    entries_after: int
    is_banned: bool
    is_new: bool
    """Whether most of the entries before the split are older than the card or commander."""


class CardChange(Change):
    """A card's change, which is the sum of `within_commanders` and `commander_mix`."""

    within_commanders: float
    within_low: float | None
    within_high: float | None
    commander_mix: float


class Comparison(Struct):
    """The two sides of a date, and the changes between them. These are none if a side is empty."""

    format: str
    title: str
    split: date
    before: Sample
    after: Sample
    undated: int
    """The entries that meet the other conditions, but have no date."""
    caution: str | None
    commanders: list[Change]
    cards: list[CardChange]
    themes: list[Change]


def compare_at(database: Database, filters: Filters, split: date, limit: int | None) -> Comparison:
    """Compare the entries before `split` with those from that day on."""
    since, until = filters.window.since, filters.window.until
    if split <= (since or date.min) or split > (until or date.max):
        raise InputError(
            f"the split ({split}) leaves no days on one side. Put it after since, and not after "
            "until."
        )
    before, after = (
        Selection(database, replace(filters, window=window))
        for window in (Window(since, split - timedelta(1)), Window(split, until))
    )
    of_any_date = filtered_entries(database, replace(filters, window=Window()))
    [(undated,)] = of_any_date.filter("is_entry and played is null").count("*").fetchall()
    commanders, cards, themes = (rows[:limit].to_dicts() for rows in before.changes(after))
    return Comparison(
        filters.format,
        filters.title,
        split,
        before.sample,
        after.sample,
        undated,
        _source_caution(before.entries(), after.entries()),
        convert(commanders, list[Change]),
        convert(cards, list[CardChange]),
        convert(themes, list[Change]),
    )


def _source_caution(before: pl.DataFrame, after: pl.DataFrame) -> str | None:
    if before.is_empty() or after.is_empty():
        return None
    earlier, later = (
        dict(side["source"].value_counts(normalize=True).rows()) for side in (before, after)
    )
    parts = {name: (earlier.get(name, 0), later.get(name, 0)) for name in sorted(earlier | later)}
    name, (was, now) = max(parts.items(), key=lambda item: abs(item[1][1] - item[1][0]))
    if abs(now - was) <= _SOURCE_SHIFT:
        return None
    return (
        f"{name} gives {was:.0%} of the entries before and {now:.0%} after, so a change may be one "
        "of sources. Compare within one source, or over a shorter time."
    )
