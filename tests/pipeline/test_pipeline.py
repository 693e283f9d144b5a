import shutil
from collections import Counter, defaultdict

import duckdb
import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import decklore
from decklore.errors import DeckloreError
from decklore.pipeline.run import build, is_current
from decklore.resources import scripts
from decklore.store.folder import DataFolder
from decklore.store.published.staging import Staging
from decklore.store.raw.decks import RawStore
from tests.handmade import raw_deck, store_cards


@pytest.fixture(scope="module")
def corpus(built):
    with decklore.open(built) as opened:
        yield opened


@pytest.fixture
def tiny(tmp_path):
    folder = DataFolder(tmp_path / "it's tiny")
    store_cards(folder)
    RawStore(folder).add([raw_deck("good"), raw_deck("reskin", cards={"Shiny": 1})])
    return folder


def test_exactly_the_planted_illegal_decks_are_rejected(corpus, world):
    assert dict(corpus.sql("select source_id, reason from rejections").rows()) == world.illegal


@pytest.mark.parametrize("identity", ["B", "UB", "G"])
def test_planted_combos_come_out_on_top(corpus, world, identity):
    combos = set(world.combos(identity))
    top = corpus.strongest_pairs(identity, limit=len(combos))
    assert set(top.select("card_a", "card_b").rows()) == combos


def test_communities_keep_archetypes_apart(corpus, world):
    archetype_of = {card: name for name, cards in world.archetypes.items() for card in cards}
    members = defaultdict(list)
    for card, community in corpus.graph("B").nodes(data="community"):
        if card in archetype_of:
            members[community].append(archetype_of[card])
    assert all(len(set(archetypes)) == 1 for archetypes in members.values())
    assert len({archetypes[0] for archetypes in members.values() if len(archetypes) > 3}) >= 3


def test_every_partition_is_listed_and_small_ones_say_so(corpus):
    partitions = corpus.sql("select decks + edhrec_decks as decks, caution from partitions")
    assert partitions.height == 96
    assert partitions.filter(pl.col("decks") < 50)["caution"].str.contains("No decks|few").all()
    assert len(corpus.graph("C")) == 0


def test_bitsets_are_the_matrix_in_the_database_and_in_parquet(corpus, built):
    where = "where format = 'commander' and identity = 'UB'"
    cells = corpus.sql(
        "select bit_decks.position as deck, bit_cards.position as card from deck_cards "
        f"join bit_decks using (deck_id) join bit_cards using (format, identity, card) {where}"
    )
    x = np.zeros(cells.max().to_numpy()[0] + 1, dtype=np.uint8)
    x[cells["deck"], cells["card"]] = 1
    for table, key, expected in (("deck_bitsets", "deck_id", x), ("card_bitsets", "card", x.T)):
        bits = corpus.sql(f"select bits::varchar as bits from {table} {where} order by {key}")
        assert [list(map(int, row)) for row in bits["bits"]] == expected.tolist()
        blobs = pl.read_parquet(built / "parquet" / f"{table}.parquet")
        blobs = blobs.filter(format="commander", identity="UB").sort(key)["bits"]
        assert blobs.to_list() == list(map(bytes, np.packbits(expected, axis=1)))


def test_inclusion_and_synergy_equal_their_definitions(corpus):
    decks = corpus.sql(
        "select commander, identity, as_of, list(card) as cards from decks "
        "join deck_cards using (deck_id) where format = 'commander' "
        "group by deck_id, commander, identity, as_of"
    ).to_dicts()
    rows = corpus.sql(
        "select commander, card, inclusion, synergy, identity, released from commander_cards "
        "join cards on name = card where format = 'commander' order by released desc, hash(card)"
    )
    for row in pl.concat([rows.head(40), rows.sample(40, seed=0)]).to_dicts():
        eligible = [
            deck
            for deck in decks
            if set(row["identity"]) <= {"C", *deck["identity"]} and deck["as_of"] >= row["released"]
        ]
        own = [deck for deck in eligible if deck["commander"] == row["commander"]]
        inclusion, share = (
            np.mean([row["card"] in deck["cards"] for deck in some]) for some in (own, eligible)
        )
        assert (row["inclusion"], row["synergy"]) == pytest.approx((inclusion, inclusion - share))


