"""Choosing the most valuable cards under constraints, as an integer programme for HiGHS."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import highspy
import numpy as np

from decklore.advice.choose.conflicts import Conflict
from decklore.cards.card import Card

# A deck this near the best is as good, and proving more would take seconds. Nodes are limited
# rather than time, so that a slow machine gives the same deck.
_OPTIONS = {"output_flag": False, "threads": 1, "mip_abs_gap": 0.02, "mip_max_nodes": 200}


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

    def split(self, library: Mapping[Card, int]) -> Counter[Option]:
        """Count how often a library takes each option.

        Copies that were already held count first.
        """
        left, taken = Counter(library), Counter[Option]()
        for one in sorted(self.options, key=lambda one: one.is_new):
            taken[one] = min(left[one.card] // one.bundle, one.most)
            left[one.card] -= taken[one] * one.bundle
        return taken

    def swap_check(self, taken: Counter[Option]) -> Callable[[Option, Option], bool]:
        """Return a test of whether a swap keeps the constraints and takes no count below its
        target.
        """
        new = {one: count * one.bundle for one, count in taken.items() if one.is_new and count}
        new_cards, new_copies = {one.card for one in new}, sum(new.values())
        spent = sum(one.price * taken[one] for one in new)
        cards = {one.card for one in +taken}
        tight = [
            target.cards
            for target in self.targets
            if sum(count for one, count in taken.items() if one.card in target.cards) <= target.low
        ]

        def allows(cut: Option, add: Option) -> bool:
            gone = {cut.card} if taken[cut] == 1 else set()
            added = new_cards - gone | ({add.card} if add.is_new else set())
            return (
                new_copies + add.is_new - cut.is_new <= self.most_new
                and round(spent + add.price - cut.price, 2) <= self.budget
                and all(len(one.cards & added) <= one.most for one in self.conflicts)
                and all(held in cards - gone for card, held in self.partners if card in added)
                and not any(cut.card in kind and add.card not in kind for kind in tight)
            )

        return allows


def solve(programme: Programme) -> Counter[Card] | None:
    """Return the copies of each card in the best deck, or None if the constraints allow none."""
    options, model = programme.options, _Model()
    for one in options:
        model.column(one.value * one.bundle, one.fewest, one.most, is_integer=True)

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
        short, over = (model.column(-target.penalty, 0, inf) for _ in range(2))
        model.row(copies(target.cards) | {short: 1, over: -1}, target.low, target.high)
    for colour in programme.colours:
        counted = {model.column(value, 0, 1): -1.0 for value in colour.values}
        model.row(copies(colour.lands) | counted, 0, inf)

    if (chosen := model.maximise()) is None:
        return None
    deck: Counter[Card] = Counter()
    for one, bundles in zip(options, chosen, strict=False):
        deck[one.card] += round(bundles) * one.bundle
    return +deck


class _Model:
    def __init__(self) -> None:
        self._highs = highspy.Highs()  # type: ignore[no-untyped-call]
        for name, value in _OPTIONS.items():
            self._highs.setOptionValue(name, value)

    def column(self, value: float, low: float, high: float, *, is_integer: bool = False) -> int:
        kind = highspy.HighsVarType.kInteger if is_integer else highspy.HighsVarType.kContinuous
        return int(self._highs.addVariable(low, high, value, kind).index)

    def row(self, weights: Mapping[int, float], low: float, high: float) -> None:
        columns, values = np.array(list(weights), np.int32), np.array(list(weights.values()), float)
        self._highs.addRow(low, high, len(weights), columns, values)

    def maximise(self) -> Iterable[float] | None:
        self._highs.maximize()
        solution = self._highs.getSolution()
        return solution.col_value if solution.value_valid else None
