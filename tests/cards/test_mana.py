"""What a land gives in a deck, and what a spell needs."""

import json

import pytest

from decklore.cards.card_list import make_cards
from decklore.cards.mana.costs import costs, mana_letters, spell_turn
from decklore.cards.mana.lands import ALWAYS, Condition, enters_tapped, untapped_if
from decklore.cards.mana.production import produced_mana
from decklore.cards.mtgjson import read_atomic_cards
from tests.cards.written import (
    FOREST,
    ISLAND,
    PLAINS,
    SWAMP,
    card,
    deck,
    fetch,
    land,
    leader,
    spell,
)
from tests.handmade import face

ANY = "{T}: Add one mana of any color"
TOWER = land(f"{ANY} in your commander's color identity.")
GRAVE = land("", "Land — Island Swamp")
ELF, WIZARD = spell("{G}", "Creature — Elf"), spell("{U}", "Creature — Wizard")
POOL = land("{T}: Add one mana of any type that a land you control could produce.")
TAINTED = land("{T}: Add {C}.\n{T}: Add {B} or {G}. Activate only if you control a Swamp.")
VERGE = land(
    "This land enters tapped.\n{T}: Add {C}.\n{2}, {T}, Sacrifice this land: Search your library "
    "for a Forest card and a Plains card, put them onto the battlefield tapped, then shuffle."
)


@pytest.mark.parametrize(
    ("source", "beside", "mana"),
    [
        (GRAVE, [], "UB"),
        (land("Each land is a Swamp in addition to its other land types."), [], "B"),
        (land("As this land enters, choose a basic land type.\nIt is that type."), [], "WUBRG"),
        (fetch("a Plains or Swamp card"), [GRAVE, ISLAND], "UB"),
        (fetch("a Plains or Swamp card"), [ISLAND, FOREST], ""),
        (fetch("a basic land card"), [GRAVE, FOREST], "G"),
        (fetch("a basic Island or Swamp card"), [GRAVE, SWAMP], "B"),
        (fetch("a Gate card"), [land("{T}: Add {R} or {W}.", "Land — Gate"), FOREST], "WR"),
        (fetch("a land card"), [fetch("a Forest card")], ""),
        (VERGE, [PLAINS, ISLAND], "WC"),
        (POOL, [PLAINS, GRAVE], "WUB"),
        (POOL, [], ""),
        (TAINTED, [GRAVE], "BGC"),
        (TAINTED, [FOREST], "C"),
        (land("{T}: Add {C}.\n{W/U}, {T}: Add {W}{W}, {W}{U}, or {U}{U}."), [], "WUC"),
        (land("{T}: Target creature can't block."), [], ""),
        (land('{T}: Add {C}.\nOther Caves you control have "' + ANY + '."'), [], "C"),
        (card("Creature — Sliver", f'All Slivers have "{ANY}."'), [], "WUBRG"),
        (card("Sorcery", 'Create a token. It has "Sacrifice this token: Add {C}."'), [], ""),
    ],
)
def test_what_a_source_gives_depends_on_the_deck(source, beside, mana):
    sources = deck(leader("WUBRG"), [source, *beside]).sources
    assert sources.gives(source) == sources.source_of(source) == mana


@pytest.mark.parametrize(("identity", "mana"), [("U", "U"), ("WBG", "WBG"), ("C", "")])
def test_a_tower_gives_the_commanders_colours(identity, mana):
    assert deck(leader(identity), [TOWER]).sources.gives(TOWER) == mana


@pytest.mark.parametrize(
    "text",
    [
        f"{{T}}: Add {{C}}.\n{{1}}, {ANY}.",
        "{T}: Add {C}.\n{T}, Sacrifice this land: Add one mana of any color.",
        "{T}: Add {C}.\n{4}, {T}, Sacrifice this land: Search your library for a basic land card, "
        "put it onto the battlefield, then shuffle.",
    ],
)
def test_mana_at_a_price_is_given_but_pays_for_no_spell_on_its_turn(text):
    source = land(text)
    sources = deck(leader("G"), [source, FOREST]).sources
    assert ("G" in sources.gives(source), sources.source_of(source)) == (True, "C")


def test_restricted_mana_is_a_source_of_the_colours_that_it_mostly_pays_for():
    cave = land(f"{ANY}. Spend this mana only to cast a creature spell.")
    cards = [cave, ELF, WIZARD, spell("{U}"), spell("{U}{U}"), ISLAND]
    assert deck(leader("UG"), cards).sources.counts() == {"U": 1, "G": 1}


def test_colourless_is_counted_where_a_spell_needs_it():
    lands = {land("{T}: Add {C}."): 2, ISLAND: 9}
    assert deck(leader("U"), lands).sources.counts() == {"U": 9}
    assert deck(leader("U"), lands | {spell("{3}{C}"): 1}).sources.counts() == {"U": 9, "C": 2}


