import json
import shutil

import pytest

from decklore.decks.files.reading import read_deck
from decklore.importing import import_paths
from decklore.store.catalog import load_catalog
from decklore.store.folder import DataFolder
from tests.readers.pool import ATOMIC_CARDS


@pytest.fixture(scope="session")
def card_list(tmp_path_factory):
    path = tmp_path_factory.mktemp("cards") / "cards.json"
    path.write_text(json.dumps(ATOMIC_CARDS))
    return path


@pytest.fixture(scope="session")
def with_cards(card_list):
    """A data folder with the small card pool, only to be read."""
    folder = DataFolder(card_list.parent / "data")
    import_paths(folder, [card_list])
    return folder


@pytest.fixture(scope="session")
def catalog(with_cards):
    return load_catalog(with_cards)


@pytest.fixture
def data(with_cards, tmp_path):
    return shutil.copytree(with_cards.root, tmp_path / "data")


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("decks") / "deck"

    def write(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def read(save, catalog):
    return lambda content, *commanders: read_deck(save(content), catalog, commanders)
