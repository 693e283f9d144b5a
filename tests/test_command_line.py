"""What holds for every command."""

import subprocess

import pytest

from decklore.cli.main import COMMANDS

NAMES = [name for group in COMMANDS.values() for name, _, _ in group]


@pytest.mark.parametrize("name", NAMES)
def test_help_shows_an_example(cli, name):
    result = cli(name, "--help")
    assert result.status == 0
    assert result.out.count(f"decklore {name}") > 1
    assert "--data" in result.out


@pytest.mark.parametrize(
    "arguments",
    [
        ["build"],
        ["report"],
        ["graph", "--identity", "B"],
        ["sql", "select 1"],
        ["card", "Sol Ring"],
        ["commander", "Krenko"],
        ["check", __file__],
        ["advise", __file__],
    ],
    ids=lambda arguments: arguments[0],
)
def test_before_there_is_data_a_command_says_how_to_get_some(cli, tmp_path, arguments):
    result = cli(*arguments, "--data", tmp_path / "nothing")
    assert (result.status, result.out) == (2, "")
    assert "Run `decklore " in result.err


@pytest.mark.parametrize("arguments", [["biuld"], ["build", "--dta", "x"], ["card"]])
def test_a_mistyped_command_is_bad_input(cli, arguments):
    result = cli(*arguments)
    assert (result.status, result.out) == (2, "")
    assert result.err


def test_odds_starts_without_the_heavy_libraries(command):
    timed = [command[0], "-X", "importtime", *command[1:], "odds", "-g", "a=9", "a by 2"]
    imports = subprocess.run(timed, capture_output=True, text=True, check=True).stderr.split()
    assert "cyclopts" in imports
    assert not {"matplotlib", "polars", "prefect"} & set(imports)
