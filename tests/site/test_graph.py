"""The layout, the picture and the `graph` command."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg

import decklore
from decklore.site.graph.layout import communities_of, lay_out
from decklore.site.graph.node_grid import _edge_costs, _grid, place_cards
from decklore.site.graph.picture import draw
from tests.site.browsing import HOSTILE

NAMES = st.one_of(st.text(max_size=150), st.text("WM@ ", max_size=60))


def community_graph(sizes, names=()):
    """Random connected communities in a chain. The first cards take the names."""
    graph = nx.Graph()
    for number, size in enumerate(sizes):
        part = nx.compose(nx.path_graph(size), nx.gnm_random_graph(size, size // 2, seed=number))
        first = len(graph)
        graph.add_nodes_from(
            range(first, first + size),
            community=number,
            share=0.3,
            community_name="A long name " * 9,
        )
        graph.add_edges_from(((first + a, first + b) for a, b in part.edges), weight=1.5)
        if first:
            graph.add_edge(first - 1, first, weight=1.1)
    return nx.relabel_nodes(graph, lambda n: f"{names[n] if n < len(names) else 'Card'}{n}.")


def overlap(a, b):
    return abs(a.x - b.x) < (a.width + b.width) / 2 and abs(a.y - b.y) < (a.height + b.height) / 2


@settings(max_examples=25)
@given(st.lists(st.integers(1, 30), max_size=8), st.lists(NAMES, max_size=12))
def test_every_card_is_inside_its_panel_and_nothing_overlaps(sizes, names):
    graph = community_graph(sizes, names)
    layout = lay_out(graph, communities_of(graph))
    assert (set(layout.labels), len(layout.edges)) == (set(graph), len(graph.edges))
    for boxes in (layout.labels.values(), layout.panels):
        assert not any(overlap(a, b) for a, b in combinations(boxes, 2))
    panels = {panel.community: panel for panel in layout.panels}
    for card, label in layout.labels.items():
        panel = panels[graph.nodes[card]["community"]]
        assert abs(label.x - panel.x) + label.width / 2 <= panel.width / 2
        assert abs(label.y - panel.y) + label.height / 2 <= panel.height / 2


@pytest.mark.filterwarnings("ignore:Glyph")
def test_no_two_texts_of_the_rendered_picture_touch():
    names = ["WM" * 40, "Wide Wide Wide WWW " * 9, "稲妻のらせん" * 4, *HOSTILE.values()] * 4
    graph = community_graph([20, 9, 3, 2, 2], names)
    figure = draw(lay_out(graph, communities_of(graph)), "Heading " * 20, ["A note. " * 60])
    renderer = FigureCanvasAgg(figure).get_renderer()
    extents = [text.get_window_extent(renderer) for text in figure.axes[0].texts]
    assert len(extents) > len(graph)
    assert not any(a.overlaps(b) for a, b in combinations(extents, 2))
    assert all(figure.bbox.contains(*corner) for box in extents for corner in box.corners())


def test_seating_is_near_the_best_of_all_seatings():
    cells = _grid(7, 4)
    costs = _edge_costs(cells)
    orders = np.array(list(permutations(range(7))))
    found = best = 0
    for seed in range(10):
        links = nx.to_numpy_array(nx.gnm_random_graph(7, 8, seed=seed))
        found += np.vdot(links, _edge_costs(place_cards(links, 4)))
        best += (links * costs[orders[:, :, None], orders[:, None]]).sum(axis=(1, 2)).min()
    assert best <= found < 1.2 * best


def test_a_chain_is_seated_link_by_link():
    cells = place_cards(nx.to_numpy_array(nx.path_graph(8)), 3)
    assert (np.abs(np.diff(cells, axis=0)) <= [1, 2]).all()


def test_a_communitys_hub_comes_first():
    star = nx.star_graph(["Hub // Back", "a", "b", "c"])
    nx.set_edge_attributes(star, 2.0, "weight")
    nx.set_node_attributes(star, 0, "community")
    nx.set_node_attributes(star, {"Hub // Back": 20, "a": 10, "b": 40, "c": 10}, "share")
    nx.set_node_attributes(star, "Blink", "community_name")
    assert [found.cards[:2] for found in communities_of(star)] == [["Hub // Back", "b"]]


def test_the_command_finds_the_planted_pairs_and_exports_the_graph(cli, built, world, tmp_path):
    arguments = ("--output", tmp_path, "--communities", 1, "--json", "--data", built)
    answer = cli("graph", "--identity", "black", *arguments).json
    top = {(pair["card_a"], pair["card_b"]) for pair in answer["pairs"][:2]}
    assert top == set(world.combos("B"))
    assert answer["is_invented"]
    assert (tmp_path / "commander-B.png").read_bytes().startswith(b"\x89PNG")

    exported = nx.read_graphml(answer["graphml"])
    with decklore.open(built) as corpus:
        graph = corpus.graph("B")
    assert nx.utils.edges_equal(exported.edges(data=True), graph.edges(data=True))
    assert dict(exported.nodes(data="community_name")) == {
        card: community["name"]
        for community in answer["communities"]
        for card in community["cards"]
    }


def test_a_window_narrows_the_decks(cli, built, tmp_path):
    with decklore.open(built) as corpus:
        decks = corpus.sql(
            "select count(*) from decks "
            "where format = 'commander' and identity = 'B' "
            "and date_trunc('month', updated) = '2024-03-01'"
        ).item()
    window = ("--since", "2024-03", "--until", "2024-03")
    result = cli("graph", "B", *window, "--output", tmp_path, "--data", built)
    assert f"Too few decks ({decks})" in result.out
    assert (tmp_path / "commander-B-from-2024-03-01-up-to-2024-03-31.graphml").exists()


def test_hostile_names_survive_the_terminal_and_both_files(cli, hostile, tmp_path):
    card = HOSTILE["Crimson Covenant"]
    result = cli("graph", "B", "--output", tmp_path / "b.svg", "--data", hostile.root)
    assert card in result.out
    assert card in nx.read_graphml(tmp_path / "b.graphml")
    assert "<img" not in (tmp_path / "b.svg").read_text(encoding="utf-8")


def test_an_empty_partition_says_so(cli, empty, tmp_path):
    result = cli("graph", "C", "--output", tmp_path / "c.graphml", "--data", empty.root)
    assert result.status == 0
    assert "No decks" in result.out
    assert not nx.read_graphml(tmp_path / "c.graphml")
    assert (tmp_path / "c.png").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["X"], "not a colour identity"),
        (["B", "--output", "graph.docx"], ".png, .svg, .pdf or .graphml"),
        (["B", "--since", "soon"], "not a date"),
        (["B", "--communities", "0"], ">= 1"),
    ],
)
def test_bad_arguments_are_explained(cli, built, arguments, message):
    result = cli("graph", *arguments, "--data", built)
    assert result.status == 2
    assert message in result.err


def test_earlier_placements_save_work_and_change_nothing(monkeypatch):
    graph = community_graph([12, 7, 5], [])
    layout = lay_out(graph, communities_of(graph))
    for *_, pair in graph.edges(data=True):
        pair["weight"] = 10 / pair["weight"]
    afresh = lay_out(graph, communities_of(graph))
    monkeypatch.setattr("decklore.site.graph.layout.place_cards", None)
    assert lay_out(graph, communities_of(graph), layout.placements) == afresh
