import csv
import io
import json
import shutil
import subprocess
import sys
from datetime import date
from decimal import Decimal

import duckdb
import pyarrow.parquet as pq
import pytest


@pytest.fixture
def data(tmp_path):
    """A data folder of its own, with a database that is quick to open."""
    folder = tmp_path / "data"
    (folder / "parquet").mkdir(parents=True)
    with duckdb.connect(folder / "decklore.duckdb") as connection:
        connection.execute("create table cards as select '+2 Mace' as name, 2 as mana_value")
        connection.execute(f"copy cards to '{folder}/parquet/cards.parquet'")
    return folder


@pytest.fixture
def sql(cli, data):
    return lambda *arguments: cli("sql", *arguments, "--data", data)


def test_a_table_shows_values_as_they_are(sql):
    result = sql(
        "select name, 2024 as year, 1 / 3000 as rare, null as no, e'[b]\\n' as t from cards"
    )
    assert [line.rstrip() for line in result.out.splitlines()[::2]] == [
        "name      year          rare   no     t",
        r"+2 Mace   2024   0.000333333   NULL   [b]\n",
    ]
    assert "\x1b" not in sql("select chr(27) || '[2J'").out
    assert sql("select bitstring('1', 100000)").out.splitlines()[-1] == "0" * 64 + "…"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("'00101'::bit", "00101"),
        ("date '2024-02-29'", "2024-02-29"),
        ("1.000000000000000000001::decimal(30, 21)", Decimal("1.000000000000000000001")),
        ("(1::hugeint << 100)", 1 << 100),
        ("0.1::float", Decimal("0.1")),
        ("'nan'::double", None),
        ("['-inf'::double, 1]", [None, 1]),
        ("'say \"NaN\" é'", 'say "NaN" é'),
        ("{'a': [true, null]}", {"a": [True, None]}),
        ("interval 3 day", "3 days"),
        ("null", None),
    ],
)
def test_json_values(sql, value, expected):
    text = sql(f"select {value} as value", "--json").out
    assert json.loads(text, parse_float=Decimal) == [{"value": expected}]


def test_repeated_column_names_lose_nothing(sql):
    assert sql("select 1 as a, 2 as a", "--json").json == [{"a": 1, "a_1": 2}]


def test_no_rows(sql, tmp_path):
    query = "from cards where false"
    assert sql(query, "--json").json == []
    assert sql(query, "--csv").out.split() == ["name,mana_value"]
    assert sql(query, "--output", tmp_path / "none.parquet").status == 0
    assert pq.read_table(tmp_path / "none.parquet").shape == (0, 2)


