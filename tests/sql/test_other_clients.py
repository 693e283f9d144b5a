import json
import os
import subprocess
import sys

import duckdb
import pytest

from tests.sql.test_examples import EXAMPLES

# Each query's row count, and a digest of its values apart from the floating-point ones.
CLIENT = """
import duckdb, hashlib, json, sys

path, queries = json.load(sys.stdin)
direct = duckdb.connect(path, read_only=True)
attached = duckdb.connect().execute(f"attach '{path}' as other (read_only); use other")
answers = []
for query in queries:
    rows = direct.execute(query).fetchall()
    assert len(attached.execute(query).fetchall()) == len(rows), query
    exact = sorted(str([v for v in row if not isinstance(v, float)]) for row in rows)
    answers.append([query, len(rows), hashlib.sha1(str(exact).encode()).hexdigest()])
print(json.dumps([duckdb.__version__, answers]))
"""
MACRO_CALLS = [
    "from bits_with(['Swamp'], without := ['Island'])",
    "from decks_with(['Swamp', 'Sunstone Ring'])",
    "from decks_with([], without := ['Island'])",
    "from played_with(['Crimson Covenant'], without := [])",
    "select (1e6 * hypergeom(3, 99, 36, 7))::integer",
    "select (1e6 * hypergeom_at_least(3, 99, 36, 7))::integer",
    "select (1e6 * hypergeom_at_most(3, 99, 36, 7))::integer",
]


def public_tables(database):
    return [name for (name,) in database.sql("show tables").fetchall()]


def test_the_file_is_in_the_format_of_duckdb_1_0(elsewhere, database):
    header = elsewhere.read_bytes()[:20]
    assert (header[8:12], int.from_bytes(header[12:], "little")) == (b"DUCK", 64)
    # An index, and so a primary key, is stored in a way that 1.0 cannot read.
    assert database.sql("select sum(index_count) from duckdb_tables()").fetchall() == [(0,)]


def test_a_copy_needs_no_other_file_and_no_name(elsewhere, database):
    with duckdb.connect() as connection:
        connection.execute(f"attach '{elsewhere}' as any_name (read_only)")
        connection.execute("set enable_external_access = false")
        for table in public_tables(database):
            count = "select count(*) from {}" + f".{table}"
            expected = database.sql(count.format("other")).fetchall()
            assert connection.sql(count.format("any_name")).fetchall() == expected


def test_an_old_client_gives_the_same_answers(elsewhere, database):
    old = os.environ.get("DECKLORE_TEST_OLD_DUCKDB")
    if not old:
        pytest.skip(
            "set DECKLORE_TEST_OLD_DUCKDB to DIR of `pip install --target DIR duckdb==1.0.0`"
        )
    queries = [
        *(f"from {table} order by all limit 20" for table in public_tables(database)),
        *MACRO_CALLS,
        *(example.read_text(encoding="utf-8") for example in EXAMPLES),
        "select table_name, column_name, comment from duckdb_columns() where not internal",
    ]

    def ask(**environment):
        done = subprocess.run(
            [sys.executable, "-c", CLIENT],
            input=json.dumps([str(elsewhere), queries]),
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    old_version, old_answers = ask(PYTHONPATH=old)
    assert old_version.startswith("1.")
    assert old_answers == ask()[1]
