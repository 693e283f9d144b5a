"""Computes exact probabilities by dynamic programming.

A state holds the part of the query that is still undecided and the cards left in the library.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from math import inf
from typing import NamedTuple, TypeAlias

from decklore.odds.errors import StateBudget
from decklore.odds.exact.dealer import Dealer, Position, cards_in, fields, pack
from decklore.odds.exact.goals import FALSE, TRUE, Goal, GoalFactory
from decklore.odds.exact.mulligan import kept_hands
from decklore.odds.exact.piles import Hand, Piles
from decklore.odds.game import draws_by
from decklore.odds.setup import Setup
from decklore.odds.syntax import Condition, Count, Not, Place, Query, counts

# The steps of a game: the hand as dealt, the prizes, then one up to each moment that matters.
_OPENING, _PRIZES, _FIRST_MOMENT = range(3)


class _Moment(NamedTuple):
    """A point in the game, after `draws` ordinary draws and `extras` of the extra-draw rules."""

    draws: int
    extras: int


class _DealState(NamedTuple):
    # Its parts are the given, the condition of each extra draw, and the query's goals.
    goal: Goal
    left: int
    library: int
    # Cards due to the hand. They are dealt with the next draws, which often saves a step.
    owed: int


_DealStates: TypeAlias = dict[_DealState, Fraction]
_Starts: TypeAlias = dict[tuple[Hand, Hand], Fraction]


def solve(
    setup: Setup, queries: Sequence[Query], budget: StateBudget
) -> list[list[Fraction] | None]:
    """Return the exact chance of each goal of each query, or None where `given` never holds."""
    piles = Piles(setup)
    if setup.keep:
        starts = kept_hands(setup, piles, budget)
    else:
        starts = {(piles.seen, piles.seen): Fraction(1)}
    return [_Solver(setup, piles, query, budget).chances(starts) for query in queries]


def _merged(states: Iterable[tuple[_DealState, Fraction]]) -> _DealStates:
    merged: _DealStates = {}
    for state, chance in states:
        if chance and state.goal.parts[0] is not FALSE:
            merged[state] = merged[state] + chance if state in merged else chance
    return merged


class _Solver:
    """Follows every possible deal through the steps of a game, for one query."""

    def __init__(self, setup: Setup, piles: Piles, query: Query, budget: StateBudget) -> None:
        self._setup = setup
        self._piles = piles
        self._query = query
        self._budget = budget
        self._goals = GoalFactory(budget)
        self._places = {count.place for count in query.counts() if count.place}
        self._moments = sorted(set(self._all_moments()))
        self._dealer = Dealer(self._goals, len(piles), _FIRST_MOMENT + len(self._moments), budget)

    def chances(self, starts: _Starts) -> list[Fraction] | None:
        states = self._set_prizes_aside(self._open(starts))
        timeline = pairwise([_Moment(0, 0), *self._moments])
        for step, (before, now) in enumerate(timeline, _FIRST_MOMENT):
            if now.extras > before.extras:
                states = self._draw_extra(states, step, before.extras)
            else:
                states = self._draw(states, step, now.draws - before.draws)
        if not states:
            return None
        total = sum(states.values())
        first = 1 + len(self._setup.extras)
        return [
            sum((states[s] for s in states if s.goal.parts[part] is TRUE), Fraction(0)) / total
            for part in range(first, first + len(self._query.goals))
        ]

    def _open(self, starts: _Starts) -> _DealStates:
        game, redrawn = self._setup.game, self._piles.redrawn
        root = self._root()
        states = _merged((self._start(root, *hands), chance) for hands, chance in starts.items())
        if not self._setup.until:
            return states
        # Redrawing until a condition holds is the same as being given it; the root has it.
        dealt = self._deal(states, _OPENING, lambda state: game.hand, watched=redrawn)
        in_deck = sum(self._piles.copies[pile] for pile in redrawn)
        return _merged(
            (state._replace(owed=in_deck - cards_in(state.left, redrawn)), chance)
            for state, chance in dealt
        )

    def _start(self, goal: Goal, dealt: Hand, held: Hand) -> _DealState:
        game = self._setup.game
        self._budget.spend(1 + len(held) // 2)
        for pile, count in enumerate(held):
            for _ in range(count):
                goal = self._goals.draw(goal, self._dealer.slot(_OPENING, pile))
        if game.keep:
            owed = sum(held[pile] for pile in self._piles.redrawn)
        else:
            owed = 0 if game.seen else game.hand
        left = pack(copies - gone for copies, gone in zip(self._piles.copies, dealt, strict=True))
        return _DealState(goal, left & ~fields(self._piles.uncounted), game.size - sum(dealt), owed)

    def _set_prizes_aside(self, states: _DealStates) -> _DealStates:
        prizes, redrawn = self._setup.game.prizes, self._piles.redrawn
        # Prizes that nobody looks at change nothing, unless the library could run out.
        if prizes and (Place("prizes") in self._places or redrawn or self._setup.extras):
            states = _merged(self._deal(states, _PRIZES, lambda state: prizes, watched=redrawn))
        if not redrawn:
            return states
        # From here on, a card that replaces itself might as well not be in the library.
        return _merged(
            (
                _DealState(goal, left & ~fields(redrawn), library - cards_in(left, redrawn), owed),
                chance,
            )
            for (goal, left, library, owed), chance in states.items()
        )

    def _draw(self, states: _DealStates, step: int, cards: int) -> _DealStates:
        dealt = self._deal(states, step, lambda state: state.owed + cards, watched=[])
        return _merged((state._replace(owed=0), chance) for state, chance in dealt)

    def _draw_extra(self, states: _DealStates, step: int, index: int) -> _DealStates:
        extra = self._setup.extras[index]
        branches = []
        for state, chance in states.items():
            parts = list(state.goal.parts)
            earned = extra.chance if parts[1 + index] is TRUE else 0
            parts[1 + index] = FALSE
            state = state._replace(goal=self._goals.join("each", parts))
            branches.append((state._replace(owed=extra.cards), chance * earned))
            branches.append((state, chance * (1 - earned)))
        return self._draw(_merged(branches), step, 0)

    def _deal(
        self, states: _DealStates, step: int, cards: Callable[[_DealState], int], watched: list[int]
    ) -> Iterator[tuple[_DealState, Fraction]]:
        batches: dict[tuple[int, int, int], dict[Position, Fraction]] = defaultdict(dict)
        for state, chance in states.items():
            batch = min(cards(state), state.library), state.library, state.owed
            batches[batch][state.goal, state.left] = chance
        for (count, library, owed), chances in batches.items():
            for position, chance in self._dealer.deal(chances, step, count, library, watched):
                yield _DealState(*position, library - count, owed), chance

    def _all_moments(self) -> Iterator[_Moment]:
        extras = self._setup.extras
        for place in self._places - {Place("prizes")}:
            yield self._moment(place, len(extras))
            if place.zone == "next":
                yield _Moment(0, 0)
        for index, extra in enumerate(extras):
            places = {count.place for count in counts(extra.condition) if count.place}
            yield from (self._moment(place, index) for place in places)
            draws = draws_by(self._setup.game, extra.turn)
            yield from (_Moment(draws, index), _Moment(draws, index + 1))

    def _moment(self, place: Place, extras: int) -> _Moment:
        """Return the moment at which cards at `place` are counted.

        Only the first `extras` extra-draw rules can have been applied by then.
        """
        if place.zone != "turn":
            return _Moment(place.number, 0)
        earlier = [extra for extra in self._setup.extras[:extras] if extra.turn <= place.number]
        return _Moment(draws_by(self._setup.game, place.number), len(earlier))

    def _root(self) -> Goal:
        extras = self._setup.extras
        given = [self._goal(self._query.given, len(extras))]
        if self._setup.until:
            given.append(self._goal(self._setup.until, None))
        conditions = [self._goal(extra.condition, index) for index, extra in enumerate(extras)]
        goals = [self._goal(goal, len(extras)) for goal in self._query.goals]
        return self._goals.join("each", [self._goals.join("and", given), *conditions, *goals])

    def _goal(self, condition: Condition, extras: int | None, negated: bool = False) -> Goal:
        if isinstance(condition, Not):
            return self._goal(condition.part, extras, not negated)
        if not isinstance(condition, Count):
            parts = [self._goal(part, extras, negated) for part in condition.parts]
            return self._goals.join("and" if (condition.word == "and") != negated else "or", parts)
        high = inf if condition.high is None else condition.high
        slots = self._slots(condition, extras)
        return self._goals.test("outside" if negated else "between", slots, condition.low, high)

    def _slots(self, count: Count, extras: int | None) -> int:
        piles = self._piles.of[count.cards]
        if extras is None or count.place is None:
            steps = [_OPENING]
        elif count.place.zone == "prizes":
            steps = [_PRIZES]
        else:
            last = _FIRST_MOMENT + self._moments.index(self._moment(count.place, extras))
            hand = [] if count.place.zone == "next" else [_OPENING, _FIRST_MOMENT]
            steps = [*hand, *range(_FIRST_MOMENT + 1, last + 1)]
            piles = [pile for pile in piles if pile not in self._piles.redrawn]
        return sum(self._dealer.slot(step, pile) for step in steps for pile in piles)
