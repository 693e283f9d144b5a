"""Stores written by earlier releases open whole. The fixtures are never edited or made again.

`store-v1` is the generated world, part crawled and part added: 27 decks, one of them superseded
and one without quantities, with both card files, an alias and two crawl positions.
"""

import shutil
from pathlib import Path

import pytest

import decklore
from decklore.crawl.state import load_state
from decklore.decks.record import RawDeck
from decklore.pipeline.run import build
from decklore.store.folder import DataFolder
from decklore.store.raw import Added, RawStore
from tests.store.conftest import contents


@pytest.fixture
def folder(tmp_path):
    return DataFolder(
        shutil.copytree(Path(__file__).parents[1] / "fixtures/store-v1", tmp_path / "v1")
    )


def test_version_1_builds_whole(folder):
    build(folder)
    with decklore.open(folder.root) as corpus:
        by_source = corpus.sql(
            "select source, count(*) from (from decks union all by name from rejections) "
            "group by source"
        )
        cards = corpus.sql("select count(*), sum(quantity)::int from deck_cards").row(0)
        superseding = corpus.sql(
            "select format, updated::varchar, event, event_size, standing, wins, losses, draws "
            "from decks where source = 'demo' and source_id = 'invented-deck-0000008'"
        )
        assert dict(by_source.rows()) == {"tappedout": 20, "demo": 4, "precons": 2, "names": 1}
        assert cards == (1682, 2302)
        assert superseding.rows() == [
            ("cedh", "2024-02-08", "Invented Open, 2024-02", 32, 1, 7, 4, 0)
        ]
        assert corpus.card("Old Faithful")["card"] == "Sunstone Ring"


def test_version_1_knows_its_decks_and_its_place_in_each_crawl(folder):
    store, decks = RawStore(folder), []
    for batch in store.current_batches():
        for row in batch.drop_columns(["digest", "stored_on"]).to_pylist():
            row["cards"] = dict(zip(row["cards"], row.pop("quantities"), strict=True))
            decks.append(RawDeck(**row))
    assert store.add(decks) == Added(unchanged=27)

    [stretch] = load_state(folder, "tappedout").positions["format=edh"].stretches
    assert set(stretch.top) == {deck.digest for deck in store.stored("tappedout").values()}
    assert "DeckList" in load_state(folder, "mtgjson").files


def test_reading_version_1_writes_nothing_to_the_raw_store(folder, cli, tmp_path):
    before = contents(folder.raw)
    (deck := tmp_path / "deck.txt").write_text("1 Sunstone Ring\n1 Old Faithful")
    assert cli("status", "--json", "--data", folder.root).json["problems"] == []
    assert "Sunstone Ring" in cli("check", deck, "--data", folder.root).out
    assert "1 new" in cli("import", deck, "--dry-run", "--data", folder.root).out
    assert contents(folder.raw) == before
