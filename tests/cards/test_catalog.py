import bz2
import gzip
import json
import lzma
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from decklore.cards.card_list import make_cards
from decklore.cards.catalog import Catalog
from decklore.cards.mana.production import produced_mana
from decklore.cards.mtgjson import read_atomic_cards
from decklore.cards.names import name_key
from decklore.colours import IDENTITIES, IDENTITY_NAMES, parse_identity
from decklore.errors import InputError
from tests.cards.written import card, leader
from tests.handmade import face, make_catalog, write_card_files


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    aliases = {"Shiny Reskin": "red spell", "Blue Spell": "Red Spell", "Early": "Unreleased"}
    return make_catalog(tmp_path_factory.mktemp("cards"), aliases)


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("  BLACK queen ", "Black Queen"),
        ("Wraith", "Wraíth"),
        ("Hunter’s “Aim”", 'Hunter\'s "Aim"'),
        ("Hunters 'Aim'", 'Hunter\'s "Aim"'),
        ("Hot/Cold", "Hot // Cold"),
        ("Hot && Cold", "Hot // Cold"),
        ("Hot", "Hot // Cold"),
        ("Cold", "Hot // Cold"),
        ("Hot // Cold // Hot // Cold", "Hot // Cold"),
        ("Old Spell", "Old Spell"),
        ("old spell", "Old Spell"),
        ("Old, Spell", "Old, Spell"),
        ("Old Spell // Old Spell", "Old Spell"),
        ("Scholar", "Scholar // Old Spell"),
        ("A-Blue Spell", "Blue Spell"),
        ("A-Hot // A-Cold", "Hot // Cold"),
        ("SP//dr, Pilot", "SP//dr, Pilot"),
        ("________ Imp", "_____ Imp"),
        ("Unknown Reskin // Dear Statue", "Dear Statue"),
        ("Hunter&#39;s &quot;Aim&quot;", 'Hunter\'s "Aim"'),
        ("Wra&amp;iacute;th", "Wraíth"),
        ("shiny reskin", "Red Spell"),
        ("Blue Spell", "Blue Spell"),
    ],
)
def test_spellings_lead_to_the_card(catalog, spelling, name):
    assert catalog.find(spelling).name == name


@pytest.mark.parametrize("name", ["Black Quen", "", "//", "Imp", "Hot // Blue Spell", "Early"])
def test_anything_else_is_not_guessed(catalog, name):
    assert catalog.find(name) is None


@pytest.mark.parametrize("known", ["Blue Friend", "Humble Past", "Old Spell", "Cold"])
def test_an_unknown_half_is_not_dropped_where_it_may_be_a_card_or_a_face(catalog, known):
    assert catalog.find(f"Unknown // {known}") is None
    assert catalog.find(f"{known} // Unknown") is None


def test_a_near_miss_is_only_suggested(catalog):
    assert catalog.suggest("Black Quen") == "Black Queen"
    assert catalog.suggest("Pip") == "Pip, the Elder"
    assert catalog.suggest("Nothing like any card") is None
    with pytest.raises(InputError, match="Did you mean 'Black Queen'"):
        catalog.require("Black Quen")


def test_a_part_of_a_name_lists_every_match(catalog):
    assert catalog.matches("friend") == ["Black Friend", "Blue Friend"]
    assert catalog.matches("hunter") == ['Hunter\'s "Aim"']
    assert catalog.matches("the el") == catalog.matches("") == []
    assert catalog.matches("blue") == ["Blue Friend", "Blue Spell"]
    assert catalog.matches("blue", leading=True) == ["Blue Friend"]
    with pytest.raises(InputError, match=r"these\? Trinket 0; .*; and 40 more\.$"):
        catalog.require("trinket")


