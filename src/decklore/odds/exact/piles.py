"""Groups a deck into piles of cards that the question cannot tell apart."""

from collections import Counter
from typing import TypeAlias

from decklore.odds.game import MAX_TURN
from decklore.odds.setup import Setup
from decklore.odds.syntax import Cards, Kind

# The number of cards from each pile.
Hand: TypeAlias = tuple[int, ...]


class Piles:
    def __init__(self, setup: Setup) -> None:
        examples: dict[tuple[bool, ...], Kind] = {}
        copies: Counter[Kind] = Counter()
        seen: Counter[Kind] = Counter()
        for kind, count in setup.kinds.items():
            example = examples.setdefault(setup.membership(kind), kind)
            copies[example] += count
            seen[example] += setup.seen_kinds[kind]
        kinds = sorted(copies, key=lambda kind: _dealing_order(setup, kind))
        self.copies: Hand = tuple(copies[kind] for kind in kinds)
        self.seen: Hand = tuple(seen[kind] for kind in kinds)
        self.redrawn = [pile for pile, kind in enumerate(kinds) if setup.redraws(kind)]
        self.uncounted = [
            pile for pile, kind in enumerate(kinds) if not any(setup.membership(kind))
        ]
        self.of: dict[Cards, list[int]] = {
            cards: [pile for pile, kind in enumerate(kinds) if kind in cards]
            for cards in setup.counted
        }

    def __len__(self) -> int:
        return len(self.copies)


def _dealing_order(setup: Setup, kind: Kind) -> tuple[int, list[int]]:
    """Return the sort key that decides when a kind's pile is dealt.

    Piles whose tests end earliest come first, and piles in the same tests are adjacent, which keeps
    the number of states small.
    """
    tests = {order: test for order, test in enumerate(setup.asked) if kind in test.cards}
    ends = [test.place.number if test.place else MAX_TURN for test in tests.values()]
    return max(ends, default=0), list(tests)
