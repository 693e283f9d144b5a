"""The themes of a deck that is not stored. It is apart from `themes`, since it loads scipy."""

import numpy as np
from scipy.sparse import csr_array

from decklore.decks.rules import Deck
from decklore.decks.verdict import ThemeShare
from decklore.measures.themes.follow import ThemeSpells, followed_themes
from decklore.store.published.database import Database


def deck_themes(database: Database, deck: Deck) -> list[ThemeShare]:
    """Find the themes that any deck follows, as the build does for the stored ones."""
    rows = database.rows(
        "select theme, card_id, weight from theme_cards join cards on name = card "
        "where not is_land and card in (select unnest(?::varchar[]))",
        [[card.name for card in deck.library]],
    )
    if not rows:
        return []
    themes, card_ids, weights = zip(*rows, strict=True)
    names, numbers = np.unique(themes, return_inverse=True)
    picks = csr_array(np.ones((1, max(card_ids) + 1), np.float32))
    found = followed_themes(picks, ThemeSpells(numbers, card_ids, weights))
    return [
        ThemeShare(str(names[number]), float(share))
        for number, share in zip(found.theme, found.share, strict=True)
    ]
