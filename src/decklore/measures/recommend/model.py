"""Score every card for a deck."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import numpy as np
from threadpoolctl import ThreadpoolController

from decklore.measures.recommend.arrays import (
    Flags,
    FloatArray,
    Ints,
    best,
    expit,
    logit,
    row_sizes,
)
from decklore.measures.recommend.features import DeckFeatures
from decklore.measures.recommend.model_data import CardFacts, DeckQuery, ModelData
from decklore.measures.recommend.prior import CommanderPrior
from decklore.measures.recommend.ranker import Ranker
from decklore.measures.recommend.reasons import Reasons, find_reasons


@dataclass(frozen=True)
class ScoreSettings:
    """Which cards the ranker scores, and how chances become a card's fit."""

    ranked_cards: int = 700
    """The ranker scores the deck's cards and this many others. The rest keep their rough order."""
    ranked_new_cards: int = 250
    """It also scores this many of the cards that are too new to have evidence."""
    least_novelty: float = 0.5
    """A card is one of those if its novelty is above this."""
    tail_divisor: int = 10
    """The last one in this many of the ranked cards set the scale of the unranked ones."""
    copy_share: float = 0.9
    """A stored deck is ignored as a copy if the scored deck holds this share of its cards."""
    rarity_allowance: float = 0.7
    """This part of the log odds of a card's usual share is subtracted in its fit."""
    staple_share: float = 0.05
    """The usual share is capped at this in the fit, so that a staple is not cut for being one."""
    newness_allowance: float = 1.6
    """This is added to the fit of a card that is newer than every list.

    Few lists could show how well such a card suits a commander, so its chance stays near its usual
    share. That its player chose it then says more than the chance does.
    """
    newness_power: float = 3
    """The allowance goes with this power of the share of the lists that are older than the card."""
    decks_to_judge: int = 20
    """A card can be judged once this many of the commander's decks could have played it."""
    other_decks_to_judge: int = 200
    """A card can also be judged once this many of the format's decks could have played it."""
    idle_fixer: float = 0.02
    """In a deck of one colour, the chance of a land that only fixes colours is scaled by this."""
    raising_rounds: int = 3
    """New cards are raised this many times, since one round falls short where chances near 1."""
    new_card_smoothing: float = 0.02
    """This many cards are added above and below the line in the factor that raises new cards."""
    decks_kept: int = 6
    """The scores of this many decks are kept in memory, at a few megabytes each."""


SETTINGS = ScoreSettings()


@dataclass(frozen=True)
class Scores:
    """The model's scores for one deck. Item i of each array is for `card_id` i."""

    chances: FloatArray
    """The chance that a finished deck like this plays the card, whether or not this one does.

    0 for basic lands, the commanders and cards outside the colours. Legality is not looked at.
    """
    _data: ModelData
    _query: DeckQuery
    _prior: CommanderPrior
    weight: float = 1
    """The part of the chances that comes from the deck, and not from its commander alone."""
    ranker_problem: str | None = None
    """What the user can do about it, if the ranker's trees were left out for lack of LightGBM."""

    def weighted(self, weight: float) -> "Scores":
        """Return the scores for a deck of which only the share `weight` was its player's choice.

        The rest came from a precon, and would only suggest more cards of the same age and price.
        So the commander's own rates stand in for that part, as far as those are known, and the
        allowances in `fit` shrink too.
        """
        decks = float(self._prior.own_decks.max()) + self.edhrec_decks
        weight += (1 - weight) * SETTINGS.decks_to_judge / (decks + SETTINGS.decks_to_judge)
        usual = self._prior.rates * _fixer_factors(self._data.facts, self._query.colours)
        return replace(self, chances=weight * self.chances + (1 - weight) * usual, weight=weight)

    @cached_property
    def ranked(self) -> list[int]:
        """The ids of the cards that have any chance, likeliest first."""
        ids: list[int] = best(self.chances, len(self.chances)).tolist()
        return ids

    @cached_property
    def fit(self) -> FloatArray:
        """How well each card suits the deck: its log odds, with allowances for rare and new ones.

        The held card with the lowest fit is the first to cut. nan for basic lands and the
        commanders, and -inf outside the colours.
        """
        usual = self._prior.share.clip(max=SETTINGS.staple_share)
        newness = (1 - self._data.facts.pair_exposure) ** SETTINGS.newness_power
        allowance = SETTINGS.newness_allowance * newness - SETTINGS.rarity_allowance * logit(usual)
        fit: FloatArray = logit(self.chances) + self.weight * allowance
        fit[~self._prior.playable] = -np.inf
        fit[self._data.facts.is_basic] = fit[self._query.commanders] = np.nan
        return fit

    @cached_property
    def is_judged(self) -> Flags:
        """Whether enough decks could have played the card for its absence to mean something."""
        own = self._prior.own_decks + self._prior.edhrec_decks >= SETTINGS.decks_to_judge
        return own | (self._data.popularity.decks >= SETTINGS.other_decks_to_judge)

    @property
    def commander_decks(self) -> int:
        """The number of stored decks of this format and these commanders that were used."""
        return len(self._prior.own_rows)

    @property
    def ignores_a_copy(self) -> bool:
        """Whether one of the commanders' stored decks was left out, for being this very deck."""
        return int(self._data.decks.led_by(self._query.commanders).sum()) > self.commander_decks

    @property
    def edhrec_decks(self) -> int:
        return round(float(self._data.profiles.decks[self._prior.edhrec_rows].sum()))

    @property
    def is_borrowed(self) -> bool:
        """Whether the format has so few decks that the scores rest largely on other formats'."""
        data = self._data
        is_scarce = data.popularity.decks.max(initial=0) < SETTINGS.other_decks_to_judge
        return bool(is_scarce and not data.profiles.in_format(data.format).all())

    def reasons(self, cards: Sequence[int], limit: int = 3) -> list[Reasons]:
        """Explain each of these distinct cards, naming up to `limit` of the deck's own for each."""
        with one_thread():
            return find_reasons(self._data, self._query, self._prior, _ids(cards), limit)


