"""The recommender's rivals. Each is given the setting that does best on the very decks asked."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from decklore.measures.ease import gram, most_played, ridge_inverse

PENALTIES = (15, 30, 60, 120, 250, 500, 1_000)
COUNTS_WEIGHTS = (0.05, 0.1, 0.2, 0.4, 0.8)
FEWEST_DECKS, MOST_CARDS = 5, 10_000
TUNING_CARDS = 2_500
"""The penalty is chosen over the most played cards only, which takes a fiftieth of the time."""


@dataclass(frozen=True)
class Rivals:
    task: object
    known: object
    penalty: int
    ease: np.ndarray
    cuts: dict[str, np.ndarray]

    def recalls(self, edhrec):
        task, rates = self.task, self._commander_rates(edhrec)
        blends = (task.recall(self.ease + weight * rates) for weight in COUNTS_WEIGHTS)
        return {
            "commander's rates": task.recall(rates),
            f"EASE (λ {self.penalty})": task.recall(self.ease),
            "both": max(blends, key=np.mean),
        }

    def _commander_rates(self, edhrec):
        """Return the commander's rates in stored decks and EDHREC's, shrunk towards popularity."""
        task, known = self.task, self.known
        own = task.decks["commander"].to_numpy()[:, None] == known.decks["commander"].to_numpy()
        decks = edhrec.rows["decks"].to_numpy().clip(max=100) * (task.format == "commander")
        counted = task.leads[:, edhrec.rows["first"]] * decks
        played = (
            csr_array(own, dtype="f") @ known.plays + csr_array(counted, dtype="f") @ edhrec.rates
        )
        totals = own.sum(axis=1) + counted.sum(axis=1) + 3
        popularity = (known.card_counts() / len(known)).astype("f")
        return (played.toarray() + 3 * popularity) / totals[:, None].astype("f")


class Ease:
    """EASE (Steck, 2019) over the most played cards, with a column for each commander."""

    def __init__(self, known, cards, most_cards):
        counts = known.card_counts() * ~cards["is_basic"].to_numpy()
        self._cards = most_played(counts, FEWEST_DECKS, most_cards)
        self._commanders = np.flatnonzero(known.leads.sum(axis=0) > 1)
        self._together = gram(self._columns(known.plays - known.leads, known.leads))

    def scorer(self, penalty):
        inverse = ridge_inverse(self._together.copy(), penalty)

        def scores(holds, leads):
            asked, spread = self._columns(holds, leads), np.zeros(holds.shape, np.float32)
            # Adding the deck back takes each card's vote for itself out.
            found = asked.toarray() - asked @ inverse / inverse.diagonal()
            spread[:, self._cards] = found[:, : len(self._cards)]
            return spread

        return scores

    def _columns(self, plays, leads):
        parts = csr_array(plays[:, self._cards]), csr_array(leads[:, self._commanders])
        return hstack(parts, format="csr", dtype=np.float32)


def best_of(known, tasks, cards):
    """Fit the baselines for each of one format's tasks, with the penalty that does best."""
    small = Ease(known, cards, TUNING_CARDS)

    def recall(penalty):
        scores = small.scorer(penalty)
        return sum(task.recall(scores(task.given, task.leads)).mean() for task in tasks)

    penalty = max(PENALTIES, key=recall)
    scores = Ease(known, cards, MOST_CARDS).scorer(penalty)
    return {
        task.name: Rivals(
            task,
            known,
            penalty,
            scores(task.given, task.leads),
            {"EASE": task.cuts_found(scores(task.spoiled, task.leads))},
        )
        for task in tasks
    }
