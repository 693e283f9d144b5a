"""How well the synergy graphs of casual Commander describe decks that they were not made from.

python -m benchmarks.graphs --data DIR --unseen SOURCE [--tuning]
"""

import argparse
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.quality.common import is_even
from decklore.colours import IDENTITIES
from decklore.decks.record import PRECON_SOURCE
from decklore.measures.matrix import identity_masks
from decklore.measures.pairs.strong_pairs import strong_pairs
from decklore.pipeline.accept.accepted import accept_decks
from decklore.pipeline.stages.downloads import load_downloads
from decklore.pipeline.stages.models import top_counts
from decklore.pipeline.step_cache import StepRunner
from decklore.store.folder import DataFolder

LARGE_GRAPH = 100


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
    print(f"| Evidence | Graphs of {LARGE_GRAPH} cards or more | Lift | Cover |")
    print("| --- | ---: | ---: | ---: |")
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
        print(f"| {name} | {large} | {figures} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1, "blas"):
        main()
