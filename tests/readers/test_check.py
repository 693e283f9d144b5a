import io
import json
import sys

import pytest

from tests.readers.pool import NINETY_NINE, OTHER_RED, RED

LEGAL = f"Commander\n1 {RED}\n\nDeck\n{NINETY_NINE}"


@pytest.fixture
def check(cli, save, with_cards):
    return lambda text, *flags: cli("check", save(text), "--data", with_cards.root, *flags)


def test_a_legal_deck(check):
    result = check(LEGAL)
    assert result.status == 0
    assert f"{RED} (R): 100 cards" in result.out
    assert "Legal in Commander." in result.out


def test_every_problem_is_listed_at_once_with_its_lines(check):
    text = (
        f"Commander\n1 {RED}\n1 {OTHER_RED}\n\nDeck\n1 Cinder Huond\n1 Ripple\n1 Bolt\n"
        "1 Forbidden Lotus\n1 Bolt (AB) 2\n90 Mountain"
    )
    result = check(text, "--json")
    assert (result.status, result.json["valid"], result.json["size"]) == (1, False, 97)
    assert [(p["reason"], p["lines"]) for p in result.json["problems"]] == [
        ("commander", [2, 3]),
        ("unknown_card", [6]),
        ("colour", [7]),
        ("singleton", [8, 10]),
        ("banned", [9]),
        ("size", []),
    ]
    assert "line 6: No card is named 'Cinder Huond'. Did you mean Cinder Hound?" in check(text).out


def test_a_misspelt_commander_is_one_problem(check):
    problems = check(f"{NINETY_NINE}\n1 Grik, Pit Bos", "--json").json["problems"]
    assert [problem["suggestion"] for problem in problems] == [RED]


def test_an_illegal_pair_is_named_even_if_unmarked(check):
    assert "not partners" in check(f"1 Bolt\n97 Mountain\n\n1 {RED}\n1 {OTHER_RED}").out


def test_duel_has_its_own_ban_list_and_no_brackets(check):
    text = LEGAL.replace("Bolt", "Forbidden Lotus")
    assert check(text).status == 1
    duel = check(text, "--format", "duel", "--json")
    assert (duel.status, duel.json["lowest_bracket"]) == (0, None)


@pytest.mark.parametrize(("count", "bracket"), [(0, 1), (1, 3), (3, 3), (4, 4)])
def test_game_changers_set_the_lowest_bracket(check, count, bracket):
    mighty = [f"Mighty {thing}" for thing in ("Axe", "Bow", "Cup", "Drum")][:count]
    answer = check(LEGAL + "".join(f"1 {name}\n" for name in mighty), "--json").json
    assert (answer["game_changers"], answer["lowest_bracket"]) == (mighty, bracket)


def test_a_rulebreaker_gets_a_warning_and_not_a_rejection(check):
    result = check(LEGAL.replace(RED, "Lax, the Lenient").replace("Bolt", "Ripple"))
    assert result.status == 0
    assert "1 warning" in result.out


def test_standard_input(cli, with_cards, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(NINETY_NINE.encode("utf-16"))))
    assert cli("check", "-", "--commander", RED, "--data", with_cards.root).status == 0


def test_bad_input_has_status_2(check, cli, save, tmp_path):
    assert check("").status == 2
    assert RED in check(LEGAL, "--commander", "Grik").err
    no_cards = cli("check", save(LEGAL), "--data", tmp_path)
    assert (no_cards.status, "no card list" in no_cards.err) == (2, True)


def test_the_json_answer_reads_back_as_the_same_deck(check):
    answer = check(LEGAL, "--json").json
    assert check(json.dumps(answer), "--json").json["cards"] == answer["cards"]


@pytest.mark.parametrize(
    "arguments",
    [["check", "--jsn", "a.txt"], ["check", "a.txt", "--jsn"], ["import", "a.txt", "--jsn"]],
)
def test_a_mistyped_option_is_not_taken_for_a_file(cli, arguments):
    result = cli(*arguments)
    assert result.status == 2
    assert "--jsn" in result.err
    assert "unknown" in result.err.lower()


def test_a_path_with_spaces_is_told_to_use_quotes(cli):
    result = cli("check", "my", "deck.txt")
    assert result.status == 2
    assert result.err.startswith("error: 'deck.txt' is left over. Put quotes")
