"""The tables that have rows for each `(format, identity)`."""

from itertools import product

import numpy as np
import polars as pl

from decklore.cards.frame import with_names
from decklore.colours import IDENTITIES, IDENTITY_NAMES
from decklore.decks.record import FORMATS
from decklore.measures.caution import caution
from decklore.measures.graph import find_communities, synergy_graph
from decklore.measures.influence import measure_influence
from decklore.measures.matrix import DeckMatrix
from decklore.measures.pairs import strong_pairs
from decklore.measures.popularity import popularity
from decklore.pipeline.accepted import Accepted
from decklore.pipeline.jobs import Mapper
from decklore.store.publish import Staging


def add_partitions(staging: Staging, accepted: Accepted, mapper: Mapper) -> None:
    partitions = accepted.by_partition()
    influences = mapper(measure_influence, (decks.plays for decks in partitions.values()))
    for (key, decks), pairs in zip(partitions.items(), influences, strict=True):
        played = popularity(decks)
        strong = with_names(strong_pairs(pairs, decks, accepted.cards), accepted.cards)
        tables = {
            "popularity": with_names(played, accepted.cards),
            "internal.influence_ids": pairs,
            "strong_pairs": strong,
            "communities": find_communities(synergy_graph(strong)),
        }
        for table, rows in tables.items():
            staging.insert(table, _in_partition(rows, key))
        _add_bitsets(staging, key, decks, played.select("card_id"), accepted.cards)

    staging.insert(
        "partitions",
        pl.DataFrame(
            [_summary(key, partitions.get(key)) for key in product(FORMATS, IDENTITIES)],
            infer_schema_length=None,
        ),
    )


def _add_bitsets(
    staging: Staging,
    key: tuple[str, str],
    decks: DeckMatrix,
    played: pl.DataFrame,
    cards: pl.DataFrame,
) -> None:
    plays = decks.plays[:, played["card_id"].to_numpy()]
    rows = _in_partition(decks.decks.select("deck_id"), key)
    columns = _in_partition(with_names(played, cards), key)
    staging.insert("bit_decks", rows.with_row_index("position"))
    staging.insert("bit_cards", columns.with_row_index("position"))
    staging.insert_bits("deck_bitsets", rows, plays)
    staging.insert_bits("card_bitsets", columns, plays.T.tocsr())


def _in_partition(rows: pl.DataFrame, key: tuple[str, str]) -> pl.DataFrame:
    format, identity = key
    return rows.select(
        pl.repeat(format, pl.len()).alias("format"),
        pl.repeat(identity, pl.len()).alias("identity"),
        pl.all(),
    )


def _summary(key: tuple[str, str], decks: DeckMatrix | None) -> dict[str, object]:
    commanders = decks.decks["commander"] if decks else pl.Series(dtype=pl.String)
    return {
        "format": key[0],
        "identity": key[1],
        "name": IDENTITY_NAMES[key[1]],
        "decks": len(commanders),
        "commanders": commanders.n_unique(),
        "cards": np.count_nonzero(decks.card_counts()) if decks else 0,
        "caution": caution(commanders),
    }
