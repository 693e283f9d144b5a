"""Lands whose mana depends on other lands, against playing out every draw."""

from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decklore.advice.castable.chance import castable
from tests.cards.written import FILLER, FOREST, ISLAND, SWAMP, deck, fetch, land, leader, spell

KING = leader("WUBRG")
MIRE = land("{T}: Add {C}.\n{B/G}, {T}: Add {B}{B}, {B}{G}, or {G}{G}.")
GROVE = land("{T}: Add {C}.\n{G/U}, {T}: Add {G}{G}, {G}{U}, or {U}{U}.")
CATACOMBS = land("{1}, {T}: Add {U}{B}.")
TAINTED = land("{T}: Add {C}.\n{T}: Add {B} or {G}. Activate only if you control a Swamp.")
VERGE = land("{T}: Add {G}.\n{T}: Add {U}. Activate only if you control a Forest or an Island.")
TOMB = land("Each land is a Swamp in addition to its other land types.")
POOL = land("{T}: Add one mana of any type that a land you control could produce.")
MAZE = land("{T}: Untap target attacking creature.")
CATACOMB_FETCH = fetch("a Swamp or Forest card")

ALONE = {SWAMP: "B", FOREST: "G", ISLAND: "U", MIRE: "C", GROVE: "C", TAINTED: "C", VERGE: "G"}
COULD = ALONE | {MIRE: "CBG", GROVE: "CGU", CATACOMBS: "UB", TAINTED: "CBG", VERGE: "GU", TOMB: "B"}
FILTERS = {
    MIRE: ("BG", ["BB", "BG", "GG"]),
    GROVE: ("GU", ["GG", "GU", "UU"]),
    CATACOMBS: ("UBGC", ["UB"]),
}
PAYERS = {"1": "UBGC", "U": "U", "B": "B", "G": "G", "C": "C", "G/U": "GU", "B/P": ""}


def taps_for(one, board):
    mana = ALONE.get(one, "") + ("B" if TOMB in board else "")
    if one == TAINTED and {SWAMP, TOMB} & {*board}:
        mana += "BG"
    if one == VERGE and {FOREST, ISLAND} & {*board}:
        mana += "U"
    if one == POOL:
        mana += "".join(COULD.get(other, "") for other in board)
    return set(mana)


@cache
def pays(board, untapped, pool, cost):
    """Tap the lands in every order and every way."""
    owed = [PAYERS[symbol] for symbol in cost if PAYERS[symbol]]
    if any(all(map(str.__contains__, owed, order)) for order in permutations(pool, len(owed))):
        return True
    for place, one in enumerate(untapped):
        takes, gives = FILTERS.get(one, ("", []))
        pools = [pool + mana for mana in taps_for(one, board)]
        pools += [pool.replace(fed, "", 1) + two for fed in takes if fed in pool for two in gives]
        rest = untapped[:place] + untapped[place + 1 :]
        if any(pays(board, rest, "".join(sorted(mana)), cost) for mana in pools):
            return True
    return False


# Generic symbols beyond those that linked lands could need are left out of the count.
MOSTLY_GENERIC = st.builds(
    lambda coloured, generic: coloured + ["1"] * generic,
    st.lists(st.sampled_from(["U", "B", "G"]), min_size=1, max_size=2),
    st.integers(2, 3),
)


@settings(max_examples=80)
@given(
    st.lists(st.sampled_from([*COULD, POOL, MAZE, CATACOMB_FETCH]), min_size=2, max_size=7),
    st.lists(st.sampled_from(list(PAYERS)), min_size=1, max_size=4) | MOSTLY_GENERIC,
)
def test_castable_equals_playing_out_every_draw(lands, cost):
    cast, turn = spell("".join(f"{{{symbol}}}" for symbol in cost)), len(cost)
    library = [*lands, cast, *[FILLER] * (12 - len(lands))]
    found = [one for one in (SWAMP, FOREST) if one in lands]

    @cache
    def can_cast(hand):
        return any(
            pays(board, board, "", tuple(cost))
            for played in combinations(hand, turn)
            for board in product(*([one, *found * (one == CATACOMB_FETCH)] for one in played))
        )

    hands = (tuple(c for c in hand if c.is_land) for hand in combinations(library, 7 + turn))
    paid = [can_cast(hand) for hand in hands if len(hand) >= turn]
    chances = castable(deck(KING, {card: library.count(card) for card in library}))
    assert chances[cast] == pytest.approx(Fraction(sum(paid), len(paid) or 1), abs=1e-12)


@pytest.mark.parametrize(
    ("source", "cost", "chance"),
    [
        (MIRE, "{G}", 0),
        (MIRE, "{G}{G}", 9 / 99),
        (TAINTED, "{G}", 0),
        (TAINTED, "{1}{G}", 9 / 99),
        (land("{T}: Add {G} for each creature you control."), "{G}", 0),
        (land("When this land enters, return a land to your hand.\n{T}: Add {G}{U}."), "{G}", 0),
        (land("Each land is a Forest in addition to its other land types."), "{G}{G}", 9 / 99),
    ],
)
def test_one_land_among_swamps(source, cost, chance):
    cast = spell(cost, "Creature")
    assert castable(deck(KING, [cast, source], SWAMP))[cast] == pytest.approx(chance)
