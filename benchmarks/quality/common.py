"""What the parts of the quality benchmark share: the data, its split, and rows of the table."""

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer

from decklore.cards.text.normalise import plain_text
from decklore.decks.record import PRECON_SOURCE
from decklore.measures.recommend.fit import fit_card_facts
from decklore.measures.similarity.card_text import card_text
from decklore.measures.similarity.substitutes import compare_cards, play_counts
from decklore.measures.weighted_decks import evidence_by_format
from decklore.pipeline.stages.models import top_counts
from decklore.pipeline.step_cache import StepRunner
from decklore.pipeline.subset import stable_subset

MIN_DECKS = 20
TOP = 10


@dataclass(frozen=True)
class Data:
    accepted: object
    downloads: object
    formats: list[str]
    is_tuning: bool
    """Settings are chosen on half of the decks, commanders and cards, and judged on the rest."""
    better_pairs: np.ndarray
    """Each row holds a card and another that it is strictly better than."""

    @property
    def cards(self):
        return self.accepted.cards

    @cached_property
    def matrix(self):
        return self.accepted.matrix

    def fitted_part(self, decks):
        """Return those of the decks that a build would fit its models on."""
        subset = stable_subset(self.accepted.decks)["deck_id"]
        return decks.take(np.flatnonzero(np.isin(decks.decks["deck_id"], subset)))

    @cached_property
    def fitted(self):
        return self.fitted_part(self.matrix)

    @cached_property
    def by_format(self):
        return {f: decks for f, decks in self.fitted.by_format().items() if f in self.formats}

    @cached_property
    def text(self):
        return card_text(self.cards)

    @cached_property
    def words(self):
        """The TF-IDF vector of each card's types and rules."""
        vectorizer = TfidfVectorizer(
            ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"[^\s.,]+", dtype=np.float32
        )
        return vectorizer.fit_transform(self.cards["type_line"] + " " + plain_text(self.cards))

    @cached_property
    def counts(self):
        return top_counts(self.accepted.cards, self.downloads, StepRunner())

    @property
    def edhrec(self):
        return self.counts.lists

    @cached_property
    def evidence(self):
        return evidence_by_format(self.fitted, self.counts.fractional)

    @cached_property
    def similar(self):
        facts = fit_card_facts(self.fitted, self.edhrec, self.cards, self.text)
        counts = play_counts(self.fitted.by_format(), self.edhrec.rates)
        return compare_cards(counts, self.cards, self.text, facts.card_vectors).similar

    @cached_property
    def is_in_half(self):
        """Whether each card is in the half that is being judged."""
        return self.in_half(self.cards["name"])

    def in_half(self, names):
        return is_even(names) == self.is_tuning

    def well_played(self, decks):
        """Return whether each card is in enough decks that players built. Precons do not count."""
        players = decks.take(np.flatnonzero(decks.decks["source"] != PRECON_SOURCE))
        return (players.card_counts() >= MIN_DECKS) & ~self.cards["is_basic"].to_numpy()


@dataclass(frozen=True)
class Measure:
    """One row of the table, with each method's value on each case. Ours is `decklore`."""

    name: str
    values: dict[str, np.ndarray]
    clusters: np.ndarray | None = None
    """Cases with the same number here rise and fall together, so they are resampled together."""

    def line(self):
        if not len(self.values["decklore"]):
            return ""
        means = {method: np.mean(values) for method, values in self.values.items()}
        ours = means.pop("decklore")
        rival = max(means, key=means.get)
        own = np.asarray(self.values["decklore"], float)
        baselines = ", ".join(f"{method} {mean:.3f}" for method, mean in means.items())
        lead = f"{ours - means[rival]:+.3f} {self._interval(own - self.values[rival])}"
        cells = self.name, len(own), baselines, f"{ours:.3f} {self._interval(own)}", lead
        return f"| {' | '.join(map(str, cells))} |"

    def _interval(self, values):
        """Return the 95% bootstrap interval of the mean, as text."""
        clusters = np.arange(len(values)) if self.clusters is None else self.clusters
        clusters = np.unique(clusters, return_inverse=True)[1]
        sums, sizes = np.bincount(clusters, values), np.bincount(clusters)
        drawn = np.random.default_rng(0).integers(len(sums), size=(1_000, len(sums)))
        low, high = np.quantile(sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [0.025, 0.975])
        return f"({low:.3f} to {high:.3f})"


def is_even(names):
    """Split names into two fixed halves by their hash, and return which are in the first."""
    return np.array([zlib.crc32(name.encode()) % 2 == 0 for name in names], bool)


def nearest(scores, ids):
    """Return each card's top ten from a square matrix of scores, which is overwritten."""
    np.fill_diagonal(scores, -np.inf)
    best = np.argpartition(scores, -TOP, axis=1)[:, -TOP:]
    return pl.DataFrame(
        {"card_id": np.repeat(ids, TOP), "other_id": ids[best.ravel()], "rank": TOP}
    )


def pair_measure(name, methods, pairs):
    """Measure how often one card of a pair is in the other's top ten."""
    found = {}
    for method, neighbours in methods.items():
        top = neighbours.filter(pl.col("rank") <= TOP).select("card_id", "other_id").to_numpy()
        keys = top.astype(np.int64) @ [1 << 32, 1]
        found[method] = np.isin(pairs @ [1 << 32, 1], keys) | np.isin(pairs @ [1, 1 << 32], keys)
    return Measure(name, found, busier_card(pairs))


def busier_card(pairs):
    """Return, for each pair, the card that appears in more of the pairs."""
    counts = np.bincount(pairs.ravel(), minlength=1)[pairs]
    return np.where(counts[:, 0] >= counts[:, 1], pairs[:, 0], pairs[:, 1])
