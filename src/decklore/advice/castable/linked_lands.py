"""The exact chance of paying a cost where what one land gives depends on another.

A spell on turn N is paid by N of the lands drawn. Each pays one symbol, and a land that another
needs beside it must be one of the N. A filter pays two symbols and adds its own cost to those owed.
The lands are taken a kind at a time, and the draws are counted by the set of part payments that
they allow. A part payment is dropped if another in its set is at least as easy to finish.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from math import comb, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from decklore.advice.castable.payments import draw_weights
from decklore.cards.card import Card
from decklore.cards.mana.costs import ANY_MANA, SNOW, Cost, costs, union
from decklore.cards.mana.deck_sources import Sources
from decklore.cards.mana.land_modes import Mode, land_modes
from decklore.cards.mana.production import Filter

# Two further bits of a mana mask: one that all mana has, and one that all lands have.
_SOME_MANA, _SOME_LAND = SNOW << 1, SNOW << 2
_GENERIC = _SOME_LAND - 1
_UNPAID = _GENERIC | _SOME_LAND
"""This symbol stands for a land that is in play but need not pay, as for Phyrexian mana."""

_MOST_SETS = 1500
"""A count that reaches more sets of part payments than this would take seconds, and is given up."""


class _Use(NamedTuple):
    """One mode of a land, reduced to what matters for one face of a spell."""

    face: int
    mana: int
    wants: int
    """This has a bit for the condition that another land must meet, if there is one."""
    meets: int
    """This has a bit for each condition that the land meets."""
    filter: Filter | None


class _Payment(NamedTuple):
    """What is left of paying for one face, after some of the lands have been used."""

    face: int
    owed: tuple[int, ...]
    wants: int = 0
    meets: int = 0


_Kind = frozenset[_Use]
_Payments = frozenset[_Payment]
_Draws = dict[_Payments, NDArray[np.float64]]
"""For each set of part payments, the draws that lead to it, by their number of lands."""

_PAID: _Payments = frozenset([_Payment(0, ())])


class LinkedLands:
    """Counts the draws of one deck's lands, for the spells to which their links matter."""

    def __init__(self, sources: Sources, library: int) -> None:
        self._sources, self._library = sources, library
        self._modes = land_modes(sources)
        every = [mode for modes in self._modes.values() for mode in modes]
        self._supplies = {mode.supply for mode in every}
        self._linked = [mode for mode in every if mode.beside or mode.supply.filter]
        self._chances: dict[object, float | None] = {}

    def chance(self, spell: Card, turn: int, seen: int) -> float | None:
        """Return the chance of paying for a spell, given at least `turn` lands in `seen` cards.

        Return None if no link matters to the spell, or if there are too many to count.
        """
        if not self._linked or turn > seen or turn > self._library:
            return None
        faces = [
            (cost, frozenset(s for s in self._supplies if self._sources.may_pay(s, spell, cost)))
            for cost in costs(spell)
        ]
        key = (turn, *((cost.symbols, allowed) for cost, allowed in faces))
        if key not in self._chances:
            uses: dict[Card, set[_Use]] = defaultdict(set)
            for face, (cost, allowed) in enumerate(faces):
                usable = {
                    land: [mode for mode in modes if mode.supply in allowed]
                    for land, modes in self._modes.items()
                }
                for land, use in _uses(face, cost, usable):
                    uses[land].add(use)
            kinds: Counter[_Kind] = Counter()
            for land, copies in self._sources.lands.items():
                kinds[frozenset(uses[land])] += copies
            start = frozenset(_Payment(i, _owed(cost, turn)) for i, (cost, _) in enumerate(faces))
            self._chances[key] = _chance(start, frozenset(kinds.items()), self._library, seen, turn)
        return self._chances[key]


def _owed(cost: Cost, turn: int) -> tuple[int, ...]:
    return tuple(sorted(map(_symbol, cost.symbols))) + (_UNPAID,) * (turn - len(cost.symbols))


def _symbol(mask: int) -> int:
    return _GENERIC if mask == ANY_MANA else mask


