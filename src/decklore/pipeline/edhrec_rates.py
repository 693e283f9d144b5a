"""Turns EDHREC's counts into rates: whose decks they are, and how often those play each card.

The real file has over 15 million rows, so all work on them is done a slice at a time.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.cards.catalog import Catalog
from decklore.colours import MASKS, identity_of
from decklore.measures.matrix import Float64Array
from decklore.store.downloads.edhrec import MEANS

_ROWS_AT_ONCE = 500_000
_COUNTED_DAYS = 730
"""EDHREC counts the decks that were saved in the last two years."""
_HALF_A_SEASON = timedelta(days=30)
"""The counts are taken to be at most this much newer than their newest card.

It is about half the time from one set to the next.
"""
_LEAST_ELIGIBLE = 0.25
"""At least this share of decks is eligible for any card, as players update decks for new ones."""


@dataclass(frozen=True)
class PackedCounts:
    """The rows of `edhrec_cards` with ids for names, which would take over 500 MB as one frame."""

    parts: list[bytes]
    """Compressed frames of `counts_id`, `card_id`, `decks` and `eligible_decks`."""
    all_decks: NDArray[np.int32]
    """The number of decks that EDHREC counted for each commander, indexed by `counts_id`."""
    shares: Float64Array
    """Each card's share of all the decks whose colours allow it, indexed by `card_id`."""

    def __iter__(self) -> Iterator[pl.DataFrame]:
        """Yield the rows in the order of their ids, with `inclusion` and `synergy` added."""
        for rows in map(pl.read_ipc, self.parts):
            counts_ids, card_ids = rows["counts_id"].to_numpy(), rows["card_id"].to_numpy()
            inclusion = np.minimum(rows["decks"].to_numpy() / self.all_decks[counts_ids], 1)
            yield rows.with_columns(inclusion=inclusion, synergy=inclusion - self.shares[card_ids])


class Rates(NamedTuple):
    """The rows of the tables `edhrec_commanders`, `edhrec_cards` and `edhrec_shares`."""

    commanders: pl.DataFrame
    cards: PackedCounts
    shares: pl.DataFrame


