"""A precon named in place of a file."""

import pytest

import decklore
from decklore.pipeline.run import build
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from tests.handmade import FILLER, raw_deck, store_cards

BOXED = dict.fromkeys(FILLER[:60], 1) | {"Swamp": 39}
USUAL = dict.fromkeys(FILLER[40:], 1) | {"Swamp": 39}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Half of the commander's decks are the precon with one card changed."""
    folder = DataFolder(tmp_path_factory.mktemp("precons"))
    store_cards(folder)
    decks = [raw_deck("BOX/Grim Tidings", cards=BOXED, source="precons")]
    for n in range(30):
        for name, cards, spare in (("boxed", BOXED, FILLER[60:]), ("own", USUAL, FILLER[:40])):
            less = {card: copies for card, copies in cards.items() if card != list(cards)[n]}
            decks.append(raw_deck(f"{name}{n}", cards=less | {spare[n]: 1}))
    with folder.writing():
        RawStore(folder).add(decks)
    build(folder)
    return folder.root


@pytest.mark.parametrize("name", ["Grim Tidings", "grim tidings", "BOX/Grim Tidings"])
def test_by_name(cli, data, name):
    mana = cli("mana", name, "--data", data, "--json").json
    assert (mana["commanders"], mana["lands"]) == (["Black Queen"], 39)


def test_a_near_miss(cli, data):
    result = cli("advise", "Grim Tidngs", "--data", data)
    assert result.status == 2
    assert "Did you mean the precon 'Grim Tidings'?" in result.err


def test_it_is_offered_what_players_chose_and_not_more_of_the_box(data):
    with decklore.open(data) as corpus:
        advice = corpus.advise("Black Queen", BOXED)
    assert {add["card"] for add in advice["adds"]} <= {*FILLER[60:]}
    assert advice["adds"][0]["score"] > 0.5
    assert len(advice["swaps"]) == 10
    assert {swap["cut"] for swap in advice["swaps"]} <= {*FILLER[:40]}
