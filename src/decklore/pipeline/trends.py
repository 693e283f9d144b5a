"""The build step for the metagame: events, results, trends and commanders' builds."""

import polars as pl

from decklore.cards.frame import with_names
from decklore.decks.rules import is_banned_commander
from decklore.measures.builds import find_builds
from decklore.measures.card_history import card_history
from decklore.measures.card_trends import card_trends
from decklore.measures.commander_trends import commander_trends
from decklore.measures.matrix import DeckMatrix, legal_cards
from decklore.measures.metagame import commander_shares
from decklore.measures.results import commander_results
from decklore.pipeline.accepted import Accepted
from decklore.store.publish import Staging


def add_trends(staging: Staging, accepted: Accepted) -> None:
    staging.insert("events", accepted.events.events)
    staging.insert("metagame", accepted.events.metagame)
    staging.insert("impossible_values", accepted.impossible_values)
    for format, decks in accepted.by_format().items():
        builds = find_builds(decks, accepted.cards)
        staging.insert("deck_builds", builds.followers)
        tables = {
            "commander_builds": builds.builds,
            **_card_tables(decks, accepted.cards, format),
            **_commander_tables(decks, accepted, format),
        }
        for table, rows in tables.items():
            staging.insert(table, rows.with_columns(format=pl.repeat(format, pl.len())))


def _card_tables(decks: DeckMatrix, cards: pl.DataFrame, format: str) -> dict[str, pl.DataFrame]:
    history = card_history(decks, cards)
    trends = card_trends(history)
    is_banned = pl.Series(~legal_cards(cards, format)).gather(trends["card_id"])
    return {
        "card_history": with_names(history, cards),
        "card_trends": with_names(trends.with_columns(is_banned=is_banned), cards),
    }


def _commander_tables(
    decks: DeckMatrix, accepted: Accepted, format: str
) -> dict[str, pl.DataFrame]:
    banned = [
        label
        for label in decks.decks["commander"].unique()
        if is_banned_commander(accepted.catalog.find_commanders(label), format)
    ]
    is_banned = pl.col("commander").is_in(pl.Series(banned, dtype=pl.String).implode())
    dated = accepted.events.metagame.filter(format=format).drop_nulls("played")
    months = commander_shares(dated, pl.col("played").dt.truncate("1mo"))
    entries = accepted.tournament_results.join(
        decks.decks.select("deck_id", "commander"), on="deck_id"
    )
    return {
        "commander_history": months.rename({"period": "month"}).drop("worth"),
        "commander_trends": commander_trends(dated).with_columns(is_banned=is_banned),
        "commander_results": commander_results(entries).with_columns(is_banned=is_banned),
    }
