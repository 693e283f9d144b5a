"""The exact chance of paying a cost where what one land gives depends on another.

A spell on turn N is paid by N of the lands drawn. Each pays one symbol, and a land that another
needs beside it must be one of the N. A filter pays two symbols and adds its own cost to those owed.
The lands are taken a kind at a time, and the draws are counted by the set of part payments that
they allow. A part payment is dropped if another in its set is at least as easy to finish.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise, product
from math import comb, prod
from typing import NamedTuple

from decklore.advice.castable.payments import coloured_symbols, is_quick, weighted_chance
from decklore.cards.card import Card
from decklore.cards.mana.costs import ANY_MANA, SNOW, union
from decklore.cards.mana.deck_sources import Sources, Supply, restrictions_of
from decklore.cards.mana.land_modes import Mode, land_modes
from decklore.cards.mana.production import Filter
from decklore.cards.mana.spending import Face

# Two further bits of a mana mask: one that all mana has, and one that all lands have.
_SOME_MANA, _SOME_LAND = SNOW << 1, SNOW << 2
_GENERIC = _SOME_LAND - 1
_UNPAID = _GENERIC | _SOME_LAND
"""This symbol stands for a land that is in play but need not pay, as for Phyrexian mana."""

_MOST_SETS = 1500
"""A count that reaches more sets of part payments than this would take seconds, and is given up."""
_MOST_KINDS = 15
"""With more kinds of land, the count of a cost that is not quick is given up before it starts."""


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
_Draws = dict[_Payments, int]
"""For each set of part payments, the draws that lead to it, by their number of lands.

The counts are the coefficients of a polynomial, which is kept as its value at 2 to the power `bits`
(Kronecker substitution). One product of integers then does the work of a convolution.
"""
_Conditions = tuple[int, int]
"""The conditions that some lands want, and those that they can meet."""
_Lands = frozenset[tuple[Card, int, frozenset[Mode]]]
"""Each of a deck's lands, with its number of copies and its modes."""
_Access = tuple[tuple[int, frozenset[Supply]], ...]
"""For each face of a spell, the mask of its colours and the supplies that may be spent on it."""

_PAID: _Payments = frozenset([_Payment(0, ())])


class _ManaBase(NamedTuple):
    """A deck's lands, reduced to their uses for one spell."""

    kinds: frozenset[tuple[_Kind, int]]
    """Each kind of land comes with its number of copies."""
    filters: int
    most_conditions: int
    """No payment needs more conditions than this to be met."""
    pays_generic: bool
    """This says whether `_pays_generic` holds for every land."""


class LinkedLands:
    """Counts the draws of one deck's lands, for the spells to which their links matter."""

    def __init__(self, lands: _Lands) -> None:
        self._lands = lands
        every = [mode for _, _, modes in lands for mode in modes]
        self._supplies = {mode.supply for mode in every}
        self.restrictions = restrictions_of(self._supplies)
        self._has_links = any(mode.beside or mode.supply.filter for mode in every)
        self._mana_bases: dict[_Access, _ManaBase | None] = {}

    @staticmethod
    def of(sources: Sources) -> "LinkedLands":
        """Return the counter for a deck, which decks that differ only in their spells share."""
        modes = land_modes(sources)
        lands = frozenset((land, n, frozenset(modes[land])) for land, n in sources.lands.items())
        return _recent(lands)

    def chance(self, faces: Sequence[Face], weights: Sequence[float]) -> float | None:
        """Return the chance of paying for a spell on its turn. `weights` are its `draw_weights`.

        Return None if no link matters to the spell, or if there are too many to count.
        """
        if not self._has_links or not any(weights):
            return None
        access = tuple(
            (
                union(coloured_symbols(face.symbols)),
                frozenset(supply for supply in self._supplies if supply.may_pay(face)),
            )
            for face in faces
        )
        if access not in self._mana_bases:
            self._mana_bases[access] = self._mana_base(access)
        if not (base := self._mana_bases[access]):
            return None
        if len(base.kinds) > _MOST_KINDS and not is_quick(faces[0].symbols):
            return None
        start = frozenset(_Payment(place, _owed(face, base)) for place, face in enumerate(faces))
        paying = _paying_draws(start, base.kinds)
        return None if paying is None else weighted_chance(paying, weights)

    def _mana_base(self, access: _Access) -> _ManaBase | None:
        """Reduce the lands to their uses for a spell. Return None if none of those is linked."""
        uses: list[list[_Use]] = [[] for _ in self._lands]
        for face, (coloured, allowed) in enumerate(access):
            usable = [_usable(modes, allowed) for _, _, modes in self._lands]
            for place, use in _uses(face, coloured, usable):
                uses[place].append(use)
        kinds: Counter[_Kind] = Counter()
        for own, (_, copies, _) in zip(uses, self._lands, strict=True):
            kinds[frozenset(own)] += copies
        if not any(use.wants or use.filter for kind in kinds for use in kind):
            return None
        wanted = [_conditions(kind)[0] for kind in kinds.elements()]
        return _ManaBase(
            frozenset(kinds.items()),
            sum(copies for kind, copies in kinds.items() if any(use.filter for use in kind)),
            min(union(wanted).bit_count(), sum(map(bool, wanted))),
            all(_pays_generic(kind, len(access)) for kind in kinds),
        )


