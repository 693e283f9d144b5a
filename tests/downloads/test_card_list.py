import json
import random

import pytest
from msgspec.structs import replace

from decklore.corpus.questions.health import check_health
from decklore.crawl.downloads.mtgjson import precon_decks
from decklore.errors import InputError
from decklore.importing import import_paths
from decklore.store.catalog import card_list_in_use, load_catalog
from decklore.store.downloads.download import read_download
from decklore.store.downloads.mtgjson import CARDS, PRECONS, PRICES
from decklore.store.folder import DataFolder
from tests.downloads.publishing import parquet, store
from tests.handmade import FACES, SETS, face, make_catalog

BLANK = {"layout": None, "side": None, "keywords": None, "power": None, "toughness": None}


def printing(uuid, entry, set_code="OLD", **more):
    return entry | {"uuid": uuid, "setCode": set_code} | more


PRINTINGS = [
    printing(f"{entry['name']}/{entry.get('side', 'a')}/{code}", entry, code)
    for entry in FACES
    for code in entry["printings"]
]


def store_printings(folder, *more, day="2026-01-01", seed=0):
    rows = PRINTINGS + list(more)
    random.Random(seed).shuffle(rows)
    cards = [
        BLANK
        | {
            key: ", ".join(value) if isinstance(value, list) else value
            for key, value in row.items()
        }
        | {"legalities": None, "identifiers": None}
        | {"leadershipSkills": json.dumps(row["leadershipSkills"])}
        for row in rows
    ]
    legalities = [{"uuid": row["uuid"]} | row["legalities"] for row in rows]
    ids = [{"uuid": row["uuid"], "scryfallOracleId": row.get("oracle")} for row in rows]
    return store(folder, CARDS, *map(parquet, (cards, legalities, ids, SETS, [{"date": day}])))


def import_list(folder, faces, day):
    atomic = {}
    for entry in faces:
        atomic.setdefault(entry["name"], []).append(entry)
    folder.root.mkdir(exist_ok=True)
    path = folder.root / "AtomicCards.json"
    path.write_text(json.dumps({"meta": {"date": day}, "data": atomic}))
    return import_paths(folder, [path])


def offer(uuid, price, **more):
    usual = {"date": "2026-01-01", "source": "paper", "price_type": "retail", "currency": "USD"}
    return usual | {"uuid": uuid, "price": price} | more


@pytest.mark.parametrize("seed", [0, 1])
def test_parquet_in_any_order_gives_the_cards_of_atomic_cards(folder, tmp_path, seed):
    gold_bordered = [
        printing(f"gold{n}", face("Blue Spell", "Instant", "U", legalities={})) for n in range(9)
    ]
    store_printings(folder, *gold_bordered, seed=seed)
    assert list(load_catalog(folder).cards) == make_catalog(tmp_path).cards[:]


def test_a_list_that_is_only_newer_is_not_read_again(folder, monkeypatch):
    store_printings(folder)
    cards = list(load_catalog(folder).cards)
    newer = store_printings(folder, day="2026-01-02", seed=1)
    with monkeypatch.context() as patch:
        patch.delattr("decklore.store.card_data.make_catalog")
        assert (list(load_catalog(folder).cards), card_list_in_use(folder)) == (cards, newer)
    store_printings(folder, printing("new", face("Orb")), day="2026-01-03")
    assert len(load_catalog(folder).cards) == len(cards) + 1


def test_the_worlds_two_kinds_of_files_give_the_same_cards(world, folder, tmp_path):
    world.store_cards(imported := DataFolder(tmp_path / "imported"))
    files = world.downloads["mtgjson"]
    store(folder, CARDS, *(files[name] for name in CARDS.files))
    downloaded = load_catalog(folder).cards
    # Only printings have a number on Magic Online.
    assert all(card.mtgo_id for card in downloaded)
    assert [replace(card, mtgo_id=None) for card in downloaded] == list(
        load_catalog(imported).cards
    )


def test_a_playtest_card_does_not_take_a_real_cards_place(folder):
    joke = face("Red Spell", "Sorcery", legalities={})
    store_printings(folder, printing("zzz", joke, oracle="another"))
    assert load_catalog(folder).require("Red Spell").type_line == "Instant"


def test_a_printings_own_date_counts_in_a_set_that_keeps_growing(folder):
    store_printings(folder, printing("x", face("Drop"), "SLD", originalReleaseDate="2025-04-01"))
    assert str(load_catalog(folder).require("Drop").released) == "2025-04-01"


