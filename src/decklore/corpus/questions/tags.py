"""Finds the cards that have one of Scryfall's tags."""

from typing import TYPE_CHECKING

from decklore.cards.card import Card
from decklore.cards.tags import find_tag

if TYPE_CHECKING:
    from decklore.store.published.database import Database


def tagged_cards(database: "Database", name: str) -> frozenset[Card]:
    """Return the cards of a build that have the tag with this name, or a tag below it."""
    tag = find_tag(name, database.rows("select tag, aliases from tags"))
    rows = database.rows(
        "select card_id from card_tags join cards on name = card where tag = ?", [tag]
    )
    return frozenset(database.catalog.cards[card_id] for (card_id,) in rows)
