"""The guard, `changes`, provenance, and what a build may replace."""

import hashlib
import io
import json
import os
import shutil
from datetime import date, timedelta

import polars as pl
import pyarrow.parquet as pq
import pytest

import decklore
from decklore.crawl.state import CrawlState, now, save_state
from decklore.errors import DeckloreError
from decklore.pipeline.accept.accepted import accept_decks
from decklore.pipeline.accept.guard import guard_corpus
from decklore.pipeline.run import build
from decklore.store.folder import DataFolder
from decklore.store.published.database import Database
from decklore.store.raw.decks import RawStore
from tests.handmade import FILLER, raw_deck, store_cards
from tests.store.conftest import contents, counting, line

DECKS = [line(number, {FILLER[number]: 1, "Swamp": 98}, date="2026-01-01") for number in range(10)]
BROKEN = [deck | {"cards": {"Typo": 1, "Swamp": 98}, "date": "2026-02-01"} for deck in DECKS]


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """Ten decks of import 3 and a crawled one, published."""
    from decklore.importing import import_paths

    folder = DataFolder(tmp_path_factory.mktemp("template"))
    store_cards(folder)
    folder.settings.write_text('[sources.mtgtop8]\npace = 9\ncontact = "alice@example.org"')
    (path := folder.root / "club.jsonl").write_text("\n".join(map(json.dumps, DECKS)))
    import_paths(folder, [path])
    RawStore(folder).add([raw_deck("a", source="mtgtop8", updated=date(2025, 5, 5))])
    build(folder)
    return folder.root


@pytest.fixture
def folder(template, tmp_path):
    return DataFolder(shutil.copytree(template, tmp_path / "data"))


def guard(folder):
    guard_corpus(folder, accept_decks(folder))


def test_a_large_loss_is_published_only_by_force_and_then_shows(folder, give, run):
    give(BROKEN[:6])
    before = folder.database.read_bytes()
    refused = run("build")
    assert (refused.status, folder.database.read_bytes()) == (1, before)
    assert "6 of the 11 decks" in refused.err
    assert "No card is named “Typo”" in refused.err
    assert run("build", "--force").status == 0

    found = run("changes", "--json").json
    assert found == decklore.open(folder.root).changes()
    assert found["sources"][0] == {"source": "club", "before": 10, "after": 4}
    assert found["rejections"] == [
        {"source": "club", "reason": "unknown_card", "before": 0, "after": 6}
    ]
    assert found["new_unknown_names"] == [{"name": "Typo", "decks": 6}]
    swamp = next(move for move in found["cards"] if move["name"] == "Swamp")
    assert (swamp["before"], swamp["after"]) == (10 / 11, 4 / 5)
    assert "Typo" in run("changes").out
    status = run("status")
    assert (status.status, "club: its rejections jumped from 0 to 6" in status.out) == (1, True)


@pytest.mark.parametrize(
    "request_",
    [
        ["undo"],
        ["remove", "--source", "club"],
        ["remove", "--import", "3"],
        ["remove", "--source", "club", "--erase", "--yes"],
        ["remove", "--import", "3", "--erase", "--yes"],
    ],
)
def test_a_loss_that_was_asked_for_passes(folder, run, request_):
    run(*request_)
    assert len(counting(folder)) == 1
    guard(folder)


def test_a_removal_explains_only_its_own_decks(folder, give, run):
    give(BROKEN[:2])
    guard(folder)
    give(BROKEN[2:5], "--replace")
    guard(folder)
    run("remove", "--source", "mtgtop8")
    give(BROKEN[5:6])
    with pytest.raises(DeckloreError, match="lose 3 of"):
        guard(folder)


def test_removing_the_last_deck_publishes_an_empty_corpus(folder, run):
    for source in ("club", "mtgtop8"):
        run("remove", "--source", source, "--erase", "--yes")
    assert run("build").status == 0
    assert decklore.open(folder.root).sql("from decks").is_empty()


