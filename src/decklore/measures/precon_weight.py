"""Give a deck less weight the more of it came unchanged from a preconstructed product."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class PreconSettings:
    """When a deck counts as close to a precon, and how little it then weighs."""

    close_share: float = 0.6
    """A deck that keeps this share of a precon's cards, basic lands aside, is close to it."""
    least_weight: float = 0.1
    """An unchanged copy of a precon has this weight."""


SETTINGS = PreconSettings()


def precon_weight(kept: ArrayLike, settings: PreconSettings = SETTINGS) -> NDArray[np.float64]:
    """Return the weight of a deck that has `kept` this share of a precon's cards.

    It is 1 up to `close_share`, and then falls in a straight line to `least_weight`.
    """
    shares = np.asarray(kept, np.float64)
    return np.interp(shares, [settings.close_share, 1], [1, settings.least_weight]).round(3)
