"""Compares two samples of entries: the share that each commander, card and theme has in them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.measures.matrix import DeckMatrix
from decklore.measures.metagame.intervals import clopper_pearson, with_change, with_players
from decklore.measures.metagame.within_commanders import SIDES, with_split, within_sums


@dataclass(frozen=True)
class CompareSettings:
    """The intervals of a comparison."""

    level: float = 0.95
    """The chance that all the intervals of a comparison hold at once, by Bonferroni's rule."""


SETTINGS = CompareSettings()

_FAMILIES = 4
"""Commanders, themes, cards and cards within commanders each get an equal part of the risk."""
_ENTRIES, _SQUARES = pl.col("entries"), pl.col("squares")
_SHOWN = {
    "earlier_share": "before",
    "recent_share": "after",
    "change": "change",
    "change_low": "low",
    "change_high": "high",
    "earlier_decks": "entries_before",
    "recent_decks": "entries_after",
}


class Side(NamedTuple):
    """One of the two samples."""

    entries: pl.DataFrame
    """A row for each entry, with its `deck_id`, `commander`, `played`, `source` and `source_id`."""
    decks: DeckMatrix
    """Their lists, in order of `deck_id`."""
    themes: pl.DataFrame
    """The `deck_id` and `theme` of each theme that their lists follow."""


class Changes(NamedTuple):
    """Each frame has its key, then `before`, `after`, `change`, `low`, `high` and the counts."""

    commanders: pl.DataFrame
    cards: pl.DataFrame
    """These also have the split of `within_commanders.py`."""
    themes: pl.DataFrame


def compare(before: Side, after: Side, settings: CompareSettings = SETTINGS) -> Changes:
    """Compare the shares of entries. The largest change within commanders, or in all, is first.

    If either side has no entries, the frames have no rows.
    """
    if before.entries.is_empty() or after.entries.is_empty():
        before, after = (side._replace(entries=side.entries.clear()) for side in (before, after))
    lists = [_lists(side.entries) for side in (before, after)]
    sides = list(zip((before, after), lists, strict=True))
    played = [_played(side.decks, own) for side, own in sides]
    followed = [side.themes.join(own, "deck_id") for side, own in sides]

    cards = _changes(played, lists, "card_id", settings)
    totals = [pl.lit(own["entries"].sum()) for own in lists]
    sums = within_sums(_by_commander(played, lists))
    cards = with_split(cards, sums, totals[0], totals[1], _level_of_each(cards, settings))
    return Changes(
        _largest_first(_changes(lists, lists, "commander", settings), "change"),
        _largest_first(cards, "within_commanders", "change"),
        _largest_first(_changes(followed, lists, "theme", settings), "change"),
    )


def _lists(entries: pl.DataFrame) -> pl.DataFrame:
    """Count each list's `entries`, and sum the `squares` of the entries of each of its players."""
    size = pl.col("len").cast(pl.Int64)
    players = with_players(entries).group_by("deck_id", "commander", "player").len()
    return players.group_by("deck_id", "commander").agg(entries=size.sum(), squares=(size**2).sum())


def _played(decks: DeckMatrix, lists: pl.DataFrame) -> pl.DataFrame:
    """Sum the lists' `entries` and `squares` by `commander` and `card_id`, commanders aside."""
    commanders = lists["commander"].unique().sort()
    groups = commanders.search_sorted(lists["commander"]).to_numpy()
    where = groups, np.searchsorted(decks.decks["deck_id"], lists["deck_id"])
    picks, shape = decks.plays - decks.leads, (len(commanders), len(decks))
    # Both weights are positive, so the products have the same cells in the same order.
    entries, squares = (
        (csr_array((lists[name].to_numpy(), where), shape) @ picks).sorted_indices().tocoo()
        for name in ("entries", "squares")
    )
    return pl.DataFrame(
        {
            "commander": commanders.gather(entries.row),
            "card_id": entries.col,
            "entries": entries.data,
            "squares": squares.data,
        }
    )


def _counts(holders: list[pl.DataFrame], *keys: str) -> pl.DataFrame:
    """Sum the `_decks` and `_squares` of each key on both sides. A key may be on one side only."""
    earlier, recent = (
        rows.group_by(keys).agg(
            _ENTRIES.sum().alias(f"{side}_decks"), _SQUARES.sum().alias(f"{side}_squares")
        )
        for side, rows in zip(SIDES, holders, strict=True)
    )
    return earlier.join(recent, on=keys, how="full", coalesce=True).fill_null(0).sort(keys)


def _effective_size(side: str, total: pl.Expr, squares: pl.Expr) -> pl.Expr:
    """Return the number of independent entries that `total` amounts to, by Kish's design effect."""
    own = pl.col(f"{side}_squares") / pl.col(f"{side}_decks").clip(1)
    return total / pl.max_horizontal(own, squares / total)


def _changes(
    holders: list[pl.DataFrame], lists: list[pl.DataFrame], key: str, settings: CompareSettings
) -> pl.DataFrame:
    shares, sizes = _counts(holders, key), []
    for side, own in zip(SIDES, lists, strict=True):
        total, squares = pl.lit(own["entries"].sum()), pl.lit(own["squares"].sum())
        shares = shares.with_columns((pl.col(f"{side}_decks") / total).alias(f"{side}_share"))
        sizes.append(_effective_size(side, total, squares))
    level = _level_of_each(shares, settings)
    changes = with_change(shares, sizes[0], sizes[1], level, clopper_pearson)
    return changes.select(key, *_SHOWN).rename(_SHOWN)


def _by_commander(played: list[pl.DataFrame], lists: list[pl.DataFrame]) -> pl.DataFrame:
    """Return the cells that `within_sums` takes."""
    cells = _counts(played, "commander", "card_id").join(
        _counts(lists, "commander"), on="commander", suffix="_all", maintain_order="left"
    )
    for side in SIDES:
        total, squares = pl.col(f"{side}_decks_all"), pl.col(f"{side}_squares_all")
        cells = cells.with_columns(
            total.alias(f"{side}_total"),
            _effective_size(side, total, squares).alias(f"{side}_effective_size"),
        )
    return cells


def _level_of_each(rows: pl.DataFrame, settings: CompareSettings) -> float:
    return 1 - (1 - settings.level) / (_FAMILIES * max(rows.height, 1))


def _largest_first(changes: pl.DataFrame, *columns: str) -> pl.DataFrame:
    sizes = [pl.col(name).abs() for name in columns]
    return changes.sort(sizes, descending=True, maintain_order=True)
