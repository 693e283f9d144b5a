"""The tables that have rows for each `(format, identity)`."""

from collections.abc import Iterator
from itertools import islice, product
from math import ceil

import numpy as np
import polars as pl

from decklore.cards.frame import with_names
from decklore.colours import IDENTITIES, IDENTITY_NAMES
from decklore.decks.record import FORMATS
from decklore.measures import influence
from decklore.measures.graph import find_communities, synergy_graph
from decklore.measures.influence import Vocabulary
from decklore.measures.matrix import DeckMatrix
from decklore.measures.pairs import caution, strong_pairs
from decklore.pipeline.accepted import Accepted
from decklore.pipeline.jobs import Mapper
from decklore.store.publish import Staging


def add_partitions(staging: Staging, accepted: Accepted, mapper: Mapper) -> None:
    partitions = accepted.by_partition()
    vocabularies = {
        key: Vocabulary.of(decks.card_counts(), len(decks)) for key, decks in partitions.items()
    }
    # One stream of jobs for all partitions, so that small ones run side by side too.
    jobs = (
        shard
        for key, decks in partitions.items()
        for shard in influence.shards(decks.plays, vocabularies[key])
    )
    counted = iter(mapper(influence.count_shard, jobs))
    for key, decks in partitions.items():
        counts = influence.add_counts(islice(counted, ceil(len(decks) / influence.SHARD_DECKS)))
        pairs = influence.measure_pairs(counts, vocabularies[key])
        for table, rows in _tables(decks, vocabularies[key], pairs, accepted.cards):
            staging.insert(table, _in_partition(rows, key))
        _add_bitsets(staging, key, decks, vocabularies[key], accepted.cards)

    staging.insert(
        "partitions",
        pl.DataFrame(
            [_summary(key, partitions.get(key)) for key in product(FORMATS, IDENTITIES)],
            infer_schema_length=None,
        ),
    )


def _tables(
    decks: DeckMatrix, vocabulary: Vocabulary, pairs: pl.DataFrame, cards: pl.DataFrame
) -> Iterator[tuple[str, pl.DataFrame]]:
    used = with_names(pl.DataFrame({"card_id": vocabulary.card_ids}), cards)
    counts = vocabulary.card_counts
    yield "popularity", used.with_columns(decks=counts, share=counts / len(decks))
    yield "bit_cards", used.with_row_index("position")
    yield "bit_decks", decks.decks.select("deck_id").with_row_index("position")
    yield "internal.influence_ids", pairs
    strong = with_names(strong_pairs(pairs, decks, cards), cards)
    yield "strong_pairs", strong
    yield "communities", find_communities(synergy_graph(strong))


def _add_bitsets(
    staging: Staging,
    key: tuple[str, str],
    decks: DeckMatrix,
    vocabulary: Vocabulary,
    cards: pl.DataFrame,
) -> None:
    plays = vocabulary.narrow(decks.plays)
    staging.insert_bits("deck_bitsets", _in_partition(decks.decks.select("deck_id"), key), plays)
    used = pl.DataFrame({"card": cards["name"][vocabulary.card_ids]})
    staging.insert_bits("card_bitsets", _in_partition(used, key), plays.T.tocsr())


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
