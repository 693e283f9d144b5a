"""Defines the syntax tree of a query: sets of cards, places and conditions."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

# The keys of the groups that a card is in. Cards of one kind are interchangeable.
Kind: TypeAlias = frozenset[str]


@dataclass(frozen=True)
class Name:
    """A group's name, with its position in the query so that an error can point at it."""

    key: str
    text: str = field(compare=False)
    source: str = field(compare=False)
    start: int = field(compare=False)
    end: int = field(compare=False)


class Term(NamedTuple):
    """One term of a set of cards: the cards in all of `names`, which are added or subtracted."""

    added: bool
    names: tuple[Name, ...]


@dataclass(frozen=True)
class Cards:
    """A set of cards, such as `land & blue + rock`."""

    terms: tuple[Term, ...]
    text: str = field(compare=False)

    def __contains__(self, kind: Kind) -> bool:
        for added, names in reversed(self.terms):
            if all(name.key in kind for name in names):
                return added
        return False

    def names(self) -> Iterator[Name]:
        for term in self.terms:
            yield from term.names


class Place(NamedTuple):
    """The place where cards are counted.

    `number` is the turn for the zone `turn`, and the number of cards for the zone `next`.
    """

    zone: Literal["hand", "prizes", "turn", "next"]
    number: int = 0


@dataclass(frozen=True)
class Count:
    """A condition that holds if the number of `cards` at `place` is from `low` to `high`."""

    cards: Cards
    low: int
    high: int | None
    place: Place | None


@dataclass(frozen=True)
class Not:
    part: "Condition"


@dataclass(frozen=True)
class Join:
    word: Literal["and", "or"]
    parts: tuple["Condition", ...]


Condition: TypeAlias = Count | Not | Join

ALWAYS = Join("and", ())


class Query(NamedTuple):
    """A request for the chance of each goal, among the games in which `given` holds."""

    goals: tuple[Condition, ...]
    given: Condition = ALWAYS

    def counts(self) -> Iterator[Count]:
        return counts(*self.goals, self.given)


class ExtraDraw(NamedTuple):
    """A rule for an extra draw.

    After the draw of `turn`, if `condition` holds, `cards` more cards are drawn with probability
    `chance`.
    """

    cards: int
    turn: int
    chance: Fraction
    condition: Condition
    text: str


class BottomRule(NamedTuple):
    """A mulligan rule: one of `cards` may go to the bottom if the hand meets `condition`."""

    cards: Cards
    condition: Condition


def counts(*conditions: Condition) -> Iterator[Count]:
    for condition in conditions:
        if isinstance(condition, Count):
            yield condition
        elif isinstance(condition, Not):
            yield from counts(condition.part)
        else:
            yield from counts(*condition.parts)


def placed(condition: Condition, place: Place) -> Condition:
    """Return the condition, with `place` given to each count that has none."""
    if isinstance(condition, Count):
        return condition if condition.place else replace(condition, place=place)
    if isinstance(condition, Not):
        return Not(placed(condition.part, place))
    return Join(condition.word, tuple(placed(part, place) for part in condition.parts))
