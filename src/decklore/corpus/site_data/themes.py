"""Gathers the data for the map of themes, their pages, and the lists of them on other pages."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import polars as pl
from msgspec.structs import asdict

from decklore.colours import IDENTITIES
from decklore.corpus.questions.themes import ListedTheme, theme_graph, themes_by_identity
from decklore.corpus.site_data.parts import Part, Table
from decklore.resources import query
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
        return [asdict(each) for each in self._listed[identity] if each.share or not identity]

    @cached_property
    def _listed(self) -> dict[str | None, list[ListedTheme]]:
        return themes_by_identity(self._database, [None, *IDENTITIES])

    def graph(self) -> "Graph":
        return theme_graph(self._database)

    def parts(self) -> dict[str, Part]:
        return {"lists": Part(self._tables, 4)}

    def _tables(self, theme: str | None) -> Iterator[Table]:
        """Describe themes by their cards and commanders, which their pages narrow by colour."""
        database, asked = self._database, {"theme": theme}
        whole = asked | {"identities": list(IDENTITIES), "limit": _EVERY_ROW}
        yield Table(database.frame(query("theme_facts"), asked))
        cards = database.frame(query("theme_cards"), whole)
        yield Table(cards.select("theme", "card", "weight"), "theme_cards")
        # A commander without decks of its own adds nothing, and may be missing from the index.
        followers = database.frame(query("theme_commanders"), whole).filter(pl.col("decks") > 0)
        yield Table(followers.drop("identity"), "followers")
