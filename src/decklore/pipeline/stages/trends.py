"""The build steps for the metagame: events, results, trends and commanders' builds."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from decklore.decks.rules import is_banned_commander
from decklore.measures.commanders.builds import SETTINGS, Build, find_builds
from decklore.measures.matrix import Flags, Ints, day_numbers
from decklore.measures.metagame.commander_trends import commander_trends
from decklore.measures.metagame.results import commander_results
from decklore.measures.metagame.shares import commander_shares
from decklore.pipeline.accept.accepted import Accepted, by_commander
from decklore.pipeline.accept.packed_decks import Lists
from decklore.pipeline.step_cache import StepRunner
from decklore.store.published.publish import Staging, labelled

_BUILDS: dict[str, Any] = {
    "format": pl.String,
    "commander": pl.String,
    "build": pl.Int32,
    "decks": pl.Int32,
    "share": pl.Float64,
    "cards": pl.List(pl.String),
}


def add_trends(staging: Staging, accepted: Accepted, runner: StepRunner) -> None:
    events = accepted.events
    staging.insert("events", events.events)
    staging.insert("metagame", events.metagame)
    staging.insert("tournament_results", events.entries)
    formats = {format: decks for (format,), decks in accepted.runs("format").items()}
    jobs = (
        (
            events.metagame.filter(pl.col("played").is_not_null(), format=format),
            events.entries.join(
                decks.select("deck_id", "commander"), "deck_id", maintain_order="left"
            ),
        )
        for format, decks in formats.items()
    )
    for format, tables in zip(formats, runner.map(_commander_tables, jobs), strict=True):
        banned = [
            label
            for label in formats[format]["commander"].unique()
            if is_banned_commander(accepted.catalog.find_commanders(label), format)
        ]
        is_banned = pl.col("commander").is_in(pl.Series(banned, dtype=pl.String).implode())
        for table in ("commander_trends", "commander_results"):
            tables[table] = tables[table].with_columns(is_banned=is_banned)
        for table, rows in tables.items():
            staging.insert(table, labelled(rows, format=format))


def add_builds(staging: Staging, accepted: Accepted, runner: StepRunner) -> None:
    key, names = ["format", "commander"], accepted.cards["name"].to_list()
    decks = accepted.decks.select(*key, "identity", "deck_id", "list_id", "as_of")
    decks = decks.filter(accepted.decks["precon"].is_null())
    shards = by_commander(decks.filter(pl.len().over(key) >= SETTINGS.least_decks))
    commanders = [
        shard.group_by(key, maintain_order=True).agg("deck_id", pl.len()) for shard in shards
    ]

    def jobs() -> Iterator[tuple[Lists, Ints]]:
        for shard, sizes in zip(shards, commanders, strict=True):
            lists, as_of = accepted.lists.take(shard["list_id"]), day_numbers(shard["as_of"])
            for size, end in zip(sizes["len"], sizes["len"].cum_sum(), strict=True):
                yield lists.run(end - size, end), as_of[end - size : end]

    released, is_land = (
        day_numbers(accepted.cards["released"]),
        accepted.cards["is_land"].to_numpy(),
    )
    found = runner.cached(
        _builds, jobs(), lambda job: len(job[0]), released=released, is_land=is_land
    )
    rows, deck_ids, numbers = [], [], []
    every = (row for frame in commanders for row in frame.iter_rows())
    for (format, commander, ids, size), builds in zip(every, found, strict=True):
        for number, (card_ids, followers) in enumerate(builds, 1):
            cards = [names[card_id] for card_id in card_ids]
            rows.append((format, commander, number, len(followers), len(followers) / size, cards))
            deck_ids += [ids[row] for row in followers]
            numbers += [number] * len(followers)
    staging.insert("commander_builds", pl.DataFrame(rows, _BUILDS, orient="row"))
    followed = pl.DataFrame(
        [deck_ids, numbers], {"deck_id": pl.Int32, "build": pl.Int32}, orient="col"
    )
    staging.insert("deck_builds", followed.sort("deck_id"))


def _builds(decks: tuple[Lists, Ints], released: Ints, is_land: Flags) -> list[Build]:
    lists, as_of = decks
    return find_builds(lists.plays(), as_of, released, is_land)


def _commander_tables(format: tuple[pl.DataFrame, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    dated, entries = format
    months = commander_shares(dated, pl.col("played").dt.truncate("1mo"))
    return {
        "commander_history": months.rename({"period": "month"}).drop("effective_size"),
        "commander_trends": commander_trends(dated),
        "commander_results": commander_results(entries),
    }
