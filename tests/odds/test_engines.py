"""The exact engine against every shuffle of a small deck, and against the simulation."""

from dataclasses import replace
from fractions import Fraction
from itertools import permutations
from math import comb, sqrt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decklore.odds import Game, Method, OddsError, by_turn, distribution, probability

# A card is the letters of its groups; `r` replaces itself where a game says so.
CARDS = ["a", "a", "ab", "b", "r", "ar", ""]
GROUPS = {"a": 4, "b": 2, "r": 2, "a & b": 1, "a & r": 1}
SHUFFLES = set(permutations(CARDS))
SETS = {
    "a": lambda card: "a" in card,
    "b": lambda card: "b" in card,
    "r": lambda card: "r" in card,
    "a + b": lambda card: "a" in card or "b" in card,
    "a & b": lambda card: "ab" in card,
    "a - b": lambda card: "a" in card and "b" not in card,
}
SIGNS = {
    ">=": int.__ge__, ">": int.__gt__, "<=": int.__le__,
    "<": int.__lt__, "=": int.__eq__, "!=": int.__ne__,
}  # fmt: skip


def conditions(places):
    """Pairs of a query's text and a plain function that judges the cards in each place."""

    def test(cards, sign, number, place):
        def holds(zones):
            return SIGNS[sign](sum(map(SETS[cards], zones[place])), number)

        return f"{cards} {sign} {number} {place}", holds

    def negate(part):
        return f"not {part[0]}", lambda zones: not part[1](zones)

    def join(word, parts):
        text = f" {word} ".join(text for text, _ in parts)
        combine = all if word == "and" else any
        return f"({text})", lambda zones: combine(holds(zones) for _, holds in parts)

    one_of = st.sampled_from
    return st.recursive(
        st.builds(test, one_of([*SETS]), one_of([*SIGNS]), one_of([1, 2, 0, 3]), one_of(places)),
        lambda parts: (
            st.builds(negate, parts)
            | st.builds(join, one_of(["and", "or"]), st.lists(parts, min_size=2, max_size=3))
        ),
        max_leaves=4,
    )


def play(shuffle, game, earns_extra):
    """The cards in each place, or None if the hand is sent back."""
    hand, prizes, library = (
        list(shuffle[:2]),
        shuffle[2 : 2 + game.prizes],
        shuffle[2 + game.prizes :],
    )
    if game.until and not any("a" in card for card in hand):
        return None
    stays = [card for card in (*hand, *library) if not (game.redraw and "r" in card)]
    zones, held = {"in prizes": prizes, "in hand": stays[:2]}, 2
    for turn in (1, 2, 3):
        held += turn > 1 or game.first_draw
        zones[f"by {turn}"] = stays[:held]
        if turn == 2 and earns_extra(zones):
            held += 2
            zones["by 2"] = stays[:held]
    return zones


@settings(max_examples=25)
@given(
    goal=conditions(["by 2", "by 1", "by 3", "in hand", "in prizes"]),
    condition=conditions(["by 2", "in hand", "in prizes"]),
    trigger=st.none() | conditions(["by 2", "by 1", "in hand"]),
    rules=st.fixed_dictionaries(
        {
            "first_draw": st.booleans(),
            "prizes": st.integers(1, 2),
            "until": st.sampled_from(["", "a"]),
            "redraw": st.sampled_from([(), "r"]),
        }
    ),
)
def test_exact_answers_equal_a_count_of_every_shuffle(goal, condition, trigger, rules):
    extra = [f"draw 2 on 2 with chance 1/3 if {trigger[0]}"] if trigger else []
    game = Game(size=len(CARDS), hand=2, extra=extra, **rules)
    met = total = 0
    for weight, earns in [
        (2, lambda zones: False),
        (1, lambda zones: trigger and trigger[1](zones)),
    ]:
        for shuffle in SHUFFLES:
            zones = play(shuffle, game, earns)
            if zones and condition[1](zones):
                total += weight
                met += weight * goal[1](zones)
    query = f"{goal[0]} given {condition[0]}"
    if total:
        assert probability(query, GROUPS, game).fraction == Fraction(met, total)
    else:
        with pytest.raises(OddsError, match="No game meets"):
            probability(query, GROUPS, game)


BIGGER = {"a": 7, "b": 5, "r": 3, "a & b": 2, "a & r": 1}
OPENINGS = [
    {},
    {"until": "a >= 2 or r"},
    {"keep": "a = 2..3", "min_hand": 2},
    {"keep": ["b", "a >= 2"], "bottom": ["a + r if a > 1", "b"], "min_hand": 1},
    {"keep": "a & b", "free_mulligan": False, "min_hand": 3},
    {"seen": {"a & b": 1, "other": 2}, "turn": 1},
]
EXTRAS = [
    ["draw 1 on 2 with chance 0.5 if b", "draw 2 on 2 if a >= 2"],
    ["draw 3 on 3 with chance 70% if not b by 2"],
]


