"""Choosing the most valuable cards under constraints, as an integer programme for HiGHS."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import inf
from typing import NamedTuple

import highspy
import numpy as np
from numpy.typing import ArrayLike

from decklore.advice.choose.conflicts import Conflict
from decklore.cards.card import Card

_GAP = 0.02
"""A deck this near the best is as good, and proving more would take seconds."""
# Nodes are limited rather than time, so that a slow machine gives the same deck.
_OPTIONS = {"output_flag": False, "threads": 1, "mip_abs_gap": _GAP, "mip_max_nodes": 200}
_HEURISTICS = [
    f"mip_heuristic_run_{name}"
    for name in ("feasibility_jump", "rins", "rens", "root_reduced_cost")
]
_FIRST_SEARCH, _WIDE_SEARCH = 0.025, 0.1
_ROUNDING = 1e-6


class Option(NamedTuple):
    """A card that the solver may put in the deck, with the number of copies allowed."""

    card: Card
    value: float
    """The value of one copy, in the unit of a card's chance from the recommender."""
    is_new: bool
    price: float = 0
    """The price of one bundle of copies."""
    fewest: int = 0
    most: int = 1
    bundle: int = 1
    """Copies come this many at a time, and `fewest` and `most` count bundles."""


class Target(NamedTuple):
    """A range for the number of cards of one kind. Each card outside it costs `penalty`."""

    kind: str
    cards: Collection[Card]
    low: float
    high: float
    penalty: float


class Bound(NamedTuple):
    """A firm upper limit on a weighted count of the new spells that are taken."""

    weights: Mapping[Card, int]
    most: int


class ColourSources(NamedTuple):
    """The lands that give one colour, and the value of having each further one."""

    lands: Collection[Card]
    values: Sequence[float]
    """The values of the first source, the second, and so on. They never increase."""


