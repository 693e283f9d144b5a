"""The synergy graph of a partition, and its communities."""

from typing import TYPE_CHECKING

import networkx as nx
import polars as pl

if TYPE_CHECKING:
    Graph = nx.Graph[str]
else:
    Graph = nx.Graph

_SEED = 0


def synergy_graph(edges: pl.DataFrame) -> Graph:
    """A graph of the named strong pairs that are `in_graph`. An edge's weight is its strength."""
    graph = Graph()
    for pair in edges.filter("in_graph").sort("card_a", "card_b").iter_rows(named=True):
        graph.add_edge(
            pair["card_a"],
            pair["card_b"],
            weight=pair["strength"],
            influence=pair["influence"],
            lift=pair["lift"],
            together=pair["together"],
        )
    return graph


def find_communities(graph: Graph) -> pl.DataFrame:
    """`card` and `community`, by seeded Louvain. Community 0 is the largest."""
    found = nx.community.louvain_communities(graph, seed=_SEED) if len(graph) else []
    ordered = sorted(map(sorted, found), key=lambda cards: (-len(cards), cards))
    return pl.DataFrame(
        [(card, community) for community, cards in enumerate(ordered) for card in cards],
        schema={"card": pl.String, "community": pl.Int32},
        orient="row",
    )
