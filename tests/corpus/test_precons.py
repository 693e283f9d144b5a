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


def test_check_and_odds_take_a_name(cli, data):
    verdict = cli("check", "grim tidings", "--data", data, "--json").json
    assert (verdict["commanders"], verdict["size"]) == (["Black Queen"], 100)
    by_name = cli("odds", "--deck", "Grim Tidings", "land >= 3 by 3", "--data", data, "--json")
    by_size = cli("odds", "-g", "land=39", "land >= 3 by 3", "--json")
    assert by_name.json["fraction"] == by_size.json["fraction"]
    assert "Did you mean the precon" in cli("check", "Grim Tidngs", "--data", data).err


@pytest.mark.parametrize("method", ["check", "advise", "mana", "recommend"])
def test_a_method_takes_names_a_path_or_a_precon(data, tmp_path, method):
    cards = "".join(f"{copies} {name}\n" for name, copies in BOXED.items())
    (marked := tmp_path / "marked.txt").write_text(f"Commander\n1 Black Queen\n\nDeck\n{cards}")
    (unmarked := tmp_path / "unmarked.txt").write_text(f"1 Black Queen\n{cards}")
    with decklore.open(data) as corpus:

        def ask(*deck):
            answer = getattr(corpus, method)(*deck)
            return answer.rows() if method == "recommend" else answer["cards"]

        expected = ask("Black Queen", BOXED)
        assert expected
        assert ask("Grim Tidings") == ask(marked) == ask("Black Queen", unmarked) == expected
        with pytest.raises(decklore.InputError, match="Did you mean the precon"):
            ask("Grim Tidngs")
