"""Stores written by earlier releases open whole. The fixtures are never edited or made again.

`store-v1` is the generated world, part crawled and part added: 27 decks, one of them superseded
and one without quantities, with both card files, an alias and two crawl positions.

`store-v2` has all four downloads, six crawled decks, two precons, and this log:

1. a set list and an alias
2. the decks 1 to 5 of `club`
3. deck 1 again, and one of `other`
4. deck 2 with an earlier date and `--replace`
5. deck 3 with a later date, undone
6. the removal of deck 4
7. the erasure of deck 5
"""

import shutil
from datetime import date
from pathlib import Path

import duckdb
import pytest

import decklore
from decklore.crawl.state import load_state
from decklore.decks.record import RawDeck
from decklore.pipeline.run import build
from decklore.store.folder import STORE_VERSION, DataFolder
from decklore.store.raw import Added, RawStore
from tests.store.conftest import contents, counting, current_decks

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def folder(tmp_path):
    return DataFolder(shutil.copytree(FIXTURES / "store-v1", tmp_path / "v1"))


@pytest.fixture
def version_2(tmp_path):
    return DataFolder(shutil.copytree(FIXTURES / "store-v2", tmp_path / "v2"))


def test_every_format_has_a_fixture():
    versions = [DataFolder(path).check_version() for path in sorted(FIXTURES.glob("store-v*"))]
    assert versions == list(range(1, STORE_VERSION + 1))


def test_status_asks_for_a_build_in_place_of_an_earlier_releases(folder, cli):
    build(folder)
    hint = "An earlier release made it"
    assert hint not in cli("status", "--data", folder.root).out
    with duckdb.connect(folder.database) as connection:
        connection.execute("drop table internal.tables_version")
    assert hint in cli("status", "--data", folder.root).out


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
    for row in current_decks(folder):
        del row["digest"]
        row["cards"] = dict(zip(row["cards"], row.pop("quantities"), strict=True))
        decks.append(RawDeck(**row))
    assert store.add(decks) == Added(unchanged=27)

    [stretch] = load_state(folder, "tappedout").positions["format=edh"].stretches
    assert set(stretch.top) == {deck.digest for deck in store.stored("tappedout").values()}
    assert load_state(folder, "mtgjson").last_success


def test_reading_version_1_writes_nothing_to_the_raw_store(folder, cli, tmp_path):
    before = contents(folder.raw)
    (deck := tmp_path / "deck.txt").write_text("1 Sunstone Ring\n1 Old Faithful")
    assert cli("status", "--json", "--data", folder.root).json["problems"] == []
    assert "Sunstone Ring" in cli("check", deck, "--data", folder.root).out
    assert "1 new" in cli("import", deck, "--dry-run", "--data", folder.root).out
    assert contents(folder.raw) == before


def test_version_2_builds_whole(version_2):
    build(version_2)
    with decklore.open(version_2.root) as corpus:
        by_source = corpus.sql("select source, count(*) from decks group by source")
        assert dict(by_source.rows()) == {"tappedout": 6, "precons": 2, "club": 3, "other": 1}
        result = "select event, event_size, standing, last_standing, wins from tournament_results"
        assert corpus.sql(result).rows() == [("Open", 16, 5, 8, 3)]
        downloads = corpus.sql("select distinct source from provenance where kind = 'download'")
        assert set(downloads["source"]) == {"mtgjson", "edhrec", "spellbook", "scryfall"}
        for rows in ("edhrec_cards", "combos", "card_tags", "cards where price_usd > 0"):
            assert not corpus.sql(f"from {rows} limit 1").is_empty()
        assert corpus.card("Old Faithful")["card"] == "Sunstone Ring"


def test_version_2_obeys_its_log_and_can_go_back_in_it(version_2, cli):
    def club_after(*command):
        assert cli(*command, "--data", version_2.root).status == 0
        decks = counting(version_2, "source", "updated")
        return {id: day for id, (source, day) in decks.items() if source == "club"}

    january, june = date(2025, 1, 1), date(2025, 6, 1)
    assert club_after("status") == {"1": june, "2": january, "3": june}
    assert club_after("undo", 6) == {"1": june, "2": january, "3": june, "4": june}
    assert club_after("undo", 4) == dict.fromkeys("1234", june)
    assert club_after("undo", 2) == {"1": june}
    assert load_state(version_2, "tappedout").positions["format=edh"].stretches
