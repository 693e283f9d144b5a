"""Score every card for a deck."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from threadpoolctl import ThreadpoolController

from decklore.measures.recommend.arrays import Flags, FloatArray, Ints, best, expit, logit
from decklore.measures.recommend.features import DeckFeatures
from decklore.measures.recommend.model_data import CardFacts, ModelData, Query
from decklore.measures.recommend.prior import CommanderPrior
from decklore.measures.recommend.reasons import Reasons, find_reasons
from decklore.measures.recommend.trees import Trees


@dataclass(frozen=True)
class ScoreSettings:
    ranked_cards: int = 700
    """The cards that the ranker sees besides the deck's own. The rest keep their rough order."""
    copy_share: float = 0.9
    """A deck of the corpus is a copy of the one scored if that holds this much of it."""
    rarity_allowance: float = 0.7
    """How much of a card's rarity everywhere is forgiven in its fit."""
    staple_share: float = 0.05
    """No more is asked of a card for being more common than this."""
    decks_to_judge: int = 20
    """So many of the commander's decks can judge any card that they could play."""
    other_decks_to_judge: int = 200
    """Or so many of the format's."""
    idle_fixer: float = 0.02
    """What is left of the chance of a land that only fixes colours, in a deck of one colour."""


SETTINGS = ScoreSettings()


@dataclass(frozen=True)
class Scores:
    """What the model makes of one deck. Item i of each array is for `card_id` i."""

    chances: FloatArray
    """That a finished deck like this plays the card, whether or not this one does so far.

    0 for basic lands, the commanders and cards outside the colours. Legality is not looked at.
    """
    _known: ModelData
    _query: Query
    _prior: CommanderPrior
    weight: float = 1
    """The part of the chances that comes from the deck, and not from its commander alone."""
    ranker_problem: str | None = None
    """What the user can do about it, if the ranker was left out for lack of its library."""

    def weighted(self, weight: float) -> "Scores":
        """For a deck of which only this part was its player's choice, the rest being a precon's.

        Cards that came in a box would only call for more of their age and price, so the
        commander's own rates stand in for them, as far as those are known. Nor is such a card
        spared for being rare.
        """
        known = float(self._prior.own_decks.max()) + self.edhrec_decks
        weight += (1 - weight) * SETTINGS.decks_to_judge / (known + SETTINGS.decks_to_judge)
        usual = self._prior.rates * _fixer_factors(self._known.facts, self._query.colours)
        return replace(self, chances=weight * self.chances + (1 - weight) * usual, weight=weight)

    @cached_property
    def fit(self) -> FloatArray:
        """The log odds of the chance, with an allowance for a card that is rare everywhere.

        The held card with the lowest fit is the first to cut. nan for basic lands and the
        commanders, and -inf outside the colours.
        """
        usual = self._prior.share.clip(max=SETTINGS.staple_share)
        fit = logit(self.chances) - self.weight * SETTINGS.rarity_allowance * logit(usual)
        fit[~self._prior.playable] = -np.inf
        fit[self._known.facts.is_basic] = fit[self._query.commanders] = np.nan
        return fit

    @cached_property
    def is_judged(self) -> Flags:
        """Whether enough decks could have played the card for its absence to mean something."""
        own = self._prior.own_decks + self._prior.edhrec_decks >= SETTINGS.decks_to_judge
        return own | (self._known.popularity.decks >= SETTINGS.other_decks_to_judge)

    @property
    def commander_decks(self) -> int:
        """The corpus's decks of this format and these commanders that were used."""
        return len(self._prior.own_rows)

    @property
    def edhrec_decks(self) -> int:
        return round(float(self._known.profiles.decks[self._prior.edhrec_rows].sum()))

    @property
    def is_borrowed(self) -> bool:
        """Whether the format has so few decks that the scores rest largely on other formats'."""
        known = self._known
        is_scarce = known.popularity.decks.max(initial=0) < SETTINGS.other_decks_to_judge
        return bool(is_scarce and not known.profiles.are_of(known.format).all())

    def reasons(self, cards: Sequence[int], limit: int = 3) -> list[Reasons]:
        """For each of these distinct cards, with up to `limit` of the deck's own."""
        with one_thread():
            return find_reasons(self._known, self._query, self._prior, _ids(cards), limit)


@dataclass(frozen=True)
class Recommender:
    """One format's model. Commanders and cards are `card_id`s."""

    known: ModelData
    trees: Trees

    def score(
        self, commanders: Sequence[int], cards: Sequence[int], colours: int | None = None
    ) -> Scores:
        """`colours` is a mask: by default the commanders', or the cards' if there are none."""
        facts, query = self.known.facts, self._query(commanders, cards, colours)
        with one_thread():
            features = DeckFeatures(self.known, query)
            rough = features.rough.copy()
            rough[query.cards] = 0
            others = best(rough, SETTINGS.ranked_cards)
            ranked = np.r_[query.cards, others]
            table = np.column_stack(list(features.table(ranked).values()))
        ranked_chances = expit(table[:, 0] + self.trees.predict(table))
        chances = rough.astype(np.float64)
        if len(others):
            # The rest go on from where the last tenth of the ranked cards leave off.
            last = len(others) // 10 + 1
            chances *= np.median(ranked_chances[-last:]) / np.median(rough[others[-last:]])
        chances[ranked] = ranked_chances
        chances *= _fixer_factors(facts, query.colours)
        return Scores(chances, self.known, query, features.prior, ranker_problem=self.trees.problem)

    def _query(self, commanders: Sequence[int], cards: Sequence[int], colours: int | None) -> Query:
        facts, decks = self.known.facts, self.known.decks
        leaders = np.unique(_ids(commanders))
        held = np.setdiff1d(_ids(cards), leaders)
        if colours is None:
            colours = int(np.bitwise_or.reduce(facts.identity[leaders if len(leaders) else held]))
        held = held[facts.playable(colours)[held]]
        # The deck itself may be in the corpus, and would vouch for every card in it.
        shared = decks.rates.column_sum(np.r_[leaders, held])
        is_copy = shared >= SETTINGS.copy_share * decks.rates.sizes
        return Query(leaders, held, colours, ~is_copy, np.ones(len(self.known.profiles), bool))


def _fixer_factors(facts: CardFacts, colours: int) -> FloatArray:
    return np.where(facts.only_fixes & (colours.bit_count() <= 1), SETTINGS.idle_fixer, 1)


def one_thread() -> AbstractContextManager[object]:
    """These matrices are so small that BLAS's threads would mostly wait for each other."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _ids(cards: Sequence[int]) -> Ints:
    return np.array(cards, np.int64)
