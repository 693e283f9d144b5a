import shutil
from datetime import date

import msgspec
import pytest

from decklore.cards.catalog import Catalog
from decklore.codec import decode, encode
from decklore.importing import import_paths
from decklore.store.catalog import load_catalog
from decklore.store.folder import DataFolder
from decklore.store.raw import decks as raw
from decklore.store.raw.card_lists import imported_lists
from decklore.store.raw.decks import Added, RawStore
from tests.handmade import raw_deck, store_cards, write_card_files
from tests.store.conftest import current_decks


@pytest.fixture
def folder(tmp_path):
    return DataFolder(tmp_path / "data")


def stored_rows(folder):
    return sorted(current_decks(folder), key=lambda row: row["source_id"])


def test_every_field_comes_back(folder):
    deck = raw_deck(
        cards={"Wraíth": 2},
        companion="Pal",
        updated=date(2024, 2, 29),
        revision="r",
        url="https://example.org/1",
        event="Open",
        event_size=64,
        standing=3,
        last_standing=4,
        event_id="7",
        wins=4,
        losses=1,
        draws=0,
    )
    RawStore(folder).add([deck])
    [row] = stored_rows(folder)
    row["cards"] = dict(zip(row["cards"], row.pop("quantities"), strict=True))
    del row["digest"]
    assert row == msgspec.structs.asdict(deck)


def test_adding_twice_writes_nothing(folder):
    decks = [raw_deck("1", cards={"A": 1, "B": 1}), raw_deck("2")]
    assert RawStore(folder).add(decks) == Added(new=2)
    reordered = raw_deck("1", cards={"B": 1, "A": 1})
    assert RawStore(folder).add([reordered, decks[1]]) == Added(unchanged=2)
    assert len(RawStore(folder).batches()) == 1


def test_a_newer_copy_supersedes_and_an_older_does_not(folder):
    def copy(year):
        return raw_deck(cards={str(year): 1}, updated=date(year, 1, 1))

    store = RawStore(folder)
    store.add([copy(2999)])
    assert store.add([copy(2020)]) == Added(changed=1)
    assert store.add([copy(2022)]) == Added(changed=1)
    assert store.add([copy(2021)]) == Added(outdated=1)
    assert [row["cards"][0] for row in stored_rows(folder)] == ["2022"]
    store.add([copy(2024), copy(2023)])
    assert [row["cards"][0] for row in stored_rows(folder)] == ["2024"]


@pytest.mark.parametrize("batch_decks", [6, 25_000])
def test_compaction_keeps_exactly_the_current_decks(folder, monkeypatch, batch_decks):
    monkeypatch.setattr(raw, "BATCH_DECKS", batch_decks)
    store = RawStore(folder)
    for night in range(20):
        store.add([raw_deck(str(number), cards={f"Night {night}": 1}) for number in (night, 99)])
    store.add([raw_deck("99")])
    store.add([raw_deck("99", cards={"Last": 1})])
    before = stored_rows(folder)
    store.compact()
    assert stored_rows(folder) == before
    assert len(store.batches()) <= 8


def test_a_truncated_card_list_is_not_stored(folder, tmp_path):
    store_cards(folder)
    before = imported_lists(folder, "AtomicCards")
    cut = tmp_path / "cut.json"
    cut.write_bytes(write_card_files(tmp_path)[0].read_bytes()[:5000])
    assert "cut.json: not a whole JSON file" in import_paths(folder, [cut]).problems[0]
    assert imported_lists(folder, "AtomicCards") == before


def test_a_catalog_is_the_same_after_encoding(folder):
    store_cards(folder)
    cards = load_catalog(folder).cards
    catalog = Catalog.of(cards, {"Élan": "Red Spell"}, translations=[("黒の女王", "Black Queen")])
    decoded = decode(encode(catalog), Catalog)
    assert decoded == catalog
    assert [decoded.require(name).name for name in ("黒の女王", "elan")] == [
        "Black Queen",
        "Red Spell",
    ]


def test_the_cache_may_be_damaged_or_deleted(folder):
    store_cards(folder)
    catalog = load_catalog(folder)
    [cached] = folder.cache.glob("*/*")
    cached.write_bytes(cached.read_bytes()[:200])
    assert load_catalog(folder) == catalog
    shutil.rmtree(folder.cache)
    assert load_catalog(folder) == catalog