_recent = lru_cache(maxsize=128)(LinkedLands)


def _pays_generic(kind: _Kind, faces: int) -> bool:
    """Return whether a land can pay a generic symbol alone, whatever condition it has to meet."""
    alone = [use for use in kind if use.mana & _SOME_MANA and not (use.wants or use.filter)]
    return len({use.face for use in alone}) == faces and all(
        any(one.face == use.face and not use.meets & ~one.meets for one in alone) for use in kind
    )


def _owed(face: Face, base: _ManaBase) -> tuple[int, ...]:
    """Return what is to be paid for a face, without the generic symbols that decide nothing.

    If every land pays generic mana, such symbols only make room for the lands that others need: at
    most one for each coloured symbol or for each condition, and one more for each filter.
    """
    coloured = sorted(coloured_symbols(face.symbols))
    generic = len(face.symbols) - len(coloured)
    if base.pays_generic:
        generic = min(generic, min(len(coloured), base.most_conditions) + base.filters)
    return (*coloured, *[_GENERIC] * generic, *[_UNPAID] * (face.turn - len(face.symbols)))


def _symbol(mask: int) -> int:
    return _GENERIC if mask == ANY_MANA else mask


class _Usable(NamedTuple):
    """The modes of a land that may be spent on some spell. Lands in play are given by their ids."""

    alone: dict[int, int]
    """For each land that it may put in play, the mana that it then gives with no other's help."""
    linked: list[tuple[Supply, int, tuple[int, ...]]]
    """The supply of each other mode, its land in play, and the lands of which it needs one."""


@lru_cache(maxsize=1 << 14)
def _usable(modes: frozenset[Mode], allowed: frozenset[Supply]) -> _Usable:
    usable = _Usable({}, [])
    for supply, in_play, beside in (mode for mode in modes if mode.supply in allowed):
        if beside or supply.filter:
            needed = tuple(sorted(card.card_id for card in beside))
            usable.linked.append((supply, in_play.card_id, needed))
        else:
            usable.alone[in_play.card_id] = usable.alone.get(in_play.card_id, 0) | supply.mana
    return usable


def _uses(face: int, coloured: int, lands: Sequence[_Usable]) -> Iterator[tuple[int, _Use]]:
    """Yield the uses for a cost, each with its land's place. Other differences are left out."""
    filters = {supply.filter for land in lands for supply, _, _ in land.linked if supply.filter}
    useful = coloured
    # The mana that feeds a useful filter is useful too, and may come from another filter.
    for _ in filters:
        feeds = (one.takes for one in filters if union(one.gives) & useful)
        useful |= union(feed for feed in feeds if feed != ANY_MANA)

    def reduced(mana: int) -> int:
        return mana & useful | (_SOME_MANA if mana else 0) | _SOME_LAND

    linked = [
        (place, supply, in_play, needed)
        for place, land in enumerate(lands)
        for supply, in_play, needed in land.linked
        if (supply.filter and supply.mana & useful)
        or in_play not in land.alone
        or reduced(supply.mana) & ~reduced(land.alone[in_play])
    ]
    # In a fixed order, so that decks with like lands get equal uses and share their counts.
    conditions = sorted({needed for *_, needed in linked if needed})
    bits = {needed: 1 << bit for bit, needed in enumerate(conditions)}
    meets: dict[int, int] = defaultdict(int)
    for needed, bit in bits.items():
        for in_play in needed:
            meets[in_play] |= bit

    for place, land in enumerate(lands):
        merged: dict[int, int] = {}
        for in_play, mana in land.alone.items():
            merged[meets[in_play]] = merged.get(meets[in_play], 0) | mana
        for met, mana in merged.items():
            yield place, _Use(face, reduced(mana), 0, met, None)
    for place, supply, in_play, needed in linked:
        if used := supply.filter:
            used = Filter(_symbol(used.takes), (reduced(used.gives[0]), reduced(used.gives[1])))
        yield place, _Use(face, reduced(supply.mana), bits.get(needed, 0), meets[in_play], used)