def _uses(face: int, cost: Cost, lands: Mapping[Card, list[Mode]]) -> Iterator[tuple[Card, _Use]]:
    """Yield each land's uses for a cost. Lands that differ only in other ways get equal uses."""
    filters = {mode.supply.filter for modes in lands.values() for mode in modes}
    useful = cost.coloured
    # The mana that feeds a useful filter is useful too, and may come from another filter.
    for _ in filters:
        feeds = (one.takes for one in filters if one and union(one.gives) & useful)
        useful |= union(feed for feed in feeds if feed != ANY_MANA)

    def reduced(mana: int) -> int:
        return mana & useful | (_SOME_MANA if mana else 0) | _SOME_LAND

    alone: dict[tuple[Card, Card], int] = defaultdict(int)
    for land, modes in lands.items():
        for mode in modes:
            if not (mode.beside or mode.supply.filter):
                alone[land, mode.in_play] |= reduced(mode.supply.mana)
    linked = [
        (land, mode)
        for land, modes in lands.items()
        for mode in modes
        if (mode.supply.filter and mode.supply.mana & useful)
        or reduced(mode.supply.mana) & ~alone[land, mode.in_play]
    ]
    conditions = {mode.beside for _, mode in linked if mode.beside}
    bits = {beside: 1 << bit for bit, beside in enumerate(conditions)}

    def meets(in_play: Card) -> int:
        return union(bit for beside, bit in bits.items() if in_play in beside)

    merged: dict[tuple[Card, int], int] = defaultdict(int)
    for (land, in_play), mana in alone.items():
        merged[land, meets(in_play)] |= mana
    for (land, met), mana in merged.items():
        yield land, _Use(face, mana, 0, met, None)
    for land, mode in linked:
        if used := mode.supply.filter:
            used = Filter(_symbol(used.takes), (reduced(used.gives[0]), reduced(used.gives[1])))
        wants = bits.get(mode.beside, 0)
        yield land, _Use(face, reduced(mode.supply.mana), wants, meets(mode.in_play), used)


@lru_cache(maxsize=2048)
def _chance(
    start: _Payments, lands: frozenset[tuple[_Kind, int]], library: int, seen: int, turn: int
) -> float | None:
    copies = dict(lands)
    if not any(use.wants or use.filter for kind in copies for use in kind):
        return None
    seen = min(seen, library)
    filters = {kind: n for kind, n in copies.items() if any(use.filter for use in kind)}
    if prod(n + 1 for n in filters.values()) > _MOST_SETS:
        return None
    others = sorted(copies.keys() - filters, key=lambda kind: _order(kind, copies))
    draws = _filter_draws(start, filters, others, seen)
    for place, kind in enumerate(others):
        if len(draws) > _MOST_SETS:
            return None
        draws = _after_kind(draws, kind, copies[kind], others[place + 1 :])
    weights = draw_weights(sum(copies.values()), library, seen, turn)
    return min(1.0, float(draws[_PAID] @ weights)) if _PAID in draws else 0.0


def _order(kind: _Kind, kinds: Iterable[_Kind]) -> tuple[int, ...]:
    """Sort a land that all others want first, then those with conditions. It only saves time."""
    wanted = [union(use.wants for use in other) for other in kinds]
    meets, wants = union(use.meets for use in kind), union(use.wants for use in kind)
    is_granter = sum(bool(meets & one) for one in wanted) > len(wanted) / 2
    return -is_granter, -wants.bit_count(), -meets.bit_count(), -union(use.mana for use in kind)


def _filter_draws(
    start: _Payments, filters: Mapping[_Kind, int], later: Sequence[_Kind], seen: int
) -> _Draws:
    """Count the draws of filter lands. One may feed another, so every order of them is tried."""
    draws: _Draws = defaultdict(lambda: np.zeros(seen + 1))
    wanted, offered = _conditions(later)
    reached: dict[tuple[int, ...], _Payments] = {}
    for counts in product(*(range(n + 1) for n in filters.values())):
        if sum(counts) > seen:
            continue
        payments = set(start)
        for place, kind in enumerate(filters):
            if counts[place]:
                fewer = (*counts[:place], counts[place] - 1, *counts[place + 1 :])
                payments.update(reached[fewer], *(_after_land(one, kind) for one in reached[fewer]))
        # -1 has every bit set: while more filters may come, any condition may be wanted or met.
        reached[counts] = _easiest(frozenset(payments), -1, -1)
        ways = prod(map(comb, filters.values(), counts))
        draws[_easiest(reached[counts], wanted, offered)][sum(counts)] += ways
    return draws


