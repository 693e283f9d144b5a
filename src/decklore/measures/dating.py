"""Work out how new each deck is, by checking decks' dates and release dates against each other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.measures.matrix import (
    SHARD_DECKS,
    Flags,
    Float64Array,
    Ints,
    count_cards,
    day_numbers,
)


@dataclass(frozen=True)
class DatingSettings:
    """The thresholds at which a deck's date or a card's release date is taken to be wrong."""

    too_old_days: int = 5 * 365
    """A deck's date is wrong if most of its cards came out this long after it."""
    preview_days: int = 90
    """A card may turn up in decks this many days before its release."""
    early_decks: int = 3
    """A release date is doubted only if at least this many decks play the card too early."""
    early_share: float = 0.25
    """Those early decks must also be at least this share of the card's decks."""
    source_cards: int = 5
    """An undated deck gets the oldest release date among this many of its source's newest cards."""
    source_decks: int = 100
    """A source's undated decks can show a release date to be wrong only if it has this many."""


SETTINGS = DatingSettings()

_COUNTS = {"source": pl.String} | dict.fromkeys(("card_id", "dated", "undated", "early"), pl.Int32)


class DateEvidence(NamedTuple):
    """What a shard of decks says about dates."""

    is_too_old: Flags
    """For each deck, whether its cards are so much newer than its date that the date is wrong."""
    counts: pl.DataFrame
    """For each `source` and `card_id`, the number of `dated`, `undated` and too `early` decks."""


class Dating(NamedTuple):
    """The date that each deck is taken to have, and the stated dates that were found wrong."""

    as_of: pl.Series
    """For each deck, the later of its own date and the release of its newest card."""
    is_too_old: Flags
    is_misdated: Flags
    """For each card, whether its decks show its release date to be wrong."""


def date_evidence(
    decks: pl.DataFrame, plays: csr_array, released: pl.Series, settings: DatingSettings = SETTINGS
) -> DateEvidence:
    """Compare one shard's dates with the release dates of its cards.

    `decks` needs the columns `source`, `updated` and `newest_card`.
    """
    stated, newest = day_numbers(released), day_numbers(decks["newest_card"])
    days = day_numbers(decks["updated"])
    is_too_old = np.zeros(decks.height, dtype=bool)
    for row in np.flatnonzero((days > 0) & (newest > days + settings.too_old_days)):
        card_ids = plays.indices[plays.indptr[row] : plays.indptr[row + 1]]
        is_too_old[row] = np.median(stated[card_ids]) > days[row] + settings.too_old_days
    is_dated = (days > 0) & ~is_too_old

    counts = [pl.DataFrame(schema=_COUNTS)]
    for source in decks["source"].unique().sort():
        in_source = (decks["source"] == source).to_numpy()
        rows = np.flatnonzero(in_source & is_dated & (newest > days + settings.preview_days))
        cells = plays[rows].tocoo()
        is_early = stated[cells.col] > days[rows][cells.row] + settings.preview_days
        columns = (
            source,
            np.arange(len(stated)),
            count_cards(plays[in_source & is_dated]),
            count_cards(plays[in_source & ~is_dated]),
            np.bincount(cells.col[is_early], minlength=len(stated)),
        )
        every = pl.DataFrame(dict(zip(_COUNTS, columns, strict=True)), _COUNTS)
        counts.append(every.filter(pl.col("dated") + pl.col("undated") > 0))
    return DateEvidence(is_too_old, pl.concat(counts))


def date_decks(
    decks: pl.DataFrame,
    evidence: Sequence[DateEvidence],
    plays_of: Callable[[Ints], csr_array],
    released: pl.Series,
    last_day: date,
    settings: DatingSettings = SETTINGS,
) -> Dating:
    """Date all `decks` from the evidence of their consecutive shards.

    `last_day` is the latest date that any deck can have.

    `plays_of` is asked only for the rows whose newest card may be misdated.
    """
    stated, newest = day_numbers(released), day_numbers(decks["newest_card"]).copy()
    is_too_old = np.concatenate([each.is_too_old for each in evidence])
    days = np.where(is_too_old, 0, day_numbers(decks["updated"]).clip(0))
    counts = pl.concat(each.counts for each in evidence)

    def total(column: str, rows: pl.DataFrame = counts) -> Float64Array:
        return np.bincount(rows["card_id"], rows[column], len(stated)).astype(np.float64)

    def contradicted(early: Float64Array, holders: Float64Array) -> Flags:
        return np.asarray(early >= np.maximum(settings.early_decks, settings.early_share * holders))

    holders = total("dated") + total("undated")
    horizon = day_numbers(pl.Series([last_day]))[0] + settings.preview_days
    is_misdated = (holders > 0) & (stated > horizon) | contradicted(total("early"), total("dated"))

    early, is_undated = np.zeros(len(stated)), days == 0
    for source in decks["source"].filter(is_undated).unique():
        in_source, own = (decks["source"] == source).to_numpy(), counts.filter(source=source)
        undated = total("undated", own)
        played = np.sort(stated[(undated + total("dated", own) > 0) & ~is_misdated])
        day = played[-settings.source_cards :][0] if len(played) else 0
        days[in_source & is_undated] = day
        if in_source.sum() >= settings.source_decks:
            early += undated * (stated > day + settings.preview_days)
    is_misdated |= contradicted(early, holders)

    redated = np.flatnonzero(np.isin(newest, stated[is_misdated]))
    trusted = np.where(is_misdated, 0, stated).astype(np.int32)
    for start in range(0, len(redated), SHARD_DECKS):
        plays = plays_of(rows := redated[start : start + SHARD_DECKS])
        newest[rows] = np.maximum.reduceat(trusted[plays.indices], plays.indptr[:-1])
    as_of = pl.Series("as_of", np.maximum(days, newest)).replace(0, None).cast(pl.Date)
    return Dating(as_of, is_too_old, is_misdated)
