"""The exact chance that the lands in a draw can pay a cost.

By Hall's theorem, lands can pay a cost unless some set of its symbols has fewer lands that pay one
of them than it has symbols. So all that matters about the lands drawn so far is their *shortfall*:
for each set of symbols, how many would go unpaid. Few shortfalls are possible, and the draws that
lead to each are counted a land at a time, which can be undone to try a swap.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from math import comb

import numpy as np
from numpy.typing import NDArray

Symbols = tuple[tuple[int, ...], ...]
"""The mana symbols of each face of a spell that could be cast, as in `Cost.symbols`."""
Kind = tuple[int, ...]
"""What a land can pay: for each face of a spell, one bit for each distinct symbol of its cost."""

_Table = NDArray[np.float64]
"""A table with a row for each number of lands drawn, and a column for each shortfall."""


def land_kind(symbols: Symbols, mana: Iterable[int]) -> Kind:
    """Return the symbols that a land can pay. `mana` is the mask that it gives for each face."""
    return tuple(map(_payable, symbols, mana))


@cache
def _payable(symbols: tuple[int, ...], mana: int) -> int:
    return sum(1 << bit for bit, symbol in enumerate(sorted(set(symbols))) if symbol & mana)


def draw_weights(lands: int, library: int, seen: int, fewest_lands: int) -> list[float]:
    """Return, by its size, the chance that one set of lands is just the lands among those seen.

    It is given that there are at least `fewest_lands`.
    """
    others = [
        comb(library - lands, seen - drawn) if drawn >= fewest_lands else 0
        for drawn in range(seen + 1)
    ]
    draws = sum(comb(lands, drawn) * ways for drawn, ways in enumerate(others))
    return [ways / max(draws, 1) for ways in others]


class Payments:
    """Counts the draws of `seen` cards, with `fewest_lands` or more, that pay for a spell."""

    def __init__(
        self,
        symbols: Symbols,
        lands: Sequence[Kind],
        spare: Collection[Kind] = (),
        *,
        library: int,
        seen: int,
        fewest_lands: int = 0,
    ) -> None:
        """`spare` lists further kinds of land that `chance` may be asked to swap in."""
        self._after, is_paid = _shortfalls(symbols, frozenset([*lands, *spare]))
        seen = min(seen, library)
        weights = draw_weights(len(lands), library, seen, fewest_lands)

        ways = np.zeros((seen + 1, len(is_paid)))
        ways[0, 0] = 1
        for kind, copies in Counter(lands).items():
            cells = (np.arange(seen)[:, None] * len(is_paid) + self._after[kind]).ravel()
            for _ in range(copies):
                ways[1:] += np.bincount(cells, ways[:-1].ravel(), ways[1:].size).reshape(
                    -1, len(is_paid)
                )
        self._ways: dict[tuple[Kind, ...], _Table] = {(): ways}
        self._worth: dict[tuple[Kind, ...], _Table] = {(): np.outer(weights, is_paid)}

    def chance(self, cut: tuple[Kind, ...] = (), added: tuple[Kind, ...] = ()) -> float:
        """Return the chance of paying, after replacing the `cut` lands with as many `added` ones.

        It is 0 if no draw has enough lands.
        """
        # Not `vdot`, whose threads cost more than they save on tables this small.
        total = np.einsum("ij,ij", self._ways_without(cut), self._worth_with(added))
        return min(1.0, max(0.0, float(total)))

    def _ways_without(self, cut: tuple[Kind, ...]) -> _Table:
        """Count the draws from the lands other than `cut`, by number of lands and by shortfall."""
        if cut not in self._ways:
            ways, after = self._ways_without(cut[1:]).copy(), self._after[cut[0]]
            for drawn in range(1, len(ways)):
                ways[drawn] -= np.bincount(after, ways[drawn - 1], len(after))
            self._ways[cut] = ways
        return self._ways[cut]

    def _worth_with(self, added: tuple[Kind, ...]) -> _Table:
        """Return what a draw in each cell adds to the chance, if `added` may be drawn too."""
        if added not in self._worth:
            worth = self._worth_with(added[1:]).copy()
            worth[:-1] += worth[1:, self._after[added[0]]]
            self._worth[added] = worth
        return self._worth[added]


@lru_cache(maxsize=512)
def _shortfalls(
    symbols: Symbols, kinds: frozenset[Kind]
) -> tuple[dict[Kind, NDArray[np.int64]], NDArray[np.bool_]]:
    """Enumerate the possible shortfalls, numbering that of no lands as 0.

    Return, for each kind of land, the shortfall that follows each shortfall when that land is
    drawn; and a mask of the shortfalls in which the spell is paid.
    """
    demands = [[face.count(symbol) for symbol in sorted(set(face))] for face in symbols]
    sets = [(face, bits) for face, needs in enumerate(demands) for bits in range(1 << len(needs))]
    column = {key: place for place, key in enumerate(sets)}
    unhelped = {kind: [column[face, bits & ~kind[face]] for face, bits in sets] for kind in kinds}
    whole = [column[face, (1 << len(needs)) - 1] for face, needs in enumerate(demands)]

    start = bytes(
        sum(need for bit, need in enumerate(demands[face]) if bits >> bit & 1)
        for face, bits in sets
    )
    numbers = {start: 0}
    after: dict[Kind, list[int]] = {kind: [] for kind in kinds}
    done = 0
    while done < len(numbers):
        rows = _as_rows(list(numbers)[done:])
        done = len(numbers)
        for kind in kinds:
            # A land pays one more symbol of a set, unless those left are ones that it cannot pay.
            reached = np.maximum(rows[:, unhelped[kind]], rows - 1, order="C")
            keys = reached.view(f"V{len(sets)}").ravel().tolist()
            after[kind] += [numbers.setdefault(key, len(numbers)) for key in keys]
    is_paid = (_as_rows(list(numbers))[:, whole] == 0).any(axis=1)
    return {kind: np.array(after[kind]) for kind in kinds}, is_paid


def _as_rows(shortfalls: list[bytes]) -> NDArray[np.int8]:
    return np.frombuffer(b"".join(shortfalls), np.int8).reshape(len(shortfalls), -1)
