"""The stage that publishes each deck's cards as rows."""

import numpy as np
import polars as pl
import pyarrow as pa

from decklore.measures.matrix import SHARD_DECKS
from decklore.pipeline.accept.packed_decks import UNKNOWN_QUANTITY, PackedDeckFile, PackedDecks
from decklore.store.published.staging import Staging, as_names


def add_deck_cards(
    staging: Staging, decks: pl.DataFrame, lists: PackedDeckFile, cards: pl.DataFrame
) -> None:
    """Store a row for each card of each deck in parquet, and groups of them in the database."""
    for shard in decks.iter_slices(SHARD_DECKS):
        _add_shard(staging, shard, lists.take(shard["list_id"]), cards)


def _add_shard(
    staging: Staging, decks: pl.DataFrame, lists: PackedDecks, cards: pl.DataFrame
) -> None:
    card_ids, quantities = lists.entries["card_id"].astype(np.int32), lists.entries["quantity"]
    is_unknown = None if decks["has_quantities"].all() else quantities == UNKNOWN_QUANTITY
    deck_ids = np.repeat(decks["deck_id"].to_numpy(), np.diff(lists.starts))
    quantities, is_commander = quantities.copy(), lists.is_commander()
    rows = pa.table(
        {
            "deck_id": deck_ids,
            "card": as_names(card_ids, cards["name"]),
            "quantity": pa.array(quantities, mask=is_unknown),
            "is_commander": is_commander,
        }
    )
    staging.export_rows("deck_cards", rows)

    # Each commander, and each card with several copies, is a group of its own.
    apart = np.flatnonzero(is_commander | (quantities > 1))
    singles = pa.ListArray.from_arrays(np.arange(len(apart) + 1), card_ids[apart])
    starts = lists.starts - np.searchsorted(apart, lists.starts)
    others = decks.select("deck_id", quantity=pl.when("has_quantities").then(1), is_commander=False)
    for groups, held in (
        (rows.drop_columns("card").take(apart), singles),
        (others.to_arrow(), pa.ListArray.from_arrays(starts, np.delete(card_ids, apart))),
    ):
        staging.insert("internal.deck_card_groups", groups.append_column("card_ids", held))
