"""Find the decks or profiles that are most like a given deck, and how they play each card."""

import numpy as np

from decklore.measures.recommend.arrays import FloatArray, Ints, Ridge, best, dense_block, row_sum
from decklore.measures.recommend.model_data import CardFacts, CardLists


class Neighbours:
    """The `limit` lists that are closest to a deck.

    A list's closeness is its weighted overlap with the deck's `cards`, plus its `bonus`, all
    multiplied by its `scale`.
    """

    def __init__(
        self,
        lists: CardLists,
        cards: Ints,
        card_weights: FloatArray,
        bonus: FloatArray,
        scale: FloatArray,
        limit: int,
    ) -> None:
        self.lists = lists
        overlaps = lists.overlaps(cards, card_weights)
        closeness = ((overlaps + bonus) * scale).astype(np.float32)
        rows = best(closeness, limit + 1)
        self._cutoff = closeness[rows[limit:]].sum()
        self.rows = rows[:limit]
        self.closeness, self._scale = closeness[self.rows], scale[self.rows].astype(np.float32)

    def play_rates(self) -> FloatArray:
        """Return the share of the neighbours that play each card, favouring closer ones."""
        votes = np.square(self.closeness - self._cutoff)
        return row_sum(self.lists.rates, self.rows, votes / (votes.sum() + 1e-9))

    def tapers(self, power: float) -> FloatArray:
        """Return weights that fall to 0 at the cutoff, so that it matters little where that is."""
        margins = self.closeness - self._cutoff
        return np.asarray((margins * len(margins) / (margins.sum() + 1e-9)) ** power)

    def margins(self, rates: FloatArray, held_weights: FloatArray) -> FloatArray:
        """Return, by list and card, how far above the cutoff the list would be without the card."""
        margins = (self.closeness - self._cutoff)[:, None]
        return np.asarray((margins - rates * held_weights * self._scale[:, None]).clip(0))


class NeighbourRates:
    """The neighbours' rates of some cards, and how far those are from the prior.

    The deviation is 0 where a neighbour could not have played the card.
    """

    def __init__(self, near: Neighbours, facts: CardFacts, cards: Ints, prior: FloatArray) -> None:
        self.near = near
        self.rates = dense_block(near.lists.rates, near.rows, cards)
        self.eligible = near.lists.eligible(near.rows, facts, cards) | (self.rates > 0)
        self.deviations = (self.rates - prior) * self.eligible

    def blend(
        self, residuals: FloatArray, places: Ints, penalty: float, taper: float
    ) -> FloatArray:
        """Predict cards by the mix of the neighbours' deviations that best explains the deck's.

        Unlike a vote, a mix counts ten copies of one list once, and can subtract a list. `taper` is
        the power of the `tapers` by which closer lists count for more.
        """
        decks = self.near.lists.decks[self.near.rows, None]
        basis = self.deviations * np.sqrt(decks.clip(max=1)) * self.near.tapers(taper)[:, None]
        return Ridge(basis, residuals, penalty).predict(places)