@pytest.mark.parametrize("opening", OPENINGS)
@pytest.mark.parametrize(
    ("places", "extra"), [(["in next 3", "in next 1"], []), *((["by 4"], e) for e in EXTRAS)]
)
@settings(max_examples=4)
@given(data=st.data(), redraw=st.sampled_from(["r", ()]), draws=st.integers(1, 2))
def test_exact_answers_agree_with_simulated_games(opening, places, extra, data, redraw, draws):
    game = Game(size=18, hand=4, prizes=2, draws=draws, redraw=redraw, extra=extra, **opening)
    query, _ = data.draw(conditions([*places, "by 2", "in hand", "in prizes"]))
    exact = probability(query, BIGGER, game)
    played = probability(query, BIGGER, game, method=Method(simulate=True, trials=5000))
    error = sqrt(exact.probability * (1 - exact.probability) / 5000)
    assert played.probability == pytest.approx(exact.probability, abs=4.5 * error)


@given(st.integers(1, 150), st.data())
def test_one_group_is_hypergeometric(size, data):
    copies, hand = (data.draw(st.integers(0, most)) for most in (size, min(size, 30)))
    found = distribution("a in hand", {"a": copies}, Game(size=size, hand=hand))
    assert [chance.fraction for chance in found.chances] == [
        Fraction(comb(copies, n) * comb(size - copies, hand - n), comb(size, hand))
        for n in range(min(copies, hand) + 1)
    ]
    assert found.mean == Fraction(copies * hand, size)


def test_a_mulligan_worked_by_hand():
    # Two of {a, b, x}; keep with `a`, else redraw and put one back: x if held, else a or b.
    game = Game(size=3, hand=2, keep="a", free_mulligan=False, min_hand=1)
    first, second = Fraction(1, 3), Fraction(1, 3) * (Fraction(1, 3) + Fraction(1, 3) / 2)
    assert probability("b in hand", {"a": 1, "b": 1}, game).fraction == first + second
    # The card on the bottom stays there: after a mulligan with `b` in it, `b` is gone or held.
    b_first = replace(game, bottom="b")
    assert probability("b by 1", {"a": 1, "b": 1}, b_first).fraction == Fraction(2, 3) + Fraction(
        1, 9
    )


def test_a_game_in_progress_is_a_smaller_deck():
    game = Game(seen={"land": 2, "other": 7}, turn=2)
    expected = 1 - Fraction(comb(90 - 34, 2), comb(90, 2))
    assert probability("land in next 2", {"land": 36}, game).fraction == expected
    assert probability("land >= 3 by 4", {"land": 36}, game).fraction == expected
    assert probability("land = 2 in hand", {"land": 36}, game).fraction == 1
    assert list(by_turn("land >= 3", {"land": 36}, game)) == list(range(3, 11))


def test_ten_groups_stay_within_a_few_thousand_states():
    groups = {f"g{n}": 8 for n in range(10)}
    query = " and ".join(f"g{n} by {3 + n % 3 * 2}" for n in range(10))
    assert probability(query, groups, method=Method(max_states=5000)).method == "exact"


def test_past_the_limit_the_answer_is_simulated_and_says_so():
    query, deck = "land >= 3 by 3 and ramp by 2", {"land": 36, "ramp": 10}
    method = Method(max_states=5, trials=20_000)
    answer = probability(query, deck, method=method)
    low, high = answer.interval
    assert (answer.method, answer.fraction) == ("simulation", None)
    assert low < probability(query, deck).probability < high < low + 0.015
    assert "limit of 5 states" in " ".join(answer.assumptions)
    assert answer == probability(query, deck, method=method)
    assert (
        answer.probability != probability(query, deck, method=replace(method, seed=1)).probability
    )


def test_enormous_games_are_cut_short():
    method = Method(simulate=True, trials=20_000)
    answer = probability("a in hand", {"a": 1}, Game(size=400, hand=200), method=method)
    assert answer.probability == pytest.approx(0.5, abs=0.02)
    assert "10,000 games" in answer.assumptions[-1]


def test_intervals_cover_the_truth_about_95_times_in_100():
    exact = probability("a by 1", {"a": 9}).probability
    methods = (Method(simulate=True, trials=300, seed=seed) for seed in range(200))
    intervals = [probability("a by 1", {"a": 9}, method=method).interval for method in methods]
    assert 180 <= sum(low <= exact <= high for low, high in intervals) <= 198
