"""Estimates probabilities by shuffling and playing many games at once, card by card.

It checks the exact engine, so it deliberately shares nothing with it but the parsed question.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from decklore.odds.setup import Setup
from decklore.odds.syntax import Cards, Condition, Count, Not, Place, Query, counts

_IntArray: TypeAlias = NDArray[np.int64]
_BoolArray: TypeAlias = NDArray[np.bool_]

_GAMES_AT_ONCE = 10_000
# A game still without a hand after so many cards is left out, which biases nothing.
_MAX_REDEALT_CARDS = 210
# Games that deal more than this are so slow that fewer of them are played.
_CARDS_PER_TRIAL = 100


def simulate(
    setup: Setup, queries: Sequence[Query], trials: int, seed: int
) -> tuple[int, list[tuple[list[int], int]]]:
    """Play up to `trials` games and count the successes.

    Return the number of games played and, for each query, the successes of each goal and the number
    of games in which `given` held.
    """
    random = np.random.default_rng(seed)
    tests = [count for query in queries for count in query.counts()]
    tallies = [np.zeros(len(query.goals) + 1, dtype=np.int64) for query in queries]
    played = dealt = 0
    while played < trials and dealt < trials * _CARDS_PER_TRIAL:
        games = _Games(setup, tests, min(_GAMES_AT_ONCE, trials - played), random)
        started = games.play()
        played, dealt = played + len(started), dealt + games.dealt
        for query, tally in zip(queries, tallies, strict=True):
            counted = started & games.met(query.given)
            tally += [*((counted & games.met(goal)).sum() for goal in query.goals), counted.sum()]
    return played, [(tally[:-1].tolist(), int(tally[-1])) for tally in tallies]


def _evaluate(condition: Condition, games: int, count: Callable[[Count], _IntArray]) -> _BoolArray:
    if isinstance(condition, Count):
        found = count(condition)
        return (found >= condition.low) & (condition.high is None or found <= condition.high)
    if isinstance(condition, Not):
        return ~_evaluate(condition.part, games, count)
    combine = np.logical_and if condition.word == "and" else np.logical_or
    verdict = np.full(games, condition.word == "and")
    for part in condition.parts:
        verdict = combine(verdict, _evaluate(part, games, count))
    return verdict


class _Games:
    """A batch of simulated games, held in arrays with one row for each game.

    A card is stored as the index of its kind, and a hand as a count of each kind.
    """

    def __init__(
        self, setup: Setup, tests: list[Count], games: int, random: np.random.Generator
    ) -> None:
        self.setup = setup
        self.random = random
        self.dealt = 0
        self.all = np.arange(games)
        self.member = {
            cards: np.array([kind in cards for kind in setup.kinds]) for cards in setup.counted
        }
        self.replaces_itself = np.array([setup.redraws(kind) for kind in setup.kinds])
        seen = np.array([setup.seen_kinds[kind] for kind in setup.kinds])
        unseen = np.array(list(setup.kinds.values())) - seen
        self.deck = np.tile(np.repeat(np.arange(len(seen), dtype=np.int16), unseen), (games, 1))
        self.top = np.zeros(games, dtype=np.int64)
        self.hand = np.tile(seen * ~self.replaces_itself, (games, 1))
        self.wanted: dict[Place | None, set[Cards]] = defaultdict(set)
        for test in (*tests, *counts(*(extra.condition for extra in setup.extras))):
            self.wanted[test.place].add(test.cards)
        self.recorded: dict[tuple[Place | None, Cards], _IntArray] = {}

    def play(self) -> _BoolArray:
        """Play every game as far as the tests need, and return which games got an opening hand."""
        game = self.setup.game
        started = np.ones(len(self.all), dtype=np.bool_)
        if self.setup.until:
            started = self._deal_until(self.setup.until)
        elif self.setup.keep:
            self._take_mulligans()
        elif not game.seen:
            self._new_hands(self.all)
        prizes = np.zeros_like(self.hand)
        for _ in range(game.prizes):
            prizes[self.all, self._take(self.all)] += 1
        self._record_counts(Place("prizes"), prizes)
        owed = self.hand[:, self.replaces_itself].sum(axis=1)
        self.hand[:, self.replaces_itself] = 0
        for card in range(owed.max()):
            self._draw(self.all[owed > card])
        self._record_counts(Place("hand"), self.hand)
        self._take_turns()
        return started

    def met(self, condition: Condition) -> _BoolArray:
        return _evaluate(
            condition, len(self.all), lambda test: self.recorded[test.place, test.cards]
        )

    def _take_turns(self) -> None:
        game, opening = self.setup.game, self.hand.copy()
        last_turn = max((p.number for p in self.wanted if p and p.zone == "turn"), default=0)
        last_card = max((p.number for p in self.wanted if p and p.zone == "next"), default=0)
        turn, drawn = game.turn, 0
        self._record_counts(Place("turn", turn), self.hand)
        self._record_counts(Place("next", 0), self.hand - opening)
        while turn < last_turn or drawn < last_card:
            turn += 1
            for _ in range(game.draws if turn > 1 or game.first_draw else 0):
                self._draw(self.all)
                drawn += 1
                if drawn <= last_card:
                    self._record_counts(Place("next", drawn), self.hand - opening)
            self._record_counts(Place("turn", turn), self.hand)
            for extra in self.setup.extras:
                if extra.turn != turn:
                    continue
                is_drawn = self.random.random(len(self.all)) < float(extra.chance)
                rows = self.all[is_drawn & self.met(extra.condition)]
                for _ in range(extra.cards):
                    self._draw(rows)
                self._record_counts(Place("turn", turn), self.hand)

    def _deal_until(self, condition: Condition) -> _BoolArray:
        rows = self.all
        for _ in range(1 + _MAX_REDEALT_CARDS // max(1, self.setup.game.hand)):
            self._new_hands(rows)
            rows = rows[~self._holds(condition, rows)]
        return ~np.isin(self.all, rows)

    def _take_mulligans(self) -> None:
        game, keep = self.setup.game, self.setup.keep
        free_mulligans = 1 if game.free_mulligan else 0
        rows, mulligans = self.all, 0
        while len(rows):
            self._new_hands(rows)
            cost = max(0, mulligans - free_mulligans)
            for _ in range(cost):
                self._bottom_one(rows)
            if mulligans >= free_mulligans and game.hand - cost <= game.min_hand:
                break
            rows = rows[~self._holds(keep[min(mulligans, len(keep) - 1)], rows)]
            mulligans += 1

    def _bottom_one(self, rows: _IntArray) -> None:
        hand = self.hand[rows]
        unwanted = hand * ~np.any(list(self.member.values()), axis=0)
        preferred = [
            hand * self.member[cards] * self._holds(condition, rows)[:, None]
            for cards, condition in self.setup.bottom
        ]
        choice = hand
        for candidates in reversed([*preferred, unwanted]):
            choice = np.where(candidates.any(axis=1, keepdims=True), candidates, choice)
        running = choice.cumsum(axis=1)
        picked = self.random.integers(running[:, -1])
        self.hand[rows, (running > picked[:, None]).argmax(axis=1)] -= 1

    def _new_hands(self, rows: _IntArray) -> None:
        self.top[rows] = 0
        self.hand[rows] = 0
        for _ in range(self.setup.game.hand):
            self.hand[rows, self._take(rows)] += 1

    def _draw(self, rows: _IntArray) -> None:
        while len(rows := rows[self.top[rows] < self.deck.shape[1]]):
            cards = self._take(rows)
            again = self.replaces_itself[cards]
            self.hand[rows, cards] += ~again
            rows = rows[again]

    def _take(self, rows: _IntArray) -> NDArray[np.int16]:
        """Take the top card of the library in each of these games.

        This is one step of a Fisher-Yates shuffle, so only the cards that are drawn get shuffled.
        """
        top = self.top[rows]
        other = self.random.integers(top, self.deck.shape[1])
        cards: NDArray[np.int16] = self.deck[rows, other]
        self.deck[rows, other] = self.deck[rows, top]
        self.deck[rows, top] = cards
        self.top[rows] += 1
        self.dealt += len(rows)
        return cards

    def _holds(self, condition: Condition, rows: _IntArray) -> _BoolArray:
        hand = self.hand[rows]
        return _evaluate(condition, len(rows), lambda test: hand @ self.member[test.cards])

    def _record_counts(self, place: Place, hand: _IntArray) -> None:
        for cards in self.wanted.get(place, ()):
            self.recorded[place, cards] = hand @ self.member[cards]