@pytest.mark.parametrize("number", [0, 1])
@pytest.mark.parametrize("also_lost", [None, "index", "manifest"])
def test_a_missing_batch_is_named_until_it_is_restored(folder, run, number, also_lost):
    batch = RawStore(folder).batches()[number]
    content = batch.read_bytes()
    batch.unlink()
    if also_lost:
        lost = {"index": batch.with_suffix(".index"), "manifest": folder.raw / "batches.json"}
        lost[also_lost].unlink()
    RawStore(folder).add([raw_deck("later", source="mtgtop8")])
    for result in (run("status"), run("build")):
        assert (result.status, f"{batch} is missing" in result.out + result.err) == (1, True)
    if also_lost != "index":
        assert f"({(10, 1)[number]} are missing)" in result.err
    batch.write_bytes(content)
    assert (run("status").status, len(counting(folder))) == (0, 12)


def test_a_missing_batch_is_mended_by_importing_again_or_given_up_by_force(folder, give, run):
    imported, crawled = RawStore(folder).batches()
    imported.unlink()
    assert "4 of its decks are missing" in give(DECKS[:6]).err
    assert "stored again" in give(DECKS, "--dry-run").err
    give(DECKS)
    assert run("status").status == 0
    crawled.unlink()
    assert run("build", "--force").status == 0
    assert (run("status").status, len(counting(folder))) == (0, 10)


def test_a_redone_removal_explains_its_loss(folder, run, monkeypatch):
    run("remove", "--source", "club")
    run("undo")
    monkeypatch.setattr(Database, "built_at", now())
    run("undo", "--redo")
    assert len(counting(folder)) == 1
    guard(folder)


def test_an_erased_deck_leaves_the_report_and_the_previous_counts(folder, run):
    run("report")
    (mine := folder.report / "notes.html").write_text("mine")
    assert "(10 decks deleted)" in run("remove", "--source", "club", "--erase", "--yes").out
    left = {path for path in contents(folder.report) if path.parent.name != "assets"}
    assert left == {mine}
    assert "Run `decklore build` first" in run("report").err
    run("build")
    with decklore.open(folder.root) as corpus:
        assert corpus.sql("from internal.previous_counts").is_empty()
    assert "follows an erasure" in run("changes").out


def test_an_edit_of_the_aliases_counts_at_once_for_every_question(folder, run, cli, tmp_path):
    def answers(name, data=folder.root):
        (deck := tmp_path / "deck.txt").write_text(f"Commander\n1 Black Queen\n\nDeck\n1 {name}")
        card, check = (
            cli("card", name, "--json", "--data", data),
            cli("check", deck, "--data", data),
        )
        assert (card.status == 0) == (name not in check.out + check.err or name == "Swamp")
        return card.json["card"] if card.status == 0 else None

    folder.aliases.write_text("Bog\tSwamp\nSwamp\tWastes")
    assert (answers("Bog"), answers("Swamp")) == ("Swamp", "Swamp")
    build(folder)
    folder.aliases.write_text("Bog\tWastes")
    assert answers("Bog") == "Wastes"
    folder.aliases.unlink()
    assert answers("Bog") is None
    assert answers("Bog", shutil.copy(folder.database, tmp_path)) == "Swamp"


def flip_a_byte(content):
    assert b"mtgtop8" not in content
    return content[:100] + bytes([content[100] ^ 1]) + content[101:]


def retype_a_column(content):
    table = pq.read_table(io.BytesIO(content))
    table = table.set_column(0, "source", table["source"].cast("binary"))
    pq.write_table(table, retyped := io.BytesIO())
    return retyped.getvalue()


