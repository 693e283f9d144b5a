"""The rows for `synergies`, beside their baselines."""

import numpy as np

from benchmarks.quality.common import MIN_DECKS, Row, labelled_pairs, nearest, pair_recall, parts
from decklore.cards.mechanics import Mechanics
from decklore.measures.ease import gram, ridge_inverse
from decklore.measures.synergy import synergies
from decklore.pipeline.jobs import map_locally
from decklore.pipeline.recommender import invert


def rows(corpus):
    decks, cards = corpus.matrix, corpus.cards
    is_known = (decks.card_counts() >= MIN_DECKS) & ~cards["is_basic"].to_numpy()
    known = np.flatnonzero(is_known)
    methods = {name: nearest(scores, known) for name, scores in baselines(decks.plays, known)}
    inverted = invert(decks, cards, map_locally)
    methods["decklore"] = synergies(decks, cards, Mechanics.of(cards), corpus.similar, *inverted)

    pairs = labelled_pairs("combos.tsv", cards)
    for part, some in parts(pairs[is_known[pairs].all(axis=1)], cards):
        for method, partners in methods.items():
            found = pair_recall(partners, some)
            yield Row("synergies", f"combos in top 10, {part}", method, found, len(some))


def baselines(plays, known):
    """Each method's square of scores between the known cards, over the whole format."""
    together = gram(plays[:, known])
    counts = together.diagonal()
    yield "influence", influence(plays.astype(np.float32), known)
    yield "lift", together / counts / counts[:, None]
    inverse = ridge_inverse(together, 100)
    scales = inverse.diagonal() ** -0.5
    yield "partial correlation", -inverse * scales * scales[:, None]


def influence(plays, known):
    together = (plays.T @ plays).tocsr()
    together.setdiag(0)
    rows = together[known]
    scaled = (rows * (together.sum(axis=0) + 1e-9) ** -0.5).tocsc()
    # Dense for the known cards and sparse for the many rare ones is the quickest way.
    common, rare = scaled[:, known].toarray(), scaled[:, np.setdiff1d(range(rows.shape[1]), known)]
    return rows[:, known].toarray() / (common @ common.T + (rare @ rare.T).toarray() + 1e-9)
