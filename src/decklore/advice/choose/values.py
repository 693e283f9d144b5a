"""What each card is worth to a deck, before its colours are counted."""

from dataclasses import dataclass
from itertools import islice
from math import log1p

import numpy as np

from decklore.advice.candidates import Candidates
from decklore.advice.choose.goal import Goal
from decklore.cards.card import Card
from decklore.cards.mana.lands import enters_tapped


@dataclass(frozen=True)
class ValueSettings:
    likely_cards: int = 400
    """The usual curve and number of basic lands are read off this many of the likeliest cards."""
    basic_values: tuple[float, float] = 0.12, 0.35
    """The least and the most that a basic land is worth."""
    obscure_land_chance: float = 0.03
    """In mending mana, a land this unlikely is worth half a basic land: it has some catch."""
    price_penalty: float = 0.03
    """In mending mana, for each factor of e in a new land's price."""


SETTINGS = ValueSettings()


@dataclass(frozen=True)
class Values:
    candidates: Candidates
    goal: Goal
    likely: dict[Card, float]
    """The chances of the likeliest cards, whatever the player's limits."""
    usual_basics: int
    basic: float
    """What a basic land is worth: as much as the best other land that such decks leave out."""

    @classmethod
    def of(cls, candidates: Candidates, goal: Goal) -> "Values":
        chances, cards = candidates.scores.chances, candidates.evidence.catalog.cards
        ids = np.argsort(-chances, kind="stable")[: SETTINGS.likely_cards].tolist()
        likely = {cards[card_id]: float(chances[card_id]) for card_id in ids}
        lands = [chance for card, chance in likely.items() if card.is_land]
        nonbasics = round(sum(lands))
        basic = np.clip(next(islice(lands, nonbasics, None), 0), *SETTINGS.basic_values)
        return cls(candidates, goal, likely, max(0, (goal.lands or 0) - nonbasics), float(basic))

    def worth(self, card: Card) -> float:
        if card.is_basic:
            return self.basic
        chance = self.candidates.chance(card)
        if not card.is_land:
            return chance
        if self.goal.only_mends_mana:
            plain = self.basic * chance / (chance + SETTINGS.obscure_land_chance)
            cost = SETTINGS.price_penalty * log1p(self.candidates.limits.price(card) or 0)
            chance = max(plain, chance) if card in self.candidates.deck.cards else plain - cost
        return chance - self.goal.tapped_penalty * (enters_tapped(card) == "always")
