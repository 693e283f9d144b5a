"""The exact chance that the lands in a draw can pay a cost.

By Hall's theorem, lands can pay a cost unless some set of its symbols has fewer lands that pay one
of them than it has symbols. So all that matters about the lands drawn so far is their *shortfall*:
for each set of symbols, how many would go unpaid. Few shortfalls are possible, and the draws that
lead to each are counted a land at a time, which can be undone to try a swap.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import chain, count, pairwise, zip_longest
from math import comb, fsum, prod
from operator import mul

import numpy as np
from numpy.typing import NDArray

from decklore.cards.mana.costs import ANY_MANA, SNOW

Symbols = tuple[tuple[int, ...], ...]
"""The mana symbols of each face of a spell that could be cast, as in `Cost.symbols`."""
Kind = tuple[int, ...]
"""What a land can pay: for each face of a spell, one bit for each distinct symbol of its cost."""

_Demands = tuple[tuple[int, ...], ...]
"""For each face of a spell, how many it has of each distinct symbol."""
_Steps = dict[Kind, NDArray[np.int64]]
"""For each kind of land, the shortfall that follows each shortfall when such a land is drawn."""
_Table = NDArray[np.float64]
"""A table with a row for each number of lands drawn, and a column for each shortfall."""


# The ways to pay a part of a cost's colours: 32 for WUBRG, 243 for twice that.
_MOST_PART_PAYMENTS = 200

DECIMALS = 13
"""Chances and gains are rounded, so that equal ones compare as equal however they were summed."""
_FEWEST_ROWS = 16
"""Draws are counted up to at least this many lands, so that most turns share one count."""


@cache
def coloured_symbols(symbols: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(symbol for symbol in symbols if symbol != ANY_MANA)


@cache
def is_quick(symbols: tuple[int, ...]) -> bool:
    """Return whether a cost has few enough part payments to be counted many times over."""
    counts = Counter(coloured_symbols(symbols)).values()
    return prod(copies + 1 for copies in counts) <= _MOST_PART_PAYMENTS


def land_kinds(symbols: Symbols, mana: Iterable[Sequence[int]]) -> tuple[Kind, ...]:
    """Return the symbols that each land can pay. `mana` has the lands' masks for each face."""
    payable = (
        map(_payable(face).__getitem__, masks) for face, masks in zip(symbols, mana, strict=True)
    )
    return tuple(zip(*payable, strict=True))


@cache
def _payable(symbols: tuple[int, ...]) -> list[int]:
    """Return, for every mask of mana, the bits of the distinct symbols that it can pay."""
    distinct = list(enumerate(sorted(set(symbols))))
    return [sum(1 << bit for bit, one in distinct if one & mana) for mana in range(SNOW << 1)]


@lru_cache(maxsize=1024)
def draw_weights(lands: int, library: int, seen: int, fewest_lands: int = 0) -> tuple[float, ...]:
    """Return, by its size, the chance that one set of lands is just the lands among those seen.

    It is given that there are at least `fewest_lands`. All are 0 if no draw has that many.
    """
    seen = min(seen, library)
    others = [
        comb(library - lands, seen - drawn) if drawn >= fewest_lands else 0
        for drawn in range(seen + 1)
    ]
    draws = sum(comb(lands, drawn) * ways for drawn, ways in enumerate(others))
    return tuple(ways / max(draws, 1) for ways in others)


def chance_of_at_least(needed: int, copies: int, cards: int, seen: int) -> float:
    """Return the chance that `seen` of some cards include `needed` of a kind with these copies."""
    fewer = range(min(needed, seen + 1))
    too_few = sum(comb(copies, n) * comb(cards - copies, seen - n) for n in fewer)
    return 1 - too_few / comb(cards, seen)


def weighted_chance(paying: Iterable[float], weights: Iterable[float]) -> float:
    """Return the chance of paying, from the number of sets of each size of lands that do."""
    return min(1.0, round(fsum(map(mul, paying, weights)), DECIMALS))


def chance_to_pay(symbols: Symbols, lands: Iterable[Kind], weights: Sequence[float]) -> float:
    """Return the chance that the lands drawn pay for a spell. `weights` are its `draw_weights`."""
    rows = max(len(weights), _FEWEST_ROWS)
    return weighted_chance(_paying(_demands(symbols), tuple(sorted(lands)), rows), weights)


