"""Gathers the data for the map of themes, their pages, and the lists of them on other pages."""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict

from decklore.corpus.questions.themes import listed_themes, theme_graph, theme_profile
from decklore.store.published.database import Database

if TYPE_CHECKING:
    from decklore.measures.pairs.graph import Graph

_EVERY_ROW = 1_000_000
_FOLLOWERS = """
    select theme, coalesce(round(sum(commander_themes.share * decks)), 0)::bigint
    from themes
    left join commander_themes using (theme)
    group by theme
    order by theme
"""
_CARD_THEMES = """
    select card, theme, round(weight, 2) from theme_cards where $card is null or card = $card
    order by weight desc, theme
"""


class ThemePages:
    def __init__(self, database: Database) -> None:
        self._database = database

    @cached_property
    def decks(self) -> dict[str, int]:
        """Return every theme by name, with the decks that its commanders' shares add up to."""
        return dict(self._database.rows(_FOLLOWERS))

    def words(self) -> dict[str, list[str]]:
        """Return the words that stand for each theme, as the commands understand them."""
        words = "select theme, word from internal.theme_words order by rank"
        return self._database.grouped(str, words)

    def listed(self, identity: str | None = None) -> list[dict[str, Any]]:
        """List the themes of an identity's decks, or of all decks, the most played first."""
        return list(map(asdict, listed_themes(self._database, identity))) if self.decks else []

    def graph(self) -> "Graph":
        return theme_graph(self._database)

    def of_cards(self, card: str | None) -> defaultdict[str, list[tuple[str, float]]]:
        """Return the themes of `card`, or of every card if it is None, each with its weight."""
        return self._database.grouped(lambda *row: row, _CARD_THEMES, {"card": card})

    def profile(self, theme: str) -> dict[str, Any]:
        """Describe a theme by its cards and commanders, which its page narrows by colour."""
        found = asdict(theme_profile(self._database, theme, None, _EVERY_ROW))
        found["theme_cards"] = found.pop("cards")
        # A commander without decks of its own adds nothing, and may be missing from the index.
        found["followers"] = [each for each in found.pop("commanders") if each.decks]
        return found
