"""Reusing earlier work changes no table, and costs nothing but time when the cache goes bad."""

import json
import re
import shutil
from contextlib import suppress
from datetime import date
from itertools import pairwise

import msgspec
import numpy as np
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from scipy.sparse import csr_array

from decklore.measures.recommend.training import TrainingSettings
from decklore.pipeline import step_cache
from decklore.pipeline.accept import accepted
from decklore.pipeline.accept import packed_decks as lists
from decklore.pipeline.accept.packed_decks import PackedDeckFile, PackedDecks
from decklore.pipeline.jobs import map_locally, step_name
from decklore.pipeline.run import build
from decklore.pipeline.step_cache import cached_runner
from decklore.pipeline.subset import SubsetSettings, stable_subset, subset_of
from decklore.store.folder import DataFolder
from decklore.store.published.database import Database
from decklore.store.raw.decks import RawStore
from tests.handmade import raw_deck, store_cards
from tests.known_world import KnownWorld


class Counting:
    """A mapper that notes the step of each job that it runs."""

    def __init__(self):
        self.steps = []

    def __call__(self, function, jobs):
        for result in map_locally(function, jobs):
            self.steps.append(step_name(function))
            yield result


def assert_same_tables(folder, other, but=()):
    names = {path.name for path in folder.parquet.glob("*.parquet")}
    assert names == {path.name for path in other.parquet.glob("*.parquet")}
    for name in names - {f"{table}.parquet" for table in ("build_info", *but)}:
        ours, theirs = (pl.read_parquet(each.parquet / name) for each in (folder, other))
        assert_frame_equal(ours, theirs, check_row_order=False, check_exact=True)


def assert_same_databases(folder, other):
    """Internal tables count too, but for those that describe a build or the one before it."""
    listed = "select table_schema || '.' || table_name from information_schema.tables order by all"
    with Database(folder) as ours, Database(other) as theirs:
        assert ours.rows(listed) == theirs.rows(listed)
        for (table,) in ours.rows(listed):
            if not re.search("build_info|previous_|table_versions", table):
                rows = f"select count(*), sum(hash(each)) from {table} as each"
                assert ours.rows(rows) == theirs.rows(rows), table


def test_a_build_from_the_cache_equals_one_from_nothing(tmp_path, cli, monkeypatch):
    few = TrainingSettings({"commander": 10, "cedh": 2, "duel": 2}, unknown_commanders=2)
    monkeypatch.setattr("decklore.measures.recommend.training.SETTINGS", few)
    world, folder = KnownWorld(400, tournaments=0.2), DataFolder(tmp_path / "data")
    wanted = [leader.names for leader in world.leaders if leader.identity in ("B", "G")]
    decks = [deck for deck in world.decks() if deck.commanders in wanted]
    card = next(iter(decks[0].cards))
    decks[0].cards["Shiny"] = decks[0].cards.pop(card)
    world.store_cards(folder)
    world.store_downloads(folder, "edhrec", "spellbook")
    RawStore(folder).add(decks[:-3])
    build(folder)

    def import_decks():
        changed = msgspec.structs.replace(decks[1], cards=decks[2].cards, updated=date.today())
        RawStore(folder).add([changed, *decks[-3:]])

    def remove_a_deck():
        deck = "--source", decks[3].source, "--id", decks[3].source_id
        assert cli("remove", *deck, "--yes", "--data", folder.root).status == 0

    def add_an_alias():
        (folder.root / "aliases.tsv").write_text(f"alias\tname\nShiny\t{card}\n")

    def import_a_card_list():
        """Its new card sorts first, which moves every id."""
        cards = json.loads(world.mtgjson["AtomicCards.json"])
        faces = [face | {"name": "Aa", "identifiers": {}} for face in cards["data"][card]]
        cards["data"]["Aa"], cards["meta"]["date"] = faces, date.today().isoformat()
        (path := tmp_path / "AtomicCards.json").write_text(json.dumps(cards))
        assert cli("import", path, "--data", folder.root).status == 0

    def download_tags():
        world.store_downloads(folder, "scryfall")

    for change in (import_decks, download_tags, remove_a_deck, add_an_alias, import_a_card_list):
        before = sizes(folder)
        change()
        reusing, afresh = Counting(), Counting()
        build(folder, reusing)
        fresh = DataFolder(tmp_path / change.__name__)
        shutil.copytree(folder.root, fresh.root, ignore=shutil.ignore_patterns("cache", "*.duckdb"))
        build(fresh, afresh)

        assert_same_tables(folder, fresh)
        assert_same_databases(folder, fresh)
        assert sizes(folder) != before
        assert len(reusing.steps) < len(afresh.steps) or change is import_a_card_list
        assert kept(folder) == kept(fresh)


