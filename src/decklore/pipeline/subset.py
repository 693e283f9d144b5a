"""Chooses the decks that the models are fitted on, so that a few new decks change nothing."""

import math
from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class SubsetSettings:
    growth: float = 1.05
    """A format's subset changes each time that its decks have grown by this factor."""
    all_decks: int = 2_000
    """A corpus with no more than this keeps every deck."""
    most_decks: int = 50_000


SETTINGS = SubsetSettings()


def stable_subset(decks: pl.DataFrame, settings: SubsetSettings = SETTINGS) -> pl.DataFrame:
    """Return a bounded random sample of the decks of each format that were stored first.

    The number of decks to sample from is rounded down to a step of `growth`, and the sample is
    those with the lowest `card_set`, which is a hash. Each deck has the dates and cards of its
    first copy, since a later duplicate may take its place in `decks`.
    """
    if decks.height <= settings.all_decks:
        return decks
    decks, chosen = decks.with_columns(pl.col("first_copy").struct.unnest()), []
    for own in decks.select("deck_id", "format", "arrival", "card_set").partition_by("format"):
        first = own.bottom_k(_last_step(own.height, settings), by="arrival")
        chosen.append(first.bottom_k(settings.most_decks, by=["card_set", "arrival"])["deck_id"])
    return decks[pl.concat(chosen)].sort("format", "identity", "arrival")


def _last_step(decks: int, settings: SubsetSettings) -> int:
    step = 1
    while (following := math.ceil(step * settings.growth)) <= decks:
        step = following
    return step