def test_every_flavour_and_printed_name_resolves(folder):
    hot = next(entry for entry in FACES if entry["name"] == "Hot // Cold")
    store_printings(
        folder,
        printing("1", face("Ring"), flavorName="Monster's Band", printedName="Online Ring"),
        printing("2", hot, faceFlavorName="Summer", facePrintedName="Warm"),
        printing("3", face("Ring"), flavorName="Red Spell"),
        printing("4", face("Ring"), flavorName="Shared"),
        printing("5", face("Orb"), flavorName="Shared"),
        printing("6", face("Orb // Orb", layout="reversible_card"), flavorName="Two Sides"),
    )
    catalog = load_catalog(folder)
    names = ("Monster&#39;s Band", "online ring", "Summer", "Warm", "Red Spell", "Two Sides")
    found = ["Ring", "Ring", "Hot // Cold", "Hot // Cold", "Red Spell", "Orb"]
    assert [catalog.require(name).name for name in names] == found
    assert catalog.find("Shared") is None


def test_a_price_is_of_the_cheapest_playable_paper_printing_at_retail(folder):
    store_printings(
        folder,
        printing("usual", face("Ring")),
        printing("gold", face("Ring", legalities={})),
        printing("huge", face("Ring"), isOversized=True),
        printing("reversible", face("Ring // Ring", layout="reversible_card")),
    )
    offers = [
        offer("usual", 5.0),
        offer("usual", 4.0, finish="foil"),
        offer("reversible", 3.0, currency="EUR"),
        offer("usual", 0.0),
        offer("usual", 0.1, source="mtgo"),
        offer("usual", 0.2, price_type="buylist"),
        offer("gold", 0.3),
        offer("huge", 0.4),
    ]
    store(folder, PRICES, parquet(offers))
    ring, unpriced = map(load_catalog(folder).require, ("Ring", "Red Spell"))
    assert (ring.price_usd, ring.price_eur, unpriced.price_usd) == (4.0, 3.0, None)

    store(folder, PRICES, parquet([offer("usual", 6.0), offer("gold", 0.3), offer("huge", 0.4)]))
    ring = load_catalog(folder).require("Ring")
    assert (ring.price_usd, ring.price_eur) == (6.0, None)


def test_the_newest_list_by_its_own_date_gives_the_cards_and_keeps_the_prices(folder):
    import_list(folder, [*FACES, face("February")], "2026-02-01")
    store_printings(folder, printing("1", face("January")), day="2026-01-01")
    store(folder, PRICES, parquet([offer("Red Spell/a/OLD", 2.0)]))
    catalog = load_catalog(folder)
    assert (bool(catalog.find("February")), catalog.find("January")) == (True, None)
    assert catalog.require("Red Spell").price_usd == 2.0
    assert str(catalog.require("New Toy").released) == "2025-06-01"

    march = store_printings(folder, printing("1", face("March")), day="2026-03-01")
    assert load_catalog(folder).find("March")
    assert card_list_in_use(folder) == march


def test_an_imported_list_gives_its_foreign_names_even_if_it_is_not_the_one_used(folder):
    store_printings(folder)
    foreign = [{"language": "German", "name": name} for name in ("Roter Zauber", "Blue Spell")]
    import_list(folder, [face("Red Spell", foreignData=foreign)], "2026-02-01")
    catalog = load_catalog(folder)
    assert catalog.require("roter zauber").name == "Red Spell"
    assert catalog.require("Blue Spell").name == "Blue Spell"


def test_import_and_status_name_the_list_that_is_really_in_use(folder):
    store_printings(folder, day="2026-01-01")
    [said] = import_list(folder, [face("Red Spell")], "2026-02-01").stored
    assert "the list of 2026-01-01 stays in use" in said
    assert str(check_health(folder).cards_as_of) == "2026-01-01"


def test_files_of_different_builds_are_refused(folder, world):
    files = world.downloads["mtgjson"] | {
        "cardLegalities.parquet": parquet([{"uuid": "other", "commander": "Legal"}])
    }
    with pytest.raises(InputError, match="lacks many of the printings"):
        store(folder, CARDS, *(files[name] for name in CARDS.files))


def test_precons_add_up_their_printings_and_wait_for_unknown_ones(folder):
    def product(name, *uuids, type="Commander Deck"):
        return {
            "code": "NEW",
            "name": name,
            "type": type,
            "commander": json.dumps([{"uuid": "Black Queen/a/OLD", "count": 1}]),
            "mainBoard": json.dumps([{"uuid": uuid, "count": 2} for uuid in uuids]),
        }

    store_printings(folder)
    toys = ("New Toy/a/SLD", "New Toy/a/NEW")
    products = [product("Toys", *toys), product("Early", "?"), product("Duel", type="Duel Deck")]
    store(folder, PRECONS, parquet(products))
    lines = read_download(folder, PRECONS).tables["lines"]
    [deck] = precon_decks(lines, read_download(folder, CARDS).tables["printings"])
    assert (deck.source_id, deck.commanders, deck.cards) == (
        "NEW/Toys",
        ["Black Queen"],
        {"New Toy": 4},
    )
