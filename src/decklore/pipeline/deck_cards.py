"""The build steps that publish each deck's cards: as rows, and as bitsets."""

import numpy as np
import polars as pl
import pyarrow as pa
from scipy.sparse import csr_array

from decklore.measures.matrix import count_cards
from decklore.pipeline.accepted import Accepted
from decklore.pipeline.lists import UNKNOWN_QUANTITY
from decklore.store.publish import Staging, labelled


def add_deck_cards(staging: Staging, accepted: Accepted) -> None:
    names = accepted.cards["name"].to_arrow().cast(pa.string())
    for decks, lists in accepted.shards(accepted.decks):
        card_ids, quantities = lists.entries["card_id"].astype(np.int32), lists.entries["quantity"]
        is_unknown = None if decks["has_quantities"].all() else quantities == UNKNOWN_QUANTITY
        rows = pa.table(
            {
                "deck_id": np.repeat(decks["deck_id"].to_numpy(), np.diff(lists.starts)),
                "card_id": card_ids,
                "quantity": pa.array(quantities.copy(), mask=is_unknown),
                "is_commander": lists.is_commander(),
            }
        )
        staging.insert("internal.deck_card_ids", rows)
        # Exporting the view would look up and hash a name for every row.
        named = pa.DictionaryArray.from_arrays(card_ids, names, safe=False)
        staging.export_rows("deck_cards", rows.set_column(1, "card", named))


def add_bitsets(staging: Staging, accepted: Accepted) -> None:
    for (format, identity), decks in accepted.runs("format", "identity").items():
        plays = accepted.lists_of(decks).plays()
        is_played = count_cards(plays) > 0
        positions = (is_played.cumsum(dtype=np.int32) - 1)[plays.indices]
        plays = csr_array((plays.data, positions, plays.indptr), (decks.height, is_played.sum()))
        rows = decks.select("format", "identity", "deck_id")
        names = accepted.cards.select(card="name").filter(pl.Series(is_played))
        columns = labelled(names, format=format, identity=identity)
        staging.insert("bit_decks", rows.with_row_index("position"))
        staging.insert("bit_cards", columns.with_row_index("position"))
        staging.insert_bits("deck_bitsets", rows, plays)
        staging.insert_bits("card_bitsets", columns, plays.T.tocsr())
