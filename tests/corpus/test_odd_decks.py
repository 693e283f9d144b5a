"""Companions, chosen colours, lists without quantities and formats without decks."""

import pytest
from msgspec.structs import replace

import decklore
from decklore.advice.swaps import _is_untapped_source
from decklore.decks.brackets import barred_effect
from decklore.pipeline.run import build
from decklore.store.database import Database
from decklore.store.folder import DataFolder
from decklore.store.raw import RawStore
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
    assert free - bound == {"Dear Statue"}


def test_a_chosen_colour_is_the_decks(odd):
    advice = odd.advise("Chameleon", ["Blue Spell"], limit=200)
    added = {add["card"] for add in advice["adds"]}
    assert (advice["identity"], advice["cuts"]) == ("U", [])
    assert "Old Pal" in added
    assert "Rat Swarm" not in added


def test_a_format_without_decks_says_so(odd, cli, folder):
    advice = odd.advise("Black Queen", {"Swamp": 40, "Rat Swarm": 59}, format="duel")
    assert (advice["adds"], advice["counts"], advice["odds"]["lands"]) == ([], [], 40)
    assert "no duel decks" in advice["notes"][0]
    result = cli("commander", "Black Queen", "--format", "duel", "--data", folder.root)
    assert result.status == 1
    assert "2 in commander" in result.out
    assert cli("card", "Swamp", "--format", "duel", "--data", folder.root).status == 0


def test_a_window_says_that_it_leaves_out_undated_decks(cli, folder):
    result = cli("card", "Rat Swarm", "--since", "2020", "--data", folder.root)
    assert result.status == 1
    assert "leave out 5 undated decks" in result.out


@pytest.mark.parametrize(
    ("text", "highest_barred"),
    [
        ("Destroy all lands.", 3),
        ("Exile all artifacts, creatures, and lands.", 3),
        ("Nonbasic lands don't untap during their controllers' untap steps.", 3),
        ("Target player takes an extra turn after this one.", 1),
        ("Destroy all permanents except for artifacts and lands.", 0),
        ("Return all lands you control to their owner's hand.", 0),
        ("If an opponent would take an extra turn, they skip it instead.", 0),
    ],
)
def test_what_a_bracket_bars(folder, text, highest_barred):
    with Database(folder) as database:
        card = replace(database.catalog.require("Old Spell"), rules_text=text)
    barred = [bracket for bracket in range(1, 6) if barred_effect(card, bracket)]
    assert barred == list(range(1, highest_barred + 1))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("({T}: Add {U} or {B}.)", True),
        ("This land enters tapped unless you control a Swamp.\n{T}: Add {U} or {B}.", True),
        ("This land enters tapped.\n{T}: Add {U} or {B}.", False),
        ("{T}: Add {C}.\n{1}, {T}: Add one mana of any color.", False),
        ("{T}: Add one mana of any color. Spend this mana only on Elves.", False),
    ],
)
def test_which_lands_may_replace_a_tapped_one(folder, text, expected):
    with Database(folder) as database:
        assert (
            _is_untapped_source(replace(database.catalog.require("Swamp"), rules_text=text))
            == expected
        )
