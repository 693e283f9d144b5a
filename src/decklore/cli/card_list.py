"""The cards for the commands that need no build."""

from pathlib import Path

from decklore.cards.catalog import Catalog
from decklore.decks.combos import ComboIndex
from decklore.store.catalog import load_catalog
from decklore.store.combos import load_combos
from decklore.store.folder import DataFolder


def load_cards(data: Path, *, with_combos: bool = False) -> tuple[Catalog, ComboIndex | None]:
    """From the raw store or, where there is only a copied database, from that."""
    folder = DataFolder(data)
    if folder.raw.is_dir() or not folder.database.is_file():
        return load_catalog(folder), load_combos(folder) if with_combos else None

    # DuckDB takes longer to import than a deck takes to check.
    from decklore.corpus.corpus import Corpus

    with Corpus(data) as corpus:
        return corpus.catalog, corpus.combo_index if with_combos else None