def test_an_unplayable_card_does_not_take_a_commanders_short_name():
    avatar = card("Vanguard", name="Urzu", commander_legality="not_legal")
    cards = [avatar, leader("U", name="Urzu, Tinkerer"), leader("W", name="Urzu, Prince")]
    catalog = Catalog.of([replace(one, card_id=number) for number, one in enumerate(cards)])
    assert catalog.require("urzu").name == "Urzu"
    with pytest.raises(InputError, match="Urzu, Tinkerer; Urzu, Prince"):
        catalog.require_commanders("urzu")


@pytest.mark.parametrize("joint", [" // ", " / ", " + ", " && ", " &amp; "])
def test_two_partners_in_one_string(catalog, joint):
    found = catalog.find_commanders(f"Hot // Cold{joint}SP//dr, Pilot")
    assert [card.name for card in found] == ["Hot // Cold", "SP//dr, Pilot"]
    assert len(catalog.find_commanders("Hot // Cold")) == 1


@given(st.text(st.characters(max_codepoint=0x2FFF)))
def test_any_text_gives_a_card_or_none(catalog, text):
    assert catalog.find(text) in [None, *catalog.cards]
    assert name_key(f" {text}, ") == name_key(text)


def test_card_facts(catalog):
    names = [card.name for card in catalog.cards]
    assert names == sorted(names)
    assert not {"A-Blue Spell", "Old Spell // Old Spell"} & set(names)
    assert catalog.find("New Toy").released == date(2025, 6, 1)
    assert not catalog.find("Melded Horror").can_lead
    assert catalog.find("Melded Horror").is_banned("commander")


@pytest.mark.parametrize(
    ("text", "types", "subtypes", "mana"),
    [
        ("", ["Land"], ["Island", "Swamp"], "UB"),
        ("{T}: Add {C}.\n{T}: Add {R} or {W}.", ["Land"], [], "WRC"),
        ("{T}: Add one mana of any color.", ["Artifact"], [], "WUBRG"),
        (
            "{T}: Search your library for a Plains card, put it onto the battlefield.",
            ["Land"],
            [],
            "W",
        ),
        ('Create a token with "{T}: Add {G}."', ["Sorcery"], [], ""),
    ],
)
def test_produced_mana(text, types, subtypes, mana):
    assert produced_mana(text, types, subtypes) == mana


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, bz2.compress, bytes])
def test_card_lists_are_read_whole_or_refused(tmp_path, pack):
    plain, _ = write_card_files(tmp_path)
    packed = tmp_path / "packed"
    packed.write_bytes(pack(plain.read_bytes()))
    assert read_atomic_cards(packed) == read_atomic_cards(plain)
    packed.write_bytes(packed.read_bytes()[:-40])
    with pytest.raises(InputError, match=r"packed.*again"):
        read_atomic_cards(packed)


def test_identities_parse_from_letters_and_names():
    for identity in IDENTITIES:
        assert parse_identity(identity[::-1].lower()) == identity
        assert parse_identity(IDENTITY_NAMES[identity].upper()) == identity
    with pytest.raises(InputError, match="not a colour identity"):
        parse_identity("BX")


@pytest.mark.parametrize(
    ("typed", "identity"),
    [("B/U", "UB"), ("{U}{B}", "UB"), ("mono black", "B"), ("Blue", "U"), ("mono-g", "G"),
     ("colorless", "C"), ("five color", "WUBRG")],
)  # fmt: skip
def test_identities_as_players_type_them(typed, identity):
    assert parse_identity(typed) == identity


def test_a_null_in_one_card_does_not_spoil_the_list(tmp_path):
    nulls = dict.fromkeys(["type", "layout", "manaValue"])
    nulls |= {"legalities": {"commander": "Legal", "duel": None}, "identifiers": {"mcmId": None}}
    path = tmp_path / "AtomicCards.json"
    path.write_text(json.dumps({"data": {"Odd": [face("Odd") | nulls]}}))
    [card] = make_cards(read_atomic_cards(path), [])
    assert (card.type_line, card.layout, card.mana_value) == ("", "normal", 0)
    assert (card.commander_legality, card.duel_legality) == ("legal", "not_legal")
