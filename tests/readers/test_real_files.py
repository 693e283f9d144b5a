"""Real exports with the real card list. One test, so that only one worker loads the cards."""

import json
from pathlib import Path

from decklore.decks.files.reading import read_deck
from decklore.decks.verdict import judge
from decklore.importing import import_paths
from decklore.store.catalog import load_catalog
from decklore.store.folder import DataFolder
from tests.readers.pool import names, quantities

EXAMPLES = Path(__file__).parents[2] / "data" / "examples"
PARTNERS = ["Kraum, Ludevic's Opus", "Vial Smasher the Fierce"]


def test_real_files(shared, tmp_path):
    folder = DataFolder(tmp_path)
    import_paths(folder, [*shared.glob("cards/Atomic*"), *shared.glob("cards/*.tsv")])
    catalog = load_catalog(folder)
    expected = {
        listing.parent / name: facts
        for listing in (*shared.glob("deck-files/*/expected.json"), shared / "faults/expected.json")
        for name, facts in json.loads(listing.read_bytes()).items()
    }
    assert len(expected) == 57
    for path in shared.glob("sites/*/deck*-partners-companion.json*"):
        expected[path] = {"commanders": PARTNERS, "size": 100}
    for name, commander in [
        ("krenko.txt", "Krenko, Mob Boss"),
        ("meren.csv", "Meren of Clan Nel Toth"),
    ]:
        expected[EXAMPLES / name] = {"commanders": [commander], "size": 100, "valid": True}

    for path, facts in expected.items():
        file = read_deck(path, catalog)
        assert names(file.deck.commanders) == facts["commanders"], path
        assert file.deck.size == facts["size"], path
        assert facts.get("has", {}).items() <= quantities(file).items(), path
        # This one card is newer than the card list.
        assert {entry.name for entry in file.unknown} <= {"Radagast of Rhosgobel"}, path
        if "valid" in facts:
            assert judge(file, catalog, "commander").valid == facts["valid"], path
