import msgspec
import pytest

from decklore.decks import rules
from decklore.decks.commanders import commander_problem
from decklore.decks.companions import ways_to_comply
from tests.handmade import COMPANION, make_catalog


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    return make_catalog(tmp_path_factory.mktemp("cards"))


@pytest.mark.parametrize(
    ("names", "legal"),
    [
        (["Black Queen"], True),
        (["Blue Friend"], True),
        (["Blue Friend", "Black Friend"], True),
        (["Pip, the Elder", "Pop, the Younger"], True),
        (["First Survivor", "Second Survivor"], True),
        (["Old Pal", "New Pal"], True),
        (["Orphan", "Humble Past"], True),
        (["Assistant", "The Physician"], True),
        ([], False),
        (["Blue Spell"], False),
        (["Humble Past"], False),
        (["Melded Horror"], False),
        (["Blue Friend", "Blue Friend"], False),
        (["Blue Friend", "Black Queen"], False),
        (["Blue Friend", "Pop, the Younger"], False),
        (["Blue Friend", "Second Survivor"], False),
        (["Old Pal", "Second Survivor"], False),
        (["Black Friend", "Humble Past"], False),
        (["Assistant", "The Impostor"], False),
        (["Blue Friend", "Black Friend", "Chameleon"], False),
    ],
)
def test_who_may_lead(catalog, names, legal):
    commanders = [catalog.require(name) for name in names]
    assert (commander_problem(commanders) is None) == legal
    assert (commander_problem(commanders[::-1]) is None) == legal


def test_every_problem_is_listed_at_once(catalog):
    cards = {"Duel Tyrant": 1, "Red Spell": 1, "Wraíth": 10, "Rat Swarm": 30, "Outlawed Orb": 1}
    deck = rules.Deck(
        [catalog.require("Duel Tyrant")],
        {catalog.require(name): quantity for name, quantity in cards.items()},
    )

    def found(format):
        return [(p.reason, p.card and p.card.name) for p in rules.find_problems(deck, format)]

    common = [("size", None), ("colour", "Red Spell"), ("singleton", "Wraíth")]
    assert found("commander") == [*common, ("banned", "Outlawed Orb")]
    assert found("duel") == [*common, ("banned", "Duel Tyrant")]


@pytest.mark.parametrize(
    ("companion", "facts", "complies"),
    [
        ("Gyruda", {"mana_value": 2}, True),
        ("Gyruda", {"mana_value": 3}, False),
        ("Obosh", {"mana_value": 2}, False),
        ("Obosh", {"mana_value": 0, "types": ("Land",)}, True),
        ("Keruga", {"mana_value": 2}, False),
        ("Keruga", {"mana_value": 3}, True),
        ("Lurrus", {"mana_value": 3}, False),
        ("Lurrus", {"mana_value": 3, "types": ("Sorcery",)}, True),
        ("Jegantha", {"mana_cost": "{1}{R}{G}"}, True),
        ("Jegantha", {"mana_cost": "{R}{R}"}, False),
        ("Kaheera", {"types": ("Creature",), "subtypes": ("Cat", "Monk")}, True),
        ("Kaheera", {"types": ("Creature",), "keywords": ("Changeling",)}, True),
        ("Kaheera", {"types": ("Creature",), "subtypes": ("Monk",)}, False),
        ("Zirda", {"rules_text": "{T}: Draw a card."}, True),
        ("Zirda", {"rules_text": "Equip {1}"}, True),
        ("Zirda", {"rules_text": 'Creatures have "{T}: Draw a card."'}, False),
        ("Yorion", {}, False),
    ],
)
def test_companion_conditions(catalog, companion, facts, complies):
    trinket = catalog.require("Trinket 0")
    named = msgspec.structs.replace(trinket, name=f"{companion}, the Companion")
    assert bool(ways_to_comply(named, msgspec.structs.replace(trinket, **facts))) == complies


@pytest.mark.parametrize(
    ("companion", "named"),
    [
        ("Gyruda", ["Blue Spell", "Trinket 0", "Trinket 1", "Dear Statue"]),
        ("Umori", ["Blue Spell"]),
        ("Obosh", []),
        ("Yorion", ["Yorion, the Companion"]),
    ],
)
def test_every_card_against_the_companion_is_named(catalog, companion, named):
    card = msgspec.structs.replace(
        catalog.require("Trinket 9"), name=f"{companion}, the Companion", rules_text=COMPANION
    )
    names = ["Blue Spell", "Trinket 0", "Trinket 1", "Dear Statue", "Wastes"]
    deck = rules.Deck([], dict.fromkeys(map(catalog.require, names), 1), card)
    problems = rules.find_problems(deck, "commander")
    assert [problem.card.name for problem in problems if problem.card] == named


def test_one_card_is_not_plural():
    assert rules.size_detail(1).startswith("The deck has 1 card with")
