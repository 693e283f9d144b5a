"""A commander's builds: groups of cards that some of its players take, while others leave them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from decklore.measures.matrix import Flags, Float64Array, Ints, count_cards
from decklore.measures.pairs.graph import Graph, find_communities


@dataclass(frozen=True)
class BuildSettings:
    least_decks: int = 30
    most_sampled: int = 1_000
    period_decks: int = 20
    """Decks are compared with so many others of about their date."""
    optional_shares: tuple[float, float] = (0.05, 0.85)
    """The cards that can mark a build. A build needs the lower share of the decks too."""
    least_card_decks: int = 5
    least_correlation: float = 0.3
    standard_errors: float = 4
    """Among tens of thousands of pairs, a few pass any lower bar by luck."""
    edges_per_card: int = 8
    core_sizes: tuple[int, int] = (4, 12)
    followed_share: float = 0.5
    """The part of a build's cards that a deck must play to follow it."""
    new_set_share: float = 0.5
    new_set_days: int = 730
    """A build may have no more than that share of its cards from one set as new as this."""
    era_share: float = 0.5
    """If dates explain more than this of who follows a build, it is an era."""


SETTINGS = BuildSettings()


class Build(NamedTuple):
    card_ids: list[int]
    followers: list[int]
    """Rows of the commander's decks."""


def find_builds(
    plays: csr_array,
    as_of: Ints,
    released: Ints,
    is_land: Flags,
    settings: BuildSettings = SETTINGS,
) -> list[Build]:
    """Largest first, from one commander's decks without its near-precons. Dates are day numbers."""
    # Undated decks share one `as_of`. Their newest cards tell the fresh from the stale.
    newest = np.maximum.reduceat(released[plays.indices], plays.indptr[:-1])
    order = np.lexsort((newest, as_of))
    plays, new_since = plays[order], as_of.min() - settings.new_set_days
    cores = [
        core
        for core in _cores(plays, is_land, settings)
        if not _is_one_set(released[core], new_since, settings)
    ]
    followed = _followed(plays, cores, settings)
    return [Build(core, np.sort(order[follows]).tolist()) for core, follows in followed]


def _cores(plays: csr_array, is_land: Flags, settings: BuildSettings) -> list[list[int]]:
    """Communities of correlated cards, each cut to its most telling. Decks are oldest first."""
    sample = plays[:: -(-plays.shape[0] // settings.most_sampled)]
    counts = count_cards(sample)
    fewest, most = np.multiply(settings.optional_shares, sample.shape[0])
    # Lands go together by budget, whatever the plan.
    is_optional = (counts >= max(fewest, settings.least_card_decks)) & (counts <= most) & ~is_land
    graph = _graph(sample[:, is_optional].toarray(), np.flatnonzero(is_optional), settings)
    ties, (smallest, largest) = dict(graph.degree(weight="weight")), settings.core_sizes
    communities = (
        find_communities(graph, resolution=1).group_by("community", maintain_order=True).agg("card")
    )
    return [
        [int(card) for card in sorted(members, key=lambda card: -ties[card])[:largest]]
        for members in communities["card"].to_list()
        if len(members) >= smallest
    ]


def _surprises(plays: NDArray[np.uint8] | Flags, settings: BuildSettings) -> Float64Array:
    """How each deck differs from those of about its date: else each year would be a build."""
    count = max(1, round(len(plays) / settings.period_decks))
    sizes = len(plays) // count + (np.arange(count) < len(plays) % count)
    sums = np.add.reduceat(plays, sizes.cumsum() - sizes, dtype=np.int32)
    return np.asarray(plays - np.repeat((sums.T / sizes).T, sizes, axis=0))


def _graph(plays: NDArray[np.uint8], card_ids: Ints, settings: BuildSettings) -> Graph:
    """Two cards are joined if each is among the other's most correlated."""
    surprises = _surprises(plays, settings)
    surprises /= np.maximum(np.linalg.norm(surprises, axis=0), 1e-9)
    correlations = (surprises.T @ surprises).round(6)
    np.fill_diagonal(correlations, 0)
    bar = max(settings.least_correlation, settings.standard_errors / len(plays) ** 0.5)
    a, b = np.nonzero(correlations >= bar)
    order = np.lexsort((-correlations[a, b], a))
    best = order[np.arange(len(a)) - np.searchsorted(a, a) < settings.edges_per_card]
    is_best = np.zeros(correlations.shape, dtype=bool)
    is_best[a[best], b[best]] = True
    graph = Graph()
    graph.add_weighted_edges_from(
        (str(card_ids[a]), str(card_ids[b]), float(correlations[a, b]))
        for a, b in np.argwhere(np.triu(is_best & is_best.T)).tolist()
    )
    return graph


def _is_one_set(released: Ints, new_since: int, settings: BuildSettings) -> bool:
    """Those who take up a new set take several of its cards at once, whatever their plan."""
    _, counts = np.unique(released[released > max(new_since, 0)], return_counts=True)
    return bool(counts.max(initial=0) > settings.new_set_share * len(released))


def _followed(
    plays: csr_array, cores: list[list[int]], settings: BuildSettings
) -> list[tuple[list[int], Flags]]:
    """The cores that are builds, largest first, each with the decks that play most of it."""
    least = max(settings.least_card_decks, settings.optional_shares[0] * plays.shape[0])
    members = np.zeros((plays.shape[1], len(cores)), np.uint8)
    for number, core in enumerate(cores):
        members[core, number] = 1
    parts = (plays @ members / list(map(len, cores))).T
    kept = [n for n, part in enumerate(parts) if not _is_era(part, settings)]
    while kept:
        table = np.array([parts[n] for n in kept])
        chosen = np.where(table.max(axis=0) >= settings.followed_share, table.argmax(axis=0), -1)
        builds = [(cores[n], chosen == at) for at, n in enumerate(kept)]
        sizes = [int(follows.sum()) for _, follows in builds]
        if min(sizes) >= least:
            return sorted(builds, key=lambda build: -int(build[1].sum()))
        # Its few decks may follow another build.
        del kept[sizes.index(min(sizes))]
    return []


def _is_era(part: Float64Array, settings: BuildSettings) -> bool:
    follows = part >= settings.followed_share
    unexplained = _surprises(follows, settings).var()
    return bool(unexplained <= (1 - settings.era_share) * follows.var())
