"""The recommender. docs/recommendations.md gives the method.

Only `fit` imports SciPy and Polars, so that asking a question does not wait for them.
"""

from decklore.measures.recommend.model import Recommender

__all__ = ["Recommender"]
