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

`store-v3` has MTGJSON's downloads and two precons. Its history holds two days of prices and one
issue of EDHREC's counts, and only the second day of prices still has a snapshot. Its log:

1. the decks 1 to 3 of `club`
2. the decks 1 to 4
3. the decks 1 to 5, whose repeats rest on those of import 2
4. the removal of deck 4, undone and redone
5. a deck file
6. the same file, from a folder that was renamed
7. an archived event of two decks, with their Swiss ranks and one match
"""

import json
import shutil
from datetime import date
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import decklore
from decklore.crawl.state import load_state
from decklore.decks.record import RawDeck
from decklore.pipeline.run import build
from decklore.store.folder import STORE_VERSION, DataFolder
from decklore.store.raw import decks as raw
from decklore.store.raw.decks import Added, RawStore
from decklore.store.raw.file_places import Places
from tests.handmade import raw_deck
from tests.store.conftest import contents, counting, current_decks, line

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def folder(tmp_path):
    return DataFolder(shutil.copytree(FIXTURES / "store-v1", tmp_path / "v1"))


@pytest.fixture
def version_2(tmp_path):
    return DataFolder(shutil.copytree(FIXTURES / "store-v2", tmp_path / "v2"))


@pytest.fixture
def version_3(tmp_path):
    return DataFolder(shutil.copytree(FIXTURES / "store-v3", tmp_path / "v3"))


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
    assert "Run `decklore build`" in cli("card", "Sunstone Ring", "--data", folder.root).err
    assert cli("sql", "from decks", "--json", "--data", folder.root).json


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


def add_in_format_1(folder, **changes):
    """Store an edited copy of one of the fixture's decks as that release did: in the next batch."""
    batches = RawStore(folder).batches()
    table = pq.read_table(batches[0]).slice(0, 1)
    deck = table.to_pylist()[0] | {"source": "club", "source_id": "17"} | changes
    path = batches[-1].with_name(f"{int(batches[-1].stem) + 1:09}.parquet")
    pq.write_table(pa.Table.from_pylist([deck], table.schema), path)


@pytest.mark.parametrize("edit", [{"updated": None}, {"cards": ["Swamp"], "quantities": [1]}])
def test_the_copy_that_counted_in_version_1_still_counts(folder, edit, monkeypatch):
    add_in_format_1(folder, updated=date(2026, 3, 1), digest=1)
    add_in_format_1(folder, digest=2, **edit)
    assert counting(folder, "digest")["17"] == (2,)
    # Once merged, as version 2 may have done, the copies are no longer in batches of version 1.
    monkeypatch.setattr(raw, "_SMALL_BATCHES_KEPT", 1)
    RawStore(folder).compact()
    assert (len(RawStore(folder).batches()), counting(folder, "digest")["17"]) == (1, (2,))
    RawStore(folder).add([raw_deck("17", source="club", updated=date(2026, 6, 1))])
    assert counting(folder, "updated")["17"] == (date(2026, 6, 1),)


def test_version_2_is_raised_by_the_first_writer_and_keeps_its_decks(version_2, cli, tmp_path):
    before, decks = contents(version_2.raw), current_decks(version_2)
    assert cli("status", "--json", "--data", version_2.root).json["problems"] == []
    assert contents(version_2.raw) == before
    (path := tmp_path / "more.jsonl").write_text(json.dumps(line("9")))
    for command in (["import", path], ["import", path], ["undo"], ["undo"]):
        assert cli(*command, "--data", version_2.root).status == 0
    assert (version_2.check_version(), current_decks(version_2)) == (STORE_VERSION, decks)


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


def test_version_3_builds_whole_with_history_that_no_snapshot_holds(version_3):
    build(version_3)
    with decklore.open(version_3.root) as corpus:
        by_source = corpus.sql("select source, count(*) from decks group by source")
        assert dict(by_source.rows()) == {"club": 4, "precons": 2, "files": 1, "mtgo": 2}
        matches = corpus.sql(
            "select standing, swiss_rank, round, result, games_won from matches "
            "join tournament_results using (source, source_id) order by standing"
        )
        assert matches.rows() == [(1, 2, "Final", "win", 2), (2, 1, "Final", "loss", 1)]
        prices = corpus.sql(
            "select day, sum(price_usd) from price_history group by day order by day"
        )
        assert prices["day"].to_list() == [date(2026, 1, 1), date(2026, 1, 2)]
        first, second = prices[:, 1]
        assert second == pytest.approx(2 * first)
        for table in ("legality_history", "edhrec_commander_history", "edhrec_card_history"):
            assert not corpus.sql(f"from {table} limit 1").is_empty()


def test_version_3_obeys_its_log_and_knows_its_batches_and_places(version_3, cli):
    def club_after(*command):
        assert cli(*command, "--data", version_3.root).status == 0
        decks = counting(version_3, "source")
        return "".join(sorted(id for id, (source,) in decks.items() if source == "club"))

    assert club_after("status") == club_after("undo", 1) == club_after("undo", 2) == "1235"
    assert club_after("undo", 4) == "12345"
    assert club_after("undo", 3) == ""
    [file_id] = RawStore(version_3).current().filter(source="files")["source_id"]
    assert Places(version_3).knows(file_id)
    for path in version_3.raw.glob("decks/000000005.*"):
        path.unlink()
    assert "000000005.parquet is missing" in cli("status", "--data", version_3.root).out


def test_erasing_a_source_erases_its_history(version_3, cli):
    said = cli("remove", "--source", "edhrec", "--erase", "--yes", "--data", version_3.root).out
    assert "its downloads and their history" in said
    assert [path.name for path in (version_3.raw / "history").iterdir()] == ["mtgjson"]
