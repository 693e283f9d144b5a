"""The query language, the inverse question, and what is said when a question is wrong."""

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decklore.odds import (
    GAMES,
    Game,
    Method,
    OddsError,
    by_turn,
    distribution,
    fewest_copies,
    mulligan_rate,
    probability,
)

DECK = {"land": 36, "ramp": 10, "blue": 20, "land & blue": 14, "Sol Ring": 1, "2-drop": 6}


@pytest.mark.parametrize(
    ("query", "same"),
    [
        ("ramp by 2", "RAMP>=1 BY TURN 2"),
        ("land > 2 by 3", "land ≥ 3 by 3"),
        ("land == 2 in hand", "land = 2..2 by 0"),
        ("land != 2..4 in hand", "land < 2 in hand or land > 4 in hand"),
        ("(land and ramp in hand) by 3", "land by 3 and ramp in hand"),
        ("land by 1 or ramp by 2 and blue by 3", "land by 1 or (ramp by 2 and blue by 3)"),
        ("not land by 1 and ramp by 2", "land = 0 by 1 and ramp by 2"),
        ("'sol ring' + 2-drop by 2", '“Sol Ring” by 2 or "2-drop" by 2'),
        ("land + blue >= 4 by 2", "blue - land + land >= 4 by 2"),
    ],
)
def test_ways_to_say_the_same(query, same):
    assert 0 < probability(query, DECK).fraction == probability(same, DECK).fraction < 1


def test_a_card_in_two_groups_counts_once():
    answer = probability("land + blue >= 4 by 2", DECK)
    assert answer.fraction == probability("either >= 4 by 2", {"either": 42}).fraction
    assert "counts once" in " ".join(answer.assumptions)


def test_overlaps_of_three_groups_include_each_other():
    deck = {"a": 10, "b": 9, "c": 8, "a & b": 4, "b & c": 3, "a & b & c": 1}
    assert distribution("a + b + c in hand", deck).mean == Fraction(7 * 20, 99)


@pytest.mark.parametrize(
    ("query", "under", "advice"),
    [
        ("lnad >= 3 by 3", "lnad", "Did you mean 'land'"),
        ("tutor by 3", "tutor", "tutor=4"),
        ("land => 3 by 3", "=>", "Did you mean '>='"),
        ("land by 3 adn ramp by 2", "adn", "Did you mean 'and'"),
        ("land by 3 && ramp by 2", "&&", "Did you mean 'and'"),
        ("land in hnad", "hnad", "Did you mean 'hand'"),
        ("land 3 by 3", "3", "Did you mean '>= 3'"),
        ("3 land by 3", "3", "land >= 3"),
        ("land by 3 >= 2", ">=", "in that order"),
        ("land >= three by 3", "three", "a number"),
        ("land = 5..2 by 3", "5..2", "2..5"),
        ("land by 999", "999", "100 at most"),
        ("Sol Ring by 2", "Ring", "quotes"),
        ('"Sol Ring by 2', '"', "never closed"),
        ("(land by 3", "(", "never closed"),
        ("land by 3)", ")", "never opened"),
        ("land by 3 and", "", "Expected a group"),
    ],
)
def test_a_mistake_gets_a_caret_and_a_suggestion(query, under, advice):
    with pytest.raises(OddsError, match=advice) as raised:
        probability(query, DECK)
    _, line, carets = str(raised.value).split("\n")
    assert line[carets.index("^") : len(carets)] == under


