"""The stage that measures each partition, which is the decks of one format and one identity."""

from collections import defaultdict
from itertools import product
from typing import NamedTuple

import polars as pl

from decklore.cards.frame import with_names
from decklore.colours import IDENTITIES, IDENTITY_NAMES
from decklore.decks.record import FORMATS
from decklore.measures.counting import popularity
from decklore.measures.pairs.caution import caution
from decklore.measures.pairs.graph import measure_graph
from decklore.measures.pairs.influence import measure_influence
from decklore.measures.themes.names import name_communities
from decklore.pipeline.accept.accepted import split_by
from decklore.pipeline.accept.packed_decks import PackedDeckFile, Shard
from decklore.pipeline.step_cache import StepRunner
from decklore.store.published.staging import Staging, labelled


class _Partition(NamedTuple):
    stored: Shard
    fractional: pl.DataFrame


def add_partitions(
    staging: Staging,
    decks: pl.DataFrame,
    lists: PackedDeckFile,
    cards: pl.DataFrame,
    fractional: pl.DataFrame,
    theme_cards: pl.DataFrame,
    runner: StepRunner,
) -> None:
    """Fill the partitions' tables. EDHREC's counts in `fractional` count for casual decks only."""
    partitions, nothing = split_by(decks, "format", "identity"), decks.clear()
    evidence = {
        (format, identity): (
            partitions.get((format, identity), nothing),
            fractional.filter(pl.lit(format == "commander"), identity=identity),
        )
        for format, identity in product(FORMATS, IDENTITIES)
    }
    filled = {key: both for key, both in evidence.items() if any(map(len, both))}
    jobs = (
        _Partition(lists.shard(stored, "identity", "commander", "as_of", "weight"), counted)
        for stored, counted in filled.values()
    )
    cards = cards.select("name", "identity", "is_land", "is_basic")
    measured = runner.cached(
        _measure_partition, jobs, lambda job: len(job.stored.lists), cards=cards
    )
    parts: dict[str, list[pl.DataFrame]] = defaultdict(list)
    played: dict[tuple[str, str], int] = {}
    for (format, identity), tables in zip(filled, measured, strict=True):
        played[format, identity] = tables["popularity"].height
        for table, rows in tables.items():
            parts[table].append(labelled(rows, format=format, identity=identity))
    for table in parts:
        rows = pl.concat(parts[table])
        staging.insert(
            table, name_communities(rows, theme_cards) if table == "communities" else rows
        )

    summaries = [_summary(key, *both, played.get(key, 0)) for key, both in evidence.items()]
    staging.insert("partitions", pl.DataFrame(summaries, infer_schema_length=None))
    staging.insert("internal.fractional_decks", fractional)


def _measure_partition(partition: _Partition, cards: pl.DataFrame) -> dict[str, pl.DataFrame]:
    decks = partition.stored.matrix()
    pairs = measure_influence(decks.plays)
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
        **measure_graph(decks, partition.fractional, cards)._asdict(),
    }


def _summary(
    key: tuple[str, str], decks: pl.DataFrame, fractional: pl.DataFrame, cards: int
) -> dict[str, object]:
    return {
        "format": key[0],
        "identity": key[1],
        "name": IDENTITY_NAMES[key[1]],
        "decks": decks.height,
        "edhrec_decks": fractional["decks"].sum(),
        "commanders": decks["commander"].n_unique(),
        "cards": cards,
        "caution": caution(decks, fractional),
    }
