"""Shifting the recommender's chances towards the kind of deck that a player asked for."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from math import prod
from typing import TYPE_CHECKING

import numpy as np

from decklore.advice.context import Evidence
from decklore.cards.card import Card

if TYPE_CHECKING:
    from decklore.measures.recommend import Scores

_LEAST_CHANCE = 0.005
"""A card with a lower chance keeps its odds, which saves reading the text of every card."""


@dataclass(frozen=True)
class Tilt:
    odds: Callable[[Card], float] = lambda _: 1
    """Returns the factor on a card's odds."""
    boosts: Mapping[Card, float] = field(default_factory=dict)
    """These cards' chances rise by this part of the way to 1, however low they were."""


def scale_odds(chance: float, factor: float) -> float:
    """Return the chance whose odds are `factor` times those of `chance`."""
    return chance * factor / (1 - chance + chance * factor)


def tilted(evidence: Evidence, tilts: Sequence[Tilt], held: Collection[Card]) -> Evidence:
    """Return evidence whose scores are tilted. The odds of `held` cards stay as they are."""
    cards = evidence.catalog.cards

    @cache
    def factor(card: Card) -> float:
        return 1 if card in held else prod(tilt.odds(card) for tilt in tilts)

    def adjust(scores: "Scores") -> "Scores":
        chances = scores.chances.clip(max=1)
        for card_id in np.flatnonzero(chances >= _LEAST_CHANCE).tolist():
            chances[card_id] = scale_odds(chances[card_id], factor(cards[card_id]))
        for card, boost in (item for tilt in tilts for item in tilt.boosts.items()):
            # A card outside the deck's colours has no chance, and must not gain one.
            if chances[card.card_id] > 0:
                chances[card.card_id] += boost * (1 - chances[card.card_id])
        return replace(scores, chances=chances)

    return replace(evidence, adjust=adjust)
