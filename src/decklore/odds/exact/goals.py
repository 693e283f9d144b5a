"""Represents the part of a query that is still undecided while cards are being dealt.

A deal is a sequence of slots, one for each pile of cards in each step. A goal records only how many
more cards it needs from which slots. It drops counts past a threshold and branches that are already
decided, so that many different deals lead to the same goal.
"""

from collections.abc import Iterable
from math import inf
from typing import Literal, TypeAlias

from decklore.odds.errors import StateBudget

Operator: TypeAlias = Literal["between", "outside", "and", "or", "each"]


class Goal:
    """A condition that is not yet decided.

    It either combines its `parts` with `operator`, or tests whether the number of cards still to be
    dealt into `slots` is from `low` to `high`.

    Equal goals are one object, so that states hash and compare by identity.
    """

    __slots__ = ("ends", "high", "low", "operator", "parts", "slots")

    def __init__(
        self,
        operator: Operator,
        parts: tuple["Goal", ...] = (),
        slots: int = 0,
        low: int = 0,
        high: float = inf,
    ) -> None:
        self.operator = operator
        self.parts = parts
        self.low = low
        self.high = high
        # Bit sets: the slots that some test counts, and those that are the last for one.
        ends = 1 << slots.bit_length() >> 1
        for part in parts:
            slots |= part.slots
            ends |= part.ends
        self.slots: int = slots
        self.ends: int = ends


TRUE = Goal("and")
FALSE = Goal("or")


class GoalFactory:
    """Creates goals, sharing equal ones, and caches how each changes as cards are dealt."""

    def __init__(self, budget: StateBudget) -> None:
        self._budget = budget
        self._made: dict[tuple[object, ...], Goal] = {}
        self._drawn: dict[tuple[Goal, int], Goal] = {}
        self._closed: dict[tuple[Goal, int], Goal] = {}

    def test(self, operator: Operator, slots: int, low: int, high: float) -> Goal:
        if high < 0 or not slots or (low <= 0 and high == inf):
            return TRUE if (low <= 0 <= high) == (operator == "between") else FALSE
        key = operator, slots, max(low, 0), high
        if key not in self._made:
            self._made[key] = Goal(operator, (), *key[1:])
        return self._made[key]

    def join(self, operator: Operator, parts: Iterable[Goal]) -> Goal:
        """Combine goals with an operator.

        `and` and `or` are simplified where possible. `each` keeps all its parts, so that they can
        be read separately.
        """
        parts = tuple(parts)
        self._budget.spend(1 + len(parts) // 8)
        if operator != "each":
            neutral, decisive = (TRUE, FALSE) if operator == "and" else (FALSE, TRUE)
            if decisive in parts:
                return decisive
            if neutral in parts:
                parts = tuple([part for part in parts if part is not neutral])
            if len(parts) < 2:
                return parts[0] if parts else neutral
        goal = self._made.get((operator, parts))
        if goal is None:
            goal = self._made[operator, parts] = Goal(operator, parts)
        return goal

    def draw(self, goal: Goal, slot: int) -> Goal:
        """Return the goal that remains after one more card is dealt into `slot`, a bit mask."""
        if not goal.slots & slot:
            return goal
        after = self._drawn.get((goal, slot))
        if after is None:
            if goal.parts:
                parts = [self.draw(p, slot) if p.slots & slot else p for p in goal.parts]
                after = self.join(goal.operator, parts)
            else:
                after = self.test(goal.operator, goal.slots, goal.low - 1, goal.high - 1)
            self._drawn[goal, slot] = after
        return after

    def close(self, goal: Goal, slot: int) -> Goal:
        """Return the goal that remains once no more cards can be dealt into `slot`."""
        if not goal.ends & slot:
            return goal
        after = self._closed.get((goal, slot))
        if after is None:
            if goal.parts:
                parts = [self.close(p, slot) if p.ends & slot else p for p in goal.parts]
                after = self.join(goal.operator, parts)
            else:
                after = self.test(goal.operator, 0, goal.low, goal.high)
            self._closed[goal, slot] = after
        return after
