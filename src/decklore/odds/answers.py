"""Defines the result types, and chooses between the exact engine and the simulation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import sqrt
from typing import Literal

from decklore.odds.assumptions import describe
from decklore.odds.errors import OverBudgetError, StateBudget, check_range
from decklore.odds.exact.solver import solve
from decklore.odds.setup import Setup
from decklore.odds.syntax import Query

_Z_95 = 1.959964


@dataclass(frozen=True, kw_only=True)
class Method:
    """Settings that choose between an exact answer and a simulation.

    The answer is exact unless that would visit more than `max_states` states.

    Past that limit, or if `simulate` is set, `trials` games are played from `seed` instead.
    """

    simulate: bool = False
    trials: int = 100_000
    seed: int = 0
    max_states: int = 500_000

    def __post_init__(self) -> None:
        check_range("The number of trials", self.trials, 1, 10**7)
        check_range("The seed", self.seed, 0, 2**64 - 1)
        check_range("The limit of states", self.max_states, 0, 10**8)


@dataclass(frozen=True, kw_only=True)
class Answer:
    """A probability. An exact one has a `fraction`; a simulated one has a 95% `interval`."""

    probability: float
    fraction: Fraction | None = None
    interval: tuple[float, float] | None = None
    assumptions: tuple[str, ...]

    @property
    def method(self) -> Literal["exact", "simulation"]:
        return "simulation" if self.fraction is None else "exact"


@dataclass(frozen=True)
class Distribution:
    """The probability of each number of cards: `chances[k]` is the chance of exactly k."""

    chances: tuple[Answer, ...]

    @property
    def mean(self) -> Fraction | float:
        """The expected number of cards; a fraction if the chances are exact."""
        return sum(
            cards * (chance.probability if chance.fraction is None else chance.fraction)
            for cards, chance in enumerate(self.chances)
        )


@dataclass(frozen=True)
class Fewest:
    """The result of a search for the fewest copies that reach a wanted probability.

    `copies` is None if no number is enough. `curve` has the answer for each number that was tried.
    """

    copies: int | None
    curve: Mapping[int, Answer]


def answer(
    setup: Setup,
    queries: Sequence[Query],
    method: Method,
    notes: Sequence[str] = (),
    budget: StateBudget | None = None,
) -> list[list[Answer] | None]:
    """Answer the queries exactly or, if that is too much work, by simulation.

    Each query gets a list with one answer for each goal, or None if its `given` never holds.
    """
    assumptions = (*describe(setup), *notes)
    if method.simulate:
        return _simulated(setup, queries, method, assumptions)
    try:
        solved = solve(setup, queries, budget or StateBudget(method.max_states))
    except OverBudgetError:
        why = f"An exact answer would pass the limit of {method.max_states:,} states."
        return _simulated(setup, queries, method, (*assumptions, why))
    return [
        [Answer(probability=float(p), fraction=p, assumptions=assumptions) for p in chances]
        if chances
        else None
        for chances in solved
    ]


def _simulated(
    setup: Setup, queries: Sequence[Query], method: Method, assumptions: tuple[str, ...]
) -> list[list[Answer] | None]:
    # This loads numpy, which an exact answer does without.
    from decklore.odds.simulation import simulate

    played, tallies = simulate(setup, queries, method.trials, method.seed)
    how = f"Simulated: {played:,} games from seed {method.seed}, with 95% Wilson intervals."
    return [
        [
            Answer(
                probability=count / games,
                interval=wilson_interval(count, games),
                assumptions=(*assumptions, how),
            )
            for count in met
        ]
        if games
        else None
        for met, games in tallies
    ]


def wilson_interval(met: int, games: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval for `met` successes in `games` trials.

    Unlike the normal approximation, it has a width even when every game, or none, succeeds.
    """
    centre = met + _Z_95**2 / 2
    spread = _Z_95 * sqrt(met * (games - met) / games + _Z_95**2 / 4)
    low, high = ((centre + side * spread) / (games + _Z_95**2) for side in (-1, 1))
    return low if met else 0.0, high if met < games else 1.0
