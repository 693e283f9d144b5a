"""How themes connect: two are linked when the same commanders take the cards of both."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.measures.pairs.graph import Graph, find_communities, key_cards_first
from decklore.measures.weighted_decks import WeightedDecks, balanced_weights


@dataclass(frozen=True)
class LinkSettings:
    neighbours: int = 3
    """Each theme is linked to this many others at least, if their correlation is high enough."""
    least_correlation: float = 0.1


SETTINGS = LinkSettings()


def theme_links(
    evidence: WeightedDecks, theme_cards: pl.DataFrame, settings: LinkSettings = SETTINGS
) -> pl.DataFrame:
    """Give the numbers `a` and `b`, and the `correlation` of their cards' weight across decks."""
    numbers = theme_cards["number"].unique().sort()
    places = theme_cards["card_id"].to_numpy(), numbers.search_sorted(theme_cards["number"])
    weights = csr_array(
        (theme_cards["weight"].to_numpy(), places), (evidence.picks.shape[1], len(numbers))
    )
    held, deck_weights = (evidence.picks @ weights).toarray(), balanced_weights(evidence.rows)
    held -= deck_weights @ held / max(deck_weights.sum(), 1)
    held *= np.sqrt(deck_weights)[:, None]
    held /= np.maximum(np.linalg.norm(held, axis=0), 1e-9)
    correlations = (held.T @ held).round(3)
    np.fill_diagonal(correlations, 0)
    is_near = np.argsort(np.argsort(-correlations, kind="stable")) < settings.neighbours
    a, b = np.nonzero(np.triu(is_near | is_near.T) & (correlations >= settings.least_correlation))
    return pl.DataFrame(
        {"a": numbers.gather(a), "b": numbers.gather(b), "correlation": correlations[a, b]}
    )


def theme_map(themes: pl.DataFrame, links: pl.DataFrame) -> Graph:
    """Make a graph of the tables `themes` and `theme_links`.

    Its communities are families of themes, each named after its two most central themes. All
    the themes without a link form one further community.
    """
    graph = Graph()
    graph.add_nodes_from(sorted(themes["theme"]))
    graph.add_weighted_edges_from(sorted(links.select("theme_a", "theme_b", "correlation").rows()))
    nodes = find_communities(graph).join(themes, left_on="card", right_on="theme")
    is_alone = pl.len().over("community") == 1
    last = pl.col("community").filter(is_alone).min()
    nodes = nodes.with_columns(community=pl.when(is_alone).then(last).otherwise("community"))
    graph.add_nodes_from((row.pop("card"), row) for row in nodes.to_dicts())
    for family in key_cards_first(graph).values():
        name = " & ".join(family[:2]) if graph.degree[family[0]] else "On their own"
        graph.add_nodes_from(family, community_name=name)
    return graph
