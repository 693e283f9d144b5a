"""The recommender. docs/recommendations.md gives the method.

Scoring needs NumPy alone. Only `fit` and what it calls import SciPy, Polars and LightGBM.
"""

from decklore.measures.recommend.model import Recommender, Scores
from decklore.measures.recommend.reasons import Reasons

__all__ = ["Reasons", "Recommender", "Scores"]