@lru_cache(maxsize=2048)
def swap_changes(
    symbols: Symbols,
    lands: tuple[Kind, ...],
    weights: tuple[float, ...],
    cuts: tuple[tuple[Kind, ...], ...],
    adds: tuple[tuple[Kind, ...], ...],
) -> NDArray[np.float64]:
    """Return, by cut and add, the change in `chance_to_pay` if the one replaces the other.

    Only a pair with as many lands in its cut as in its add has a meaning. The chance is linear in
    `weights`, so a sum of several turns' weights gives the sum of their changes.
    """
    after, is_paid = _shortfalls(_demands(symbols), frozenset(chain(lands, *adds)))
    rows, width = len(weights), len(is_paid)

    # For each cut, the draws from the other lands that lead to each cell. The longest cuts come
    # first, so that one pass takes a further land out of all those that have one.
    order = sorted(range(len(cuts)), key=lambda place: -len(cuts[place]))
    ways = np.tile(_ways(after, lands, rows, width), len(cuts) + 1)
    for kinds in zip_longest(*(cuts[place] for place in order)):
        cells = np.concatenate([after[kind] + i * width for i, kind in enumerate(kinds) if kind])
        for fewer, more in pairwise(ways[:, : len(cells)]):
            more -= np.bincount(cells, fewer, len(cells))

    # For each add, what a draw in each cell adds to the chance if those lands may be drawn too.
    worth = np.tile(np.outer(weights, is_paid), (len(adds) + 1, 1, 1))
    for table, added in zip(worth, adds, strict=False):
        for kind in added:
            table[:-1] += table[1:].take(after[kind], axis=1)

    left = ways.reshape(rows, -1, width).swapaxes(0, 1).reshape(-1, rows * width)
    chances = left @ worth.reshape(-1, rows * width).T
    return np.asarray(chances[np.argsort(order), :-1] - chances[-1, -1])


@cache
def _demands(symbols: Symbols) -> _Demands:
    return tuple(tuple(face.count(symbol) for symbol in sorted(set(face))) for face in symbols)


@lru_cache(maxsize=4096)
def _paying(demands: _Demands, lands: tuple[Kind, ...], rows: int) -> list[float]:
    """Count the sets of lands that pay, for each size below `rows`."""
    after, is_paid = _shortfalls(demands, frozenset(lands))
    paying: list[float] = _ways(after, lands, rows, len(is_paid))[:, is_paid].sum(axis=1).tolist()
    return paying


def _ways(after: _Steps, lands: Iterable[Kind], rows: int, shortfalls: int) -> _Table:
    """Count the sets of lands, by their size and by their shortfall."""
    ways = np.zeros(rows * shortfalls)
    ways[0] = 1
    starts, fewer, more = np.arange(rows - 1) * shortfalls, ways[:-shortfalls], ways[shortfalls:]
    for kind, copies in Counter(lands).items():
        cells = np.add.outer(starts, after[kind]).ravel()
        for _ in range(copies):
            more += np.bincount(cells, fewer, len(more))
    return ways.reshape(rows, shortfalls)


@lru_cache(maxsize=512)
def _shortfalls(demands: _Demands, kinds: frozenset[Kind]) -> tuple[_Steps, NDArray[np.bool_]]:
    """Enumerate the possible shortfalls, numbering that of no lands as 0.

    Return the steps between them, and a mask of those in which the spell is paid.
    """
    sets = [(face, bits) for face, needs in enumerate(demands) for bits in range(1 << len(needs))]
    column = {key: place for place, key in enumerate(sets)}
    unhelped = {kind: [column[face, bits & ~kind[face]] for face, bits in sets] for kind in kinds}
    whole = [column[face, (1 << len(needs)) - 1] for face, needs in enumerate(demands)]

    start = bytes(
        sum(need for bit, need in enumerate(demands[face]) if bits >> bit & 1)
        for face, bits in sets
    )
    numbers = defaultdict(count(1).__next__, {start: 0})
    after: dict[Kind, list[int]] = {kind: [] for kind in kinds}
    done = 0
    while done < len(numbers):
        rows = _as_rows(list(numbers)[done:])
        done = len(numbers)
        for kind in kinds:
            # A land pays one more symbol of a set, unless those left are ones that it cannot pay.
            reached = np.maximum(rows[:, unhelped[kind]], rows - 1, order="C")
            keys = reached.view(f"V{len(sets)}").ravel().tolist()
            after[kind] += map(numbers.__getitem__, keys)
    is_paid = (_as_rows(list(numbers))[:, whole] == 0).any(axis=1)
    return {kind: np.array(after[kind]) for kind in kinds}, is_paid


def _as_rows(shortfalls: list[bytes]) -> NDArray[np.int8]:
    return np.frombuffer(b"".join(shortfalls), np.int8).reshape(len(shortfalls), -1)
