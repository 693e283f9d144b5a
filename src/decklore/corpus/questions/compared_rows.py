"""Names the rows of a comparison, and marks the changes that a ban or a new set may explain."""

from collections.abc import Callable
from datetime import date

import polars as pl

from decklore.cards.card import Card
from decklore.cards.catalog import Catalog
from decklore.decks.rules import is_banned_commander
from decklore.measures.metagame.compare import Changes, Side, compare


def compared_rows(catalog: Catalog, format: str, before: Side, after: Side) -> Changes:
    """Compare two sides, and give each row a `name`, `is_banned` and `is_new`.

    A card or commander is new if most of the entries `before` are older than it. Basic lands are
    left out.
    """
    commanders, cards, themes = compare(before, after)
    days = before.entries["played"].drop_nulls().sort()
    middle_day = days[len(days) // 2] if len(days) else date.max

    def is_new(members: list[Card]) -> bool:
        return any(card.released is not None and card.released > middle_day for card in members)

    def named(
        rows: pl.DataFrame,
        names: list[str],
        members: list[list[Card]],
        is_banned: Callable[[list[Card]], bool],
    ) -> pl.DataFrame:
        return rows.select(
            pl.Series("name", names, pl.String),
            pl.exclude("commander", "card_id", "theme"),
            pl.Series("is_banned", map(is_banned, members), pl.Boolean),
            pl.Series("is_new", map(is_new, members), pl.Boolean),
        )

    basic_ids = [card_id for card_id in cards["card_id"] if catalog.cards[card_id].is_basic]
    cards = cards.filter(~pl.col("card_id").is_in(basic_ids))
    played = [catalog.cards[card_id] for card_id in cards["card_id"]]
    labels = commanders["commander"].to_list()
    return Changes(
        named(
            commanders,
            labels,
            [list(catalog.find_commanders(label)) for label in labels],
            lambda leaders: is_banned_commander(leaders, format),
        ),
        named(
            cards,
            [card.name for card in played],
            [[card] for card in played],
            lambda one: one[0].is_banned(format),
        ),
        named(themes, themes["theme"].to_list(), [[]] * themes.height, lambda _: False),
    )