def test_the_same_input_gives_the_same_tables(built, tmp_path):
    shutil.copytree(built / "raw", tmp_path / "raw")
    build(DataFolder(tmp_path), mapper=map)
    with decklore.open(tmp_path) as again:
        tables = again.sql("from information_schema.tables where table_schema = 'main'")
    assert {path.stem for path in (tmp_path / "parquet").glob("*.parquet")} == set(
        tables["table_name"]
    )
    for path in (tmp_path / "parquet").glob("*.parquet"):
        if path.stem == "build_info":
            continue
        first, second = pl.read_parquet(built / "parquet" / path.name), pl.read_parquet(path)
        assert_frame_equal(first, second, check_row_order=False, check_exact=True)


def test_a_new_alias_rescues_a_deck_and_only_news_needs_a_build(tiny):
    assert not is_current(tiny)
    assert build(tiny).rejections == {"unknown_card": 1}
    assert is_current(tiny)
    (tiny.root / "aliases.tsv").write_text("alias\tname\nShiny\tOld Spell\n")
    assert not is_current(tiny)
    assert build(tiny).decks["commander"] == 2
    RawStore(tiny).add([raw_deck("good")])
    assert is_current(tiny)
    RawStore(tiny).add([raw_deck("good", cards={"Swamp": 1})])
    assert not is_current(tiny)


def test_a_corpus_with_no_accepted_deck_still_builds(tmp_path, cli):
    folder = DataFolder(tmp_path)
    store_cards(folder)
    RawStore(folder).add([raw_deck(size=3)])
    result = cli("build", "--data", tmp_path)
    assert (result.status, "1 size" in result.out) == (0, True)
    assert decklore.open(tmp_path).strongest_pairs().is_empty()


def test_a_build_that_fails_its_checks_leaves_the_last_one(tiny, monkeypatch):
    build(tiny)
    before = tiny.database.read_bytes()
    RawStore(tiny).add([raw_deck("short", size=3)])
    insert = Staging.insert
    monkeypatch.setattr(
        Staging,
        "insert",
        lambda self, table, rows: table == "rejections" or insert(self, table, rows),
    )
    with pytest.raises(DeckloreError, match="failed the check decks_add_up"):
        build(tiny)
    assert tiny.database.read_bytes() == before
    assert not tiny.staging.exists()


FAULTS = {
    "bits_are_in_place": "update bit_cards set position = position // 2",
    "bitsets_count_the_cards": "delete from internal.deck_card_groups where rowid = 7",
    "bitsets_count_the_decks": "update popularity set decks = decks + 1 where rowid = 7",
    "deck_ids_are_consecutive": "update bit_decks set position = position + 1 where rowid = 7",
    "decks_add_up": "delete from rejections where reason = 'size'",
    "every_pair_is_there": "delete from internal.frequent_cards where rowid = 7",
    "keys_are_unique": "insert into decks from decks limit 1",
}


@pytest.mark.parametrize("check", scripts("checks"))
def test_each_check_can_fail(built, tmp_path, check):
    copy = shutil.copy(built / "decklore.duckdb", tmp_path)
    with duckdb.connect(copy) as connection:
        queries = connection.extract_statements(scripts("checks")[check])
        assert not any(connection.execute(query).fetchall() for query in queries)
        connection.execute(FAULTS[check])
        assert any(connection.execute(query).fetchall() for query in queries)


def test_popularity_counts_decks(corpus):
    held = corpus.sql("select format, identity, card from decks join deck_cards using (deck_id)")
    published = corpus.sql("select format, identity, card, decks from popularity").rows()
    assert {row[:3]: row[3] for row in published} == Counter(held.rows())


def test_the_shapes_behind_deck_odds_are_those_of_the_decks(corpus):
    expected = corpus.sql("""
        select
            deck_id,
            sum(quantity) filter (not is_commander)::integer,
            coalesce(sum(quantity) filter (
                (is_land or layout = 'modal_dfc' and type_line like '%Land%') and not is_commander
            ), 0)::integer,
            ceil(min(mana_value) filter (is_commander))::integer,
            min(turn) filter (is_commander),
            format = 'duel'
        from deck_cards join cards on name = card join decks using (deck_id)
        where has_quantities group by all order by deck_id
    """)
    assert corpus.sql("from internal.deck_shapes").rows() == expected.rows() != []


@pytest.mark.parametrize("table", ["deck_cards", "influence", "edhrec_cards"])
def test_a_view_and_its_parquet_file_agree(corpus, built, table):
    exported = pl.read_parquet(built / "parquet" / f"{table}.parquet")
    assert_frame_equal(corpus.sql(f"from {table}"), exported, check_row_order=False)
