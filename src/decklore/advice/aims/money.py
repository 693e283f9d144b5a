"""Price penalties, which make a more expensive card need a higher chance from the recommender."""

from dataclasses import dataclass

from decklore.advice.aims.bracket import usual_deck
from decklore.advice.limits import Limits
from decklore.decks.price import deck_price
from decklore.decks.rules import Deck


@dataclass(frozen=True)
class MoneySettings:
    budget_worth: float = 2.5
    """The total price penalty for spending the whole of a large budget, in units of chance."""
    budget_slack: float = 40
    """This is added to a budget first, so that a small one is still spent."""
    lowest_deck_price: float = 150
    """Without a budget, spending the deck's price, or this if it is more, has a penalty of 1."""


SETTINGS = MoneySettings()


def plan_price_penalty(deck: Deck, limits: Limits) -> float:
    """Return the chance that a swap must gain for each dollar or euro that it costs."""
    if limits.budget is not None:
        return SETTINGS.budget_worth / (limits.budget + SETTINGS.budget_slack)
    if limits.format != "commander":
        return 0
    usual = usual_deck(limits)
    own_price = deck_price(deck.cards, limits.currency).total
    return 1 / max(own_price, usual.price if usual else 0, SETTINGS.lowest_deck_price)


def brew_price_penalty(limits: Limits) -> float:
    """Return the penalty for each dollar or euro in a new deck, from its bracket's usual price."""
    usual = usual_deck(limits)
    return 1 / max(usual.price, limits.budget or 0) if usual else 0
