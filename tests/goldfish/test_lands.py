"""Lands with conditions, in single games from a chosen hand."""

import pytest

from tests.cards.written import FILLER, FOREST, ISLAND, SWAMP, WASTES, card, fetch, land, leader
from tests.goldfish.playing import stacked

DUAL = "\n{T}: Add {B} or {G}."
CHECK = land("This land enters tapped unless you control a Swamp or a Forest." + DUAL)
FAST = land("This land enters tapped unless you control two or fewer other lands." + DUAL)
SLOW = land("This land enters tapped unless you control two or more other lands." + DUAL)
BOND = land("This land enters tapped unless you have two or more opponents." + DUAL)
SHOCK = land(
    "As this land enters, you may pay 2 life. If you don't, it enters tapped.",
    "Land — Swamp Forest",
)
FILTER = land("{T}: Add {C}.\n{B/G}, {T}: Add {B}{B}, {B}{G}, or {G}{G}.")
VERGE = land("{T}: Add {B}.\n{T}: Add {G}. Activate only if you control a Swamp or a Forest.")
URBORG = land("Each land is a Swamp in addition to its other land types.", produces="B")
MIRROR = land("{T}: Add one mana of any type that a land you control could produce.")
TOMB = land("{T}: Add {C}{C}. This land deals 2 damage to you.")
TEMPLE = land("{T}: Add {C}{C}. Activate only if you control five or more lands.")
BOUNCE = land(
    "This land enters tapped.\nWhen this land enters, return a land you control to its owner's "
    "hand.\n{T}: Add {B}{G}."
)
SEARCH = (
    "Search your library for a basic land card, put it onto the battlefield tapped, then shuffle."
)
WILDS = land("{T}, Sacrifice this land: " + SEARCH)
PASSAGE = land(WILDS.rules_text + " Then if you control four or more lands, untap that land.")
LANDSCAPE = land("{T}: Add {C}.\n" + WILDS.rules_text)
BACK = card(
    "Sorcery // Land", "Draw a card.\n//\n{T}: Add {G}.", "{9}", layout="modal_dfc", produces="G"
)


@pytest.mark.parametrize(
    ("cost", "hand", "draws", "turn"),
    [
        ("{1}{G}", [SWAMP], [FILLER, CHECK], 2),
        ("{1}{G}", [ISLAND], [FILLER, CHECK], 3),
        ("{2}{G}", [WASTES] * 2, [FILLER, FILLER, FAST], 3),
        ("{3}{G}", [WASTES] * 3, [FILLER, FILLER, FILLER, FAST], 5),
        ("{1}{G}", [WASTES], [FILLER, SLOW], 3),
        ("{2}{G}", [WASTES] * 2, [FILLER, FILLER, SLOW], 3),
        ("{G}", [SHOCK], [], 1),
        ("{G}", [BOND], [], 1),
        ("{G}", [FILTER], [], 0),
        ("{G}{G}", [SWAMP, FILTER], [], 2),
        ("{1}{G}", [ISLAND, FILTER], [], 0),
        ("{1}{G}", [ISLAND, VERGE], [], 0),
        ("{1}{G}", [SWAMP, VERGE], [], 2),
        ("{G}", [VERGE, SHOCK], [], 1),
        ("{B}{B}", [ISLAND, URBORG], [], 2),
        ("{G}{G}", [FOREST, MIRROR], [], 2),
        ("{1}{G}", [SWAMP, MIRROR], [], 0),
        ("{2}{G}", [FOREST, TOMB], [], 2),
        ("{2}{G}", [FOREST, FOREST, TEMPLE], [], 0),
        ("{5}{G}", [*[FOREST] * 3, TEMPLE], [*[FILLER] * 4, FOREST], 5),
        ("{2}{G}", [SWAMP, BOUNCE], [], 3),
        ("{G}", [BOUNCE], [], 0),
        ("{G}", [fetch("a Swamp or Forest card")], [], 1),
        ("{G}", [fetch("an Island or Swamp card")], [], 0),
        ("{G}", [WILDS], [], 2),
        ("{G}", [PASSAGE], [], 2),
        ("{3}{G}", [WASTES] * 3, [FILLER, FILLER, FILLER, PASSAGE], 4),
        ("{1}", [LANDSCAPE], [], 1),
        ("{G}", [LANDSCAPE], [], 2),
        ("{1}{G}", [SWAMP, BACK], [], 2),
    ],
)
def test_the_turn_of_the_commander(cost, hand, draws, turn):
    game = stacked(leader("BG", cost=cost), hand, draws, below=[SWAMP, ISLAND, FOREST], turns=5)
    assert game.cast_on == turn


def test_a_land_that_counts_opponents_enters_tapped_in_duel():
    assert stacked(leader("BG", cost="{G}"), [BOND], format="duel").cast_on == 2
