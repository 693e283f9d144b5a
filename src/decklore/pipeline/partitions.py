"""The tables that have rows for each `(format, identity)`."""

from collections import defaultdict
from itertools import product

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
from decklore.pipeline.lists import Shard
from decklore.pipeline.workers import Workers
from decklore.store.publish import Staging, labelled


def add_partitions(staging: Staging, accepted: Accepted, workers: Workers) -> None:
    partitions, cards = accepted.runs("format", "identity"), accepted.cards
    jobs = (accepted.shard(decks, "identity", "as_of", "weight") for decks in partitions.values())
    measured = workers.cached(
        _measure_partition, jobs, lambda job: len(job.lists), cards=cards.select("name", "is_land")
    )
    parts: dict[str, list[pl.DataFrame]] = defaultdict(list)
    played: dict[tuple[str, ...], int] = {}
    for (format, identity), tables in zip(partitions, measured, strict=True):
        played[format, identity] = tables["popularity"].height
        for table, rows in tables.items():
            parts[table].append(labelled(rows, format=format, identity=identity))
    for table in parts:
        staging.insert(table, pl.concat(parts[table]))

    summaries = [
        _summary(key, partitions.get(key, accepted.decks.clear())["commander"], played.get(key, 0))
        for key in product(FORMATS, IDENTITIES)
    ]
    staging.insert("partitions", pl.DataFrame(summaries, infer_schema_length=None))


def _measure_partition(partition: Shard, cards: pl.DataFrame) -> dict[str, pl.DataFrame]:
    decks = partition.matrix()
    pairs = measure_influence(decks.plays)
    strong = with_names(strong_pairs(pairs, decks, cards), cards)
    played = popularity(decks)
    ends = pl.concat([pairs["card_a_id"].head(1), pairs["card_b_id"].unique()])
    listed = pairs.group_by(card_id="card_a_id").agg("together", "influence")
    frequent = (
        played.filter(pl.col("card_id").is_in(ends.implode()))
        .select("card_id", "decks", partition_decks=len(decks))
        .join(listed, on="card_id", how="left", maintain_order="left")
    )
    return {
        "popularity": with_names(played, cards),
        "internal.frequent_cards": frequent,
        "strong_pairs": strong,
        "communities": find_communities(synergy_graph(strong)),
    }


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
