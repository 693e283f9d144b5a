"""Performs one step of the exact engine: it counts every way to draw some cards from the library.

Piles are dealt one after another, so a test is settled, and forgotten, as soon as its piles are
done. Meanwhile a state's weight is a polynomial whose x^k term counts the ways to have dealt k
cards so far. It is held in one integer, a fixed number of bits a term (Kronecker substitution),
so that one multiplication deals a pile for every k at once.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from math import comb, lcm
from typing import TypeAlias

from decklore.odds.errors import StateBudget
from decklore.odds.exact.goals import Goal, GoalFactory
from decklore.odds.game import MAX_SIZE

_FIELD_BITS = MAX_SIZE.bit_length()
_FIELD = (1 << _FIELD_BITS) - 1

# What is undecided, and the cards left in each pile, packed a field a pile. A pile that no longer
# matters is left at 0, which merges the states that differ only in it.
Position: TypeAlias = tuple[Goal, int]


def pack(counts: Iterable[int]) -> int:
    return sum(count << pile * _FIELD_BITS for pile, count in enumerate(counts))


def cards_in(left: int, piles: Iterable[int]) -> int:
    return sum([left >> pile * _FIELD_BITS & _FIELD for pile in piles])


def fields(piles: Iterable[int]) -> int:
    """Return a bit mask that selects these piles' counts from a packed integer."""
    return sum([_FIELD << pile * _FIELD_BITS for pile in piles])


class _Polynomials:
    """Builds the polynomials that count draws, each packed into one integer.

    Terms beyond x^degree are dropped, and no coefficient may exceed `largest`.
    """

    def __init__(self, degree: int, largest: int) -> None:
        self.degree = degree
        self.width = largest.bit_length()
        self.mask = (1 << self.width * (degree + 1)) - 1
        # Work on very long integers counts as many states; a product of two, as more still.
        self.cost = 1 + self.mask.bit_length() // 8000
        self.product_cost = int(self.cost**1.6)
        self._binomials: dict[int, int] = {}

    def ways(self, cards: int, fewest: int = 0) -> int:
        """Return the polynomial (1 + x)^cards without its terms below x^fewest.

        Its x^k term counts the ways to choose k of the cards.
        """
        if cards not in self._binomials:
            terms = range(min(cards, self.degree) + 1)
            self._binomials[cards] = sum([comb(cards, k) << k * self.width for k in terms])
        return self._binomials[cards] >> fewest * self.width << fewest * self.width


class Dealer:
    """Deals the cards of one step, pile by pile, from every position at once."""

    def __init__(self, goals: GoalFactory, piles: int, steps: int, budget: StateBudget) -> None:
        self._goals = goals
        self._piles = piles
        self._budget = budget
        # The slots of pile 0; shifted by p, those of pile p.
        self._first_pile = sum(self.slot(step, 0) for step in range(steps))

    def slot(self, step: int, pile: int) -> int:
        """Return the bit that stands for the cards dealt from one pile in one step."""
        return 1 << step * self._piles + pile

    def deal(
        self,
        chances: Mapping[Position, Fraction],
        step: int,
        cards: int,
        library: int,
        watched: list[int],
    ) -> Iterator[tuple[Position, Fraction]]:
        """Deal `cards` cards from a library of `library`, and yield each outcome with its chance.

        The cards left in the `watched` piles are tracked even if no goal depends on them.
        """
        scale = lcm(*{chance.denominator for chance in chances.values()})
        polynomials = _Polynomials(cards, scale * comb(library, min(cards, library // 2)))
        self._budget.spend(len(chances) * (2 + polynomials.cost))
        piles = range(self._piles)
        layer = {
            position: chance.numerator
            * (scale // chance.denominator)
            * polynomials.ways(library - cards_in(position[1], piles))
            for position, chance in chances.items()
        }
        ends = any_left = 0
        for goal, left in chances:
            ends, any_left = ends | goal.ends, any_left | left
        for pile in piles:
            if ends & self.slot(step, pile) or cards_in(any_left, [pile]):
                layer = self._deal_pile(layer, step, pile, polynomials, watched)
        total = scale * comb(library, cards)
        for position, weight in layer.items():
            if ways := weight >> cards * polynomials.width:
                yield position, Fraction(ways, total)

    def _deal_pile(
        self,
        layer: dict[Position, int],
        step: int,
        pile: int,
        polynomials: _Polynomials,
        watched: list[int],
    ) -> dict[Position, int]:
        slot = self.slot(step, pile)
        # This pile's slots in this and later steps. `-slot` has every bit from `slot` upwards.
        from_now = (self._first_pile << pile) & -slot
        shift = pile * _FIELD_BITS
        draw, close, mask = self._goals.draw, self._goals.close, polynomials.mask
        is_watched = pile in watched

        masks: dict[int, int] = {}
        after: dict[Position, int] = defaultdict(int)
        for (goal, left), weight in layer.items():
            cards = left >> shift & _FIELD
            for taken in range(cards + 1):
                # Once nothing counts this pile any more, all larger numbers end alike.
                is_settled = not (is_watched or goal.slots & from_now)
                if is_settled:
                    ways = weight * polynomials.ways(cards, taken) & mask
                else:
                    ways = weight * comb(cards, taken) << taken * polynomials.width & mask
                if not ways:
                    break
                closed = close(goal, slot)
                if closed.slots not in masks:
                    masks[closed.slots] = ~self._finished(closed.slots, step, pile, watched)
                after[closed, left - (taken << shift) & masks[closed.slots]] += ways
                if is_settled:
                    break
                goal = draw(goal, slot)
            self._budget.spend(taken * polynomials.cost + polynomials.product_cost)
        return after

    def _finished(self, slots: int, step: int, pile: int, watched: list[int]) -> int:
        """Return a mask of the piles, up to `pile`, that no remaining slot in `slots` counts."""
        later = slots & -self.slot(step, pile + 1)
        counted = self._first_pile
        return fields([p for p in range(pile + 1) if not (later & counted << p or p in watched)])
