import json

import pytest

from decklore import files
from decklore.store.folder import DataFolder
from decklore.store.raw import RawStore
from tests.handmade import store_cards


def line(id="17", cards=None, **more):
    deck = {"source": "club", "id": id, "format": "commander", "commanders": ["Black Queen"]}
    return deck | {"cards": {"Swamp": 99} if cards is None else cards} | more


def counting(folder, *columns):
    """What a build would read: these columns of each deck, by its id."""
    rows = [row for batch in RawStore(folder).current_batches() for row in batch.to_pylist()]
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
