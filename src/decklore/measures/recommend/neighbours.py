"""The decks or profiles most like a given deck, and what they say of each card."""

import numpy as np

from decklore.measures.recommend.arrays import FloatArray, Ints, Ridge, best
from decklore.measures.recommend.model_data import CardFacts, CardLists


class Neighbours:
    """Closeness is the lists' `head_start`, plus their rates of the deck's cards, times `reach`."""

    def __init__(
        self,
        lists: CardLists,
        cards: Ints,
        card_weights: FloatArray,
        head_start: FloatArray,
        reach: FloatArray,
        limit: int,
    ) -> None:
        self.lists = lists
        overlaps = lists.rates.column_sum(cards, card_weights)
        closeness = ((overlaps + head_start) * reach).astype(np.float32)
        rows = best(closeness, limit + 1)
        self._cutoff = closeness[rows[limit:]].sum()
        self.rows = rows[:limit]
        self.closeness, self._reach = closeness[self.rows], reach[self.rows].astype(np.float32)

    def favourites(self) -> FloatArray:
        """Roughly, for every card, the share of the neighbours that play it."""
        votes = np.square(self.closeness - self._cutoff)
        return self.lists.rates.sum(self.rows, votes / (votes.sum() + 1e-9))

    def compare(self, facts: CardFacts, cards: Ints, prior: FloatArray) -> "Comparison":
        return Comparison(self, facts, cards, prior)

    def margins(self, rates: FloatArray, held_weights: FloatArray) -> FloatArray:
        """Lists by cards: how far past the cutoff each list would be without that card."""
        margins = (self.closeness - self._cutoff)[:, None]
        return np.asarray((margins - rates * held_weights * self._reach[:, None]).clip(0))


class Comparison:
    """The neighbours' rates of some cards. Where one could not play a card, the prior stands in."""

    def __init__(self, near: Neighbours, facts: CardFacts, cards: Ints, prior: FloatArray) -> None:
        self.near = near
        self.rates = near.lists.rates.block(near.rows, cards)
        self.eligible = near.lists.eligible(near.rows, facts, cards) | (self.rates > 0)
        self.deviations = (self.rates - prior) * self.eligible

    def blend(self, surprises: FloatArray, places: Ints, penalty: float) -> FloatArray:
        """The mix of the neighbours' deviations from the prior that best explains the deck's own.

        Unlike a vote, a mix counts ten copies of one list once, and can subtract a list.
        """
        decks = self.near.lists.decks[self.near.rows, None]
        return Ridge(self.deviations * np.sqrt(decks.clip(max=1)), surprises, penalty).predict(
            places
        )
