"""Where pictures may be written, and which files they may replace."""

from pathlib import Path

import networkx as nx
import pytest

from decklore.errors import InputError
from decklore.site.graph.export import write_graph
from decklore.store.folder import DataFolder
from decklore.store.outputs import check_output


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("data", "other"):
        with DataFolder(Path(name)).writing():
            pass
    Path("link").symlink_to("data/raw")
    Path("link.png").symlink_to("data/decklore.duckdb")
    return DataFolder(Path("data"))


@pytest.mark.parametrize(
    "path",
    [
        *("data/raw", "data/raw/new/g.png", "data/RAW/g.png", "data/graphs/../raw/g.png"),
        *("data/parquet/cards.parquet", "data/decklore.toml", "data/aliases.tsv"),
        *("link/g.png", "link.png", "other/raw/g.png"),
    ],
)
def test_a_data_folders_own_places_are_refused(folder, path):
    with pytest.raises(InputError, match="data folder's own"):
        check_output(Path(path), folder)


def draw(folder, output, sources=()):
    facts = {
        "title": "T",
        "decks": 0,
        "edhrec_decks": 0,
        "caution": None,
        "is_invented": False,
        "sources": sources,
    }
    files = write_graph(nx.Graph(), output and Path(output), folder=folder, name="a/../b", **facts)
    return files["picture"].as_posix(), files["graphml"].as_posix()


@pytest.mark.parametrize(
    ("output", "users", "written"),
    [
        ("g.graphml", "g.png", ("g-2.png", "g.graphml")),
        ("g.svg", "g.graphml", ("g.svg", "g-2.graphml")),
        (".", "a-b.png", ("a-b-2.png", "a-b.graphml")),
        (None, "a-b.png", ("data/graphs/a-b.png", "data/graphs/a-b.graphml")),
        ("raw/g.png", "g.png", ("raw/g.png", "raw/g.graphml")),
        ("data/raw.png", "g.png", ("data/raw.png", "data/raw.graphml")),
    ],
)
def test_a_graph_replaces_an_earlier_one_but_no_unnamed_file(folder, output, users, written):
    Path(users).write_text("mine")
    assert draw(folder, output) == draw(folder, output) == written
    assert Path(users).read_text() == "mine"


def test_a_graph_that_the_user_has_edited_is_theirs(folder):
    draw(folder, "g.png")
    nx.write_graphml(nx.read_graphml("g.graphml"), "g.graphml")
    assert draw(folder, "g.png") == ("g.png", "g-2.graphml")


def test_a_linked_picture_is_written_through(folder):
    Path("g.png").symlink_to("elsewhere.png")
    draw(folder, "g.png")
    assert Path("g.png").is_symlink()
    assert Path("elsewhere.png").read_bytes().startswith(b"\x89PNG")


def test_neither_picture_lands_in_the_raw_store(folder, cli):
    with pytest.raises(InputError):
        draw(folder, "data/raw")
    plot = cli("odds", "-g", "a=1", "a", "--plot", "data/raw/odds.png")
    assert plot.status == 2
    assert not list(folder.raw.glob("*.png"))


def test_a_picture_credits_its_sources(folder):
    draw(folder, "g.svg", ["edhtop16", "my files"])
    text = Path("g.svg").read_text(encoding="utf-8")
    assert "EDHTop16" in text
    assert "MTGJSON" in text
    assert "MTGTop8" not in text
