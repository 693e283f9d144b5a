"""The tables that have rows for each `(format, identity)`."""

from itertools import product
from typing import NamedTuple

import polars as pl

from decklore.cards.frame import with_names
from decklore.colours import IDENTITIES, IDENTITY_NAMES
from decklore.decks.record import FORMATS
from decklore.measures.caution import caution
from decklore.measures.graph import find_communities, synergy_graph
from decklore.measures.influence import measure_influence
from decklore.measures.pairs import strong_pairs
from decklore.measures.popularity import popularity
from decklore.pipeline.accepted import Accepted
from decklore.pipeline.lists import Lists
from decklore.pipeline.workers import Workers
from decklore.store.publish import Staging, labelled


class _Tables(NamedTuple):
    popularity: pl.DataFrame
    influence: pl.DataFrame
    strong_pairs: pl.DataFrame
    communities: pl.DataFrame


def add_partitions(staging: Staging, accepted: Accepted, workers: Workers) -> None:
    partitions, cards = accepted.runs("format", "identity"), accepted.cards
    jobs = (
        (decks.select("identity", "as_of", "weight"), accepted.lists_of(decks))
        for decks in partitions.values()
    )
    measured = workers.cached(_measure_partition, jobs, cards=cards.select("name", "is_land"))
    played = {}
    for (format, identity), tables in zip(partitions, measured, strict=True):
        played[format, identity] = tables.popularity.height
        for table, rows in {
            "popularity": with_names(tables.popularity, cards),
            "internal.influence_ids": tables.influence,
            "strong_pairs": tables.strong_pairs,
            "communities": tables.communities,
        }.items():
            staging.insert(table, labelled(rows, format=format, identity=identity))

    summaries = [
        _summary(key, partitions.get(key, accepted.decks.clear())["commander"], played.get(key, 0))
        for key in product(FORMATS, IDENTITIES)
    ]
    staging.insert("partitions", pl.DataFrame(summaries, infer_schema_length=None))


def _measure_partition(partition: tuple[pl.DataFrame, Lists], cards: pl.DataFrame) -> _Tables:
    decks = partition[1].matrix(partition[0])
    pairs = measure_influence(decks.plays)
    strong = with_names(strong_pairs(pairs, decks, cards), cards)
    return _Tables(popularity(decks), pairs, strong, find_communities(synergy_graph(strong)))


def _summary(key: tuple[str, str], commanders: pl.Series, cards: int) -> dict[str, object]:
    return {
        "format": key[0],
        "identity": key[1],
        "name": IDENTITY_NAMES[key[1]],
        "decks": len(commanders),
        "commanders": commanders.n_unique(),
        "cards": cards,
        "caution": caution(commanders),
    }
