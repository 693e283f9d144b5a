"""`decklore odds` with groups."""

import csv
from fractions import Fraction
from shlex import split

import pytest

from decklore.odds import GAMES, Game, distribution, probability


@pytest.fixture
def odds(cli):
    return lambda line, *more: cli("odds", *split(line), *more)


def test_an_answer_as_json_and_as_text(odds):
    line = "--game yugioh --hand 6 -g Lonefire=2 -g Upstart=3 --redraw Upstart 'Lonefire in hand'"
    answer = odds(f"{line} --json").json
    assert list(answer) == ["probability", "fraction", "method", "assumptions"]
    assert list(answer.values())[:3] == [67 / 222, "67/222", "exact"]
    text = odds(line).out
    assert text.startswith("30.18% (exactly 67/222)")
    assert all(assumption in text for assumption in answer["assumptions"])


@pytest.mark.parametrize(
    ("flags", "game"),
    [
        ("--play", Game(first_draw=False)),
        ("--game magic --draw", Game(size=60)),
        ("--size 98 --draws-per-turn 2", Game(size=98, draws=2)),
        ("--game pokemon --until ''", Game(size=60)),
        ("--game pokemon --keep a", Game(size=60, keep="a", free_mulligan=False)),
        (
            "--keep 'a = 2' --keep a --bottom a --min-hand 5 --no-free-mulligan",
            Game(keep=["a = 2", "a"], bottom="a", min_hand=5, free_mulligan=False),
        ),
        ("--extra 'draw 1 on 2 if a'", Game(extra="draw 1 on 2 if a")),
        ("--seen a --seen a=1 --seen other=6 --turn 1", Game(seen={"a": 2, "other": 6}, turn=1)),
    ],
)
def test_flags_override_the_preset(odds, flags, game):
    answer = odds(f"-g a=20 'a >= 3 by 3' --json {flags}").json
    assert Fraction(answer["fraction"]) == probability("a >= 3 by 3", {"a": 20}, game).fraction


def test_no_place_gives_a_table_by_turn(odds):
    turns = odds("--game snap -g a=1 a --json").json["turns"]
    assert [(row["turn"], row["probability"]) for row in turns] == [
        (turn, (3 + turn) / 12) for turn in range(1, 7)
    ]
    assert "41.67%   exactly 5/12" in odds("--game snap -g a=1 a").out


def test_a_distribution_and_the_mulligan_rate(odds):
    found = odds("-g a=2 --distribution 'a in hand' --json").json
    assert [row["cards"] for row in found["distribution"]] == [0, 1, 2]
    assert found["mean_fraction"] == "14/99"
    assert odds("--game pokemon -g basic=1 --mulligan-rate --json").json["fraction"] == "53/60"


def test_ranges_write_a_table_of_the_decks_that_fit(odds):
    result = odds("--game pokemon -g basic=57..58 -g t=1..3 --distribution 't in prizes' --csv")
    header, *rows = csv.reader(result.out.splitlines())
    assert header == ["basic", "t", *(f"exactly_{n}" for n in range(4)), "mean"]
    assert [row[:2] for row in rows] == [[b, t] for b in ("57", "58") for t in "123"][:5]
    last = distribution("t in prizes", {"basic": 58, "t": 2}, GAMES["pokemon"])
    assert [*map(float, rows[-1][2:])] == [*(c.probability for c in last.chances), 0, 0.2]
    assert "Left out 1 impossible" in result.err


def test_the_fewest_copies_or_status_1(odds):
    line = "--size 10 --hand 1 'a in hand' --fewest a --reach 70%"
    assert odds(f"{line} --json").json["copies"] == 7
    assert odds(line).out.startswith("The fewest is 7, for 70.00%")
    never = odds("'a = 1 in hand' --size 4 --hand 2 --fewest a --reach 0.9")
    assert (never.status, never.out.split(",")[0]) == (1, "No number is enough. The best is 2")


def test_a_simulation_is_labelled(odds):
    line = "-g a=9 'a by 1' --simulate --trials 2000 --seed 3"
    answer = odds(f"{line} --json").json
    assert (answer["method"], answer["fraction"]) == ("simulation", None)
    assert answer["interval"][0] < answer["probability"] < answer["interval"][1]
    assert "simulated, 95% interval" in odds(line).out


@pytest.mark.parametrize(
    ("line", "labels"),
    [
        ("--game snap -g a=1 a", ["turn", "41.7%"]),
        ("--game snap -g a=1 --distribution 'a in hand'", ["cards", "75.0%", "25.0%"]),
        (
            "-g '$a$=1..2' -g b=1..2 '($a$ and b) by 1' --simulate --trials 99",
            ["b = 2", "simulated"],
        ),
    ],
)
def test_plots(odds, tmp_path, line, labels):
    assert odds(line, "--plot", tmp_path / "odds.svg").status == 0
    assert all(label in (tmp_path / "odds.svg").read_text() for label in labels)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "ask something"),
        ("-g land=36 'lnad by 3'", "  lnad by 3\n  ^^^^\n"),
        ("-g land 'land by 3'", "a name and a size"),
        ("-g land=many 'land by 3'", "whole number"),
        ("-g a=1 -g a=2 a", "given twice"),
        ("-g a=0..999 -g b=0..999 a", "10,000 at most"),
        ("-g a=1 a --fewest a", "go together"),
        ("-g a=1 a --json --csv", "not both"),
        ("-g a=1 --distribution 'a >= 1 in hand'", "no comparison"),
        ("--game pokemon -g a=1 a", "Keep an opening hand if it has basic"),
        ("-g a=1 a --plot odds.doc", ".png, .svg or .pdf"),
    ],
)
def test_bad_input_has_status_2(odds, line, message):
    result = odds(line)
    assert (result.status, result.out) == (2, "")
    assert message in result.err
