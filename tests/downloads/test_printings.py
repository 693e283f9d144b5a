"""Sets and printings, from a downloaded or an imported card list."""

from datetime import date

import polars as pl

from decklore.pipeline.stages.provenance import _fingerprint
from decklore.store.card_data import load_printings
from decklore.store.catalog import load_catalog
from tests.downloads.test_card_list import import_list, printing, store_printings
from tests.handmade import FACES, SETS, face, store_cards

DATES = {each["code"]: date.fromisoformat(each["releaseDate"]) for each in SETS}
RELIC = face("Relic", "Artifact")


def printings(folder, card=None):
    tables = load_printings(folder, load_catalog(folder))
    return tables.printings.filter(card=card).drop("card").rows() if card else tables


def test_a_download_and_an_import_give_the_same_tables(folder, tmp_path):
    store_printings(folder)
    store_cards(other := type(folder)(tmp_path / "other"))
    ours, theirs = printings(folder), printings(other)
    assert ours.sets.equals(theirs.sets)
    assert ours.printings.equals(theirs.printings)
    assert dict(ours.sets["set_code", "released"].rows()) == DATES
    listed = {(each["name"], code) for each in FACES for code in each["printings"]}
    assert set(ours.printings["card", "set_code"].rows()) <= listed
    assert set(ours.printings["card"]) == {card.name for card in load_catalog(folder).cards}


def test_a_card_has_one_row_a_set_with_its_lowest_rarity_and_own_date(folder):
    store_printings(
        folder,
        printing("1", RELIC, "OLD", rarity="mythic", oracle="r"),
        printing("2", RELIC, "OLD", rarity="rare", oracle="r"),
        printing("3", RELIC, "XXX", originalReleaseDate="2030-01-02", oracle="r"),
        printing("4", RELIC | {"legalities": {}}, "PLAYTEST", oracle="another card"),
    )
    assert printings(folder, "Relic") == [
        ("OLD", "rare", DATES["OLD"], True),
        ("XXX", None, date(2030, 1, 2), False),
    ]


def test_a_newer_import_adds_its_reprints_and_is_a_reason_to_build(folder):
    def fingerprint():
        decks = pl.DataFrame({"digest": [1], "source": ["club"]})
        return _fingerprint(folder, load_catalog(folder), decks)

    store_printings(folder, printing("1", RELIC, "OLD", rarity="rare"))
    import_list(folder, [*FACES, RELIC | {"printings": ["OLD"]}], "2026-02-01")
    before = fingerprint()
    import_list(folder, [*FACES, RELIC | {"printings": ["OLD", "XXX"]}], "2026-03-01")
    assert [row[:2] for row in printings(folder, "Relic")] == [("OLD", "rare"), ("XXX", None)]
    assert fingerprint() != before
