"""Weighs a deck's spells when its lands are chosen. A commander is cast in every game."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from decklore.advice.castable.chance import castable
from decklore.cards.card import Card
from decklore.decks.rules import Deck


@dataclass(frozen=True)
class PrioritySettings:
    """A weight is relative to that of the mean `castable` over all the spells."""

    commander_weight: float = 0.15
    """This makes a commander count for about ten more spells."""
    enough: float = 0.8
    """A commander with a lower `castable` than this is hard to cast."""
    hard_weight: float = 1
    """A commander has this much more weight for as long as it is hard to cast."""


SETTINGS = PrioritySettings()


class Standing(NamedTuple):
    """How well a deck's lands pay for its spells."""

    mean: float
    commanders: Mapping[Card, float]

    @classmethod
    def of(cls, deck: Deck) -> "Standing":
        chances = castable(deck)
        leaders = {card: chances[card] for card in deck.commanders if card in chances}
        return cls(fmean(chances.values() or [1.0]), leaders)

    @property
    def hard_to_cast(self) -> list[Card]:
        return [card for card, chance in self.commanders.items() if chance < SETTINGS.enough]

    @property
    def score(self) -> float:
        """Return the measure that lands are chosen to raise."""
        return self.mean + sum(
            SETTINGS.commander_weight * chance + SETTINGS.hard_weight * min(chance, SETTINGS.enough)
            for chance in self.commanders.values()
        )


def most_commander_gain(changes: Iterable[NDArray[np.float64]]) -> NDArray[np.float64] | float:
    """Return the most that these changes in each commander's `castable` can add to a `score`."""
    return sum(
        (SETTINGS.commander_weight * one + SETTINGS.hard_weight * one.clip(0) for one in changes),
        0.0,
    )
