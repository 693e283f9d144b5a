from pathlib import Path

import pytest

import decklore

EXAMPLE = Path(__file__).parents[2] / "data" / "examples" / "demo-deck.txt"
QUICK = ("--games", 500)


@pytest.fixture
def ask(cli, built):
    return lambda *arguments: cli(*arguments, "--data", built)


@pytest.fixture(scope="module")
def corpus(built):
    with decklore.open(built) as opened:
        yield opened


def test_the_command_and_the_method_agree_and_a_seed_repeats(ask, corpus):
    answer = ask("goldfish", EXAMPLE, *QUICK, "--turns", 6, "--seed", 3, "--json").json
    assert answer == corpus.goldfish(EXAMPLE, games=500, turns=6, seed=3)
    assert answer["mana"] != corpus.goldfish(EXAMPLE, games=500, turns=6, seed=4)["mana"]
    [chances] = answer["commanders"].values()
    assert chances == sorted(chances)
    assert 0.5 < chances[-1] < 1
    assert answer["games"] == 500
    assert [len(answer[key]) for key in ("lands", "mana", "combo")] == [6, 6, 6]
    [errors] = answer["standard_errors"]["commanders"].values()
    assert errors[-1] == pytest.approx((chances[-1] * (1 - chances[-1]) / 500) ** 0.5, abs=1e-5)


def test_a_late_commander_is_put_down_to_lands_or_colours(corpus):
    answer = corpus.goldfish(EXAMPLE, games=500, mulligan=False)
    [chances] = answer["commanders"].values()
    late = 1 - chances[answer["late_turn"] - 1]
    assert answer["too_few_lands"] + answer["missing_colour"] == pytest.approx(late)
    assert answer["mulligans"] == 0


def test_the_text_leads_with_the_commander(ask):
    lines = ask("goldfish", EXAMPLE, *QUICK).out.splitlines()
    assert " by turn " in lines[1]
    assert any(line.startswith("One land more") for line in lines)


def test_one_game_is_shown(ask, corpus):
    game = corpus.goldfish(EXAMPLE, show=True, turns=3)
    shown = ask("goldfish", EXAMPLE, "--show", "--turns", 3).out
    assert len(game["turns"]) == 3
    assert all(move in shown for moves in (game["opening"], *game["turns"]) for move in moves)
    # The game that is shown is the one that the numbers count.
    counted = corpus.goldfish(EXAMPLE, games=1, turns=3)
    assert game["turns"][-1][-1].startswith(f"Had {counted['mana'][-1]:.0f} mana")


def test_several_decks_stand_side_by_side(ask, tmp_path):
    (other := tmp_path / "lands.txt").write_text("30 Forest\n5 No Such Card\n")
    first, second = ask("goldfish", EXAMPLE, other, *QUICK, "--json").json
    assert (first["size"], second["size"], second["commanders"]) == (100, 35, {})
    assert second["lands"][:3] == [1, 2, 3]
    result = ask("goldfish", EXAMPLE, other, *QUICK)
    assert "Mana on turn 4" in result.out
    assert "without a commander" in result.out
    assert "No Such Card" in result.err


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((), "give a deck"),
        ((EXAMPLE, "--turns", 0), "turns must be from 1 to 30"),
        ((EXAMPLE, "--games", 10**9), "games must be from 1 to 1,000,000"),
        ((EXAMPLE, "--seed=-1"), "seed cannot be negative"),
        (("No such precon",), "no such file"),
    ],
)
def test_bad_arguments_are_refused(ask, arguments, complaint):
    result = ask("goldfish", *arguments)
    assert result.status == 2
    assert complaint in result.err


def test_a_huge_deck_is_refused(ask, tmp_path):
    (path := tmp_path / "huge.txt").write_text("9000 Forest\n")
    assert "takes up to 500" in ask("goldfish", path).err


@pytest.mark.parametrize("command", ["advise", "mana"])
def test_a_plan_leads_with_what_it_buys(ask, corpus, command):
    cards = corpus.check(EXAMPLE)["cards"]
    land = corpus.sql("select min(name) from cards where is_basic and name in ?", [[*cards]]).item()
    answer = getattr(corpus, command)(EXAMPLE, exclude=land, goldfish=True)
    [gain] = answer["goldfish"]["commanders"]
    before, after = (gain[side][gain["turn"] - 1] for side in ("before", "after"))
    assert answer["swaps"]
    assert gain["before"] == corpus.goldfish(EXAMPLE)["commanders"][gain["commander"]]
    line = ask(command, EXAMPLE, "--exclude", land).out.splitlines()[1]
    assert line == f"Commander by turn {gain['turn']}: {before:.0%} → {after:.0%}"
    assert getattr(corpus, command)(EXAMPLE)["goldfish"] is None