def test_mtgjson_settles_the_colours_of_abilities_but_not_of_fetching(tmp_path):
    faces = [
        face("Odd", "Land", text="{T}: Add mana equal to its cost.", cost="", producedMana=["R"]),
        face("Shy", "Land", text=f"{ANY}.", cost="", producedMana=["G", "U"]),
        face("Verge", "Land", text=VERGE.rules_text, cost="", producedMana=["C"]),
    ]
    path = tmp_path / "AtomicCards.json"
    path.write_text(json.dumps({"data": {one["name"]: [one] for one in faces}}))
    cards = make_cards(read_atomic_cards(path), [])
    sources = deck(leader("WUBRG"), [*cards, PLAINS]).sources
    assert list(map(sources.source_of, cards)) == ["R", "UG", "WC"]


@pytest.mark.parametrize(
    ("text", "listed", "produces"),
    [
        (f'Gift a Treasure (It\'s an artifact with "{ANY}.")', "WUBRG", ""),
        ('Enchanted creature is a Citizen with no abilities and "{T}: Add {C}".', "C", ""),
        ("Firebending 2 (Whenever this creature attacks, add {R}{R}.)", "R", ""),
        ("Exile this Saga, then return it to the battlefield transformed.", "WUBRG", ""),
        ("{T}: Add {C}.\n{2}, {T}: Create a Treasure token.", "WUBRGC", "C"),
    ],
)
def test_listed_mana_counts_only_where_the_text_gives_it_to_the_owner(text, listed, produces):
    assert produced_mana(text, ["Artifact"], [], list(listed)) == produces


@pytest.mark.parametrize(
    ("source", "tapped"),
    [
        (GRAVE, "never"),
        (VERGE, "always"),
        (land("This land enters tapped unless you control a Forest."), "sometimes"),
        (land("You may pay 2 life. If you don't, it enters tapped."), "sometimes"),
        (fetch("a Forest card"), "never"),
        (
            land("{T}: Search your library for a land, put it onto the battlefield tapped."),
            "always",
        ),
        (card("Instant // Land", "\n//\nThis land enters tapped.", layout="modal_dfc"), "always"),
    ],
)
def test_entering_tapped(source, tapped):
    assert enters_tapped(source) == tapped


UNLESS = "This land enters tapped unless"


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("This land enters tapped.", []),
        ("You may pay 2 life. If you don't, it enters tapped.", [ALWAYS]),
        (f"{UNLESS} you control a Swamp or a Forest.", [Condition("swamp or a forest")]),
        (f"{UNLESS} you control two or more basic lands.", [Condition("basic lands", 2)]),
        (f"{UNLESS} you control two or fewer other lands.", [Condition("lands", 0, 2)]),
        (f"{UNLESS} a player has 13 or less life.", []),
        (
            "You may reveal an Elf card from your hand. If you don't, this land enters tapped.",
            [Condition("an elf", zone="hand")],
        ),
    ],
)
def test_the_conditions_for_entering_untapped(text, conditions):
    assert list(untapped_if(land(text))) == conditions


def test_a_land_that_needs_two_opponents_is_always_tapped_in_a_duel():
    bond = land(f"{UNLESS} you have two or more opponents.")
    assert (enters_tapped(bond), untapped_if(bond)) == ("sometimes", (ALWAYS,))
    assert (enters_tapped(bond, "duel"), untapped_if(bond, "duel")) == ("always", ())


TWO_FACES = {"type_line": "Sorcery // Sorcery", "text": "\n//\n"}


@pytest.mark.parametrize(
    ("cast", "turn", "faces"),
    [
        (spell("{R/W}{R/W}{R/W}"), 3, ["WR WR WR"]),
        (spell("{1}{B/P}{B/P}"), 3, ["WUBRGC"]),
        (spell("{G/U/P}{C}"), 2, ["C"]),
        (spell("{2/W}"), 2, ["WUBRGC WUBRGC"]),
        (spell("{X}{X}{R}"), 1, ["R"]),
        (spell("{0}"), 1, [""]),
        (spell("{G}{G}{G} // {U}{U}", **TWO_FACES), 2, ["U U"]),
        (spell("{R} // {U}", **TWO_FACES), 1, ["R", "U"]),
        (spell("{W}{W} // {B}", "Sorcery // Sorcery", "\n//\nAftermath"), 2, ["W W"]),
        (spell("{G}{G}", "Creature // Instant", "\n//\n", back_cost="{R}"), 1, ["R"]),
        (spell("", text="Suspend 4—{U} (Rather than cast it, pay.)"), 1, ["U"]),
        (spell("{R}{R}{R}", text="Suspend 1—{R}"), 3, ["R R R"]),
        (spell(""), None, []),
        (FOREST, None, []),
    ],
)
def test_what_a_spell_needs_and_when(cast, turn, faces):
    needs = [" ".join(map(mana_letters, cost.symbols)) for cost in costs(cast)]
    assert (spell_turn(cast), needs) == (turn, faces)


def test_a_land_knows_how_many_fetch_lands_find_it():
    fetches = [fetch("an Island or Forest card"), fetch("a Swamp card"), fetch("a basic land card")]
    sources = deck(leader("UB"), [GRAVE, ISLAND, TOWER, *fetches]).sources
    assert list(map(sources.finders, (GRAVE, ISLAND, TOWER))) == [2, 2, 0]
