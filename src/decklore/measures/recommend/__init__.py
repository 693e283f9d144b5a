"""The recommender, which gives the chance that a deck plays each card.

docs/recommendations.md gives the method. `fit` builds a model and `model` scores a deck with it.
"""

from decklore.measures.recommend.model import Recommender, Scores
from decklore.measures.recommend.reasons import Reasons

__all__ = ["Reasons", "Recommender", "Scores"]
