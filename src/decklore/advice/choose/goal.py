"""What the chooser is asked for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf

from decklore.cards.card import Card

Partners = Mapping[str, Sequence[Card]]
"""By the name of a card that may be added: the deck's cards that must then stay."""


@dataclass(frozen=True, kw_only=True)
class Goal:
    """Values are in the recommender's chances: 0.1 is ten points of a card's chance."""

    size: int
    """The cards besides the commanders."""
    cuttable: Mapping[Card, float]
    """The deck's cards that may go, each with how much better another must be to take its place."""
    lands: int | None
    """None for an unfinished deck, whose shape is left as it is."""
    roles: Mapping[str, int] = field(default_factory=dict)
    """The fewest cards of each."""
    fewest_basics: int = 6
    """For whatever searches for them; fewer, where such decks usually have fewer."""
    repeats_basics: bool = True
    shapes_curve: bool = False
    most_new: float = inf
    most_copies: int = 1
    """Of a spell of which a deck may have several."""
    partners: Partners = field(default_factory=dict)
    colour_weight: float = 25
    """The value of raising the mean `castable` from 0 to 1."""
    tapped_penalty: float = 0.12
    only_mends_mana: bool = False
    """Only lands are added, and for their colours and speed rather than for being popular."""
    rounds: int = 2
    """How often the deck is scored and chosen."""
    polishes: bool = False
    """Whether to end by swapping lands on the exact `castable`."""
