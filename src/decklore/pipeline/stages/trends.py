"""The stages that fill the metagame's tables: events, results, matches and commanders' trends."""

import polars as pl

from decklore.cards.catalog import Catalog
from decklore.cards.frame import with_names
from decklore.decks.rules import is_banned_commander
from decklore.measures.metagame.card_results import HAS_FINISH, card_results
from decklore.measures.metagame.commander_trends import commander_trends
from decklore.measures.metagame.events import Events
from decklore.measures.metagame.results import commander_results, matchups
from decklore.measures.metagame.shares import commander_shares
from decklore.pipeline.accept.accepted import split_by
from decklore.pipeline.accept.packed_decks import PackedDeckFile, Shard
from decklore.pipeline.step_cache import StepRunner
from decklore.store.published.staging import Staging, labelled


def add_trends(
    staging: Staging, decks: pl.DataFrame, events: Events, catalog: Catalog, runner: StepRunner
) -> None:
    staging.insert("events", events.events)
    staging.insert("metagame", events.metagame)
    staging.insert("tournament_results", events.entries)
    staging.insert("matches", events.matches)
    formats = {format: own for (format,), own in split_by(decks, "format").items()}
    jobs = (
        (
            events.metagame.filter(pl.col("played").is_not_null(), format=format),
            events.entries.join(
                own.select("deck_id", "commander"), "deck_id", maintain_order="left"
            ),
            events.matches,
        )
        for format, own in formats.items()
    )
    for format, tables in zip(formats, runner.map(_commander_tables, jobs), strict=True):
        banned = [
            label
            for label in formats[format]["commander"].unique()
            if is_banned_commander(catalog.find_commanders(label), format)
        ]
        is_banned = pl.col("commander").is_in(pl.Series(banned, dtype=pl.String).implode())
        for table in ("commander_trends", "commander_results"):
            tables[table] = tables[table].with_columns(is_banned=is_banned)
        for table, rows in tables.items():
            staging.insert(table, labelled(rows, format=format))


def add_card_results(
    staging: Staging,
    decks: pl.DataFrame,
    lists: PackedDeckFile,
    cards: pl.DataFrame,
    events: Events,
    runner: StepRunner,
) -> None:
    facts = decks.select("deck_id", "format", "commander", "list_id")
    entries = events.entries.filter(HAS_FINISH).join(facts, "deck_id", maintain_order="left")
    formats = entries.partition_by("format", as_dict=True)
    jobs = map(lists.shard, formats.values())
    for (format,), rows in zip(formats, runner.map(_card_results, jobs), strict=True):
        staging.insert("card_results", labelled(with_names(rows, cards), format=format))


def _card_results(entries: Shard) -> pl.DataFrame:
    return card_results(entries.decks, entries.lists.plays())


def _commander_tables(format: tuple[pl.DataFrame, ...]) -> dict[str, pl.DataFrame]:
    dated, entries, matches = format
    months = commander_shares(dated, pl.col("played").dt.truncate("1mo"))
    return {
        "commander_history": months.rename({"period": "month"}).drop("effective_size"),
        "commander_trends": commander_trends(dated),
        "commander_results": commander_results(entries),
        "matchups": matchups(matches, entries),
    }
