import pytest

from decklore.cards.catalog import Catalog
from decklore.cards.pages import lazy_catalog, pack_catalog, whole_catalog
from decklore.errors import InputError
from tests.handmade import make_catalog


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    cards = make_catalog(tmp_path_factory.mktemp("cards")).cards
    return Catalog.of(cards, {"Élan": "Red Spell"}, translations=[("黒の女王", "Black Queen")])


def test_pages_hold_the_whole_catalog(catalog):
    pages = pack_catalog(catalog)
    assert whole_catalog(pages.__getitem__) == catalog
    lazy = lazy_catalog(pages.__getitem__)
    assert (len(lazy.cards), lazy.cards[-1]) == (len(catalog.cards), catalog.cards[-1])
    for name in ("黒の女王", "elan", "Old, Spell", "Hot // Cold // Hot // Cold"):
        assert lazy.require(name) == catalog.require(name)
    with pytest.raises(InputError, match="Did you mean 'Black Queen'"):
        lazy.require("Black Quen")


def test_one_card_takes_at_most_two_pages(catalog):
    pages, read = pack_catalog(catalog), []
    lazy = lazy_catalog(lambda number: read.append(number) or pages[number])
    assert lazy.require("Black Queen").name == "Black Queen"
    assert 1 <= len(read) <= 2