def edhrec_rates(
    counts: pl.DataFrame, averages: pl.DataFrame, catalog: Catalog, as_of: date
) -> Rates:
    """Compute the rates from EDHREC's two files: its card counts and its commanders' averages.

    A name that matches no card is left out, and different spellings of one card are added up.
    """
    matrix = _count_matrix(counts, catalog)
    commanders = _commanders(averages, matrix, catalog)
    masks = np.array([MASKS[card.identity] for card in catalog.cards])
    allowed = _decks_by_colours(commanders, len(catalog.cards))

    # A Rulebreaker's deck, or one that chooses its colour, plays cards outside its identity.
    played = matrix.sum(axis=0).astype(np.int64)
    allowed_decks = np.maximum(allowed.sum(axis=0)[masks], played)
    share = played / np.maximum(allowed_decks, 1)
    shares = pl.DataFrame(
        {
            "card_id": np.arange(len(masks), dtype=np.int32),
            "decks": played,
            "allowed_decks": allowed_decks,
            "share": share,
        }
    ).filter(pl.col("decks") > 0)

    days = _days_available(catalog, np.flatnonzero(played), as_of)
    cells, parts = matrix.tocoo(copy=False), []
    for start in range(0, cells.nnz, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        counts_ids, card_ids, decks = cells.row[rows], cells.col[rows], cells.data[rows]
        in_colour = allowed[counts_ids, masks[card_ids]]
        could_play = np.where(in_colour > 0, in_colour, allowed[counts_ids, 0])
        new_enough = np.clip(days[card_ids] / days[counts_ids], _LEAST_ELIGIBLE, 1)
        part = pl.DataFrame({"counts_id": counts_ids, "card_id": card_ids, "decks": decks})
        part = part.with_columns(eligible_decks=np.maximum(np.rint(could_play * new_enough), decks))
        parts.append(part.cast(pl.Int32).write_ipc(None, compression="zstd").getvalue())
    return Rates(commanders, PackedCounts(parts, allowed[:, 0].copy(), share), shares)


def _card_ids(names: pl.Series, catalog: Catalog) -> pl.Series:
    distinct = names.drop_nulls().unique()
    ids = [card.card_id if card else None for card in map(catalog.find, distinct)]
    return names.replace_strict(distinct, ids, default=None, return_dtype=pl.Int32)


def _count_matrix(counts: pl.DataFrame, catalog: Catalog) -> csr_array:
    """Return a commander-by-card matrix of deck counts. It takes less memory than a group-by."""
    shape = (len(catalog.cards),) * 2
    names = {column: counts[column].unique() for column in ("commander", "card")}
    to_ids = [
        pl.col(column).replace_strict(distinct, _card_ids(distinct, catalog))
        for column, distinct in names.items()
    ]
    matrix = csr_array(shape, dtype=np.int32)
    for part in counts.iter_slices(2 * _ROWS_AT_ONCE):
        rows = part.with_columns(to_ids).drop_nulls().filter(pl.col("commander") != pl.col("card"))
        where = (rows["commander"].to_numpy(), rows["card"].to_numpy())
        matrix += csr_array((rows["count"].to_numpy(), where), shape=shape)
    return matrix


def _commanders(averages: pl.DataFrame, matrix: csr_array, catalog: Catalog) -> pl.DataFrame:
    listed = averages.with_columns(
        first=_card_ids(averages["commander"], catalog),
        second=_card_ids(averages["commander2"], catalog),
        decks="number_decks",
    ).drop_nulls("first")
    denominators = _denominators(listed, matrix)
    known = listed.filter(pl.col("commander2").is_null() | pl.col("second").is_not_null())
    # Whoever has counts has a row, even if it leads only in pairs or is not listed at all.
    alone = denominators.select("first", decks=pl.col("counts_decks") * pl.col("is_unlisted"))
    rows = pl.concat([known, alone], how="diagonal_relaxed")
    merged = _one_row_each(rows.join(denominators, on="first", how="left"))

    leaders = [[catalog.cards[each] for each in ids] for ids in merged["commander_ids"].to_list()]
    labels = [" + ".join(sorted(card.name for card in cards)) for cards in leaders]
    identities = [identity_of("".join(card.identity for card in cards)) for cards in leaders]
    return merged.select(
        pl.Series("commander", labels, pl.String),
        "commander_ids",
        pl.Series("identity", identities, pl.String),
        pl.exclude("commander_ids"),
    ).sort("commander")


def _denominators(listed: pl.DataFrame, matrix: csr_array) -> pl.DataFrame:
    """Count the decks behind each commander's rows: its own, and its pairs' where it is first.

    Where EDHREC lists none, the count of its most played card is the best lower bound.
    """
    most = matrix.max(axis=1).tocoo()
    most_played = pl.DataFrame({"counts_id": most.coords[0], "most": most.data}).cast(pl.Int32)
    sums = listed.group_by(counts_id="first").agg(pl.col("decks").sum())
    return most_played.join(sums, on="counts_id", how="left").select(
        "counts_id",
        first="counts_id",
        counts_decks=pl.coalesce("decks", "most"),
        is_unlisted=pl.col("decks").is_null(),
    )


def _one_row_each(rows: pl.DataFrame) -> pl.DataFrame:
    """Merge the rows that name one commander or pair. The largest decides its `counts_id`."""
    ids = pl.concat_list("first", "second").list.drop_nulls().list.unique().list.sort()
    decks = pl.col("decks")
    means = {
        name: (pl.col(name) * decks).sum() / decks.filter(pl.col(name).is_not_null()).sum()
        for name in MEANS.values()
    }
    return (
        rows.sort("decks", "first", descending=True)
        .group_by(commander_ids=ids)
        .agg(
            decks.sum().cast(pl.Int32),
            pl.col("counts_id", "counts_decks").drop_nulls().first().cast(pl.Int32),
            **means,
        )
        .fill_nan(None)
    )


def _decks_by_colours(commanders: pl.DataFrame, size: int) -> NDArray[np.int32]:
    """Count each commander's decks that allow each colour mask, as [counts_id, mask]."""
    counted = commanders.drop_nulls("counts_id")
    identities = np.array([MASKS[identity] for identity in counted["identity"]], dtype=np.int32)
    fits = (np.arange(len(MASKS)) & ~identities[:, None]) == 0
    allowed = np.zeros((size, len(MASKS)), np.int32)
    ids = counted["counts_id"].to_numpy()
    np.add.at(allowed, ids, fits * counted["decks"].to_numpy()[:, None])
    allowed[ids, 0] = counted["counts_decks"]
    return allowed


def _days_available(
    catalog: Catalog, card_ids: NDArray[np.intp], as_of: date
) -> NDArray[np.float32]:
    """Return for how many days of EDHREC's two-year window each card has been available."""
    released = [card.released or date.min for card in catalog.cards]
    # Where the file has no date of its own, `as_of` can be months after it was made.
    newest = max((released[each] for each in card_ids), default=as_of)
    end = min(as_of, newest + _HALF_A_SEASON)
    return np.array([(end - day).days for day in released], np.float32).clip(1, _COUNTED_DAYS)
