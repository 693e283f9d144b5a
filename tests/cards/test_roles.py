from decklore.cards.text.roles import card_roles
from tests.models.invented import card, frame

ROLES = {
    "{T}: Add {G}.": ["ramp"],
    "Search your library for a Forest card, put it onto the battlefield, then shuffle.": ["ramp"],
    "Search your library for a basic land card, put it into your hand, then shuffle.": [],
    "You may play an additional land on each of your turns.": ["ramp"],
    "Whenever a Wizard dies, create a Treasure token.": ["ramp"],
    "Counter target spell. Its controller creates two Treasure tokens.": [],
    "{1}, {T}: Add one mana of any color.": [],
    "{1}, {T}: Add {G}{G}.": ["ramp"],
    "Draw three cards.": ["draw"],
    "Scry 3. Draw a card.": [],
    "Whenever a Wizard attacks, draw a card.": ["draw"],
    "Whenever you draw a card, you gain 3 life.": [],
    "{T}: Draw a card, then discard a card.": [],
    "{T}: Add {C}.\n{3}, Sacrifice this artifact: Draw a card.": ["ramp"],
    "Cycling {3} ({3}, Discard this card: Draw a card.)": [],
    "Destroy target nonblack, non-Wizard creature.": ["removal"],
    "Test deals 5 damage to any target.": ["removal"],
    "Test deals 5 damage to target player.": [],
    "Target creature gets -6/-6 until end of turn.": ["removal"],
    "Target creature gets -6/-0 until end of turn.": [],
    "Enchanted creature can't attack or block.": ["removal"],
    "Exile target creature card from a graveyard.": [],
    "Return target creature you control to its owner's hand.": [],
    "Exile target creature, then return it to the battlefield under its owner's control.": [],
    "Exile target creature. Its controller may search their library for a land card and put it "
    "onto the battlefield.": ["removal"],
    "Destroy all tapped creatures.": ["wipe"],
    "Test deals 7 damage to each creature.": ["wipe"],
    "All creatures get -4/-4 until end of turn.": ["wipe"],
    "Return all creature cards from your graveyard to their owners' hands.": [],
    "Destroy target enchantment.\nOverload {9}": ["removal", "wipe"],
    "": [],
}


def test_roles_are_read_from_the_rules():
    roles = card_roles(frame(*(card("Test", text) for text in ROLES)))
    assert dict(zip(ROLES, roles.to_list(), strict=True)) == ROLES


def test_a_land_on_the_back_is_no_ramp():
    text = "Destroy target creature.\n//\n{T}: Add {B}."
    spell = card("Test // Mire", text, "Instant // Land", layout="modal_dfc", types=["Instant"])
    assert card_roles(frame(spell)).to_list() == [["removal"]]


def test_a_land_is_only_a_land():
    land = card("Test", "{T}: Add {C}.\n{5}, {T}: Draw two cards.", "Land")
    assert card_roles(frame(land)).to_list() == [["land"]]


def test_a_name_is_not_read_as_rules():
    named = card("Destroy All Creatures", "Destroy All Creatures can't be countered.")
    assert card_roles(frame(named)).to_list() == [[]]
