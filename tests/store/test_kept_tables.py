"""A build keeps the last one's tables only where they are what it would make itself."""

import os
import shutil

import duckdb
import pytest

from decklore.pipeline.run import build
from decklore.store.folder import DataFolder
from decklore.store.published.database import Database
from decklore.store.raw.decks import RawStore
from tests.handmade import raw_deck, store_cards


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    folder = DataFolder(tmp_path_factory.mktemp("template"))
    store_cards(folder)
    RawStore(folder).add([raw_deck("stays"), raw_deck("unwanted-id", cards={"Swamp": 1})])
    folder.models.mkdir()
    (folder.models / "mine.sql").write_text("select count(*) as decks from decks")
    build(folder)
    return folder.root


@pytest.fixture
def folder(template, tmp_path):
    return DataFolder(shutil.copytree(template, tmp_path / "data"))


def stages_of_a_build(folder):
    names = []
    build(folder, track=lambda name, work: names.append(name) or work())
    return set(names) - {"accept", "publish", "provenance"}


def rows(folder, query):
    with Database(folder) as database:
        return database.rows(query)


def test_changed_models_run_no_stage(folder):
    (folder.models / "mine.sql").unlink()
    (folder.models / "other.sql").write_text("select count(*) from decks_with(['Swamp'])")
    assert stages_of_a_build(folder) == set()
    assert rows(folder, "from other") == [(1,)]
    assert rows(folder, "from duckdb_tables() where table_name = 'mine'") == []
    assert not (folder.parquet / "mine.parquet").exists()


def rot(path):
    """Change one byte, as a failing disk would, without changing the file's size or time."""
    status, content = path.stat(), bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("spoil", [os.unlink, rot])
def test_a_parquet_file_that_was_spoilt_has_its_stage_run_again(folder, spoil):
    spoil(path := folder.parquet / "deck_bitsets.parquet")
    assert stages_of_a_build(folder) == {"bitsets"}
    assert duckdb.read_parquet(str(path)).select("typeof(bits)").fetchall() == [("BLOB",)] * 2


def test_nothing_is_kept_of_a_database_that_someone_wrote_to(folder):
    with duckdb.connect(folder.database) as connection:
        connection.execute("delete from decks")
    build(folder)
    assert rows(folder, "select count(*) from decks") == [(2,)]


def test_nothing_is_kept_of_a_damaged_database(folder):
    rot(folder.database)
    assert "tags" in stages_of_a_build(folder)


def test_a_file_that_is_edited_during_a_build_is_not_kept_by_the_next(folder):
    def track(name, work):
        if name == "provenance":
            rot(folder.parquet / "deck_bitsets.parquet")
        return work()

    build(folder, track=track)
    assert stages_of_a_build(folder) == {"bitsets"}


def test_a_file_behind_a_relative_link_is_kept(folder):
    path = folder.parquet / "sets.parquet"
    content = path.rename(folder.root / "moved").read_bytes()
    path.symlink_to("../moved")
    assert (stages_of_a_build(folder), path.read_bytes()) == (set(), content)


def test_nothing_is_kept_after_a_removal_or_without_the_cache(folder, run):
    deck = "--source", raw_deck().source, "--id", "unwanted-id"
    assert run("remove", *deck, "--yes").status == 0
    assert "tags" in stages_of_a_build(folder)
    assert b"unwanted-id" not in folder.database.read_bytes()
    folder.clear_cache()
    assert "tags" in stages_of_a_build(folder)


def test_files_are_copied_where_they_cannot_be_linked(folder, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    before = (folder.parquet / "decks.parquet").read_bytes()
    assert [stages_of_a_build(folder) for _ in range(2)] == [set(), set()]
    assert (folder.parquet / "decks.parquet").read_bytes() == before
