"""The ranker, which turns a card's features into the log odds that the deck plays it."""

from dataclasses import dataclass

import numpy as np

from decklore.measures.recommend.arrays import FloatArray
from decklore.measures.recommend.network import Network
from decklore.measures.recommend.trees import Trees


@dataclass(frozen=True)
class Ranker:
    """Two models that each correct the first guess. Their mean does better than either."""

    network: Network | None
    """This is None if there were too few decks to train on."""
    trees: Trees

    def log_odds(self, features: FloatArray) -> FloatArray:
        """Return the corrected log odds of each row. The first feature is the first guess."""
        guesses = features[:, 0].astype(np.float64)
        if self.network is None:
            return guesses
        corrections = [self.network.predict(features)]
        if self.trees.booster is not None:
            corrections.append(self.trees.predict(features))
        return np.asarray(guesses + np.mean(corrections, axis=0))
