"""The cards for the commands that need no build."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from decklore.cards.catalog import Catalog
from decklore.decks.combos import ComboIndex
from decklore.errors import InputError
from decklore.store.catalog import open_catalog
from decklore.store.combos import load_combos
from decklore.store.folder import DataFolder


def load_cards(data: Path, *, with_combos: bool = False) -> tuple[Catalog, ComboIndex | None]:
    """From the raw store or, where there is only a copied database, from that."""
    folder = DataFolder(data)
    if folder.raw.is_dir() or not folder.database.is_file():
        catalog = open_catalog(folder, partial(_most_played_first, folder))
        return catalog, load_combos(folder) if with_combos else None

    # DuckDB takes longer to import than a deck takes to check.
    from decklore.corpus.combos import load_combo_index
    from decklore.store.published.database import Database

    database = Database(folder)
    return database.catalog, load_combo_index(database) if with_combos else None


def _most_played_first(folder: DataFolder, cards: list[str], leading: bool) -> list[str]:
    """In the order given, if there is no build to ask."""
    if folder.database.is_file():
        from decklore.store.published.database import last_build

        with last_build(folder) as database, suppress(InputError):
            return database.most_played_first(cards, leading) if database else cards
    return cards
