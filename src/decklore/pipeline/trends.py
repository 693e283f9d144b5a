"""The build step for trends and for commanders' distinct builds."""

import polars as pl

from decklore.cards.frame import with_names
from decklore.measures.builds import LEAST_BUILD_DECKS, find_builds
from decklore.measures.matrix import DeckMatrix, day_numbers
from decklore.measures.trends import card_history, card_trends
from decklore.pipeline.accepted import Accepted
from decklore.store.publish import Staging

_BUILDS: dict[str, pl.DataType] = {
    "commander": pl.String(),
    "build": pl.Int32(),
    "decks": pl.Int32(),
    "share": pl.Float64(),
    "cards": pl.List(pl.String),
}


def add_trends(staging: Staging, accepted: Accepted) -> None:
    cards = accepted.cards
    for format, decks in accepted.by_format().items():
        history = card_history(decks, cards)
        for table, rows in (
            ("card_history", with_names(history, cards)),
            ("card_trends", with_names(card_trends(history), cards)),
            ("commander_builds", _builds(decks, cards)),
        ):
            staging.insert(table, rows.with_columns(format=pl.repeat(format, pl.len())))


def _builds(decks: DeckMatrix, cards: pl.DataFrame) -> pl.DataFrame:
    names, is_land = cards["name"].to_numpy(), cards["is_land"].to_numpy()
    as_of = day_numbers(decks.decks["as_of"])
    commanders = (
        decks.decks.with_row_index("row")
        .filter(pl.col("precon").is_null())
        .group_by("commander", maintain_order=True)
        .agg("row")
        .filter(pl.col("row").list.len() >= LEAST_BUILD_DECKS)
    )
    builds = [
        (commander, build, followers, followers / len(rows), core)
        for commander, rows in commanders.iter_rows()
        for build, (core, followers) in enumerate(
            find_builds(decks.plays[rows], as_of[rows], names, is_land), 1
        )
    ]
    return pl.DataFrame(builds, _BUILDS, orient="row")
