"""The recommender. docs/recommendations.md gives the method.

Scoring needs NumPy and LightGBM. Only `fit` and what it calls import Polars.
"""

from decklore.measures.recommend.model import Recommender, Scores
from decklore.measures.recommend.reasons import Reasons

__all__ = ["Reasons", "Recommender", "Scores"]
