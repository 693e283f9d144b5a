"""Computes the exact distribution of the hands that are kept under the London mulligan."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from math import comb, lcm

from decklore.odds.errors import StateBudget
from decklore.odds.exact.piles import Hand, Piles
from decklore.odds.game import mulligan_costs
from decklore.odds.setup import Setup
from decklore.odds.syntax import Condition, Count, Not


def kept_hands(
    setup: Setup, piles: Piles, budget: StateBudget
) -> dict[tuple[Hand, Hand], Fraction]:
    """Return the chance of each way in which the mulligans can end.

    A key is a pair: the cards dealt from the deck, and those of them that stay in the hand.
    """
    game = setup.game
    # Counting first refuses a hopeless enumeration at once.
    budget.spend(_count_hands(piles.copies, game.hand) * len(piles))
    ways = {(hand, hand): weight for hand, weight in _hands(piles.copies, game.hand)}
    total = comb(game.size, game.hand)
    kept: dict[tuple[Hand, Hand], Fraction] = defaultdict(Fraction)
    reached = Fraction(1)
    costs = mulligan_costs(game)
    for attempt, cost in enumerate(costs):
        if cost:
            ways, scale = _bottom_one(ways, setup, piles, budget)
            total *= scale
        rule = setup.keep[min(attempt, len(setup.keep) - 1)]
        is_last = attempt == len(costs) - 1
        keeps = [hands for hands in ways if is_last or _holds(rule, hands[1], piles)]
        budget.spend(len(ways) + 2 * len(keeps))
        unit = reached / total
        for hands in keeps:
            kept[hands] += unit * ways[hands]
        reached -= unit * sum(ways[hands] for hands in keeps)
        if not reached:
            break
    return kept


def _count_hands(copies: Hand, size: int) -> int:
    hands = [1] + [0] * size
    for pile in copies:
        hands = [sum(hands[max(0, cards - pile) : cards + 1]) for cards in range(size + 1)]
    return hands[size]


def _hands(copies: Hand, size: int) -> Iterator[tuple[Hand, int]]:
    """Yield every hand of `size` cards, with the number of ways to draw it."""
    partial: list[tuple[Hand, int, int]] = [((), size, 1)]
    for index, pile in enumerate(copies):
        later = sum(copies[index + 1 :])
        partial = [
            ((*hand, taken), room - taken, ways * comb(pile, taken))
            for hand, room, ways in partial
            for taken in range(max(0, room - later), min(pile, room) + 1)
        ]
    return ((hand, ways) for hand, _, ways in partial)


def _bottom_one(
    ways: dict[tuple[Hand, Hand], int], setup: Setup, piles: Piles, budget: StateBudget
) -> tuple[dict[tuple[Hand, Hand], int], int]:
    """Put one card of every hand on the bottom.

    Return the new weights, and the factor by which they were multiplied to stay whole numbers.
    """
    scale = lcm(*range(1, setup.game.hand + 1))
    after: dict[tuple[Hand, Hand], int] = defaultdict(int)
    for (dealt, held), weight in ways.items():
        choices = _expendable(held, setup, piles)
        budget.spend(1 + len(choices) + weight.bit_length() // 256)
        share = weight * scale // sum(held[pile] for pile in choices)
        for pile in choices:
            after[dealt, (*held[:pile], held[pile] - 1, *held[pile + 1 :])] += share * held[pile]
    return after, scale


def _expendable(held: Hand, setup: Setup, piles: Piles) -> list[int]:
    """Return the piles from which the next card to go to the bottom is picked at random."""
    ruled = (piles.of[cards] for cards, rule in setup.bottom if _holds(rule, held, piles))
    for candidates in (*ruled, piles.uncounted):
        if choices := [pile for pile in candidates if held[pile]]:
            return choices
    return [pile for pile, count in enumerate(held) if count]


def _holds(condition: Condition, held: Hand, piles: Piles) -> bool:
    if isinstance(condition, Count):
        count = sum(held[pile] for pile in piles.of[condition.cards])
        return condition.low <= count and (condition.high is None or count <= condition.high)
    if isinstance(condition, Not):
        return not _holds(condition.part, held, piles)
    parts = (_holds(part, held, piles) for part in condition.parts)
    return all(parts) if condition.word == "and" else any(parts)
