"""How well the graphs and themes of casual Commander describe decks that they were not made from.

python -m benchmarks.graphs --data DIR --unseen SOURCE [--tuning]
"""

import argparse
import hashlib
from itertools import combinations
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.quality.common import is_even
from decklore.cards.text.theme_words import theme_words
from decklore.colours import IDENTITIES
from decklore.decks.record import PRECON_SOURCE
from decklore.measures.matrix import identity_masks
from decklore.measures.pairs.strong_pairs import strong_pairs
from decklore.measures.themes.fit import fit_themes
from decklore.measures.weighted_decks import WeightedDecks
from decklore.pipeline.accept.accepted import accept_decks
from decklore.pipeline.stages.downloads import load_downloads
from decklore.pipeline.stages.models import top_counts
from decklore.pipeline.step_cache import StepRunner
from decklore.store.folder import DataFolder

LARGE_GRAPH = 100
PAIRED_CARDS, COVERING_CARDS = 40, 80
SAME_THEME = 0.3


def lift(pairs, unseen, cards):
    """Return how often the pairs meet, over what chance gives in the decks that allow both."""
    pairs = np.unique(np.sort(pairs, axis=1), axis=0)
    holds = (unseen.plays - unseen.leads).toarray() > 0
    allows = np.arange(32)[:, None] & ~identity_masks(unseen.decks["identity"]) == 0
    counts = allows.astype(np.float32) @ holds
    a, b = pairs.T
    colours = np.bitwise_or.reduce(identity_masks(cards["identity"])[pairs], axis=1)
    expected = counts[colours, a] * counts[colours, b] / allows.sum(axis=1).clip(1)[colours]
    return (holds[:, a] & holds[:, b]).sum() / expected.sum()


def cover(card_ids, unseen, cards):
    """Return the share of the decks' spells that are among these cards."""
    spells = (unseen.plays - unseen.leads).sum(axis=0) * ~cards["is_land"].to_numpy()
    return spells[np.unique(card_ids)].sum() / spells.sum()


def edges(decks, fractional, cards, identity):
    own = decks.take(np.flatnonzero(decks.decks["identity"] == identity))
    pairs = strong_pairs(own, fractional.filter(identity=identity), cards).pairs
    return pairs.filter("in_graph").select("card_a_id", "card_b_id").to_numpy()


def themes(decks, fractional, cards, words):
    """Return each theme's cards, the most telling first."""
    precons = decks.plays[(decks.decks["source"] == PRECON_SOURCE).to_numpy()]
    fitted = fit_themes(WeightedDecks.of(decks, fractional), precons, cards, words)
    return fitted.cards.group_by("number").agg("card_id")["card_id"].to_list()


def found_again(decks, fractional, cards, words):
    """Return the part of one half of the commanders' themes that the other half has too."""

    def half(names):
        # The fit splits by another hash, so these halves are new to it.
        return np.array([hashlib.sha256(name.encode()).digest()[0] % 2 for name in names])

    first, second = (
        [
            set(theme[:PAIRED_CARDS])
            for theme in themes(
                decks.take(np.flatnonzero(half(decks.decks["commander"]) == side)),
                fractional.filter(half(fractional["commander"]) == side),
                cards,
                words,
            )
        ]
        for side in (0, 1)
    )
    jaccard = np.array([[len(a & b) / len(a | b) for b in second] for a in first])
    return np.mean(np.r_[jaccard.max(axis=0), jaccard.max(axis=1)] >= SAME_THEME)


def theme_figures(decks, fractional, cards, words, unseen):
    found = themes(decks, fractional, cards, words)
    pairs = np.array([pair for theme in found for pair in combinations(theme[:PAIRED_CARDS], 2)])
    covering = [card for theme in found for card in theme[:COVERING_CARDS]]
    again = found_again(decks, fractional, cards, words)
    figures = f"{lift(pairs, unseen, cards):.1f} | {cover(covering, unseen, cards):.2f}"
    return f"{len(found)} | {figures} | {again:.0%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("data"), help="a data folder")
    parser.add_argument("--unseen", required=True, help="the source of decks to leave out")
    parser.add_argument("--tuning", action="store_true", help="the half to choose settings on")
    options = parser.parse_args()
    folder = DataFolder(options.data)
    accepted = accept_decks(folder)
    cards, casual = accepted.cards, accepted.by_format()["commander"]
    counts = top_counts(
        accepted.cards, load_downloads(folder, accepted.catalog), StepRunner()
    ).fractional
    source = casual.decks["source"].to_numpy()
    is_judged = (source == options.unseen) & (is_even(casual.decks["commander"]) == options.tuning)
    if not is_judged.any():
        parser.error(f"no casual deck comes from {options.unseen}")
    unseen = casual.take(np.flatnonzero(is_judged))

    print(f"Judged on {len(unseen):,} decks from {options.unseen}, in {options.data}.\n")
    print(f"| Evidence | Graphs of {LARGE_GRAPH} cards or more | Lift | Cover ", end="")
    print("| Themes | Lift | Cover | Found again |")
    print("| --- |" + " ---: |" * 7)
    words = theme_words(cards)
    for name, is_kept, fractional in (
        ("Counts and precons", source == PRECON_SOURCE, counts),
        ("Stored decks", source != options.unseen, counts.clear()),
        ("Both", source != options.unseen, counts),
    ):
        decks = casual.take(np.flatnonzero(is_kept))
        graphs = [edges(decks, fractional, cards, identity) for identity in IDENTITIES]
        large = sum(len(np.unique(graph)) >= LARGE_GRAPH for graph in graphs)
        pairs = np.concatenate(graphs)
        figures = f"{lift(pairs, unseen, cards):.1f} | {cover(pairs, unseen, cards):.2f}"
        of_themes = theme_figures(decks, fractional, cards, words, unseen)
        print(f"| {name} | {large} | {figures} | {of_themes} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        main()
