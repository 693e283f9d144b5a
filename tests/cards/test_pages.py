import pytest

from decklore.cards.catalog import Catalog
from decklore.cards.pages import Unpacked, lazy_catalog, pack, pack_catalog, whole_catalog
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


@pytest.mark.parametrize("length", [0, 1, 16, 17, 48])
def test_a_packed_list_reads_back(length):
    numbers = Unpacked(pack(list(range(length))), int)
    assert (list(numbers), len(numbers)) == (list(range(length)), length)


def test_translations_are_read_only_for_a_name_that_is_not_found(catalog):
    parts, read = pack_catalog(catalog), []
    lazy = lazy_catalog(lambda number: read.append(number) or parts[number])
    assert (lazy.require("Black Queen").name, read) == ("Black Queen", [0])
    assert (lazy.find("Nobody"), read) == (None, [0, 1])
