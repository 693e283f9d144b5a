"""Figures that others have published."""

import csv
from dataclasses import replace
from fractions import Fraction
from math import comb

import pytest

from decklore.odds import (
    GAMES,
    by_turn,
    distribution,
    fewest_copies,
    mulligan_rate,
    probability,
)

POKEMON, SNAP = GAMES["pokemon"], GAMES["snap"]
COMBO = "(Shuri by 4 and Panther + Skull by 5 or Wong by 4 and Panther by 5) and finisher by 6"
COMBO_DECK = dict.fromkeys(["Shuri", "Wong", "Panther", "Skull", "Warlock", "Yellowjacket"], 1)
COMBO_DECK["finisher"] = 3


def read_table(shared, name):
    with (shared / "tables" / name).open() as file:
        return list(csv.DictReader(file))


def fractions(result):
    return [chance.fraction for chance in result.chances]


@pytest.mark.parametrize(
    ("table", "place", "column", "most"),
    [("pokemon_hand.csv", "hand", "in_hand", 7), ("pokemon_prizes.csv", "prizes", "prized", 6)],
)
def test_every_row_of_the_pokemon_tables(shared, table, place, column, most):
    rows = read_table(shared, table)
    assert len(rows) == 2004
    for row in rows:
        basics, copies = int(row["other_basics"]), int(row["copies"])
        if row["target_is_basic"] == "true":
            deck = {"basic": basics + copies, "basic & target": copies}
        else:
            deck = {"basic": basics, "target": copies}
        found = fractions(distribution(f"target in {place}", deck, POKEMON)) + [0] * most
        assert all(abs(found[n] - float(row[f"{column}_{n}"])) < 1e-12 for n in range(most + 1)), (
            row
        )


def test_four_copies_beside_twelve_basics():
    prized = distribution("target in prizes", {"basic": 12, "target": 4}, POKEMON)
    published = [0.64616892, 0.30688031, 0.04465323, 0.0022658, 0.00003173]
    assert [round(chance.probability, 8) for chance in prized.chances] == published
    # A hand with a Basic has its other cards from the 48, and the prizes are 6 of the other 53.
    basics_in_hand = Fraction(7 * 12, 60) / (1 - Fraction(comb(48, 7), comb(60, 7)))
    assert prized.mean == (4 - (7 - basics_in_hand) * Fraction(4, 48)) * Fraction(6, 53)


def test_basics_in_hand_and_the_mulligan_rate():
    without = comb(48, 7)
    expected = [Fraction(comb(12, n) * comb(48, 7 - n), comb(60, 7) - without) for n in range(1, 8)]
    assert fractions(distribution("basic in hand", {"basic": 12}, POKEMON)) == [0, *expected]
    assert mulligan_rate({"basic": 12}, POKEMON).fraction == Fraction(without, comb(60, 7))


@pytest.mark.parametrize("basics", [53, 54, 55, 56])
def test_the_redraw_stops_mattering_at_54_basics(basics):
    naive = [Fraction(comb(4, n) * comb(56, 6 - n), comb(60, 6)) for n in range(5)]
    deck = {"basic": basics, "target": 4}
    assert fractions(distribution("target in prizes", deck, replace(POKEMON, until=""))) == naive
    assert (fractions(distribution("target in prizes", deck, POKEMON)) == naive) == (basics >= 54)


def karsten(size, mana_value, pips):
    preset = GAMES["commander" if size == 99 else "magic"]
    game = replace(
        preset,
        size=size,
        keep=["land = 3..5"] * preset.free_mulligan + ["land = 2..5", "land = 2..4"],
        bottom=["land - source if land > 3", "source if land > 3"],
    )
    return f"source >= {pips} by {mana_value} given land >= {mana_value} by {mana_value}", game


def karsten_chance(size, lands, mana_value, pips, sources):
    query, game = karsten(size, mana_value, pips)
    return probability(query, {"land": lands, "land & source": sources}, game).fraction


def test_karstens_table_but_for_its_one_slip(shared):
    rows = read_table(shared, "karsten_2022_sources.csv")
    differing = []
    for row in rows:
        case = [int(row[name]) for name in ("deck_size", "lands", "mana_value", "colored_pips")]
        short, enough = (karsten_chance(*case, int(row["sources"]) - less) for less in (1, 0))
        if not short < Fraction(89 + case[2], 100) <= enough:
            differing.append((row["deck_size"], row["cost"]))
    assert len(rows) == 76
    assert differing == [("80", "4C")]


@pytest.mark.parametrize(
    ("case", "chance"),
    [
        ((60, 25, 4, 2, 16), 0.936852),
        ((99, 41, 4, 2, 26), 0.943414),
        ((99, 41, 1, 1, 19), 0.900685),
    ],
)
def test_karstens_model(case, chance):
    assert float(karsten_chance(*case)) == pytest.approx(chance, abs=5e-7)


def test_the_search_corrects_karstens_slip():
    query, game = karsten(80, 5, 1)
    found = fewest_copies(query, {"land": 35}, game, group="land & source", reach=0.94)
    assert found.copies == 13
    assert [round(found.curve[n].probability, 4) for n in (12, 13)] == [0.9257, 0.9434]


def test_upstart_goblin_makes_a_37_card_deck():
    game = replace(GAMES["yugioh"], hand=6)
    deck = {"Lonefire": 2, "Upstart": 3}
    with_goblins = probability("Lonefire in hand", deck, replace(game, redraw="Upstart"))
    without = probability("Lonefire in hand", {"Lonefire": 2}, replace(game, size=37))
    assert with_goblins.fraction == without.fraction == Fraction(67, 222)


@pytest.mark.parametrize(
    ("query", "percentages"),
    [
        ("a", [33.33, 41.67, 50, 58.33, 66.67, 75]),
        ("a and b", [9.09, 15.15, 22.73, 31.82, 42.42, 54.55]),
        ("a and b and c", [1.82, 4.55, 9.09, 15.91, 25.45, 38.18]),
        ("a or b", [57.58, 68.18, 77.27, 84.85, 90.91, 95.45]),
        ("a + b + c", [74.55, 84.09, 90.91, 95.45, 98.18, 99.55]),
    ],
)
def test_snap_by_turn(query, percentages):
    table = by_turn(query, {"a": 1, "b": 1, "c": 1}, SNAP)
    found = {turn: round(100 * answer.probability, 2) for turn, answer in table.items()}
    assert found == dict(enumerate(percentages, 1))


def test_the_snap_combo_with_and_without_extra_draws():
    def combo(second_deadline):
        extra = [
            "draw 1 on 2 with chance 0.66 if (Warlock and Yellowjacket) by 2",
            f"draw 1 on 3 with chance 0.33 if (Warlock and Yellowjacket) by {second_deadline}",
        ]
        return probability(COMBO, COMBO_DECK, replace(SNAP, extra=extra))

    assert probability(COMBO, COMBO_DECK, SNAP).fraction == Fraction(3673, 5280)
    assert combo(2).fraction == Fraction(2659177, 3696000)
    assert round(combo(3).probability, 4) == 0.7236
