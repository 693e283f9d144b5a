"""Chooses and groups the decks that steps are given, so that a few new decks change little."""

import math
from dataclasses import dataclass

import polars as pl

from decklore.decks.record import PRECON_SOURCE
from decklore.measures.matrix import SHARD_DECKS
from decklore.pipeline.accept.packed_decks import PackedDeckFile, Shard

MODEL_COLUMNS = ("format", "identity", "commander", "updated", "as_of", "weight")
"""All that the models may know of a deck besides its cards."""


@dataclass(frozen=True)
class SubsetSettings:
    growth: float = 1.05
    """A format's subset changes each time that its decks have grown by this factor."""
    all_decks: int = 2_000
    """A corpus with no more than this keeps every deck."""
    most_decks: int = 50_000


SETTINGS = SubsetSettings()


def by_arrival(decks: pl.DataFrame) -> list[pl.DataFrame]:
    """Split the decks' `deck_id` and `list_id` into shards. New decks change only the last."""
    arrived = decks.select("deck_id", "list_id").sort("list_id")
    return arrived.with_columns(shard=pl.col("list_id") // SHARD_DECKS).partition_by("shard")


def subset_of(
    decks: pl.DataFrame, lists: PackedDeckFile, settings: SubsetSettings = SETTINGS
) -> Shard:
    """Read the decks of `stable_subset`. Their sources are left out, as duplicates change them."""
    chosen = stable_subset(decks, settings).with_columns(
        is_precon=pl.col("source") == PRECON_SOURCE
    )
    return lists.shard(chosen, *MODEL_COLUMNS, "is_precon")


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
