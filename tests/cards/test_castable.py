from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import hypergeom

from decklore.advice.castable.chance import castable, mean_castable, swap_gains
from decklore.advice.castable.mana_odds import mana_odds
from decklore.decks.rules import Deck
from tests.cards.written import (
    FILLER,
    FOREST,
    ISLAND,
    MOUNTAIN,
    PLAINS,
    WASTES,
    deck,
    fetch,
    land,
    leader,
    spell,
)

KING = leader("WUBRG")
CAVE = land(
    "{T}: Add {C}.\n{T}: Add one mana of any color. Spend this mana only to cast a creature spell."
)
GIVES = {
    land("{T}: Add " + " or ".join(f"{{{letter}}}" for letter in mana) + "."): set(mana)
    for mana in ("W", "U", "B", "C", "WU", "UB", "WB", "WUB", "BC")
} | {land("{T}: Scry 1."): set()}
PAYERS = {"1": "WUBC", "W": "W", "U": "U", "B": "B", "C": "C", "W/U": "WU", "U/B": "UB", "B/P": ""}


def pays(lands, cost):
    owed = [set(PAYERS[symbol]) for symbol in cost if PAYERS[symbol]]
    return any(all(map(set.__and__, owed, order)) for order in permutations(lands, len(owed)))


def printed(cost):
    return "".join(f"{{{symbol}}}" for symbol in cost)


COSTS = st.lists(st.sampled_from(list(PAYERS)), min_size=1, max_size=3)


@given(st.lists(st.sampled_from(list(GIVES)), max_size=7), st.lists(COSTS, min_size=1, max_size=2))
def test_castable_equals_trying_every_draw(lands, faces):
    cast = spell(" // ".join(map(printed, faces)), "Sorcery // Sorcery", "\n//\n")
    library = [*lands, cast, *[FILLER] * (12 - len(lands))]
    turn = min(map(len, faces))
    hands = ([GIVES[c] for c in hand if c in GIVES] for hand in combinations(library, 7 + turn))
    paid = [
        any(pays(hand, cost) for cost in faces if len(cost) == turn)
        for hand in hands
        if len(hand) >= turn
    ]
    chances = castable(deck(KING, {card: library.count(card) for card in library}))
    assert chances[cast] == pytest.approx(Fraction(sum(paid), len(paid) or 1), abs=1e-12)


SWAPPED = [
    PLAINS,
    land("{T}: Add {B}. Activate only if you control two or more lands."),
    land("You may have this land enter tapped as a copy of any land on the battlefield."),
    fetch("an Island card"),
    land("", "Land — Plains Island"),
    ISLAND,
    CAVE,
]


@settings(max_examples=15)
@given(st.lists(st.integers(1, 2), min_size=4, max_size=7), st.lists(COSTS, min_size=1, max_size=3))
def test_the_gain_of_a_swap_equals_judging_the_deck_again(copies, printed_costs):
    lands = dict(zip(SWAPPED, copies, strict=False))
    spells = {spell(printed(cost), kind): 1 for cost in printed_costs for kind in ("Creature", "X")}
    before = deck(KING, lands | spells, FILLER)
    swaps = [(cut, add) for cut in lands for add in SWAPPED[2:]]
    after = [
        Deck([KING], Counter(before.cards) + Counter([add]) - Counter([cut])) for cut, add in swaps
    ]
    gains = [mean_castable(one) - mean_castable(before) for one in after]
    assert swap_gains(before, swaps) == pytest.approx(gains, abs=1e-9)


def at_least(needed, sources, turn):
    return hypergeom.sf(needed - 1, 99, sources, 7 + turn)


@pytest.mark.parametrize(
    ("cast", "sources", "colour", "chance"),
    [
        (spell("{R/W}{R/W}{R/W}"), {PLAINS: 12}, "W", 0.100577),
        (spell("{R/W}{R/W}{R/W}"), {PLAINS: 6, MOUNTAIN: 6}, "R", 0.100577),
        (spell("{2}{W}{W} // {3}{W}{W}", "X // X", "\n//\n"), {PLAINS: 10}, "W", 0.306866),
        (spell("{U}{U}"), {ISLAND: 2, CAVE: 4}, "U", 0.007421),
        (spell("{U}{U}", "Creature"), {ISLAND: 2, CAVE: 4}, "U", 0.091360),
        (spell("{3}{C}"), {WASTES: 2}, "C", 0.210884),
        (spell("", text="Suspend 4—{U}"), {ISLAND: 3}, "U", 0.225465),
        (spell("{1}{U/P}{U}"), {ISLAND: 9}, "U", at_least(1, 9, 3)),
    ],
)
def test_the_hardest_card_of_a_colour(cast, sources, colour, chance):
    whole = deck(KING, {cast: 1} | sources, FOREST)
    [row] = [row for row in mana_odds(whole, "commander").colours if row.colour == colour]
    assert row.hardest_card == cast.name
    assert row.hardest_probability == pytest.approx(chance, abs=1e-6)
    # In a deck of lands, every draw has enough of them.
    assert castable(whole)[cast] == pytest.approx(chance, abs=1e-6)


def test_a_tribal_land_pays_for_the_decks_commonest_type():
    tribal = land(
        "As this land enters, choose a creature type.\n{T}: Add one mana of any color. Spend this "
        "mana only to cast a creature spell of the chosen type."
    )
    elf, other, bear = (spell("{G}", f"Creature — {kind}") for kind in ("Elf", "Elf", "Bear"))
    chances = castable(deck(KING, {elf: 1, other: 1, bear: 1, tribal: 5}, WASTES))
    assert (chances[elf], chances[bear]) == pytest.approx((at_least(1, 5, 1), 0))


def test_snow_mana_comes_from_snow_lands():
    cast, snow = spell("{S}"), land("", "Basic Snow Land — Island")
    chances = castable(deck(KING, {cast: 1, snow: 7}, ISLAND))
    assert chances[cast] == pytest.approx(at_least(1, 7, 1))
