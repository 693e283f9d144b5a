"""Companions, chosen colours, lists without quantities and formats without decks."""

import pytest

import decklore
from decklore.decks.combos import Combo, ComboIndex
from decklore.pipeline.run import build
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from tests.handmade import FILLER, raw_deck, store_cards


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = DataFolder(tmp_path_factory.mktemp("odd"))
    store_cards(folder)
    trinkets = [dict.fromkeys(FILLER[start : start + 40], 1) for start in range(6)]
    decks = [
        *(raw_deck(f"r{n}", cards=trinkets[n] | {"Rat Swarm": 25, "Swamp": 34}) for n in (0, 1)),
        raw_deck("statue", ["Old Pal"], trinkets[2] | {"Dear Statue": 1, "Blue Spell": 1}),
        raw_deck("pairs", ["Chameleon"], trinkets[3] | {"Blue Spell": 1, "Old Spell": 1}),
        raw_deck("names", ["Orphan"], dict.fromkeys([*FILLER[:64], "Swamp"]), size=0),
    ]
    with folder.writing():
        RawStore(folder).add(decks)
    build(folder)
    return folder


@pytest.fixture(scope="module")
def odd(folder):
    with decklore.open(folder.root) as corpus:
        yield corpus


def average(corpus, commander):
    return {slot["card"]: slot["quantity"] for slot in corpus.commander(commander)["average_deck"]}


def test_an_average_deck_has_the_copies_of_an_any_number_card(odd):
    deck = average(odd, "Black Queen")
    assert (deck["Rat Swarm"], deck["Swamp"], sum(deck.values())) == (25, 34, 100)


def test_a_list_without_quantities_is_filled_with_its_basic_land(odd):
    assert average(odd, "Orphan")["Swamp"] == 35


def test_adds_keep_the_companions_condition(odd):
    free, bound = (
        set(odd.recommend(["Black Queen", *companion], limit=999)["card"])
        for companion in ([], ["Lurrus of the Dream-Den"])
    )
    assert free - bound == {"Dear Statue", "Lurrus of the Dream-Den"}


def test_a_chosen_colour_is_the_decks(odd):
    advice = odd.advise("Chameleon", ["Blue Spell"], limit=200)
    added = {add["card"] for add in advice["adds"]}
    assert (advice["identity"], advice["cuts"]) == ("U", [])
    assert "Old Pal" in added
    assert "Rat Swarm" not in added


def test_a_format_without_decks_says_so(odd, cli, folder):
    advice = odd.advise("Black Queen", {"Swamp": 40, "Rat Swarm": 59}, format="duel")
    assert (advice["format"], advice["odds"]["lands"]) == ("duel", 40)
    assert any("no duel decks" in note for note in advice["notes"])
    result = cli("commander", "Black Queen", "--format", "duel", "--data", folder.root)
    assert result.status == 1
    assert "2 in commander" in result.out
    assert cli("card", "Swamp", "--format", "duel", "--data", folder.root).status == 0


def test_a_window_says_that_it_leaves_out_undated_decks(cli, folder):
    result = cli("card", "Rat Swarm", "--since", "2020", "--data", folder.root)
    assert result.status == 1
    assert "leave out 5 undated decks" in result.out


def test_a_companions_condition_holds_in_a_brew(odd):
    brew = odd.brew("Black Queen", "Lurrus of the Dream-Den")
    assert brew["companion"] == "Lurrus of the Dream-Den"
    assert sum(brew["cards"].values()) == 100
    assert not {"Dear Statue", "Lurrus of the Dream-Den"} & brew["cards"].keys()


def test_only_the_copies_that_are_owned_are_free(odd):
    brew = odd.brew(
        "Black Queen", keep="Rat Swarm", owned=dict.fromkeys(FILLER, 1) | {"Rat Swarm": 7}
    )
    assert brew["cards"]["Rat Swarm"] == 7


def test_no_land_is_added_that_stops_a_combo(odd, monkeypatch):
    def added():
        return {
            s["add"] for s in odd.advise("Black Queen", FILLER[:99], exclude=FILLER[:3])["swaps"]
        }

    assert added() == {"Swamp"}
    pieces = {odd.catalog.require(name).card_id: 1 for name in FILLER[10:12]}
    combo = Combo("1", pieces, prerequisites=("You have no basic lands in library.",))
    monkeypatch.setattr(odd.adviser, "combos", ComboIndex.of([combo]))
    assert len(added() - {"Swamp", "Wastes"}) == 3


def test_a_card_that_makes_a_combo_with_the_companion_can_be_planned(odd, monkeypatch):
    def added():
        leaders, cards = ["Black Queen", "Lurrus of the Dream-Den"], dict.fromkeys(FILLER[:9], 1)
        return odd.advise(leaders, cards, exclude=FILLER[0])["swaps"][0]["add"]

    best = added()
    pieces = {odd.catalog.require(name).card_id: 1 for name in (best, "Lurrus of the Dream-Den")}
    monkeypatch.setattr(odd.adviser, "combos", ComboIndex.of([Combo("1", pieces)]))
    assert best not in ("Swamp", "Wastes")
    assert added() == best


def test_without_evidence_there_is_no_firm_cut(odd):
    cards = dict.fromkeys(FILLER[35:], 1) | {"Swamp": 34}
    advice = odd.advise("Black Queen", cards)
    assert (advice["cuts"], advice["swaps"]) == ([], [])
    assert len(advice["unjudged"]) == 65


def test_without_prices_nothing_is_bought(odd):
    advice = odd.advise("Black Queen", ["Trinket 1"], budget=100, bracket=2)
    assert advice["adds"] == []
    assert any("no prices" in note for note in advice["notes"])
    assert any("Commander Spellbook" in note for note in advice["notes"])