def _after_kind(draws: _Draws, kind: _Kind, copies: int, later: Sequence[_Kind]) -> _Draws:
    """Extend the draws by each number of the copies of one kind of land."""
    during, after = _conditions([kind, *later]), _conditions(later)
    extended: _Draws = {}
    for payments, ways in draws.items():
        choices = [float(comb(copies, drawn)) for drawn in range(min(copies + 1, len(ways)))]
        for drawn in range(len(choices)):
            following = _with_land(payments, kind, *during) if drawn < copies else payments
            # Once a further copy changes nothing, all the greater numbers go together.
            last = len(choices) if following == payments else drawn + 1
            added = np.convolve(ways, [0.0] * drawn + choices[drawn:last])[: len(ways)]
            key = _easiest(payments, *after)
            extended[key] = extended[key] + added if key in extended else added
            if following == payments:
                break
            payments = following
    return extended


def _conditions(kinds: Sequence[_Kind]) -> tuple[int, int]:
    """Return the conditions that some kinds of land want, and those that they can meet."""
    uses = [use for kind in kinds for use in kind]
    return union(use.wants for use in uses), union(use.meets for use in uses)


@lru_cache(maxsize=1 << 14)
def _with_land(payments: _Payments, kind: _Kind, wanted: int, offered: int) -> _Payments:
    return _easiest(payments.union(*(_after_land(one, kind) for one in payments)), wanted, offered)


@lru_cache(maxsize=1 << 14)
def _after_land(payment: _Payment, kind: _Kind) -> _Payments:
    """Return the part payments that follow from each use of one more land."""
    after: set[_Payment] = set()
    for use in kind:
        if use.face != payment.face:
            continue
        if use.filter:
            first, second = use.filter.gives
            rests = [
                tuple(sorted((*rest, use.filter.takes)))
                for part in _paying(payment.owed, first)
                for rest in _paying(part, second)
            ]
        else:
            rests = _paying(payment.owed, use.mana)
        meets = payment.meets | use.meets
        wants = (payment.wants | use.wants) & ~meets
        after.update(_Payment(use.face, rest, wants, meets) for rest in rests)
    return frozenset(after)


def _paying(owed: tuple[int, ...], mana: int) -> list[tuple[int, ...]]:
    """Return what may be left owed after one mana pays a symbol."""
    places = (owed.index(symbol) for symbol in set(owed) if symbol & mana)
    return [owed[:place] + owed[place + 1 :] for place in places]


@lru_cache(maxsize=1 << 14)
def _easiest(payments: _Payments, wanted: int, offered: int) -> _Payments:
    """Keep the part payments that matter, given the conditions that later lands want and offer."""
    groups: dict[tuple[int, int, int], set[tuple[int, ...]]] = defaultdict(set)
    for face, owed, wants, meets in payments:
        if not (owed or wants):
            return _PAID
        if owed and not wants & ~offered:
            groups[face, wants, meets & wanted].add(owed)
    symbols = frozenset(symbol for payment in payments for symbol in payment.owed)
    kept = []
    for (face, wants, meets), debts in groups.items():
        left = set(debts)
        for (other_face, other_wants, other_meets), others in groups.items():
            if other_face != face or other_wants & ~wants or meets & ~other_meets:
                continue
            room = (other_wants | wanted & offered & ~other_meets).bit_count()
            if others is not debts:
                left -= others
            left = {owed for owed in left if _easier(owed, symbols, room).isdisjoint(others)}
        kept += [_Payment(face, owed, wants, meets) for owed in left]
    return frozenset(kept)


@lru_cache(maxsize=1 << 14)
def _easier(owed: tuple[int, ...], symbols: frozenset[int], room: int) -> set[tuple[int, ...]]:
    """Return the other debts that can be paid wherever `owed` can.

    `room` is the number of lands that may have to be in play to meet conditions. A shorter debt
    is easier only if it keeps a generic symbol for each of them to pay.
    """
    steps: set[tuple[int, ...]] = set()
    for place, symbol in enumerate(owed):
        rest = owed[:place] + owed[place + 1 :]
        wider = (other for other in symbols if other != symbol and not symbol & ~other)
        steps.update(tuple(sorted((*rest, other))) for other in wider)
        if not room or (rest.count(_GENERIC) >= room and symbol != _UNPAID):
            steps.add(rest)
    return steps.union(*(_easier(step, symbols, room) for step in steps))
