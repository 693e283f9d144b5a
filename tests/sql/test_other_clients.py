import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from decklore.store.published.publish import OLDEST_DUCKDB

ASK = """
import json, sys
sys.path.insert(0, sys.argv[1])
import duckdb

with duckdb.connect(sys.argv[2], read_only=True) as connection:
    connection.execute("set autoinstall_known_extensions = false; set enable_progress_bar = false")
    answers = [connection.sql(query).fetchall() for query in json.load(sys.stdin)]
print(json.dumps([duckdb.__version__, answers]))
"""


def public_tables(database):
    return [name for (name,) in database.sql("show tables").fetchall()]


def test_a_copy_needs_no_other_file_and_no_name(elsewhere, database):
    with duckdb.connect() as connection:
        connection.execute(f"attach '{elsewhere}' as any_name (read_only)")
        connection.execute("set enable_external_access = false")
        for table in public_tables(database):
            count = "select count(*) from {}" + f".{table}"
            expected = database.sql(count.format("other")).fetchall()
            assert connection.sql(count.format("any_name")).fetchall() == expected


@pytest.mark.skipif(
    "OLDEST_DUCKDB" not in os.environ,
    reason="needs the folder of the oldest promised DuckDB in OLDEST_DUCKDB, as `make test` has it",
)
def test_the_oldest_promised_duckdb_reads_every_column_and_runs_the_macros(elsewhere, database):
    [(card,)] = database.sql("select mode(card) from popularity").fetchall()
    cards = "['{}']".format(card.replace("'", "''"))
    calls = [
        *(
            f"select round(hypergeom{end}(3, 99, 37, 7), 9)"
            for end in ("", "_at_least", "_at_most")
        ),
        *(f"select count(*) from {name}_with({cards})" for name in ("bits", "decks", "played")),
    ]
    # Releases order bits differently, so it is the macros that read those.
    values = "columns(lambda name: name != 'bits')"
    summary = f"select count(columns(*)), min({values})::varchar, max({values})::varchar from {{}}"
    queries = [*calls, *map(summary.format, public_tables(database))]

    old = subprocess.run(
        [sys.executable, "-c", ASK, os.environ["OLDEST_DUCKDB"], elsewhere],
        input=json.dumps(queries),
        capture_output=True,
        text=True,
    )

    assert old.returncode == 0, old.stderr
    version, answers = json.loads(old.stdout)
    assert version == OLDEST_DUCKDB
    for query, answer in zip(queries, answers, strict=True):
        assert list(map(tuple, answer)) == database.sql(query).fetchall(), query


def test_the_manual_promises_that_release():
    manual = (Path(__file__).parents[2] / "docs" / "sql.md").read_text(encoding="utf-8")
    assert f"DuckDB {OLDEST_DUCKDB.removesuffix('.0')} or later" in " ".join(manual.split())
