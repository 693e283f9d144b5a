"""Score every card for a deck, and say why."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from decklore.measures.recommend.evidence import Evidence, View
from decklore.measures.recommend.neighbours import Deck, best
from decklore.measures.recommend.network import Network
from decklore.measures.recommend.parts import (
    CardFacts,
    Ids,
    Memory,
    Numbers,
    PairWeights,
    StoredPulls,
)

_FOLDS = 8
_COPY_SHARE = 0.9
_PARTS = {"facts": CardFacts, "memory": Memory, "pairs": PairWeights, "network": Network}


@dataclass(frozen=True)
class Recommender:
    """One format's model. Commanders, cards and suggestions are `card_id`s."""

    facts: CardFacts
    memory: Memory
    pairs: PairWeights
    network: Network

    @classmethod
    def empty(cls, facts: CardFacts) -> "Recommender":
        """For a format without decks. It knows only what may be played."""
        memory = Memory(*[np.zeros(0, np.int64)] * len(fields(Memory)))  # type: ignore[arg-type]
        return cls(facts, memory, PairWeights.of(_ids([]), []), Network.untrained())

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            f"{part}.{field.name}": getattr(getattr(self, part), field.name)
            for part, kind in _PARTS.items()
            for field in fields(kind)
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Recommender":
        return cls(
            **{
                part: kind(*(arrays[f"{part}.{field.name}"] for field in fields(kind)))
                for part, kind in _PARTS.items()
            }
        )

    def scores(self, commanders: Sequence[int], cards: Sequence[int]) -> NDArray[np.float64]:
        """For every card, roughly the chance that a deck like this one is missing it.

        0 for a card that no deck plays, and -inf for one that is there already, basic, banned or
        outside the colours. Without commanders the colours are those of the cards.
        """
        deck = self._deck(commanders, cards)
        scores = np.zeros(len(self.facts.identity))
        if len(self.memory.sizes):
            everything = np.ones(len(self.memory.sizes), bool)
            view = View(self.pairs.pulls(deck.cards), self.memory.card_counts, everything)
            with one_thread():
                evidence = Evidence(deck, view, self.facts, self.memory, self.pairs)
                candidates = evidence.candidates()
                chances = self.network.chances(evidence.features(candidates))
            if len(candidates):
                # The other cards follow the candidates, in the order of the first guess.
                guesses = evidence.first_guess.astype(np.float64)
                scores = guesses * (0.99 * chances.min() / guesses[candidates[-1]])
                scores[candidates] = chances
        scores[~self.facts.playable(deck.colours)] = -np.inf
        scores[deck.cards] = -np.inf
        return scores

    def keep_scores(self, commanders: Sequence[int], cards: Sequence[int]) -> NDArray[np.float64]:
        """The score of each of `cards` were it left out, so the lowest is the first to cut.

        nan for a basic land or a card that no deck plays, and -inf for one that may not stay.
        """
        deck, memory = self._deck(commanders, cards), self.memory
        allowed = self.facts.playable(deck.colours)
        scores = np.where(allowed | self.facts.is_basic, np.nan, -np.inf)
        if len(memory.sizes):
            # The deck itself may be in the corpus, and would vouch for every card in it.
            usable = memory.overlaps(deck.cards) < _COPY_SHARE * memory.sizes
            usable |= not usable.any()
            pulls = self.pairs.pulls(deck.cards)
            judged = allowed[deck.cards] & (memory.card_counts[deck.cards] > 0)
            folds = _folds(pulls.columns(self.pairs.positions(deck.cards)))
            folds[~judged | np.isin(deck.cards, deck.commanders)] = -1
            with one_thread():
                for fold in set(folds.tolist()) - {-1}:
                    stays, out = folds != fold, deck.cards[folds == fold]
                    rest = Deck(deck.commanders, deck.cards[stays], deck.colours)
                    view = View(StoredPulls(pulls.steps[stays]), memory.card_counts, usable)
                    evidence = Evidence(rest, view, self.facts, memory, self.pairs)
                    scores[out] = self.network.chances(evidence.features(out))
        return scores[_ids(cards)]

    def reasons(
        self,
        commanders: Sequence[int],
        cards: Sequence[int],
        suggestions: Sequence[int],
        limit: int = 3,
    ) -> list[list[int]]:
        """For each suggestion the deck's cards that call for it, the strongest first."""
        own, memory = self._deck(commanders, cards).cards, self.memory
        if not len(memory.sizes):
            return [[] for _ in suggestions]
        pulls = self.pairs.pulls(own).columns(self.pairs.positions(_ids(suggestions)))
        holds = np.zeros((len(own), len(memory.sizes)), bool)
        for row, card in zip(holds, own, strict=True):
            row[memory.decks_with(card)] = True
        counts, found = holds.sum(axis=1), []
        for pull, suggestion in zip(pulls.T, suggestions, strict=True):
            decks = memory.decks_with(suggestion)
            together = holds.take(decks, axis=1).sum(axis=1)
            excess = together - counts * len(decks) / len(memory.sizes)
            # Plain correlation breaks ties, and speaks for the cards that EASE does not know.
            strength = pull + 0.02 * excess / np.sqrt(counts * len(decks) + 1)
            found.append(own[best(strength * (together > 1), limit)].tolist())
        return found

    def _deck(self, commanders: Sequence[int], cards: Sequence[int]) -> Deck:
        leaders, held = _ids(sorted({*commanders})), _ids(sorted({*commanders, *cards}))
        colours = np.bitwise_or.reduce(self.facts.identity[leaders if len(leaders) else held])
        return Deck(leaders, held[~self.facts.is_basic[held]], int(colours))


def one_thread() -> AbstractContextManager[object]:
    """These matrices are so small that BLAS's threads would mostly wait for each other."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limit


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _ids(cards: Sequence[int]) -> Ids:
    return np.array(cards, np.int64)


def _folds(pulls: Numbers) -> Ids:
    """Groups of cards to leave out at once, parting those that call for each other."""
    ties = np.square(np.maximum(pulls + pulls.T, 0)) + 1e-4
    folds, strain = np.zeros(len(ties), np.int64), np.zeros((_FOLDS, len(ties)))
    for card, row in enumerate(ties):
        folds[card] = strain[:, card].argmin()
        strain[folds[card]] += row
    return folds
