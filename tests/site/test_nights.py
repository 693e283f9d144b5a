"""A report over an earlier one equals a report from nothing, and rewrites only what changed."""

import io
import shutil
from datetime import timedelta

import duckdb
import polars as pl
import pytest

from decklore.corpus.site_data.card_pages import CardPages
from decklore.demo.downloads import PUBLISHED
from decklore.pipeline.run import build
from decklore.site.report.site import write_report
from decklore.store.downloads.download import store_download
from decklore.store.downloads.mtgjson import PRICES
from decklore.store.downloads.snapshots import SnapshotFile, incoming, sha256_of
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore


def files(folder):
    return {
        path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()
    }


def contents(folder):
    return {name: path.read_bytes() for name, path in files(folder).items()}


def stamps(folder):
    found = {name: path.stat() for name, path in files(folder).items()}
    return {name: (status.st_ino, status.st_mtime_ns) for name, status in found.items()}


def store_new_prices(folder, world):
    [name] = PRICES.files
    prices = pl.read_parquet(io.BytesIO(world.downloads["mtgjson"][name]))
    next_day = (pl.col("date").str.to_date() + timedelta(1)).cast(pl.String)
    published = PUBLISHED + timedelta(1)
    with folder.writing(), incoming(folder, PRICES.name) as gathered:
        prices.with_columns(price=pl.col("price") + 1, date=next_day).write_parquet(gathered / name)
        file = SnapshotFile("invented", sha256_of(gathered / name), published)
        store_download(folder, PRICES, gathered, {name: file}, published.date())


def from_nothing(folder, tmp_path):
    copy = shutil.copy(folder.database, tmp_path / "copy.duckdb")
    report = write_report(DataFolder(copy)).parent
    (report / ".lock").unlink(missing_ok=True)
    return contents(report)


def test_a_night_rewrites_only_what_changed(built, world, tmp_path, monkeypatch):
    folder = DataFolder(shutil.copytree(built, tmp_path / "data"))
    write_report(folder)
    before, stamps_before = contents(folder.report), stamps(folder.report)
    store_new_prices(folder, world)
    with folder.writing():
        RawStore(folder).add(world.deck(number) for number in range(world.size, world.size + 12))
    build(folder)
    with monkeypatch.context() as patch:
        patch.setattr(CardPages, "_text", lambda *_: pytest.fail("it read the cards' text again"))
        write_report(folder)

    after, stamps_after = contents(folder.report), stamps(folder.report)
    assert after == from_nothing(folder, tmp_path)
    same = {name for name in after if after[name] == before.get(name)}
    assert same == {name for name in after if stamps_after[name] == stamps_before.get(name)}
    for kind in ("card", "commander"):
        shards = {name for name in after if name.startswith(f"data/shards/{kind}-")}
        assert set() < shards & same < shards
    assert after["commander/B.html"] != before["commander/B.html"]


@pytest.fixture
def folder(demo, tmp_path):
    return DataFolder(shutil.copytree(demo.root, tmp_path / "data"))


def test_only_missing_and_damaged_files_are_written_again(folder, monkeypatch):
    before, stamps_before = contents(folder.report), stamps(folder.report)
    shards = sorted(folder.report.glob("data/shards/*"))
    lost, cut, edited = shards[::3], shards[1::3], folder.report / "duel/B.html"
    for path in lost:
        path.unlink()
    for path in [*cut, edited]:
        path.write_bytes(path.read_bytes()[:-9])
    monkeypatch.setattr("decklore.site.report.drawings.synergy_graph", None)
    write_report(folder)
    assert contents(folder.report) == before
    rewritten = {name for name, _ in stamps(folder.report).items() - stamps_before.items()}
    assert {folder.report / name for name in rewritten} == {*lost, *cut, edited}


def test_a_new_commander_moves_none_of_edhrecs(folder, tmp_path, monkeypatch):
    with duckdb.connect(folder.database) as database:
        database.execute("""
            update decks set commander = (select array_to_string(min(name, 2), ' + ') from cards)
            where deck_id = (select min(deck_id) from decks where format = 'duel')
        """)
    expected = from_nothing(folder, tmp_path)
    assert expected != contents(folder.report)
    monkeypatch.setattr(CardPages, "_edhrec", lambda *_: pytest.fail("it read the counts again"))
    write_report(folder)
    assert contents(folder.report) == expected


def test_nothing_of_another_corpus_stays_in_the_report_or_the_cache(folder, hostile):
    shutil.copy(hostile.database, folder.database)
    write_report(folder)
    assert contents(folder.report) == contents(hostile.report)
    assert files(folder.cache / "report").keys() == files(hostile.cache / "report").keys()
