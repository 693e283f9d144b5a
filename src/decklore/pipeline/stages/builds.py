"""The stage that finds each commander's builds, which are the variants of its decks."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from decklore.measures.commanders.builds import SETTINGS, Build, find_builds
from decklore.measures.matrix import Flags, Ints, day_numbers
from decklore.measures.themes.names import name_groups
from decklore.pipeline.accept.accepted import by_commander
from decklore.pipeline.accept.packed_decks import PackedDeckFile, PackedDecks
from decklore.pipeline.step_cache import StepRunner
from decklore.store.published.staging import Staging

_BUILDS: dict[str, Any] = {
    "format": pl.String,
    "commander": pl.String,
    "build": pl.Int32,
    "decks": pl.Int32,
    "share": pl.Float64,
    "cards": pl.List(pl.String),
}


def add_builds(
    staging: Staging,
    decks: pl.DataFrame,
    lists: PackedDeckFile,
    cards: pl.DataFrame,
    theme_cards: pl.DataFrame,
    runner: StepRunner,
) -> None:
    key, names = ["format", "commander"], cards["name"].to_list()
    is_no_precon = decks["precon"].is_null()
    decks = decks.select(*key, "identity", "deck_id", "list_id", "as_of").filter(is_no_precon)
    shards = by_commander(decks.filter(pl.len().over(key) >= SETTINGS.least_decks))
    commanders = [
        shard.group_by(key, maintain_order=True).agg("deck_id", pl.len()) for shard in shards
    ]

    def jobs() -> Iterator[tuple[PackedDecks, Ints]]:
        for shard, sizes in zip(shards, commanders, strict=True):
            packed, as_of = lists.take(shard["list_id"]), day_numbers(shard["as_of"])
            for size, end in zip(sizes["len"], sizes["len"].cum_sum(), strict=True):
                yield packed.slice(end - size, end), as_of[end - size : end]

    released, is_land = (
        day_numbers(cards["released"]),
        cards["is_land"].to_numpy(),
    )
    found = runner.cached(
        _builds, jobs(), lambda job: len(job[0]), released=released, is_land=is_land
    )
    rows, deck_ids, numbers = [], [], []
    every = (row for frame in commanders for row in frame.iter_rows())
    for (format, commander, ids, size), builds in zip(every, found, strict=True):
        for number, (card_ids, followers) in enumerate(builds, 1):
            core = [names[card_id] for card_id in card_ids]
            rows.append((format, commander, number, len(followers), len(followers) / size, core))
            deck_ids += [ids[row] for row in followers]
            numbers += [number] * len(followers)
    table = pl.DataFrame(rows, _BUILDS, orient="row")
    titles = name_groups(table["cards"].to_list(), table.select(key).rows(), theme_cards)
    staging.insert("commander_builds", table.with_columns(pl.Series("name", titles, pl.String)))
    followed = pl.DataFrame(
        [deck_ids, numbers], {"deck_id": pl.Int32, "build": pl.Int32}, orient="col"
    )
    staging.insert("deck_builds", followed.sort("deck_id"))


def _builds(decks: tuple[PackedDecks, Ints], released: Ints, is_land: Flags) -> list[Build]:
    lists, as_of = decks
    return find_builds(lists.plays(), as_of, released, is_land)
