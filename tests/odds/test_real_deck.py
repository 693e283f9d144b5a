"""`odds --deck`, on a commander, 30 Forests, 6 Islands, 10 two-drops and 53 five-drops."""

from fractions import Fraction

import pytest

from decklore.odds import Game, probability
from decklore.store.catalog import load_catalog
from decklore.store.folder import DataFolder


@pytest.fixture(scope="module")
def data(world, tmp_path_factory):
    root = tmp_path_factory.mktemp("cards")
    world.store_cards(DataFolder(root))
    return root


@pytest.fixture(scope="module")
def names(data):
    cards = load_catalog(DataFolder(data)).cards
    spells = [card for card in cards if not (card.is_land or card.produces or card.can_lead)]
    return {
        "leader": next(card.name for card in cards if card.can_lead),
        "two": next(card.name for card in spells if card.mana_value == 2),
        "five": next(card.name for card in spells if card.mana_value == 5),
        "absent": next(card.name for card in spells if card.mana_value == 3),
    }


@pytest.fixture
def ask(cli, data, names, tmp_path):
    path = tmp_path / "deck.txt"
    path.write_text("1 {leader}\n30 Forest\n6 Island\n10 {two}\n53 {five}\n".format(**names))
    deck = ["--data", data, "--deck", path, "--commander", names["leader"], "--json"]
    return lambda query, *more: cli("odds", query.format(**names), *more, *deck)


@pytest.mark.parametrize(
    ("cards", "copies"),
    [
        ("type:land", 36),
        ("TYPE:Basic - type:island", 30),
        ("forest", 30),
        ('"{two}" + Island', 16),
        ("mv:0..2", 10),
        ("mv:5", 53),
        ("produces:U", 6),
        ("type:land & produces:green", 30),
        ("produces:UG", 36),
    ],
)
def test_names_pick_out_cards_of_the_99(ask, cards, copies):
    assert Fraction(ask(f"{cards} in hand", "--distribution").json["mean_fraction"]) == Fraction(
        7 * copies, 99
    )


def test_it_equals_the_same_deck_in_groups(ask, names):
    answer = ask(
        "type:land >= 3 by 3 and mine by 2",
        *("-g", f"mine=Island; {names['two'].upper()}", "--seen", "Forest=2", "--size", 100),
    ).json
    groups = {"land": 36, "mine": 16, "land & mine": 6}
    game = Game(size=100, seen={"land - mine": 2})
    expected = probability("land >= 3 by 3 and mine by 2", groups, game)
    assert Fraction(answer["fraction"]) == expected.fraction
    assert f"never drawn: {names['leader']}" in answer["assumptions"][1]


def test_the_fewest_lands(ask):
    assert (
        ask("type:land >= 3 by 3", "--fewest", "type:land", "--reach", "85%").json["copies"] == 40
    )


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ('"{leader}"', "command zone"),
        ('"{absent}"', "not in this deck"),
        ("Forrest", "Did you mean 'Forest'"),
        ("creatures", "Did you mean 'type:creature'"),
        ("role:tutor", "The roles are land, ramp"),
        ("type:lnad", "Did you mean 'type:land'"),
        ("mv:x", "mv:1..3"),
        ("produces:Q", "WUBRGC"),
    ],
)
def test_a_name_that_picks_nothing_is_explained(ask, query, message):
    result = ask(query)
    assert result.status == 2
    assert message in result.err
    assert "^" in result.err
