"""The description of the deck that `choose` should make."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from decklore.cards.card import Card

Partners = Mapping[str, Sequence[Card]]
"""Maps the name of a card that may be added to the deck's cards that must stay if it is."""


class Quota(NamedTuple):
    """How many spells of some kind a deck should have, and the penalty for each one off."""

    kind: str
    includes: Callable[[Card], bool]
    fewest: int
    penalty: float
    most: float = inf


@dataclass(frozen=True, kw_only=True)
class DeckGoal:
    """The size and shape of the wanted deck, and what may change to reach it.

    Weights, margins and penalties are in the unit of a card's chance from the recommender, so 0.1
    is worth ten percentage points of one card's chance.
    """

    size: int
    """The number of cards besides the commanders."""
    cuttable: Mapping[Card, float]
    """The cards that may be cut, each with the margin by which a replacement must be better."""
    lands: int | None
    """The number of lands to aim for. None leaves the shape of an unfinished deck as it is."""
    roles: Mapping[str, int] = field(default_factory=dict)
    """The fewest cards that the deck should have in each role."""
    quotas: Collection[Quota] = ()
    price_penalty: float = 0
    """The penalty for each dollar or euro that a new card costs."""
    doubt: Callable[[Card], float] = lambda _: 0
    """Returns the part of a new spell's chance that may be noise, and so earns no swap."""
    fewest_basics: int = 6
    """The fewest basic lands, for effects that search for them. Fewer do if that is usual."""
    repeats_basics: bool = True
    shapes_curve: bool = False
    most_new: float = inf
    copies: Mapping[Card, int] = field(default_factory=dict)
    """The spells to add several copies of, such as Relentless Rats, with the number of each."""
    partners: Partners = field(default_factory=dict)
    colour_weight: float = 25
    """The value of raising the mean `castable` from 0 to 1."""
    tapped_penalty: float = 0.12
    lands_only: bool = False
    """Whether to add only lands, valued for their colours and speed rather than their popularity.
    """
    rounds: int = 2
    """The number of times that the cards are scored and the deck is chosen."""
    polishes: bool = False
    """Whether to finish with single land swaps judged on the exact `castable`."""