@lru_cache(maxsize=2048)
def _paying_draws(start: _Payments, lands: frozenset[tuple[_Kind, int]]) -> list[int] | None:
    """Count the sets of lands that pay, by their size. Return None if that would take too long."""
    copies = dict(lands)
    filters = {kind: n for kind, n in copies.items() if any(use.filter for use in kind)}
    if prod(n + 1 for n in filters.values()) > _MOST_SETS:
        return None
    others = _in_order(copies.keys() - filters, copies)
    # The conditions that the kinds from each place on want, and those that they can meet.
    ahead = [(0, 0)]
    for wants, meets in map(_conditions, reversed(others)):
        ahead.insert(0, (ahead[0][0] | wants, ahead[0][1] | meets))
    # With n lands, no count has more than n bits.
    sizes = bits = sum(copies.values()) + 1
    draws = _filter_draws(start, filters, *ahead[0], bits)
    for kind, (during, after) in zip(others, pairwise(ahead), strict=True):
        if len(draws) > _MOST_SETS:
            return None
        draws = _after_kind(draws, _steps(kind, during, after), copies[kind], bits)
    return [draws.get(_PAID, 0) >> size * bits & (1 << bits) - 1 for size in range(sizes)]


def _in_order(kinds: Iterable[_Kind], every: Iterable[_Kind]) -> list[_Kind]:
    """Put a land that all others want first, then those with conditions. It only saves time."""
    wanted = [_conditions(kind)[0] for kind in every]

    def order(kind: _Kind) -> tuple[int, ...]:
        wants, meets = _conditions(kind)
        is_granter = bool(meets) and sum(bool(meets & one) for one in wanted) > len(wanted) / 2
        mana = union(use.mana for use in kind)
        return -is_granter, -wants.bit_count(), -meets.bit_count(), -mana

    return sorted(kinds, key=order)


def _filter_draws(
    start: _Payments, filters: Mapping[_Kind, int], wanted: int, offered: int, bits: int
) -> _Draws:
    """Count the draws of filter lands. One may feed another, so every order of them is tried."""
    draws: _Draws = defaultdict(int)
    reached: dict[tuple[int, ...], _Payments] = {}
    for counts in product(*(range(n + 1) for n in filters.values())):
        payments = set(start)
        for place, kind in enumerate(filters):
            if counts[place]:
                fewer = (*counts[:place], counts[place] - 1, *counts[place + 1 :])
                payments.update(reached[fewer], *(_after_land(one, kind) for one in reached[fewer]))
        # -1 has every bit set: while more filters may come, any condition may be wanted or met.
        reached[counts] = _easiest(frozenset(payments), -1, -1)
        ways = prod(map(comb, filters.values(), counts))
        draws[_easiest(reached[counts], wanted, offered)] += ways << sum(counts) * bits
    return draws


class _Steps(dict[_Payments, list[_Payments]]):
    """Maps a set of part payments to what it becomes with 0, 1, 2 or more lands of one kind.

    A list ends where a further land changes nothing. Each is worked out when it is first asked for.
    """

    def __init__(self, kind: _Kind, during: _Conditions, after: _Conditions) -> None:
        self._kind, self._during, self._after = kind, during, after

    def __missing__(self, payments: _Payments) -> list[_Payments]:
        more = payments.union(*(_after_land(one, self._kind) for one in payments))
        following = _easiest(more, *self._during)
        later = [] if following == payments else self[following]
        self[payments] = [_easiest(payments, *self._after), *later]
        return self[payments]


_steps = lru_cache(maxsize=2048)(_Steps)


def _after_kind(draws: _Draws, steps: _Steps, copies: int, bits: int) -> _Draws:
    """Extend the draws by each number of the copies of one kind of land."""
    extended: _Draws = defaultdict(int)
    choices = _choices(copies, bits)
    for payments, ways in draws.items():
        reached = steps[payments]
        for following, choice in zip(reached, choices[min(len(reached) - 1, copies)], strict=False):
            extended[following] += ways * choice
    return extended


@lru_cache(maxsize=256)
def _choices(copies: int, bits: int) -> list[list[int]]:
    """List, for each n, the ways to draw 0 of some copies, 1, and so on, and last n or more."""
    exactly = [comb(copies, drawn) << drawn * bits for drawn in range(copies + 1)]
    return [[*exactly[:n], sum(exactly[n:])] for n in range(copies + 1)]


@lru_cache(maxsize=4096)
def _conditions(kind: _Kind) -> _Conditions:
    return union(use.wants for use in kind), union(use.meets for use in kind)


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
    symbols = frozenset[int]().union(*chain(*groups.values()))
    kept = []
    for (face, wants, meets), debts in groups.items():
        left = set(debts)
        for (other_face, other_wants, other_meets), others in groups.items():
            if other_face != face or other_wants & ~wants or meets & ~other_meets:
                continue
            if others is not debts:
                left -= others
            if not left:
                break
            room = (other_wants | wanted & offered & ~other_meets).bit_count()
            left = {owed for owed in left if _easier(owed, symbols, room).isdisjoint(others)}
        kept += [_Payment(face, owed, wants, meets) for owed in left]
    return _interned(frozenset(kept))


@lru_cache(maxsize=1 << 14)
def _interned(payments: _Payments) -> _Payments:
    """Return one object for all equal sets, since identical ones are compared far more quickly."""
    return payments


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
