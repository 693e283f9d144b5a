"""Finds a commander's builds: groups of cards that some of its decks take and others leave."""

import math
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
    """A commander needs this many decks for builds to be looked for."""
    most_sampled: int = 1_000
    """Correlations are measured on an even sample of at most this many decks."""
    period_decks: int = 20
    """Each deck is compared with about this many others that are nearest to it in date."""
    optional_shares: tuple[float, float] = (0.05, 0.85)
    """A card can mark a build if its share of the commander's decks is in this range.

    A build must also be followed by at least the lower share of the decks.
    """
    least_card_decks: int = 5
    """A card that marks a build, and the build itself, each need this many decks."""
    least_correlation: float = 0.3
    """Two cards are linked only if their correlation is at least this."""
    standard_errors: float = 4
    """A correlation must also be this many standard errors above 0, to rule out luck."""
    edges_per_card: int = 8
    """Each card keeps its links to at most this many others."""
    core_sizes: tuple[int, int] = (4, 12)
    """The fewest and the most cards that mark one build."""
    followed_share: float = 0.5
    """The part of a build's cards that a deck must play to follow it."""
    new_set_share: float = 0.5
    """A group is no build if more than this share of its cards come from one new set."""
    new_set_days: int = 730
    """A set is new if it came out at most this many days before the oldest deck, or later."""
    era_share: float = 0.5
    """A group is no build if dates explain more than this share of who follows it."""


SETTINGS = BuildSettings()


class Build(NamedTuple):
    """One build of a commander: the cards that mark it, and the decks that follow it."""

    card_ids: list[int]
    followers: list[int]
    """The positions, among the commander's decks, of those that follow the build."""


def find_builds(
    plays: csr_array,
    as_of: Ints,
    released: Ints,
    is_land: Flags,
    settings: BuildSettings = SETTINGS,
) -> list[Build]:
    """Find the builds in one commander's decks, and return them largest first.

    `plays` is the deck-by-card matrix without near-precons. `as_of` dates the decks and `released`
    the cards, both as day numbers.
    """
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
    """Find groups of correlated cards, and cut each to its most strongly linked members.

    The rows of `plays` must be in the order of the decks' dates.
    """
    sample = plays[:: math.ceil(plays.shape[0] / settings.most_sampled)]
    counts = count_cards(sample)
    fewest, most = np.multiply(settings.optional_shares, sample.shape[0])
    # Lands go together by budget, whatever the plan.
    is_optional = (counts >= max(fewest, settings.least_card_decks)) & (counts <= most) & ~is_land
    graph = _graph(sample[:, is_optional].toarray(), np.flatnonzero(is_optional), settings)
    link_weights, (smallest, largest) = dict(graph.degree(weight="weight")), settings.core_sizes
    communities = (
        find_communities(graph, resolution=1).group_by("community", maintain_order=True).agg("card")
    )
    return [
        [int(card) for card in sorted(members, key=lambda card: -link_weights[card])[:largest]]
        for members in communities["card"].to_list()
        if len(members) >= smallest
    ]


def _residuals(plays: NDArray[np.uint8] | Flags, settings: BuildSettings) -> Float64Array:
    """Subtract from each deck the mean of those near it in date, so that eras are not builds."""
    count = max(1, round(len(plays) / settings.period_decks))
    sizes = len(plays) // count + (np.arange(count) < len(plays) % count)
    sums = np.add.reduceat(plays, sizes.cumsum() - sizes, dtype=np.int32)
    return np.asarray(plays - np.repeat((sums.T / sizes).T, sizes, axis=0))


def _graph(plays: NDArray[np.uint8], card_ids: Ints, settings: BuildSettings) -> Graph:
    """Make a graph that links two cards if each is among the other's most correlated."""
    residuals = _residuals(plays, settings)
    residuals /= np.maximum(np.linalg.norm(residuals, axis=0), 1e-9)
    correlations = (residuals.T @ residuals).round(6)
    np.fill_diagonal(correlations, 0)
    threshold = max(settings.least_correlation, settings.standard_errors / len(plays) ** 0.5)
    a, b = np.nonzero(correlations >= threshold)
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
    """Tell whether the cards are mostly of one new set, which decks of any plan adopt."""
    _, counts = np.unique(released[released > max(new_since, 0)], return_counts=True)
    return bool(counts.max(initial=0) > settings.new_set_share * len(released))


def _followed(
    plays: csr_array, cores: list[list[int]], settings: BuildSettings
) -> list[tuple[list[int], Flags]]:
    """Keep the groups of cards that enough decks follow, largest first, each with those decks."""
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
    """Tell whether the decks' dates explain most of who follows a group of cards."""
    follows = part >= settings.followed_share
    unexplained = _residuals(follows, settings).var()
    return bool(unexplained <= (1 - settings.era_share) * follows.var())
