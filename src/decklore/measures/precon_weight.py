"""How much of a deck was its player's choice, and how much came in a box."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class PreconSettings:
    close_share: float = 0.6
    """A deck that keeps this share of a precon's cards, basic lands aside, is close to it."""
    least_weight: float = 0.1
    """The weight of an unchanged copy."""


SETTINGS = PreconSettings()


def precon_weight(kept: ArrayLike, settings: PreconSettings = SETTINGS) -> NDArray[np.float64]:
    """1, falling as a deck keeps a larger share of a precon's cards."""
    shares = np.asarray(kept, np.float64)
    return np.interp(shares, [settings.close_share, 1], [1, settings.least_weight]).round(3)