@dataclass(frozen=True, kw_only=True)
class Programme:
    options: Sequence[Option]
    size: int
    budget: float = inf
    most_new: float = inf
    targets: Sequence[Target] = ()
    colours: Sequence[ColourSources] = ()
    conflicts: Sequence[Conflict] = ()
    """The bracket's limits on groups of cards, restated to count only the new cards."""
    bounds: Sequence[Bound] = ()
    partners: Sequence[tuple[Card, Card]] = ()
    """Pairs of a new card and a card of the deck that must stay if the new one is added."""

    def __hash__(self) -> int:
        return hash(tuple(one.value for one in self.options))

    @cached_property
    def lands(self) -> list[Option]:
        return [option for option in self.options if option.card.is_land]

    def split(self, library: Mapping[Card, int]) -> Counter[Option]:
        """Count how often a library takes each option.

        Copies that were already held count first.
        """
        left, taken = Counter(library), Counter[Option]()
        for one in sorted(self.options, key=lambda one: one.is_new):
            if copies := left.get(one.card):
                taken[one] = count = min(copies // one.bundle, one.most)
                left[one.card] = copies - count * one.bundle
        return taken

    def swap_check(self, taken: Counter[Option]) -> Callable[[Option, Option], bool]:
        """Return a test of whether a swap keeps the constraints and takes no count below its
        target.
        """
        new = {one: count * one.bundle for one, count in taken.items() if one.is_new and count}
        new_cards, new_copies = {one.card for one in new}, sum(new.values())
        spent = sum(one.price * taken[one] for one in new)
        copies: Counter[Card] = Counter()
        for one, count in (+taken).items():
            copies[one.card] += count
        tight = [
            target.cards
            for target in self.targets
            if sum(count for card, count in copies.items() if card in target.cards) <= target.low
        ]
        tied = {card for one in self.conflicts for card in one.cards}.union(*self.partners)

        def keeps_ties(gone: set[Card], joining: set[Card]) -> bool:
            added = new_cards - gone | joining
            return all(len(one.cards & added) <= one.most for one in self.conflicts) and all(
                held in copies and held not in gone for card, held in self.partners if card in added
            )

        is_sound = keeps_ties(set(), set())

        @cache
        def facts(card: Card) -> tuple[int, bool]:
            """Return a bit for each tight target that counts a card, and whether it is tied."""
            return sum(1 << bit for bit, kind in enumerate(tight) if card in kind), card in tied

        def allows(cut: Option, add: Option) -> bool:
            (leaves, is_cut_tied), (fills, is_add_tied) = facts(cut.card), facts(add.card)
            if (
                leaves & ~fills
                or new_copies + add.is_new - cut.is_new > self.most_new
                or spent + add.price - cut.price > self.budget + _ROUNDING
            ):
                return False
            if not (is_cut_tied or is_add_tied):
                return is_sound
            gone = {cut.card} if taken[cut] == 1 else set()
            return keeps_ties(gone, {add.card} if add.is_new else set())

        return allows


def solve(programme: Programme) -> Counter[Card] | None:
    """Return the copies of each card in the best deck, or None if the constraints allow none."""
    options, model = programme.options, _Model()
    model.columns(
        [one.value * one.bundle for one in options],
        [one.fewest for one in options],
        [one.most for one in options],
    )

    def copies(cards: Collection[Card]) -> dict[int, float]:
        return {i: one.bundle for i, one in enumerate(options) if one.card in cards}

    new = {one.card: i for i, one in enumerate(options) if one.is_new}
    held = {one.card: i for i, one in enumerate(options) if not one.is_new}
    model.row(copies({*new, *held}), programme.size, programme.size)
    model.row({i: options[i].bundle for i in new.values()}, 0, programme.most_new)
    # In cents, so that the solver's tolerance cannot overspend.
    cents = {i: round(100 * options[i].price) for i in new.values()}
    model.row(cents, 0, np.floor(100 * programme.budget + 1e-6))
    for bound in programme.bounds:
        model.row({new[card]: weight for card, weight in bound.weights.items()}, -inf, bound.most)
    for conflict in programme.conflicts:
        model.row({new[card]: 1 for card in conflict.cards}, 0, conflict.most)
    for add, partner in programme.partners:
        model.row({new[add]: 1} | ({held[partner]: -1} if partner in held else {}), -inf, 0)
    for target in programme.targets:
        short, over = model.columns([-target.penalty] * 2, 0, inf)
        model.row(copies(target.cards) | {short: 1, over: -1}, target.low, target.high)
    for colour in programme.colours:
        counted = dict.fromkeys(model.columns(colour.values, 0, 1), -1.0)
        model.row(copies(colour.lands) | counted, 0, inf)

    if (chosen := model.maximise(len(options))) is None:
        return None
    deck: Counter[Card] = Counter()
    for one, bundles in zip(options, chosen, strict=True):
        deck[one.card] += round(bundles) * one.bundle
    return +deck


class _Model:
    def __init__(self) -> None:
        self._highs = highspy.Highs()  # type: ignore[no-untyped-call]
        for name, value in _OPTIONS.items():
            self._highs.setOptionValue(name, value)
        self._highs.changeObjectiveSense(highspy.ObjSense.kMaximize)

    def columns(self, values: Sequence[float], lows: ArrayLike, highs: ArrayLike) -> range:
        """Add a variable for each value, and return their numbers."""
        first, count = self._highs.getNumCol(), len(values)
        self._highs.addVars(count, np.full(count, lows, float), np.full(count, highs, float))
        added = np.arange(first, first + count, dtype=np.int32)
        self._highs.changeColsCost(count, added, np.array(values, float))
        return range(first, first + count)

    def row(self, weights: Mapping[int, float], low: float, high: float) -> None:
        columns, values = np.array(list(weights), np.int32), np.array(list(weights.values()), float)
        self._highs.addRow(low, high, len(weights), columns, values)

    def maximise(self, integers: int) -> Sequence[float] | None:
        """Return the best values of the first `integers` variables, which must be whole."""
        # Without a budget, the best fractional deck is usually whole, and is far quicker to find.
        relaxed = self._run(integers)
        if relaxed is None or np.allclose(relaxed, np.round(relaxed), rtol=0, atol=_ROUNDING):
            return relaxed
        highs, columns = self._highs, np.arange(integers, dtype=np.int32)
        bound, model = highs.getObjectiveValue(), highs.getLp()
        losses = np.abs(highs.getSolution().col_dual[:integers])
        lows, tops = model.col_lower_[:integers], model.col_upper_[:integers]
        kinds = np.full(integers, highspy.HighsVarType.kInteger.value, np.uint8)
        highs.changeColsIntegrality(integers, columns, kinds)

        def search(most_loss: float) -> Sequence[float] | None:
            """Search among the decks that may be within `most_loss` of the fractional one.

            Changing a variable loses at least its reduced cost, so most can be fixed.
            """
            is_fixed = losses > most_loss
            limits = (np.where(is_fixed, relaxed, each) for each in (lows, tops))
            highs.changeColsBounds(integers, columns, *limits)
            highs.clearSolver()
            # HiGHS's heuristics pay only in a wide search.
            for name in _HEURISTICS:
                highs.setOptionValue(name, most_loss > _WIDE_SEARCH)
            return self._run(integers)

        if (found := search(_FIRST_SEARCH)) is None:
            return search(inf)
        value = highs.getObjectiveValue()
        if (unproven := bound - value - _GAP) <= _FIRST_SEARCH:
            return found
        wider = search(unproven)
        return wider if wider and highs.getObjectiveValue() > value else found

    def _run(self, count: int) -> Sequence[float] | None:
        self._highs.run()
        is_feasible = (
            self._highs.getInfo().primal_solution_status == highspy.kSolutionStatusFeasible
        )
        return self._highs.getSolution().col_value[:count] if is_feasible else None
