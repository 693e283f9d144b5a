"""How new each deck is, once the dates of decks and of cards have been held against each other."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.measures.matrix import Flags, Ints, count_cards, day_numbers


@dataclass(frozen=True)
class DatingSettings:
    too_old_days: int = 5 * 365
    """A deck's date is wrong if most of its cards came out this long after it."""
    preview_days: int = 90
    """How long before its release a card may turn up in decks."""
    early_decks: int = 3
    early_share: float = 0.25
    """A release date is wrong if that many decks, and this share of the card's, are too early."""
    source_cards: int = 5
    """An undated deck is as new as the day by which its source lacked fewer cards than this."""
    source_decks: int = 100
    """Only a source of this size says enough about its undated decks to fault a release date."""


SETTINGS = DatingSettings()


class Dating(NamedTuple):
    as_of: pl.Series
    is_too_old: Flags
    """For each deck, whether its cards show its date to be wrong."""
    is_misdated: Flags
    """For each card, whether its decks show its release date to be wrong."""


def date_decks(
    decks: pl.DataFrame,
    plays: csr_array,
    released: pl.Series,
    last_day: date,
    settings: DatingSettings = SETTINGS,
) -> Dating:
    """`decks` has `source`, `updated` and `newest_card`. None is newer than `last_day`."""
    stated, newest = day_numbers(released), day_numbers(decks["newest_card"])
    days = day_numbers(decks["updated"])
    is_too_old = np.zeros(decks.height, dtype=bool)
    for row in np.flatnonzero((days > 0) & (newest > days + settings.too_old_days)):
        card_ids = plays.indices[plays.indptr[row] : plays.indptr[row + 1]]
        is_too_old[row] = np.median(stated[card_ids]) > days[row] + settings.too_old_days
    is_dated = (days > 0) & ~is_too_old

    def contradicted(as_of: Ints, is_witness: Flags, holders: Ints) -> Flags:
        rows = np.flatnonzero(is_witness & (newest > as_of + settings.preview_days))
        cells = plays[rows].tocoo()
        is_early = stated[cells.col] > as_of[rows][cells.row] + settings.preview_days
        early = np.bincount(cells.col[is_early], minlength=len(stated))
        enough: Flags = early >= np.maximum(settings.early_decks, settings.early_share * holders)
        return enough

    holders = count_cards(plays)
    horizon = day_numbers(pl.Series([last_day]))[0] + settings.preview_days
    is_misdated = (holders > 0) & (stated > horizon)
    is_misdated |= contradicted(days, is_dated, holders - count_cards(plays[~is_dated]))

    is_witness = np.zeros(decks.height, dtype=bool)
    days = np.where(is_dated, days, 0)
    for source in decks["source"].filter(~is_dated).unique():
        in_source = (decks["source"] == source).to_numpy()
        played = np.sort(stated[(count_cards(plays[in_source]) > 0) & ~is_misdated])
        days[in_source & ~is_dated] = played[-settings.source_cards :][0] if len(played) else 0
        is_witness[in_source & ~is_dated] = in_source.sum() >= settings.source_decks
    is_misdated |= contradicted(days, is_witness, holders)

    rows = np.flatnonzero(np.isin(newest, stated[is_misdated]))
    if len(rows):
        redated, newest = plays[rows], newest.copy()
        trusted = np.where(is_misdated, 0, stated).astype(np.int32)
        newest[rows] = np.maximum.reduceat(trusted[redated.indices], redated.indptr[:-1])
    as_of = pl.Series("as_of", np.maximum(days, newest)).replace(0, None).cast(pl.Date)
    return Dating(as_of, is_too_old, is_misdated)