@pytest.mark.parametrize("has_index", [True, False])
@pytest.mark.parametrize(
    "damage",
    [
        lambda b: b[:-30],
        lambda b: b"",
        flip_a_byte,
        retype_a_column,
        lambda b: b.replace(b"source_id", b"sourc\xff_id"),
    ],
)
def test_a_damaged_batch_is_named_and_importing_again_mends_it(
    folder, give, run, damage, has_index
):
    before, batch = counting(folder, "digest"), RawStore(folder).batches()[0]
    batch.write_bytes(damage(batch.read_bytes()))
    if has_index:
        assert "4 of its decks are missing" in give(DECKS[:6]).err
    else:
        batch.with_suffix(".index").unlink()
    for result in (run("status"), run("build")):
        assert (result.status, f"{batch} is damaged" in result.out + result.err) == (1, True)
    give(DECKS)
    assert (run("status").status, counting(folder, "digest")) == (0, before)


@pytest.mark.parametrize(("days", "state"), [(13, "ok"), (15, "quiet")])
def test_a_site_that_brings_nothing_for_long_is_quiet(folder, run, days, state):
    save_state(folder, "mtgtop8", CrawlState(last_success=now() + timedelta(days)))
    health = run("status", "--json").json
    assert {one["source"]: one["state"] for one in health["sources"]}["mtgtop8"] == state
    assert health["ok"] == (state == "ok")


def test_provenance_names_each_input_and_nobody(folder):
    inputs = pl.read_parquet(folder.parquet / "provenance.parquet")
    assert inputs.select("source", "kind", "name", "decks", "as_of").rows() == [
        ("club", "import", "club.jsonl", 10, date(2026, 1, 1)),
        ("mtgjson", "import", "AtomicCards.json", None, None),
        ("mtgjson", "import", "SetList.json", None, None),
        ("mtgtop8", "crawl", "decks", 1, date(2025, 5, 5)),
    ]
    for name, checksum in inputs.select("name", "sha256").rows()[:3]:
        assert checksum == hashlib.sha256((folder.root / name).read_bytes()).hexdigest()
    [settings] = pl.read_parquet(folder.parquet / "build_info.parquet")["settings"]
    assert (json.loads(settings)["sources"]["mtgtop8"]["pace"], "alice" in settings) == (9, False)


def test_a_copied_database_answers_alone_and_is_never_written(folder, tmp_path, cli, run):
    copy = shutil.copy(folder.database, tmp_path / "it's March.db")
    os.utime(copy, (0, 0))
    before = contents(tmp_path)
    built_at = run("status", "--json").json["build"]["built_at"]
    assert cli("changes", "--json", "--data", copy).json["built_at"] == built_at
    assert decklore.open(copy).card("Swamp") == decklore.open(folder.root).card("Swamp")
    for command in (["build"], ["undo"], ["status"], ["import", folder.settings, "--dry-run"]):
        result = cli(*command, "--data", copy)
        assert (result.status, "needs a data folder" in result.err) == (2, True)
    assert contents(tmp_path) == before


def test_a_build_replaces_only_its_own_files_and_follows_links(folder, tmp_path):
    for own in (folder.parquet, folder.database):
        own.symlink_to(own.rename(tmp_path / own.name))
    shutil.copy(folder.parquet / "decks.parquet", folder.parquet / "march.parquet")
    (folder.parquet / ".git").mkdir()
    for name in (".git/HEAD", "notes.txt", "mine.parquet"):
        (folder.parquet / name).write_text("precious")
    before = set(contents(tmp_path / "parquet"))
    RawStore(folder).add([raw_deck("2", cards={"Swamp": 1})])
    build(folder)
    assert set(contents(tmp_path / "parquet")) == before
    assert pl.read_parquet(tmp_path / "parquet/decks.parquet").height == 12
    assert len(decklore.open(tmp_path / "decklore.duckdb").sql("from decks")) == 12


def test_a_large_query_spills_outside_the_working_folder(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(folder.raw)
    with decklore.open(folder.root) as corpus:
        corpus.sql("set memory_limit = '20MB'; set threads = 1")
        corpus.sql("create temp table big as select hash(range) from range(5_000_000)")
        [path, *_] = corpus.sql("select path from duckdb_temporary_files()")["path"]
        assert not (folder.raw / ".tmp").exists()
    assert not os.path.exists(path)  # noqa: PTH110
