"""The cards, combos and deck for `check`, `goldfish` and `odds --deck`, which need no build."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from decklore.cards.card import Card
from decklore.cards.catalog import Catalog
from decklore.codec import decode
from decklore.corpus.deck_argument import open_deck
from decklore.corpus.questions.precons import Precon, UnknownPreconError, find_precon
from decklore.corpus.questions.tags import tagged_cards
from decklore.decks.combos import ComboIndex
from decklore.decks.files.reading import DeckFile
from decklore.decks.rules import Deck
from decklore.decks.theme_share import ThemeShare
from decklore.store.cache import cached
from decklore.store.catalog import load_catalog
from decklore.store.combos import load_combos
from decklore.store.folder import DataFolder

if TYPE_CHECKING:
    from decklore.store.published.database import Database


class CardList:
    """Reads from the raw store or, where there is only a copied database, from that database."""

    def __init__(self, data: Path) -> None:
        self._folder = folder = DataFolder(data)
        self._copy = None
        if not folder.raw.is_dir() and folder.database.is_file():
            from decklore.store.published.database import Database

            self._copy = Database(folder)

    @cached_property
    def catalog(self) -> Catalog:
        if self._copy:
            return self._copy.catalog
        return load_catalog(self._folder, self._most_played_first)

    def combos(self) -> ComboIndex | None:
        return load_combo_index(self._copy) if self._copy else load_combos(self._folder)

    def tagged(self, name: str) -> frozenset[Card]:
        """Return the cards that have one of Scryfall's tags."""
        if self._copy:
            return tagged_cards(self._copy, name)
        # This imports polars, which a question without a tag must not wait for.
        from decklore.store.tags import load_tagged

        return load_tagged(self._folder, self.catalog, name)

    def open_deck(self, path: Path, commanders: Sequence[str]) -> DeckFile:
        """Read a deck file, or the precon that `path` names. Only a build knows the precons."""
        return open_deck(path, self.catalog, self._find_precon, commanders)

    def themes(self, deck: Deck) -> list[ThemeShare]:
        """Find a deck's themes. Only a build knows them."""
        if not self._folder.database.is_file():
            return []
        from decklore.corpus.questions.deck_themes import ThemeWeights, deck_themes, theme_weights

        def read_weights() -> ThemeWeights:
            with self._last_build() as database:
                return theme_weights(database) if database else {}

        if self._copy:
            return deck_themes(theme_weights(self._copy), deck)
        status = self._folder.database.stat()
        build = status.st_ino, status.st_size, status.st_mtime_ns
        return deck_themes(cached(self._folder, "themes", build, ThemeWeights, read_weights), deck)

    def precon_paces(self) -> list[float]:
        """Return how fast each precon is in a goldfish, or nothing without a build."""
        from decklore.corpus.questions.goldfish import precon_paces

        with self._last_build() as database:
            return precon_paces(database)

    def _last_build(self) -> AbstractContextManager["Database | None"]:
        # Most questions here need nothing of the build, and do not wait for DuckDB.
        from decklore.store.published.database import last_build

        return last_build(self._folder)

    def _find_precon(self, name: str) -> Precon:
        with self._last_build() as database:
            if database is None:
                raise UnknownPreconError(name, "Check the path. Precons need `decklore build`.")
            return find_precon(database, name)

    def _most_played_first(self, cards: list[str], leading: bool) -> list[str]:
        """Sort suggestions for a misspelt name by play. Without a build, keep their order."""
        with self._last_build() as database:
            if database:
                return database.most_played_first(cards, leading)
        return cards


def load_combo_index(database: "Database") -> ComboIndex | None:
    """Return a build's combos, or None if it had no download from Commander Spellbook."""
    rows = database.rows("select content from internal.combo_index")
    return decode(rows[0][0], ComboIndex) if rows else None
