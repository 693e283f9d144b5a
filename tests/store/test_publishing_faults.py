"""Publishing beside open files as on Windows, onto a full disk, and among a user's own files."""

import errno
import os
import shutil
import time
import weakref
from contextlib import closing, suppress
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq
import pytest

import decklore
from decklore.pipeline.run import build
from decklore.site.serve.server import LatestBuild
from decklore.store.folder import DataFolder
from decklore.store.published import swap
from decklore.store.published.own_files import own_files
from decklore.store.raw.decks import RawStore
from tests.handmade import store_cards
from tests.store.conftest import contents
from tests.store.test_interruptions import deck, has_every_file, litter, published_decks


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """Two decks are published, and a finished build of three waits in the staging folder."""
    folder = DataFolder(tmp_path_factory.mktemp("template"))
    store_cards(folder)
    RawStore(folder).add([deck(0), deck(1)])
    build(folder)
    RawStore(folder).add([deck(2)])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("decklore.store.published.publish.swap_in", lambda *_: None)
        build(folder)
    return folder.root


@pytest.fixture
def folder(template, tmp_path):
    return DataFolder(shutil.copytree(template, tmp_path / "data"))


def open_files():
    paths = set()
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            paths.add(descriptor.readlink())
    return paths


@pytest.fixture
def windows(monkeypatch):
    """No file that this process has open can be renamed, replaced or deleted."""
    if not Path("/proc/self/fd").is_dir():
        pytest.skip("needs /proc to see which files are open")

    def refusing(function):
        def checked(*paths, **options):
            if open_files() & {Path(path).resolve() for path in paths}:
                raise PermissionError(errno.EACCES, "Access is denied", str(paths[-1]))
            return function(*paths, **options)

        return checked

    for name in ("rename", "replace", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))


def publish(folder):
    swap.swap_in(folder.staging, folder.database, folder.parquet)


def assert_the_next_writer_publishes(folder):
    with folder.writing():
        assert (published_decks(folder), has_every_file(folder), litter(folder)) == (3, True, [])


def link_to_another_disk(path, disk, monkeypatch):
    disk.mkdir()
    path.symlink_to(shutil.move(path, disk))
    monkeypatch.setattr(swap, "_on_same_disk", lambda _, to: not to.resolve().is_relative_to(disk))


@pytest.mark.usefixtures("windows")
def test_a_build_that_a_notebook_blocks_is_kept_and_stops_no_writer(
    folder, cli, monkeypatch, caplog
):
    monkeypatch.setattr(swap, "WAIT_SECONDS", 0)
    swap.discard(folder.staging)
    before = contents(folder.parquet)
    with decklore.open(folder.root):
        result = cli("build", "--data", folder.root)
        assert (result.status, "such as a notebook" in result.err) == (1, True)
        with folder.writing():
            assert "the new one waits" in caplog.text
        assert (published_decks(folder), contents(folder.parquet)) == (2, before)
    assert_the_next_writer_publishes(folder)


@pytest.mark.usefixtures("windows")
def test_an_open_parquet_file_leaves_all_as_it_was(folder):
    before = contents(folder.root)
    with (folder.parquet / "cards.parquet").open("rb"):
        with pytest.raises(swap.UnpublishedError, match=r"cards\.parquet.*Close any program"):
            publish(folder)
        assert contents(folder.root) == before
    assert_the_next_writer_publishes(folder)


@pytest.mark.usefixtures("windows")
def test_serve_makes_way_for_a_new_build(folder):
    def decks(build):
        return build.corpus.sql("select count(*) from decks").item()

    with closing(LatestBuild(folder)) as latest:
        assert latest.ask(decks) == 2
        publish(folder)
        assert latest.ask(decks) == 3
    assert (published_decks(folder), has_every_file(folder), litter(folder)) == (3, True, [])


def test_an_idle_serve_frees_the_build_that_was_replaced(folder):
    with closing(LatestBuild(folder)) as latest:
        latest.ask(lambda build: build.site.read("index.html"))
        old = latest.ask(lambda build: weakref.ref(build.corpus.pages))
        publish(folder)
        deadline = time.monotonic() + 20
        while old() is not None and time.monotonic() < deadline:
            time.sleep(0.05)
        assert old() is None


def test_a_killed_writers_request_to_close_expires(folder):
    request = folder.staging / "please-close"
    request.touch()
    assert swap.readers_should_close(folder.staging)
    os.utime(request, (0, 0))
    assert not swap.readers_should_close(folder.staging)


@pytest.mark.parametrize("linked", ["decklore.duckdb", "parquet"])
def test_a_full_disk_behind_a_link_loses_neither_build(folder, tmp_path, monkeypatch, linked):
    disk, copy = tmp_path / "disk", shutil.copy
    link_to_another_disk(folder.root / linked, disk, monkeypatch)
    before = contents(tmp_path)

    def fill_up(source, target):
        copy(source, target)
        if source.stem in ("decks", "decklore"):
            raise OSError(errno.ENOSPC, "No space left on device", str(target))

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copy", fill_up)
        with pytest.raises(swap.UnpublishedError, match=r"No space.*last build stays in place"):
            publish(folder)
    assert contents(tmp_path) == before
    assert_the_next_writer_publishes(folder)
    assert (folder.root / linked).is_symlink()
    assert not list(disk.rglob(".*"))


def test_a_users_file_with_a_tables_name_is_never_replaced(folder, cli):
    swap.discard(folder.staging)
    # An earlier release's files have no mark, and are still ours.
    for name in ("decks", "deck_cards", "card_bitsets"):
        path = folder.parquet / f"{name}.parquet"
        pq.write_table(pq.read_table(path).replace_schema_metadata(), path)
    pl.DataFrame({"mine": [1]}).write_parquet(folder.parquet / "events.parquet")
    some_cards = pl.read_parquet(folder.parquet / "cards.parquet").head(1)
    some_cards.write_parquet(folder.parquet / "cards.parquet")

    result = cli("build", "--data", folder.root)
    assert (result.status, result.err.count("is not a file that decklore wrote")) == (0, 2)
    assert pl.read_parquet(folder.parquet / "events.parquet").item() == 1
    assert pl.read_parquet(folder.parquet / "cards.parquet").equals(some_cards)
    assert published_decks(folder) == 3


def test_every_file_is_known_as_ours_without_the_database(folder):
    folder.database.unlink()
    assert own_files(folder) == {path.name for path in folder.parquet.iterdir()}
