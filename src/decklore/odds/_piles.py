"""The deck as the exact engine sees it: one pile for each role that a card can have."""

from collections import Counter
from typing import TypeAlias

from decklore.odds._game import MAX_TURN
from decklore.odds._setup import Setup
from decklore.odds._terms import Cards, Kind

# So many cards from each pile.
Hand: TypeAlias = tuple[int, ...]


class Piles:
    def __init__(self, setup: Setup) -> None:
        examples: dict[tuple[bool, ...], Kind] = {}
        copies: Counter[Kind] = Counter()
        seen: Counter[Kind] = Counter()
        for kind, count in setup.kinds.items():
            example = examples.setdefault(setup.role(kind), kind)
            copies[example] += count
            seen[example] += setup.seen_kinds[kind]
        kinds = sorted(copies, key=lambda kind: _urgency(setup, kind))
        self.copies: Hand = tuple(copies[kind] for kind in kinds)
        self.seen: Hand = tuple(seen[kind] for kind in kinds)
        self.redrawn = [pile for pile, kind in enumerate(kinds) if setup.redraws(kind)]
        self.uncounted = [pile for pile, kind in enumerate(kinds) if not any(setup.role(kind))]
        self.of: dict[Cards, list[int]] = {
            cards: [pile for pile, kind in enumerate(kinds) if kind in cards]
            for cards in setup.counted
        }

    def __len__(self) -> int:
        return len(self.copies)


def _urgency(setup: Setup, kind: Kind) -> tuple[int, list[int]]:
    """Dealing first the piles whose tests end first, and neighbours together, keeps states few."""
    tests = {order: test for order, test in enumerate(setup.asked) if kind in test.cards}
    ends = [test.place.number if test.place else MAX_TURN for test in tests.values()]
    return max(ends, default=0), list(tests)
