"""The synergy graph of a partition, and its communities."""

import math
from typing import TYPE_CHECKING, NamedTuple

import networkx as nx
import polars as pl

from decklore.cards.frame import with_names
from decklore.measures.matrix import DeckMatrix
from decklore.measures.pairs.strong_pairs import SETTINGS, PairSettings, strong_pairs

if TYPE_CHECKING:
    Graph = nx.Graph[str]
else:
    Graph = nx.Graph

_SEED = 0
_RESOLUTION = 2
"""At the usual 1, Louvain's method joins unrelated packages that one edge happens to link."""


class GraphTables(NamedTuple):
    """One partition's rows of `strong_pairs` and `communities`, without format and identity."""

    strong_pairs: pl.DataFrame
    communities: pl.DataFrame


def synergy_graph(edges: pl.DataFrame) -> Graph:
    """Build a graph from the strong pairs that are `in_graph`, weighted by their strength."""
    graph = Graph()
    for pair in edges.filter("in_graph").sort("card_a", "card_b").iter_rows(named=True):
        graph.add_edge(
            pair["card_a"],
            pair["card_b"],
            weight=pair["strength"],
            influence=pair["influence"],
            lift=pair["lift"],
            together=pair["together"],
            rests_on=pair["rests_on"],
        )
    return graph


def find_communities(graph: Graph, resolution: float = _RESOLUTION) -> pl.DataFrame:
    """Return each `card` and its `community`, by Louvain's method. Community 0 is the largest."""
    found = (
        nx.community.louvain_communities(graph, resolution=resolution, seed=_SEED)
        if len(graph)
        else []
    )
    ordered = sorted(map(sorted, found), key=lambda cards: (-len(cards), cards))
    return pl.DataFrame(
        [(card, community) for community, cards in enumerate(ordered) for card in cards],
        schema={"card": pl.String, "community": pl.Int32},
        orient="row",
    )


def measure_graph(
    decks: DeckMatrix,
    fractional: pl.DataFrame | None,
    cards: pl.DataFrame,
    settings: PairSettings = SETTINGS,
) -> GraphTables:
    """Find the strong pairs of some stored and `fractional` decks, and their communities."""
    pairs, shares = (
        with_names(rows, cards) for rows in strong_pairs(decks, fractional, cards, settings)
    )
    graph = synergy_graph(pairs)
    communities = find_communities(graph).join(shares, on="card")
    graph.add_nodes_from((row.pop("card"), row) for row in communities.to_dicts())
    order = [card for cards in key_cards_first(graph).values() for card in cards]
    ordered = pl.DataFrame({"card": order}, {"card": pl.String})
    return GraphTables(pairs, ordered.join(communities, on="card", maintain_order="left"))


def key_cards_first(graph: Graph) -> dict[int, list[str]]:
    """List each community's cards, by its number. Nodes need a `community` and a `share`.

    A key card is strongly tied to its own community and is widely played.
    """
    members: dict[int, set[str]] = {}
    for card, node in graph.nodes(data=True):
        members.setdefault(node["community"], set()).add(card)

    def centrality(card: str) -> float:
        own = members[graph.nodes[card]["community"]]
        ties: float = sum(edge["weight"] for other, edge in graph[card].items() if other in own)
        return ties * math.sqrt(graph.nodes[card]["share"])

    return {
        number: sorted(cards, key=lambda card: (-centrality(card), card))
        for number, cards in sorted(members.items())
    }