def sizes(folder):
    with Database(folder) as database:
        tables = "deck_cards", "cards", "tags"
        return [database.rows(f"select count(*) from {table}") for table in tables]


def kept(folder):
    return {path.name for path in (folder.cache / "build").iterdir()}


def test_new_prices_repeat_no_work(built, tmp_path, monkeypatch):
    folder, load = DataFolder(shutil.copytree(built, tmp_path / "data")), accepted.load_catalog
    before = {path: path.stat().st_ino for path in folder.parquet.glob("*.parquet")}

    def dearer(folder):
        catalog = load(folder)
        cards = [msgspec.structs.replace(card, price_usd=2.0) for card in catalog.cards]
        return catalog.with_cards(cards)

    monkeypatch.setattr(accepted, "load_catalog", dearer)
    build(folder, mapper := Counting())

    assert set(mapper.steps) == {"find_events", "prices"}
    rewritten = {path.stem for path, inode in before.items() if path.stat().st_ino != inode}
    assert rewritten - {"decks", "deck_combos", "deck_odds", "provenance", "build_info"} == {
        "cards",
        "sets",
        "printings",
    }
    assert_same_tables(folder, DataFolder(built), but=["cards", "decks"])
    assert pl.read_parquet(folder.parquet / "decks.parquet")["price_usd"].mode().item() % 2 == 0


def doubled(job: pl.DataFrame, times: int = 2) -> pl.DataFrame:
    return job * times


def run(folder, numbers, **shared):
    """The results, and how many of them had to be worked out."""
    with cached_runner(mapper := Counting(), folder) as runner:
        results = runner.cached(doubled, (pl.DataFrame({"n": n}) for n in numbers), **shared)
        return [frame.item() for frame in results], len(mapper.steps)


@pytest.mark.parametrize("room", [0, 1000, 1 << 20])
def test_kept_and_new_results_come_in_order(tmp_path, monkeypatch, room):
    monkeypatch.setattr(step_cache, "_MOST_WAITING_BYTES", room)
    folder = DataFolder(tmp_path)
    run(folder, [0, 1, 2, 5, 6, 9])
    assert run(folder, range(12)) == (list(range(0, 24, 2)), 6)
    assert run(folder, [1], times=3) == ([3], 1)
    assert len(kept(folder)) == 1


def test_a_damaged_cache_costs_only_time(tmp_path):
    folder = DataFolder(tmp_path)
    run(folder, [1, 2])
    path, other = sorted((folder.cache / "build").iterdir())
    whole = path.read_bytes()
    flips = [
        whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in range(0, len(whole), 5)
    ]
    for damaged in (b"", whole[:-1], other.read_bytes(), *flips):
        path.write_bytes(damaged)
        assert run(folder, [1, 2]) == ([2, 4], 1)
    shutil.rmtree(folder.cache)
    folder.cache.write_text("no folder")
    assert run(folder, [1, 2]) == ([2, 4], 2)


