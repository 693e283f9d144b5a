"""Valuing each card for the solver, apart from the colours that it provides."""

from dataclasses import dataclass
from itertools import islice
from math import log1p

import numpy as np

from decklore.advice.candidates import Candidates
from decklore.advice.choose.goal import DeckGoal
from decklore.cards.card import Card
from decklore.cards.mana.lands import enters_tapped
from decklore.measures.recommend.arrays import best


@dataclass(frozen=True)
class ValueSettings:
    likely_cards: int = 400
    """The usual curve and number of basic lands are estimated from this many likeliest cards."""
    basic_values: tuple[float, float] = 0.12, 0.35
    """The least and the most that a basic land is worth."""
    obscure_land_chance: float = 0.03
    """When only lands are swapped, a land with this chance is worth half a basic land.

    A land that so few decks play usually has a drawback.
    """
    price_penalty: float = 0.03
    """When only lands are swapped, a new land is penalised by this times log(1 + price)."""


SETTINGS = ValueSettings()


@dataclass(frozen=True)
class Values:
    candidates: Candidates
    goal: DeckGoal
    likely: dict[Card, float]
    """The chances of the likeliest cards, whatever the player's limits."""
    usual_basics: int
    basic: float
    """The value of a basic land, which is the chance of the best land that such decks leave out."""

    @classmethod
    def of(cls, candidates: Candidates, goal: DeckGoal) -> "Values":
        chances, cards = candidates.scores.chances, candidates.evidence.catalog.cards
        ids = best(chances, SETTINGS.likely_cards).tolist()
        likely = {cards[card_id]: float(chances[card_id]) for card_id in ids}
        lands = [chance for card, chance in likely.items() if card.is_land]
        nonbasics = round(sum(lands))
        basic = np.clip(next(islice(lands, nonbasics, None), 0), *SETTINGS.basic_values)
        return cls(candidates, goal, likely, max(0, (goal.lands or 0) - nonbasics), float(basic))

    def net_worth(self, card: Card) -> float:
        """Return what a new card is worth, less its price and the doubt about it."""
        price = self.candidates.limits.price(card) or 0
        doubt = 0 if card.is_land else self.goal.doubt(card)
        return self.worth(card) - self.goal.price_penalty * price - doubt

    def worth(self, card: Card) -> float:
        if card.is_basic:
            return self.basic
        chance = self.candidates.chance(card)
        if not card.is_land:
            return chance
        if self.goal.lands_only:
            plain = self.basic * chance / (chance + SETTINGS.obscure_land_chance)
            cost = SETTINGS.price_penalty * log1p(self.candidates.limits.price(card) or 0)
            chance = max(plain, chance) if card in self.candidates.deck.cards else plain - cost
        is_tapped = enters_tapped(card, self.candidates.limits.format) == "always"
        return chance - self.goal.tapped_penalty if is_tapped else chance
