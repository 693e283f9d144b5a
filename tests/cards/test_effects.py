import pytest

from decklore.cards.frame import card_frame
from decklore.cards.text.abilities import card_abilities
from decklore.cards.text.bracket_effects import denies_lands, gives_extra_turns
from decklore.cards.text.functions import card_functions
from decklore.cards.text.mechanics import Mechanics
from decklore.cards.text.normalise import normal_text, plain_text
from tests.cards.written import card

DENIAL = [
    "Destroy all lands.",
    "Destroy all artifacts, creatures, and lands. They can't be regenerated.",
    "Destroy all Islands.",
    "Exile all permanents. Each player's life total becomes 1.",
    "Return all permanents to their owners' hands.",
    "Each player shuffles their hand, graveyard, and all permanents they own into their library.",
    "Destroy X target lands.",
    "Destroy target land and all other lands with the same name as that land.",
    "Destroy target land that is snow.\nOverload {6} (You may cast this for its overload cost.)",
    "Each player sacrifices four lands of their choice.",
    "Each player chooses from among the permanents they control an artifact, a creature, and a "
    "land, then sacrifices the rest.",
    "Each player chooses from the lands they control a land of each basic land type, then "
    "sacrifices the rest.",
    "At the beginning of each player's upkeep, that player sacrifices a land of their choice.",
    "Players can't untap more than one nonbasic land during their untap steps.",
    "Lands don't untap during their controllers' untap steps.",
    "Players skip their untap steps.",
    "Nonbasic lands are Mountains.",
    "If a land is tapped for mana, it produces {B} instead of any other type and amount.",
]
HARMLESS = [
    "Each player loses 2 life, then sacrifices half the permanents they control.",
    "Target player sacrifices half the permanents they control.",
    "{T}, Sacrifice this land: Destroy target land.",
    "Destroy two target lands.",
    "Destroy all nonland permanents.",
    "Destroy all other permanents except for lands and tokens.",
    "Return target nonland permanent to its owner's hand.\nOverload {6}{U}",
    "Destroy all nonbasic lands. For each, its controller may search their library for a basic "
    "land card.",
    "Each player shuffles their hand and all permanents they own into their library. Each player "
    "may put any number of land cards from their hand onto the battlefield.",
    "Sacrifice all lands you control.",
    "Return all land cards from your graveyard to the battlefield.",
    "Each player chooses a nonland permanent they control, then sacrifices the rest.",
    "All lands are Islands in addition to their other types.",
    "This land doesn't untap during your untap step.",
    "If a land is tapped for mana, it produces twice as much of that mana instead.",
]


@pytest.mark.parametrize("text", DENIAL + HARMLESS)
def test_mass_land_denial(text):
    assert denies_lands(card("Sorcery", text)) == (text in DENIAL)


@pytest.mark.parametrize(
    ("text", "gives"),
    [
        ("Take an extra turn after this one.", True),
        ("Target player takes two extra turns after this one.", True),
        ("Flying\n//\nWhenever this deals combat damage, take an extra turn after this one.", True),
        ("If an opponent would begin an extra turn, that player skips that turn instead.", False),
        ("If a player would take an extra turn, they skip it.", False),
        ("Gift an extra turn (If you do, they take an extra turn after this one.)", False),
        ("After this phase, there is an additional combat phase.", False),
    ],
)
def test_extra_turns(text, gives):
    assert gives_extra_turns(card("Sorcery", text)) == gives


EXTRA_TURNS = {
    "{T}: Take an extra turn after this one.": True,
    "Untap it and take an extra turn after this one.": True,
    "If an opponent would begin an extra turn, that player skips that turn instead.": False,
    "If a player would take an extra turn, they skip it.": False,
}


def cards_with(function, texts):
    functions, _ = card_functions(card_abilities(card_frame([card("Sorcery", t) for t in texts])))
    return functions.filter(function=function)["card_id"].n_unique()


def test_functions_agree_with_the_brackets():
    assert cards_with("denies lands", DENIAL) == len(DENIAL)
    assert cards_with("denies lands", HARMLESS) == 0
    for text, gives in EXTRA_TURNS.items():
        assert (
            cards_with("adds a turn", [text]) == gives == gives_extra_turns(card("Sorcery", text))
        )


def test_a_card_that_stops_extra_turns_causes_no_event():
    cards = card_frame([card("Enchantment", text) for text in EXTRA_TURNS])
    assert (Mechanics.of(cards).causes != 0).tolist() == list(EXTRA_TURNS.values())


def test_one_card_and_a_frame_are_normalised_alike():
    text = "({T}: Add {G}.)\nWard {1} (A reminder.)\nWhen this creature dies, Oak fights."
    legend = card("Legendary Creature", text, name="Oak, the Elder")
    expected = "{t}: add {g}.\nward {1}\nwhen ~ dies, ~ fights."
    assert [normal_text(legend)] == plain_text(card_frame([legend])).to_list() == [expected]
    assert plain_text(card_frame([])).to_list() == []
