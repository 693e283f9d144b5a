from datetime import UTC, datetime

import polars as pl
import pytest

import decklore
from decklore.pipeline.run import build, is_current
from decklore.store.raw.decks import RawStore
from decklore.store.refreshes import LoggedStep, read_refreshes, record_steps
from tests.handmade import raw_deck


def step(day, name="build"):
    return LoggedStep(datetime(2026, 3, day, 3, 17, tzinfo=UTC), name, "ok", 1.5)


def test_a_new_row_is_seen_at_once_and_is_no_reason_to_build(folder, run):
    RawStore(folder).add([raw_deck("1")])
    record_steps(folder, [step(1)])
    build(folder)
    record_steps(folder, [step(2)])

    assert is_current(folder)
    published = pl.read_parquet(folder.parquet / "refreshes.parquet")
    rows = [(datetime(2026, 3, day, 3, 17), "build", "ok", 1.5) for day in (1, 2)]
    assert published.rows() == rows[:1]
    with decklore.open(folder.root) as corpus, decklore.open(folder.database) as snapshot:
        corpus.sql("set timezone = 'Asia/Tokyo'")
        latest = corpus.sql("from Refreshes")
        assert (latest.schema, latest.rows()) == (published.schema, rows)
        assert snapshot.sql("from refreshes").rows() == rows[:1]
    assert run("sql", "select count(*) as steps from refreshes", "--json").json == [{"steps": 2}]


def test_a_damaged_line_is_named_and_loses_no_other(folder, run):
    record_steps(folder, [step(1)])
    with (folder.raw / "refreshes.jsonl").open("ab") as log:
        log.write(b'{"started_at": "2026-\xff')
    record_steps(folder, [step(3)])

    assert read_refreshes(folder).steps == [step(1), step(3)]
    status = run("status")
    assert (status.status, "refreshes.jsonl, line 2 is damaged" in status.out) == (1, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_that_an_editor_saved_goes_on(folder, encoding):
    record_steps(folder, [step(1)])
    path = folder.raw / "refreshes.jsonl"
    path.write_text(path.read_text() + "\n", encoding, newline="\r\n")
    record_steps(folder, [step(2)])

    assert read_refreshes(folder) == ([step(1), step(2)], [])