def test_every_type_comes_out_in_every_form(sql, tmp_path):
    query = "from test_all_types()"
    columns = len(duckdb.sql(query).columns)
    assert len(sql(query).out.splitlines()) == 2 + 3
    for name in ("all.json", "all.csv", "all.parquet"):
        assert sql(query, "--output", tmp_path / name).status == 0
    rows = json.loads((tmp_path / "all.json").read_bytes(), parse_constant=pytest.fail)
    assert [len(row) for row in rows] == [columns] * 3
    with (tmp_path / "all.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [len(row) for row in csv.reader(file)] == [columns] * 4
    assert pq.read_table(tmp_path / "all.parquet").shape == (3, columns)


def test_parquet_keeps_types(sql, tmp_path):
    path = tmp_path / "new" / "it's.parquet"
    sql(
        """select date '2024-02-29' as "a""b", 1.5 as c, [1] as d, '01'::bit as e""",
        "--output",
        path,
    )
    expected = {'a"b': date(2024, 2, 29), "c": Decimal("1.5"), "d": [1], "e": "01"}
    assert pq.read_table(path).to_pylist() == [expected]


def test_csv_disarms_formulas_but_not_negative_numbers(sql):
    query = """select name as "=a", '=1+1', '@x', ' -1+2', e'\\tx', -3, -1e-9, 'a,"b' from cards"""
    header, row = csv.reader(io.StringIO(sql(query, "--csv").out))
    assert header[0] == "'=a"
    assert row == ["+2 Mace", "'=1+1", "'@x", "' -1+2", "'\tx", "-3", "-1e-09", 'a,"b']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_of_several_statements(sql, tmp_path, encoding):
    path = tmp_path / "my query.txt"
    text = "-- Mine\r\ncreate temp table t as select 'é' as e;\r\nfrom t; -- the end"
    path.write_bytes(text.encode(encoding))
    assert sql(path, "--json").json == [{"e": "é"}]


@pytest.mark.parametrize(
    "query", ["-- first\nselect 1 as a", "select 1 as a -- " + "x" * 5000, "select(2/2)a"], ids=len
)
def test_a_query_is_not_taken_for_a_file_or_an_option(sql, query):
    assert sql(query, "--json").json == [{"a": 1}]


def test_standard_input_and_a_reader_that_leaves(command, data):
    arguments = [*command, "sql", "-", "--csv", "--data", data]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(arguments, **pipes) as process:
        # Only if rows are streamed do the first ones come before the error.
        process.stdin.write(b"select if(n < 2e7, n, error('late')) n from range(3e7::int) t(n)")
        process.stdin.close()
        assert [process.stdout.readline().strip() for _ in range(2)] == [b"n", b"0"]
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_long_results_stop_only_in_a_table_or_on_a_terminal(sql, monkeypatch):
    table = sql("from range(1_000_000)")
    assert (len(table.out.splitlines()), table.status) == (102, 0)
    assert "Stopped after 100 rows" in table.err
    assert sql("from range(100)").err == ""
    assert len(sql("from range(5000)", "--json").json) == 5000
    assert len(sql("from range(5000)", "--json", "--max-rows", 7).json) == 7
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert len(sql("from range(5000)", "--json").json) == 100


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["selec 1"], "syntax error"),
        (["from card"], "cards"),
        ([" -- nothing"], "no result"),
        (["select ?"], "parameter"),
        (["select name::integer from cards", "--json"], "+2 Mace"),
        (["missing query.sql"], "Check the path"),
        (["from cards", "--json", "--csv"], "choose one"),
        (["from cards", "--output", "cards.xlsx"], ".parquet"),
    ],
)
def test_errors_say_what_is_wrong(sql, arguments, message):
    result = sql(*arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize("name", ["kept.csv", "kept.parquet"])
def test_a_late_error_leaves_the_output_file_as_it_was(sql, tmp_path, name):
    path = tmp_path / "out" / name
    path.parent.mkdir()
    path.write_text("kept")
    result = sql("select if(range < 30000, 1, error('late')) from range(40000)", "--output", path)
    assert result.status == 2
    assert "late" in result.err
    assert [file.read_text() for file in path.parent.iterdir()] == ["kept"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["delete from cards; from cards"],
        ["copy cards to '{data}/parquet/cards.parquet' (format csv); from cards"],
        ["explain analyze copy cards to '{data}/new.csv'"],
        ["export database '{data}/export'; from cards"],
        ["use memory; detach decklore; attach '{data}/decklore.duckdb' as d; drop table d.cards"],
        ["reset disabled_filesystems; from cards"],
        ["call enable_logging(storage_path = '{data}/log.csv'); from cards"],
        ["install '{data}/any.duckdb_extension'; from cards"],
        ["from cards", "--output", "{data}/parquet/cards.parquet"],
    ],
    ids=lambda arguments: arguments[0][:12],
)
def test_nothing_in_the_data_folder_can_be_changed(sql, data, arguments):
    def contents():
        return {path: path.is_file() and path.read_bytes() for path in data.rglob("*")}

    before = contents()
    assert sql(*(argument.format(data=data) for argument in arguments)).status == 2
    assert contents() == before


def test_no_extension_is_fetched_or_loaded(sql):
    settings = "from duckdb_settings() where name like 'auto%_known_extensions'"
    assert [row["value"] for row in sql(settings, "--json").json] == ["false", "false"]
    assert sql("set autoinstall_known_extensions = true; select 1").status == 2


def test_an_unbuilt_folder(sql, data):
    shutil.rmtree(data)
    result = sql("select 1")
    assert result.status == 2
    assert "decklore build" in result.err
    assert not data.exists()


def test_only_harmless_card_names_keep_their_sign(sql, data):
    with duckdb.connect(data / "decklore.duckdb") as connection:
        connection.execute("insert into cards values ('+cmd|calc!A0', 1), ('=A1', 1)")
    query = "select name from cards union all values ('+3 Mace'), ('+2 Mace+A1')"
    names = sql(query, "--csv").out.splitlines()[1:]
    assert names == ["+2 Mace", "'+cmd|calc!A0", "'=A1", "'+3 Mace", "'+2 Mace+A1"]


def test_the_time_zone_can_be_set_and_other_settings_are_explained(sql):
    query = "set timezone = 'Asia/Tokyo'; select timestamptz '2024-01-01 00:00:00+00' as at"
    assert sql(query, "--json").json == [{"at": "2024-01-01 09:00:00+09"}]
    refused = sql("set enable_external_access = true; select 1")
    assert (refused.status, "can set only timezone" in refused.err) == (2, True)
