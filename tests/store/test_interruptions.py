import json
import os
import resource
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import polars as pl
import pytest

import decklore
from decklore.pipeline.run import build
from decklore.store.folder import STORE_VERSION, DataFolder
from decklore.store.raw import decks as raw
from decklore.store.raw.decks import RawStore
from tests.handmade import FILLER, raw_deck, store_cards

ROOT = Path(__file__).parents[2]


def deck(number):
    return raw_deck(str(number), cards={FILLER[number]: 1})


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """Two decks published, and seven more stored since, each in a batch of its own."""
    folder = DataFolder(tmp_path_factory.mktemp("template"))
    store_cards(folder)
    for number in range(9):
        RawStore(folder).add([deck(number)])
        if number == 1:
            build(folder)
    return folder.root


@pytest.fixture
def folder(template, tmp_path):
    return DataFolder(shutil.copytree(template, tmp_path / "data"))


@pytest.fixture
def corpus_file(tmp_path):
    path = tmp_path / "more.jsonl"
    lines = [
        {"source": "test", "id": d.source_id, "format": d.format}
        | {"commanders": d.commanders, "cards": d.cards}
        for d in map(deck, range(9, 18))
    ]
    path.write_text("\n".join(map(json.dumps, lines)))
    return path


@pytest.fixture
def killed_at_every_step(cli, tmp_path):
    """Runs a command once, and gives the folder as `kill -9` would have left it at each step.

    A kill runs no clean-up, so what it leaves is a copy of the disk at that moment.
    """
    copies, one_at_a_time = [], threading.Lock()

    def run(template, *arguments):
        root = shutil.copytree(template, tmp_path / "running")

        def copy():
            with one_at_a_time:
                target = tmp_path / f"killed-{len(copies)}"
                shutil.copytree(root, target, ignore=shutil.ignore_patterns("cache"))
                copies.append(DataFolder(target))

        def copying_first(function):
            def step(path, *more, **options):
                if is_step(Path(path), root):
                    copy()
                return function(path, *more, **options)

            return step

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(raw, "BATCH_DECKS", 4)
            for owner, name in (
                (os, "rename"),
                (os, "replace"),
                (os, "unlink"),
                (shutil, "rmtree"),
            ):
                patch.setattr(owner, name, copying_first(getattr(owner, name)))
            assert cli(*arguments, "--data", root).status == 0
        copy()
        return copies

    return run


def is_step(path, root):
    # Of the many tables that are published alike, one stands for all.
    is_other_table = path.parent.name == "parquet" and path.stem != "decks"
    return path.is_relative_to(root) and "cache" not in path.parts and not is_other_table


def stored_ids(folder):
    return set(map(int, RawStore(folder).current()["source_id"]))


def published_decks(folder):
    """How many decks are published. The database and every parquet file must agree."""
    with decklore.open(folder.root) as corpus:
        counts = {corpus.sql("select count(*) from decks").item()}
    for path in folder.parquet.glob("deck*.parquet"):
        if path.stem in ("decks", "deck_cards", "deck_bitsets"):
            counts.add(pl.read_parquet(path)["deck_id"].n_unique())
    [count] = counts
    return count


def has_every_file(folder):
    with decklore.open(folder.root) as corpus:
        tables = corpus.sql("from information_schema.tables where table_schema = 'main'")
    return {path.stem for path in folder.parquet.glob("*.parquet")} == set(tables["table_name"])


def litter(folder):
    return [path.name for path in folder.root.rglob(".*") if path.name != ".lock"]


def test_a_killed_import_loses_nothing_and_the_next_finishes_it(
    template, killed_at_every_step, corpus_file, cli
):
    folders = killed_at_every_step(template, "import", corpus_file)
    assert {len(stored_ids(folder)) for folder in folders} == {9, 13, 17, 18}
    assert any(map(litter, folders))
    for folder in folders:
        assert stored_ids(folder) >= set(range(9))
        assert cli("import", corpus_file, "--data", folder.root).status == 0
        assert (stored_ids(folder), litter(folder)) == (set(range(18)), [])


