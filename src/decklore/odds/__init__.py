"""Exact draw probabilities for Commander and other card games.

>>> probability("combo >= 2 by 6", {"combo": 2}, GAMES["snap"]).fraction
Fraction(6, 11)
"""

from decklore.odds.answers import Answer, Distribution, Fewest, Method
from decklore.odds.deck import Decklist
from decklore.odds.errors import OddsError
from decklore.odds.fewest import fewest_copies
from decklore.odds.game import GAMES, Game
from decklore.odds.questions import by_turn, distribution, mulligan_rate, probability
from decklore.odds.questions import lacks_place as lacks_place

__all__ = [
    "GAMES",
    "Answer",
    "Decklist",
    "Distribution",
    "Fewest",
    "Game",
    "Method",
    "OddsError",
    "by_turn",
    "distribution",
    "fewest_copies",
    "mulligan_rate",
    "probability",
]