def test_failing_builds_keep_what_they_did_not_reach_and_pile_up_nothing(tmp_path):
    folder = DataFolder(tmp_path)
    run(folder, [1])
    with suppress(KeyError), cached_runner(map, folder):
        raise KeyError
    assert run(folder, [1]) == ([2], 0)
    with suppress(KeyError), cached_runner(map, folder) as runner:
        runner.once(doubled, pl.DataFrame({"n": 7}))
        raise KeyError
    assert (len(kept(folder)), run(folder, [7])) == (1, ([14], 0))


def test_frames_that_differ_at_all_have_different_digests():
    columns = [[1, 2], [2, 1], [1, None], [1.0, 2.0], ["1", "2"], ["12", ""], ["12", None]]
    columns += [[[1], [2]], [[1, 2], []], [[1, 2], None], [[2, 1], []], [["a"], []], [["b"], []]]
    frames = [pl.DataFrame({name: column}) for column in columns for name in "ab"]
    frames += [pl.DataFrame({"a": [a], "b": [b]}) for a, b in ((1, 2), (2, 1), (1, 1), (2, 2))]
    assert len(set(map(step_cache.digest, frames))) == len(frames)
    assert step_cache.digest(pl.concat([frames[8][:1], frames[8][1:]])) == step_cache.digest(
        frames[8]
    )


def test_the_subset_changes_only_once_a_format_has_grown():
    settings, rng = (
        SubsetSettings(growth=1.1, all_decks=50, most_decks=80),
        np.random.default_rng(0),
    )
    every = pl.DataFrame({"arrival": range(200), "card_set": rng.random(200), "format": "duel"})
    every = every.with_columns(identity=pl.lit("B"), first_copy=pl.struct("arrival"))
    subsets = []
    for count in range(1, 201):
        decks = every.head(count).sort("card_set").with_row_index("deck_id")
        subsets.append(frozenset(stable_subset(decks, settings)["arrival"]))
    assert subsets[49] == set(range(50))
    assert max(map(len, subsets)) == 80
    changes = [count for count in range(51, 201) if subsets[count - 1] != subsets[count - 2]]
    assert len(changes) > 5
    assert all(later >= 1.1 * count for count, later in pairwise(changes[1:]))
    assert max(subsets[-1]) > 200 / 1.1**2


def test_a_duplicate_that_takes_a_decks_place_leaves_the_subset_as_it_is(tmp_path):
    store_cards(folder := DataFolder(tmp_path))

    def after(*decks):
        RawStore(folder).add(decks)
        found = accepted.accept_decks(folder)
        subset = subset_of(found.decks, found.lists, SubsetSettings(all_decks=0))
        return found.decks["source_id"].to_list(), subset

    _, subset = after(raw_deck("a", cards={"Swamp": 1}), raw_deck("b"))
    earlier = raw_deck("c", cards={"Swamp": 2}, updated=date(2024, 1, 1))
    ids, later = after(msgspec.structs.replace(earlier, source="zoo"))
    assert (ids, step_cache.digest(later)) == (["b", "c"], step_cache.digest(subset))


@given(ids=st.lists(st.integers(0, 29)))
@example(ids=[8, 9, 10, 11])
def test_lists_come_back_from_disk_as_they_were_put(tmp_path_factory, ids):
    copies = np.random.default_rng(0).integers(0, 3, (30, 300))
    leads = np.eye(30, 300, dtype=np.uint8) | np.eye(30, 300, 7, np.uint8) * (copies > 1)
    copies |= leads
    stored = PackedDeckFile(tmp_path_factory.getbasetemp(), 300)
    for rows in np.array_split(np.arange(30), 3):
        stored.append(PackedDecks.of(csr_array(copies[rows]), csr_array(leads[rows]), rows))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lists, "_WINDOW_BYTES", 5_000)
        taken = stored.take(np.array(ids, np.int64))
    assert np.array_equal(taken.copies().toarray(), copies[ids])
    assert np.array_equal(taken.leads().toarray(), leads[ids])
    assert taken.companions.tolist() == ids
