"""A commander's distinct builds: communities of cards that its players take or leave together."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.measures.graph import Graph, find_communities
from decklore.measures.matrix import Flags, Floats, Ints

LEAST_BUILD_DECKS = 30

_MOST_SAMPLED = 1_000
_PERIOD_DECKS = 50
_OPTIONAL_SHARES = (0.05, 0.85)
_LEAST_CARD_DECKS = 5
_LEAST_CORRELATION = 0.3
# Among tens of thousands of pairs, a few pass any lower bar by luck.
_STANDARD_ERRORS = 4
_EDGES_PER_CARD = 8
_CORE_SIZES = (4, 12)


def find_builds(
    plays: csr_array, as_of: Ints, names: NDArray[np.object_], is_land: Flags
) -> list[tuple[list[str], int]]:
    """Each build's core cards, most telling first, and how many decks follow it. Largest first.

    A deck follows the build of whose core it plays the largest part, if that is half or more.
    """
    sample = plays[np.argsort(as_of, kind="stable")[:: -(-len(as_of) // _MOST_SAMPLED)]]
    counts = np.bincount(sample.indices, minlength=len(names))
    fewest, most = np.multiply(_OPTIONAL_SHARES, sample.shape[0])
    # Lands go together by budget, whatever the plan.
    is_optional = (counts >= max(fewest, _LEAST_CARD_DECKS)) & (counts <= most) & ~is_land
    card_ids = dict(zip(names[is_optional], np.flatnonzero(is_optional), strict=True))
    correlations = _correlations(sample[:, is_optional].toarray())
    if not (cores := _cores(_graph(correlations, sample.shape[0], list(card_ids)))):
        return []

    members = np.zeros((len(names), len(cores)), dtype=np.uint8)
    for build, core in enumerate(cores):
        members[[card_ids[name] for name in core], build] = 1
    parts = plays @ members / list(map(len, cores))
    followers = np.bincount(parts.argmax(axis=1)[parts.max(axis=1) >= 0.5], minlength=len(cores))
    least = max(_LEAST_CARD_DECKS, _OPTIONAL_SHARES[0] * len(as_of))
    builds = [(core, int(n)) for core, n in zip(cores, followers, strict=True) if n >= least]
    return sorted(builds, key=lambda build: -build[1])


def _correlations(plays: NDArray[np.uint8]) -> Floats:
    """Between cards, among decks of about the same date: else each year would be a build."""
    periods = np.array_split(plays, max(1, len(plays) // _PERIOD_DECKS))
    surprises = np.concatenate([period - period.mean(axis=0) for period in periods])
    surprises /= np.maximum(np.linalg.norm(surprises, axis=0), 1e-9)
    correlations: Floats = (surprises.T @ surprises).round(6)
    np.fill_diagonal(correlations, 0)
    return correlations


def _graph(correlations: Floats, deck_count: int, names: list[str]) -> Graph:
    """Two cards are joined if each is among the other's most correlated."""
    bar = max(_LEAST_CORRELATION, _STANDARD_ERRORS / deck_count**0.5)
    best = np.argsort(-correlations, axis=1, kind="stable")[:, :_EDGES_PER_CARD]
    is_best = np.zeros(correlations.shape, dtype=bool)
    np.put_along_axis(is_best, best, True, axis=1)
    graph = Graph()
    graph.add_weighted_edges_from(
        (names[a], names[b], float(correlations[a, b]))
        for a, b in np.argwhere(np.triu(is_best & is_best.T & (correlations >= bar))).tolist()
    )
    return graph


def _cores(graph: Graph) -> list[list[str]]:
    smallest, largest = _CORE_SIZES
    communities: dict[int, list[str]] = {}
    for name, community in find_communities(graph).iter_rows():
        communities.setdefault(community, []).append(name)
    ties = dict(graph.degree(weight="weight"))
    return [
        sorted(members, key=lambda name: -ties[name])[:largest]
        for members in communities.values()
        if len(members) >= smallest
    ]
