"""How every measure counts decks: which play a card, which could have, and shrinkage."""

import numpy as np
import polars as pl

from decklore.colours import MASKS
from decklore.measures.matrix import DeckMatrix, Float64Array, Ints, day_numbers, identity_masks

_DAYS = 1 << 24
"""A number larger than any day number, so that a group and a day fit in one sort key."""


def eligible_counts(decks: pl.DataFrame, cards: pl.DataFrame) -> Ints:
    """Count, for each card, the decks whose colours allow it and that are not older than it."""
    return eligible_weights(decks, cards, np.ones(decks.height)).astype(np.int64)


def eligible_weights(
    decks: pl.DataFrame,
    cards: pl.DataFrame,
    weights: Float64Array,
    groups: tuple[Ints, Ints] | None = None,
) -> Float64Array:
    """Return, for each row of `cards`, the total weight of the decks that could play it.

    `groups` numbers the decks and the rows of `cards`, by commander for example. A row then counts
    only the decks that have its number.
    """
    deck_groups, card_groups = groups or (np.zeros(len(part), np.int64) for part in (decks, cards))
    deck_masks, card_masks = identity_masks(decks["identity"]), identity_masks(cards["identity"])
    # All groups lie along one line of days, each after the last.
    as_of = deck_groups * _DAYS + day_numbers(decks["as_of"])
    released = card_groups * _DAYS + day_numbers(cards["released"])
    # Cards of one group, day and colours have one total, so each such kind is counted once.
    kinds = released * len(MASKS) + card_masks
    _, firsts, kind_of_card = np.unique(kinds, return_index=True, return_inverse=True)
    released, card_masks = released[firsts], card_masks[firsts]
    card_groups, totals = card_groups[firsts], np.zeros(len(firsts))
    for mask in np.unique(deck_masks):
        rows = np.flatnonzero(deck_masks == mask)
        rows = rows[np.argsort(as_of[rows], kind="stable")]
        days, running = as_of[rows], np.r_[0, weights[rows].cumsum()]
        fits = (card_masks & ~mask == 0) & np.isin(card_groups, deck_groups[rows])
        first, last = np.searchsorted(days, [released[fits], (card_groups[fits] + 1) * _DAYS])
        totals[fits] += running[last] - running[first]
    return totals[kind_of_card]


def shrunk_share(
    played: Float64Array | float,
    eligible: Float64Array | float,
    prior: Float64Array | float,
    decks: float,
) -> Float64Array:
    """Return `played / eligible` as if `decks` more had been seen that play at the rate `prior`."""
    # A Rulebreaker's deck can play a card for which it is not eligible.
    return np.asarray((played + decks * prior) / (np.maximum(eligible, played) + decks))


def popularity(decks: DeckMatrix) -> pl.DataFrame:
    """Return `card_id`, `decks` and `share` for each card that some deck plays."""
    counts = pl.DataFrame({"decks": decks.card_counts()}).with_row_index("card_id")
    played = counts.cast(pl.Int32).filter(pl.col("decks") > 0)
    return played.with_columns(share=played["decks"].to_numpy() / max(len(decks), 1))
