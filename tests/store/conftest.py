import json

import pytest

from decklore import files
from decklore.store.folder import DataFolder
from decklore.store.raw.batches import DECK_SCHEMA, read_batch
from decklore.store.raw.decks import RawStore
from tests.handmade import store_cards


def line(id="17", cards=None, **more):
    deck = {"source": "club", "id": id, "format": "commander", "commanders": ["Black Queen"]}
    return deck | {"cards": {"Swamp": 99} if cards is None else cards} | more


def current_decks(folder):
    """What a build would read: every field of each deck that counts."""
    store, decks = RawStore(folder), []
    for source, _, batch, row in store.current().rows():
        table = read_batch(folder.raw / "decks" / batch, DECK_SCHEMA.names)
        decks.append(table.slice(row, 1).to_pylist()[0] | {"source": source})
    return decks


def counting(folder, *columns):
    """These fields of each deck that counts, by its id."""
    rows = current_decks(folder)
    return {row["source_id"]: tuple(row[column] for column in columns) for row in rows}


def contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def _no_power_cuts(monkeypatch):
    monkeypatch.setattr(files, "sync", lambda _: None)


@pytest.fixture
def folder(tmp_path):
    """It has the handmade cards, as imports 1 and 2."""
    folder = DataFolder(tmp_path / "data")
    store_cards(folder)
    return folder


@pytest.fixture
def run(cli, folder):
    return lambda *arguments: cli(*arguments, "--data", folder.root)


@pytest.fixture
def give(run, tmp_path):
    """Import a file of these corpus lines, or of this text."""

    def import_file(content, *options, name="decks.jsonl"):
        path = tmp_path / "alice" / name
        path.parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        path.write_text(text)
        return run("import", path, *options)

    return import_file
