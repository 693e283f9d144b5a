"""The stage for how cards and commanders are played: shares, norms, trends and average decks."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import polars as pl

from decklore.cards.catalog import Catalog
from decklore.cards.frame import with_names
from decklore.decks.rules import copy_limit
from decklore.measures.commanders.average_deck import average_decks, deck_summaries, land_counts
from decklore.measures.commanders.edhrec_profiles import described_by_edhrec, edhrec_profiles
from decklore.measures.commanders.inclusion import (
    commander_counts,
    commander_inclusion,
    format_inclusion,
)
from decklore.measures.commanders.norms import role_norms, role_sums
from decklore.measures.matrix import legal_cards
from decklore.measures.metagame.card_history import card_history, last_day, quarter_counts
from decklore.measures.metagame.card_trends import Periods, card_trends, trend_periods, trend_sums
from decklore.pipeline.accept.accepted import by_commander, split_by
from decklore.pipeline.accept.packed_decks import PackedDeckFile, Shard
from decklore.pipeline.stages.downloads import EdhrecCounts
from decklore.pipeline.step_cache import StepRunner
from decklore.store.published.staging import Staging, labelled

_COUNTS = ("card_id", "decks", "eligible_decks")
_DECK_FACTS = ("commander", "identity", "updated", "as_of", "precon", "weight", "has_quantities")
_CARD_FACTS = (
    "card_id", "name", "identity", "released", "roles", "types", "mana_cost", "produces",
    "is_land", "is_basic", "commander_legality", "duel_legality",
)  # fmt: skip


class _CommanderCounts(NamedTuple):
    """What is counted over the decks of some commanders in one format."""

    commanders: pl.DataFrame
    played: pl.DataFrame
    role_sums: pl.DataFrame
    quarters: pl.DataFrame
    trend_sums: pl.DataFrame


def profile_cards(cards: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    """Return what the profiles need to know of each card."""
    copy_limits = np.array([copy_limit(card) for card in catalog.cards])
    return cards.select(_CARD_FACTS).with_columns(
        copy_limit=copy_limits, roles=pl.concat_list("roles", cards["other_roles"])
    )


def edhrec_tables(
    counts: EdhrecCounts, cards: pl.DataFrame, runner: StepRunner
) -> dict[str, pl.DataFrame]:
    """Return the rows of `average_decks` and `role_norms` that EDHREC's counts give.

    Every commander is described, so that the result stays when one of them gains stored decks.
    """
    [tables] = runner.map(_edhrec_tables, [counts], cards=cards)
    return tables


def add_profiles(
    staging: Staging,
    decks: pl.DataFrame,
    lists: PackedDeckFile,
    cards: pl.DataFrame,
    edhrec_commanders: pl.DataFrame,
    from_counts: dict[str, pl.DataFrame],
    runner: StepRunner,
) -> None:
    def insert(table: str, rows: pl.DataFrame, **labels: str) -> None:
        named = rows if table.startswith("internal.") else with_names(rows, cards)
        staging.insert(table, labelled(named, **labels))

    casual = decks.select("format", "commander", "weight").filter(format="commander")
    on_edhrec = described_by_edhrec(casual, edhrec_commanders).to_list()
    for table, rows in from_counts.items():
        chosen = rows.filter(pl.col("commander").is_in(on_edhrec))
        insert(table, chosen, format="commander", rests_on="edhrec")

    for (format,), in_format in split_by(decks, "format").items():
        own = in_format.select("format", "list_id", *_DECK_FACTS)
        jobs = (lists.shard(each, *_DECK_FACTS) for each in by_commander(own))
        periods = trend_periods(own)
        shards = list(runner.cached(_count_commanders, jobs, cards=cards, periods=periods))
        usual = format_inclusion(own, pl.concat(shard.played for shard in shards), cards)
        in_use = usual.filter(pl.col("decks") > 0)
        insert("card_shares", in_use.select(*_COUNTS, "share"), format=format)
        insert("internal.eligible_decks", usual.select("card_id", "eligible_decks"), format=format)

        replaced = on_edhrec if format == "commander" else []
        is_own, averaged = ~pl.col("commander").is_in(replaced).fill_null(False), []
        for shard in shards:
            played = commander_inclusion(shard.played, usual)
            shown = played.select("commander", *_COUNTS, "inclusion", "synergy")
            insert("commander_cards", shown, format=format)
            others = played.filter(~pl.col("leads"))
            ranked = others.select("commander", "card_id", "chance", "weight")
            averaged.append((shard.commanders.filter(is_own), ranked))

        labels, facts = (
            {"format": format, "rests_on": "decks"},
            _facts(cards, format, usual["chance"]),
        )
        for rows in runner.cached(_average_decks, averaged, cards=facts):
            insert("average_decks", rows, **labels)
        norms = role_norms(pl.concat(shard.role_sums for shard in shards))
        insert("role_norms", norms.filter(is_own), **labels)

        history = card_history(own, pl.concat(shard.quarters for shard in shards), cards)
        sums = pl.concat(shard.trend_sums for shard in shards)
        trends = card_trends(history, sums, periods, last_day(own))
        insert("card_history", history, format=format)
        is_banned = ~facts["is_legal"].gather(trends["card_id"])
        insert("card_trends", trends.with_columns(is_banned=is_banned), format=format)


def _facts(cards: pl.DataFrame, format: str, chance: pl.Series) -> pl.DataFrame:
    return cards.with_columns(is_legal=legal_cards(cards, format), chance=chance)


def _edhrec_tables(counts: EdhrecCounts, cards: pl.DataFrame) -> dict[str, pl.DataFrame]:
    shares = cards.join(counts.edhrec_shares, on="card_id", how="left", maintain_order="left")
    facts = _facts(cards, "commander", shares["share"].fill_null(0))
    parts = defaultdict(list)
    for batch in edhrec_profiles(
        counts.edhrec_commanders, counts.edhrec_slices, counts.edhrec_shares, cards
    ):
        parts["average_decks"].append(average_decks(batch.commanders, batch.played, facts))
        parts["role_norms"].append(batch.norms)
    return {table: pl.concat(rows) for table, rows in parts.items()}


def _count_commanders(shard: Shard, cards: pl.DataFrame, periods: Periods) -> _CommanderCounts:
    decks = shard.matrix()
    played = commander_counts(decks, cards)
    lands = land_counts(decks.decks, shard.lists.copies(), cards)
    return _CommanderCounts(
        deck_summaries(decks.decks.with_columns(lands=lands), played),
        played,
        role_sums(decks, cards["roles"], lands),
        quarter_counts(decks),
        trend_sums(decks, cards, periods),
    )


def _average_decks(shard: tuple[pl.DataFrame, pl.DataFrame], cards: pl.DataFrame) -> pl.DataFrame:
    return average_decks(*shard, cards)
