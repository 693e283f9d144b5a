"""The themes of a deck that is not stored. It is apart from `themes`, since it loads numpy."""

from typing import TYPE_CHECKING

from decklore.decks.rules import Deck
from decklore.decks.theme_share import ThemeShare
from decklore.measures.themes.follow import ThemeSpells, themes_of_spells

if TYPE_CHECKING:
    from decklore.store.published.database import Database

ThemeWeights = dict[str, dict[str, float]]
"""For each theme, in the order of their names, the weight of each of its cards by name."""


def theme_weights(database: "Database") -> ThemeWeights:
    rows = database.rows(
        "select theme, list(card), list(weight) from theme_cards group by theme order by theme"
    )
    return {theme: dict(zip(cards, weights, strict=True)) for theme, cards, weights in rows}


def deck_themes(weights: ThemeWeights, deck: Deck) -> list[ThemeShare]:
    """Find the themes that any deck follows, as the build does for the stored ones."""
    spells = {card.name: card.card_id for card in deck.library if not card.is_land}
    rows = [
        (number, spells[name], cards[name])
        for number, cards in enumerate(weights.values())
        for name in cards.keys() & spells.keys()
    ]
    if not rows:
        return []
    names, found = list(weights), themes_of_spells(ThemeSpells(*zip(*rows, strict=True)))
    return [
        ThemeShare(names[number], float(share))
        for number, share in zip(found.theme, found.share, strict=True)
    ]
