"""The ranker's boosted trees, kept in LightGBM's own text format.

LightGBM needs an OpenMP library that its wheels do not include. On a machine without one, the
recommender is fitted and scored without the trees.
"""

import platform
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from decklore.measures.recommend.arrays import FloatArray

if TYPE_CHECKING:
    from lightgbm import Booster

_HOW_TO_INSTALL_OPENMP = {
    "Darwin": "run `brew install libomp`",
    "Windows": "install Microsoft's Visual C++ Redistributable",
    "Linux": "install the system package libgomp1 (or libgomp)",
}


@cache
def lightgbm_problem() -> str | None:
    """Tell the user what to install if LightGBM cannot be loaded. Return None if it can."""
    try:
        import lightgbm  # noqa: F401
    except OSError:
        remedy = _HOW_TO_INSTALL_OPENMP.get(platform.system(), "install an OpenMP library")
    except ImportError:
        remedy = "run `pip install lightgbm`"
    else:
        return None
    return (
        "LightGBM cannot be loaded, so recommendations are made without the ranker's trees "
        f"and are a little less accurate. To get it, {remedy}, then run `decklore build`."
    )


@dataclass(frozen=True)
class Trees:
    """Boosted trees that correct the log odds of the first guess."""

    model: str | None
    """The model as LightGBM saves it, or None if none was fitted."""
    lacked_lightgbm: bool = False
    """Whether there were enough decks to fit a model, but LightGBM could not be loaded."""

    @cached_property
    def booster(self) -> "Booster | None":
        if self.model is None or lightgbm_problem():
            return None
        from lightgbm import Booster

        return Booster(model_str=self.model)

    @property
    def problem(self) -> str | None:
        """What to tell the user if LightGBM is missing, or was missing during the build."""
        if self.lacked_lightgbm:
            return lightgbm_problem() or (
                "This corpus was built without the ranker's trees, so recommendations are a little "
                "less accurate. Run `decklore build` to fit them."
            )
        return lightgbm_problem() if self.model else None

    def predict(self, features: FloatArray) -> FloatArray:
        """Return the correction for each row of `features`, which is zero without a model."""
        if self.booster is None or not len(features):
            return np.zeros(len(features))
        return np.asarray(self.booster.predict(features, raw_score=True, num_threads=1))