def test_a_killed_migration_leaves_every_deck_of_format_1(killed_at_every_step, corpus_file, cli):
    old = ROOT / "tests/fixtures/store-v1"
    decks = set(RawStore(DataFolder(old)).current("digest")["digest"])
    folders = killed_at_every_step(old, "import", corpus_file)
    assert {folder.check_version() for folder in folders} == {1, STORE_VERSION}
    for folder in folders:
        assert set(RawStore(folder).current("digest")["digest"]) >= decks
        assert cli("import", corpus_file, "--data", folder.root).status == 0
        assert (len(RawStore(folder).current()), litter(folder)) == (27 + 9, [])


def test_a_killed_build_leaves_the_old_corpus_or_the_new(template, killed_at_every_step):
    folders = killed_at_every_step(template, "build")
    seen = {(published_decks(folder), has_every_file(folder)) for folder in folders}
    assert seen == {(2, True), (2, False), (9, False), (9, True)}
    for folder in folders:
        was_untouched = published_decks(folder) == 2 and has_every_file(folder)
        with folder.writing():
            assert has_every_file(folder)
            assert published_decks(folder) in ((2, 9) if was_untouched else (9,))
        assert (stored_ids(folder), litter(folder)) == (set(range(9)), [])


@pytest.mark.parametrize(
    ("step", "room"), [("import", 1_000), ("build", 1_000), ("build", 600_000)]
)
def test_a_full_disk_harms_nothing(folder, corpus_file, command, step, room):
    def run_out_of_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    arguments = [*command, step, *[corpus_file] * (step == "import"), "--data", folder.root]
    result = subprocess.run(arguments, preexec_fn=run_out_of_room, capture_output=True, text=True)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    assert "space" in result.stderr
    assert (stored_ids(folder), published_decks(folder), litter(folder)) == (set(range(9)), 2, [])


def test_a_second_writer_is_turned_away(folder, corpus_file, command):
    with folder.writing():
        result = subprocess.run(
            [*command, "import", corpus_file, "--data", folder.root], capture_output=True, text=True
        )
    assert result.returncode == 1
    assert "another decklore is writing" in result.stderr
    assert stored_ids(folder) == set(range(9))


def test_threads_of_the_one_writer_are_never_turned_away(folder):
    def write_often(_):
        for _ in range(300):
            with folder.writing():
                pass
        return True

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with folder.writing(), ThreadPoolExecutor(4) as pool:
            assert all(pool.map(write_often, range(4)))
    finally:
        sys.setswitchinterval(interval)


def test_readers_neither_block_a_publish_nor_see_it_happen(folder):
    analyst = (
        "import duckdb, sys; held = duckdb.connect(sys.argv[1], read_only=True); print(flush=True);"
        "input(); print(held.sql('select count(distinct deck_id) from deck_cards').fetchall())"
    )
    with subprocess.Popen(
        [sys.executable, "-c", analyst, folder.database],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as other_process:
        other_process.stdout.readline()
        with decklore.open(folder.root) as held:
            build(folder)
            assert held.sql("select count(distinct deck_id) from deck_cards").item() == 2
            assert published_decks(folder) == 9
        assert other_process.communicate("\n")[0].strip() == "[(2,)]"


def test_an_analysts_unsaved_writes_are_not_replayed_onto_the_new_build(folder):
    wal = folder.database.with_suffix(".duckdb.wal")
    with duckdb.connect(folder.database) as connection:
        connection.execute("pragma disable_checkpoint_on_shutdown; delete from decks")
    assert wal.exists()
    build(folder)
    assert (wal.exists(), published_decks(folder)) == (False, 9)


@pytest.mark.parametrize("step", ["build", "import", "status"])
def test_a_store_from_a_newer_version_is_left_alone(folder, corpus_file, cli, step):
    (folder.raw / "format.json").write_text(json.dumps({"version": STORE_VERSION + 1}))
    before = {path: path.read_bytes() for path in folder.root.rglob("*") if path.is_file()}
    result = cli(step, *[corpus_file] * (step == "import"), "--data", folder.root)
    assert (result.status, "Upgrade decklore" in result.err) == (2, True)
    assert {path: path.read_bytes() for path in folder.root.rglob("*") if path.is_file()} == before