@pytest.mark.parametrize(
    ("query", "deck", "rules", "message"),
    [
        ("a by 1", {"a": 60, "b": 50}, {}, "hold 110 cards, but the deck has only 99"),
        ("a by 1", {"a": -1}, {}, "from 0 to 1,000"),
        ("a by 1", {"a": 1.5}, {}, "whole number"),
        ("a by 1", {"a": 3, "A": 4}, {}, "given twice"),
        ("a by 1", {"a": 3, "a & b": 4}, {}, "overlaps with other groups hold 4"),
        ("a by 93", {"a": 1}, {}, "93 draws, but only 92"),
        ("a in next 93", {"a": 1}, {}, "93 draws, but only 92"),
        ("a in prizes", {"a": 1}, {}, "no prizes"),
        ("a", {"a": 1}, {}, "Say where"),
        ("a by 1 given a > 1 by 1", {"a": 1}, {}, "No game meets"),
        ("(" * 500 + "a by 1" + ")" * 500, {"a": 1}, {}, "30 deep"),
        ("a by 1 or " * 500, {"a": 1}, {}, "4,000 characters"),
        ("a by 1", {"a": 1}, {"size": 10**9}, "from 1 to 1,000"),
        ("a by 1", {"a": 1}, {"size": 5}, "too small"),
        ("a by 1", {"a": 0}, {"until": "a"}, "No game meets"),
        ("a by 1", {"a": 1}, {"keep": "a by 2"}, "only look at the opening hand"),
        ("a by 1", {"a": 1}, {"keep": "a", "until": "a"}, "not both"),
        ("a by 1", {"a": 1}, {"bottom": "a"}, "add a `keep` rule"),
        ("a by 1", {"a": 1}, {"seen": {"a": 2}}, "the deck has 1"),
        ("a by 1", {"a": 1}, {"seen": {"other": 9}, "turn": 2}, "in the past"),
        ("a by 1", {"b": 4, "a & b": 2}, {"seen": {"b": 1}}, "say which were seen"),
        ("a by 3", {"a": 1}, {"extra": "a by 2"}, "Write an extra draw as"),
        ("a by 3", {"a": 1}, {"extra": "draw 1 if a"}, "does not say when"),
        ("a by 3", {"a": 1}, {"extra": "draw 1 on 2 if a by 3"}, "too early"),
        ("a by 3", {"a": 1}, {"extra": "draw 1 on 2 with chance 66"}, "from 0 to 1"),
        ("a by 3", {"a": 1}, {"extra": "draw 1 on 3 if a and a by 2"}, "bracket them"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_impossible_questions_are_refused(query, deck, rules, message):
    with pytest.raises(OddsError, match=message):
        probability(query, deck, Game(**rules))


WORDS = ["land", "ramp", "and", "or", "not", "by", "in", "hand", "next", "given", "if", "on"]
WORDS += ["with chance", ">=", "!=", "2..4", "1/0", *"()+-&=02.%\"'²\0"]


@settings(max_examples=100)
@given(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join) | st.text(max_size=10))
def test_any_text_is_answered_or_refused(text):
    rules = [{"extra": f"draw 1 {text}"}, {"keep": "land", "bottom": text}, {"redraw": text}]
    for query, rule in [(text, {}), (f"land {text}", {}), *(("land by 3", r) for r in rules)]:
        with suppress(OddsError):
            assert 0 <= probability(query, DECK, Game(hand=2, **rule)).probability <= 1


def test_a_table_moves_only_the_tests_without_a_place():
    table = by_turn("land >= 4 and ramp by 2", DECK)
    assert table[5].fraction == probability("land >= 4 by 5 and ramp by 2", DECK).fraction
    assert "move with the turn: `land`" in table[5].assumptions[-1]


def test_a_table_leaves_out_turns_that_cannot_happen():
    assert list(by_turn("ramp given land >= 9", DECK, Game(turns=3))) == [2, 3]
    assert list(by_turn("a", {"a": 1}, Game(size=9))) == [1, 2]


def test_the_mulligan_rate_is_that_of_the_first_rule():
    game = Game(keep=["land = 3..5", "land = 2..5"])
    assert mulligan_rate(DECK, game).fraction == probability("land != 3..5 in hand", DECK).fraction
    with pytest.raises(OddsError, match="No mulligan"):
        mulligan_rate(DECK, Game())


def test_the_fewest_copies_may_meet_the_target_exactly():
    game = Game(size=10, hand=1)
    for reach in (0.7, "70%", "7/10", Fraction(7, 10)):
        assert fewest_copies("a in hand", {}, game, group="a", reach=reach).copies == 7


def test_the_fewest_copies_when_more_is_not_always_better():
    query = "land = 2..4 in hand"
    found = fewest_copies(query, DECK, group="land", reach=0.7)
    chances = [probability(query, {"land": n}).fraction for n in range(100)]
    assert found.copies == next(n for n, chance in enumerate(chances) if chance >= Fraction(7, 10))
    never = fewest_copies(query, DECK, group="land", reach=0.9)
    assert never.copies is None
    assert [answer.fraction for answer in never.curve.values()] == chances


def test_the_search_says_which_copies_it_cannot_take_out():
    found = fewest_copies("(land and blue) by 3", DECK, group="blue", reach=0.5)
    assert found.copies == 14
    assert "The 14 `blue` that are in other groups" in found.curve[14].assumptions[-1]


def test_the_search_skips_sizes_that_cannot_start_a_game():
    found = fewest_copies("basic >= 2 in hand", {}, GAMES["pokemon"], group="basic", reach=0.5)
    assert (min(found.curve), found.copies) == (1, 12)


def test_a_search_past_the_limit_is_simulated():
    method = Method(max_states=3, trials=20_000)
    found = fewest_copies("a by 3", {}, group="a", reach=0.5, method=method)
    assert found.copies == fewest_copies("a by 3", {}, group="a", reach=0.5).copies
    assert "20,000 games" in found.curve[found.copies].assumptions[-1]


@pytest.mark.parametrize(
    ("group", "message"),
    [
        ("rmap", "does not count `rmap`"),
        ("source", "ask for `land & source`"),
        ("a + b", "one group"),
    ],
)
def test_a_search_needs_a_group_that_it_can_grow(group, message):
    with pytest.raises(OddsError, match=message):
        fewest_copies("(source and land) by 1", {"land & source": 9}, group=group, reach=0.9)


def test_assumptions_name_every_rule():
    game = replace(
        GAMES["magic"], keep="land = 2..5", bottom="ramp", redraw="blue", extra="draw 1 on 2"
    )
    said = " ".join(probability("land >= 3 by 3", DECK, game).assumptions)
    for rule in ("60 cards", "36 `land`", "5 cards if `land = 2..5`; any 4", "`ramp`, then",
                 "from turn 2", "`blue` is replaced", "`draw 1 on 2`"):  # fmt: skip
        assert rule in said
