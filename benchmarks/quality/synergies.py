"""`synergies`, judged by Commander Spellbook's combos."""

from itertools import combinations

import numpy as np
import polars as pl

from benchmarks.quality.common import TOP, is_even, nearest, pair_measure
from decklore.measures.ease import gram, ridge_inverse
from decklore.measures.pairs.synergy import synergies

FEWEST_TOGETHER = 2
PENALTY = 100


def measures(data):
    cards, pairs = data.cards, combo_pairs(data)
    for format, decks in data.by_format.items():
        is_known = data.well_played(decks)
        if is_known.sum() <= TOP or not pairs:
            continue
        known, mechanics = np.flatnonzero(is_known), data.text.mechanics
        methods = {
            name: nearest(scores, known) for name, scores in baselines(decks, known, mechanics)
        }
        similar = data.similar.filter(format=format)
        methods["decklore"] = synergies(data.evidence[format], cards, mechanics, similar)
        for name, some in pairs.items():
            some = some[is_known[some].all(axis=1)]
            yield pair_measure(f"{format}: among ten partners, {name}", methods, some)


def combo_pairs(data):
    """Return sets of combo pairs, grouped by whether their cards were seen during development.

    The patterns of `mechanics` were written with half of the two-card combos in view.

    Any other combo with one of their cards is easier for it, so those are kept apart.
    """
    names = data.cards["name"].to_list()
    combos = (
        data.downloads.combo_cards.group_by("combo_id")
        .agg(pl.col("card_id").sort())
        .join(data.downloads.combos.filter(pl.col("templates").list.len() == 0), on="combo_id")
    )
    two, three = _sets(combos, 2), _sets(combos, 3)
    if not len(two):
        return {}
    # Only the combos that name their results were at hand.
    at_hand = _sets(combos.filter(pl.col("results").list.len() > 0), 2)
    in_view = at_hand[is_even("\t".join(sorted(names[card] for card in two)) for two in at_hand)]
    if data.is_tuning:
        return {"a combo that was in view": in_view}
    within = np.unique(three[:, list(combinations(range(3), 2))].reshape(-1, 2), axis=0)
    is_other = ~np.isin(two @ [1 << 32, 1], in_view @ [1 << 32, 1])
    is_new = ~np.isin(np.arange(len(names)), in_view)
    return {
        "a combo of two unseen cards": two[is_new[two].all(axis=1)],
        "two unseen cards of a three-card combo": within[is_new[within].all(axis=1)],
        "an unseen combo with a seen card": two[is_other & ~is_new[two].all(axis=1)],
    }


def _sets(combos, size):
    sets = combos["card_id"].filter(combos["card_id"].list.len() == size)
    return np.unique(sets.list.to_array(size).to_numpy().astype(np.int64).reshape(-1, size), axis=0)


def baselines(decks, known, mechanics):
    """Yield each simpler method's name and its scores between the known cards."""
    together = gram(decks.plays[:, known])
    counts, have_met = together.diagonal().copy(), together >= FEWEST_TOGETHER
    feeds = mechanics.feeds(known[:, None], known)
    boost = np.float32([1, 3, 12])[feeds.astype(np.uint8) + feeds.T] * have_met
    yield "lift with patterns", together / (counts + 20) / (counts[:, None] + 20) * boost
    inverse = ridge_inverse(together, PENALTY)
    scales = inverse.diagonal() ** -0.5
    partial = -inverse * scales * scales[:, None]
    yield "partial correlation", partial * have_met
    yield "with patterns", partial * boost