@dataclass(frozen=True)
class Recommender:
    """One format's model. Commanders and cards are `card_id`s."""

    data: ModelData
    ranker: Ranker

    def score(
        self, commanders: Sequence[int], cards: Sequence[int], colours: int | None = None
    ) -> Scores:
        """Score every card for a deck.

        `colours` is a mask. It defaults to the commanders' colours, or the cards' if there are
        none.
        """
        return self._recent_scores(frozenset(commanders), frozenset(cards), colours)

    @cached_property
    def _recent_scores(self) -> Callable[[frozenset[int], frozenset[int], int | None], Scores]:
        """The deck page asks about one deck several times, and again when a limit changes."""
        return lru_cache(SETTINGS.decks_kept)(self._score)

    @cached_property
    def _recent_priors(self) -> Callable[[tuple[int, ...], int, tuple[int, ...]], CommanderPrior]:
        """Advice scores several decks of one commander in a row."""
        return lru_cache(SETTINGS.decks_kept)(self._prior)

    def _prior(
        self, commanders: tuple[int, ...], colours: int, copies: tuple[int, ...]
    ) -> CommanderPrior:
        """Estimate the commanders' rates without the stored decks in the rows `copies`."""
        decks, profiles = (
            np.ones(len(each), bool) for each in (self.data.decks, self.data.profiles)
        )
        decks[_ids(copies)] = False
        return CommanderPrior(
            self.data, DeckQuery(_ids(commanders), _ids(()), colours, decks, profiles)
        )

    def _score(
        self, commanders: frozenset[int], cards: frozenset[int], colours: int | None
    ) -> Scores:
        facts, query = self.data.facts, self._query([*commanders], [*cards], colours)
        copies = np.flatnonzero(self.data.decks.led_by(query.commanders) & ~query.usable_decks)
        with one_thread():
            prior = self._recent_priors(tuple(query.commanders), query.colours, tuple(copies))
            features = DeckFeatures(self.data, query, prior)
            rough = features.rough.copy()
            rough[query.cards] = 0
            # The ranker's scale differs for new cards, so they are a pool of their own.
            is_new = features.prior.novelty > SETTINGS.least_novelty
            pools = [
                (~is_new, best(rough * ~is_new, SETTINGS.ranked_cards)),
                (is_new, best(rough * is_new, SETTINGS.ranked_new_cards)),
            ]
            ranked = np.concatenate([query.cards, *(likeliest for _, likeliest in pools)])
            table = np.column_stack(list(features.table(ranked).values()))
            chances = rough.astype(np.float64)
            chances[ranked] = expit(self.ranker.log_odds(table))
        for in_pool, likeliest in pools:
            if len(likeliest):
                # Scale the unranked cards so that they continue from the lowest ranked ones.
                last = likeliest[-(len(likeliest) // SETTINGS.tail_divisor + 1) :]
                in_pool[ranked] = False
                chances[in_pool] *= np.median(chances[last]) / np.median(rough[last])
        chances = _raise_new_cards(chances, features.prior) * _fixer_factors(facts, query.colours)
        problem = self.ranker.trees.problem
        return Scores(chances, self.data, query, features.prior, ranker_problem=problem)

    def _query(
        self, commanders: Sequence[int], cards: Sequence[int], colours: int | None
    ) -> DeckQuery:
        facts, decks = self.data.facts, self.data.decks
        commander_ids = np.unique(_ids(commanders))
        held = np.setdiff1d(_ids(cards), commander_ids)
        if colours is None:
            colours = int(
                np.bitwise_or.reduce(facts.identity[commander_ids if len(commander_ids) else held])
            )
        held = held[facts.playable(colours)[held]]
        # The deck itself may be in the corpus, and would vouch for every card in it.
        shared = decks.overlaps(np.r_[commander_ids, held])
        is_copy = shared >= SETTINGS.copy_share * row_sizes(decks.rates)
        return DeckQuery(
            commander_ids, held, colours, ~is_copy, np.ones(len(self.data.profiles), bool)
        )


def _raise_new_cards(chances: FloatArray, prior: CommanderPrior) -> FloatArray:
    """Raise the odds of new cards until, together, they get the share that their text suggests.

    The ranker learns from cards that lists could have played, so it takes a lack of evidence for a
    verdict. Its order among the new cards is good, and is kept.
    """
    cards = np.flatnonzero(prior.novelty * chances)
    novelty, raised, smoothing = prior.novelty[cards], chances[cards], SETTINGS.new_card_smoothing
    expected = (novelty * prior.share[cards]).sum()
    for _ in range(SETTINGS.raising_rounds):
        factor = (expected + smoothing) / ((novelty * raised).sum() + smoothing)
        scaled = raised * max(factor, 1) ** novelty
        raised = scaled / (1 - raised + scaled)
    chances = chances.copy()
    chances[cards] = raised
    return chances


def _fixer_factors(facts: CardFacts, colours: int) -> FloatArray:
    """Return each card's factor, which is below 1 for a colour fixer in a deck of one colour."""
    return np.where(facts.only_fixes & (colours.bit_count() <= 1), SETTINGS.idle_fixer, 1)


def one_thread() -> AbstractContextManager[object]:
    """Limit BLAS to one thread, as on such small matrices its threads only wait for each other."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _ids(cards: Sequence[int]) -> Ints:
    return np.array(cards, np.int64)
