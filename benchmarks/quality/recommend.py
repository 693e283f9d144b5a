"""The rows for `recommend`: hide ten cards of an unseen deck, and look for them in the top 20."""

import time
from dataclasses import dataclass

import numpy as np
from implicit.als import AlternatingLeastSquares
from scipy.sparse import csr_array, csr_matrix, hstack

from benchmarks.quality.common import Row
from decklore.measures.ease import gram, ridge_inverse
from decklore.measures.matrix import DeckMatrix, day_numbers, identity_masks
from decklore.measures.recommend.fit import card_facts, fit_recommender, text_vectors
from decklore.measures.recommend.model import one_thread
from decklore.pipeline.jobs import map_locally
from decklore.pipeline.recommender import LESSONS, invert

HIDDEN, SHOWN = 10, 20
TUNING_DECKS, TEST_DECKS = 800, 1_000
BASELINE_MIN_DECKS = 5


@dataclass(frozen=True)
class Task:
    known: DeckMatrix
    asked: DeckMatrix
    """The unseen decks, less their hidden cards."""
    hidden: np.ndarray
    allowed: np.ndarray
    """For decks by cards: within the colours, legal, not basic and not there already."""
    vocabulary: np.ndarray
    """The cards that the baselines model."""


def rows(corpus):
    cards = corpus.cards
    text = text_vectors(corpus.features.phrases.holders)
    facts = card_facts(cards, cards["roles"], text, corpus.format)
    task = hide_cards(*split(corpus.matrix), facts)
    baselines = {
        "popularity": popularity,
        "commander inclusion": inclusion,
        "implicit's ALS": als,
        "EASE": ease,
    }
    recalls = {name: recall(method(task), task) for name, method in baselines.items()}

    vocabulary, _, inverse = invert(task.known, cards, map_locally)
    model = fit_recommender(task.known, cards, facts, vocabulary, inverse, LESSONS[corpus.format])
    start = time.process_time()
    decks = zip(task.asked.leads, task.asked.plays, strict=True)
    scores = np.array([model.scores(leads.indices, plays.indices) for leads, plays in decks])
    milliseconds = 1_000 * (time.process_time() - start) / len(scores)
    recalls["decklore"] = recall(scores, task)

    for method, values in recalls.items():
        yield Row("recommend", "recall@20 of 10 hidden cards", method, values.mean(), len(values))
    ours, theirs = recalls["decklore"], recalls["EASE"]
    error = (ours - theirs).std() / len(ours) ** 0.5 / theirs.mean()
    ratio = f"the same, over EASE's (standard error {error:.3f})"
    yield Row("recommend", ratio, "decklore", ours.mean() / theirs.mean(), len(ours))
    yield Row("recommend", "milliseconds of CPU a deck", "decklore", milliseconds, len(ours))


def split(decks):
    """The newest decks are the unseen ones. Casual decks have no dates, and are drawn by lot."""
    if decks.decks["updated"].is_null().all():
        edhrec = np.flatnonzero(decks.decks["source"] == "edhrec_casual")
        unseen = np.random.default_rng(0).permutation(edhrec)[TUNING_DECKS:][:TEST_DECKS]
        known = np.setdiff1d(np.arange(len(decks)), unseen)
    else:
        days = day_numbers(decks.decks["updated"])
        first_day = np.sort(days)[-TEST_DECKS]
        unseen = np.flatnonzero(days >= first_day)
        known = np.flatnonzero((days > 0) & (days < first_day))
    return decks.take(known), decks.take(unseen)


def hide_cards(known, unseen, facts):
    rng, plays = np.random.default_rng(1), unseen.plays.toarray()
    playable = np.array([facts.playable(mask) for mask in identity_masks(unseen.decks["identity"])])
    choices = playable & (plays > unseen.leads.toarray())
    # A few lists are little but basic lands.
    enough = np.flatnonzero(choices.sum(axis=1) >= HIDDEN)
    unseen, plays, playable = unseen.take(enough), plays[enough], playable[enough]
    hidden = np.array(
        [rng.choice(np.flatnonzero(row), HIDDEN, replace=False) for row in choices[enough]]
    )
    np.put_along_axis(plays, hidden, 0, axis=1)
    asked = DeckMatrix(unseen.decks, csr_array(plays), unseen.leads)
    vocabulary = np.flatnonzero((known.card_counts() >= BASELINE_MIN_DECKS) & ~facts.is_basic)
    return Task(known, asked, hidden, playable & (plays == 0), vocabulary)


def recall(scores, task):
    """For each deck, the share of its hidden cards among the best allowed ones."""
    shown = np.argpartition(np.where(task.allowed, -scores, np.inf), SHOWN, axis=1)[:, :SHOWN]
    return (shown[:, :, None] == task.hidden[:, None, :]).sum(axis=(1, 2)) / HIDDEN


def popularity(task):
    return task.known.card_counts()


def inclusion(task):
    """How many of the same commander's decks play the card; then its popularity."""
    same = (
        task.asked.decks["commander"].to_numpy()[:, None]
        == task.known.decks["commander"].to_numpy()
    )
    counts = (csr_array(same).astype(np.float32) @ task.known.plays).toarray()
    return counts + popularity(task) / (len(task.known) + 1)


def als(task):
    known, asked = map(csr_matrix, with_commander_columns(task))
    with one_thread():
        model = AlternatingLeastSquares(
            factors=128, regularization=60, alpha=4, iterations=12, use_gpu=False, random_state=0
        )
        model.fit(known, show_progress=False)
        tastes = model.recalculate_user(np.arange(asked.shape[0]), asked)
    return over_all_cards(tastes @ model.item_factors.T, task)


def ease(task):
    known, asked = with_commander_columns(task)
    inverse = ridge_inverse(gram(known), 100)
    return over_all_cards(-(asked @ inverse) / inverse.diagonal(), task)


def with_commander_columns(task):
    commanders = np.unique(task.known.leads.indices)
    for decks in (task.known, task.asked):
        columns = [(decks.plays - decks.leads)[:, task.vocabulary], decks.leads[:, commanders]]
        yield hstack(columns, format="csr", dtype=np.float32)


def over_all_cards(scores, task):
    spread = np.full(task.allowed.shape, -np.inf, np.float32)
    spread[:, task.vocabulary] = scores[:, : len(task.vocabulary)]
    return spread
