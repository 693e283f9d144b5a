import csv
import io
import json
import os
import re
import subprocess
import sys

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st

from decklore.cli.console import GuardedConsole
from decklore.cli.terminal import escaped, guarding_output

CODES = "a\x1b[2J\x1b]0;title\x07\x9b\x08\r\u202eb"
SHOWN = r"a\u001b[2J\u001b]0;title\u0007\u009b\b\r\u202eb"


@pytest.fixture
def data(tmp_path):
    with duckdb.connect(tmp_path / "decklore.duckdb") as connection:
        connection.execute("create table cards as select ? as name", [CODES])
    return tmp_path


@given(st.text())
def test_json_keeps_its_meaning(text):
    assert json.loads(escaped(json.dumps(text, ensure_ascii=False))) == text


def test_codes_are_text_in_tables_csv_json_and_errors(cli, data):
    for options in ([], ["--csv"], ["--json"]):
        assert SHOWN.lower() in cli("sql", "from cards", *options, "--data", data).out.lower()
    assert SHOWN in cli("sql", data / f"{CODES}.sql", "--data", data).err


def test_colours_pass_while_codes_in_the_text_do_not(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with guarding_output():
        GuardedConsole().print("\x1b[8mhidden", style="bold")
    assert capsys.readouterr().out == "\x1b[1m\\u001b[8mhidden\x1b[0m\n"


def in_ascii_locale(command, *arguments, **streams):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    return subprocess.run([*command, *arguments], env=os.environ | locale, check=True, **streams)


def test_an_ascii_locale_keeps_piped_names_exact(command, data):
    arguments = ["sql", "select 'Lim-Dûl' as name", "--csv", "--data", data]
    done = in_ascii_locale(command, *arguments, capture_output=True)
    assert list(csv.reader(io.StringIO(done.stdout.decode()))) == [["name"], ["Lim-Dûl"]]


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_an_ascii_terminal_gets_accents_spelled_out(command, data):
    screen, terminal = os.openpty()
    in_ascii_locale(command, "sql", "select 'Lim-Dûl'", "--json", "--data", data, stdout=terminal)
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as shown:
        assert re.search(rb'"Lim-D\\u00fbl"', shown.read(1000))
