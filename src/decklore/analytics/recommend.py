"""Score every card for a deck."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from decklore.analytics.ease import Singles
from decklore.analytics.matrix import Flags, Floats, Ints, identity_masks

_STEP = 0.004


@dataclass(frozen=True)
class Recommender:
    identities: NDArray[np.uint8]
    is_basic: Flags
    is_legal: Flags
    vocabulary: Ints
    weights: NDArray[np.int8]

    def scores(self, commanders: Sequence[int], cards: Sequence[int]) -> Floats:
        scores = self._scores(commanders, cards)
        scores[[*commanders, *cards]] = -np.inf
        return scores

    def keep_scores(self, commanders: Sequence[int], cards: Sequence[int]) -> Floats:
        scores = self._scores(commanders, cards)[list(cards)]
        unknown = ~np.isin(cards, self.vocabulary) & np.isfinite(scores)
        scores[unknown | self.is_basic[list(cards)]] = np.nan
        return scores

    def reasons(
        self,
        commanders: Sequence[int],
        cards: Sequence[int],
        suggestions: Sequence[int],
        limit: int = 3,
    ) -> list[list[int]]:
        rows = np.flatnonzero(np.isin(self.vocabulary, [*commanders, *cards]))
        pulls = [self.weights[rows][:, self.vocabulary == card].sum(axis=1) for card in suggestions]
        return [
            [int(self.vocabulary[rows[i]]) for i in np.argsort(-pull)[:limit] if pull[i] > 0]
            for pull in pulls
        ]

    def _scores(self, commanders: Sequence[int], cards: Sequence[int]) -> Floats:
        colours = np.bitwise_or.reduce(self.identities[list(commanders) or list(cards)])
        rows = np.isin(self.vocabulary, [*commanders, *cards])
        scores = np.zeros(len(self.identities))
        scores[self.vocabulary] = np.maximum(self.weights[rows].sum(axis=0) * _STEP, 0)
        scores[(self.identities & ~colours != 0) | self.is_basic | ~self.is_legal] = -np.inf
        return scores


def fit_recommender(
    inverse: Singles, vocabulary: Ints, cards: pl.DataFrame, format: str
) -> Recommender:
    weights = np.clip(np.round(-inverse / inverse.diagonal() / _STEP), -127, 127).astype(np.int8)
    np.fill_diagonal(weights, 0)
    legality = cards["duel_legality" if format == "duel" else "commander_legality"]
    return Recommender(
        identity_masks(cards["identity"]),
        cards["is_basic"].to_numpy(),
        legality.is_in(["legal", "restricted"]).to_numpy(),
        vocabulary,
        weights,
    )
