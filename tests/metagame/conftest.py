import pytest

from decklore.pipeline.accept.accepted import accept_decks
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from tests.handmade import store_cards


@pytest.fixture
def accept(tmp_path):
    """Store decks made of the handmade cards, and take them as far as the accepted decks."""

    def store_and_accept(decks):
        folder = DataFolder(tmp_path / "data")
        store_cards(folder)
        RawStore(folder).add(decks)
        return accept_decks(folder)

    return store_and_accept
