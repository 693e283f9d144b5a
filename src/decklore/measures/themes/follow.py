"""Find the themes that a deck follows. A commander's inclusion rates are treated as one deck.

`check` uses this module, so it does without polars.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array


@dataclass(frozen=True)
class FollowSettings:
    most_themes: int = 4
    least_support: float = 2.4
    """The support that a theme needs: the sum of the square roots of the cards' weights in it."""
    least_relative_support: float = 0.25
    """A further theme needs this part of the support of the deck's first one."""


SETTINGS = FollowSettings()
COMMANDER_SETTINGS = FollowSettings(most_themes=5, least_support=1.2, least_relative_support=0.12)
"""A commander's rates are a mean over all its builds, in which each theme is fainter."""


class ThemeSpells(NamedTuple):
    """The rows of `theme_cards` without lands, which many decks play for their price alone."""

    theme: ArrayLike
    """The theme's number, from 0."""
    card_id: ArrayLike
    weight: ArrayLike


class Followed(NamedTuple):
    """An element for each deck and theme that it follows. A deck's first theme comes first."""

    row: NDArray[np.intp]
    theme: NDArray[np.intp]
    cards: NDArray[np.float64]
    """How many of the deck's spells the theme took."""
    share: NDArray[np.float64]
    """The theme's part of the support of all the deck's themes."""


def followed_themes(
    picks: csr_array, spells: ThemeSpells, settings: FollowSettings = SETTINGS
) -> Followed:
    """Find the themes of each row of a deck-by-card matrix, whose values are from 0 to 1.

    A deck's first theme is the one that its spells support most. That theme takes its cards, and
    the next is chosen on the rest, so no card counts twice.
    """
    themes = np.asarray(spells.theme, np.intp)
    card_ids, columns = np.unique(np.asarray(spells.card_id, np.intp), return_inverse=True)
    roots = np.zeros((len(card_ids), themes.max(initial=0) + 1), np.float32)
    roots[columns, themes] = np.sqrt(spells.weight)

    left = csr_array(picks[:, card_ids], dtype=np.float32)
    rows = np.repeat(np.arange(left.shape[0]), np.diff(left.indptr))
    shape = left.shape[0], settings.most_themes
    best, support, cards = np.zeros(shape, np.intp), np.zeros(shape), np.zeros(shape)
    for turn in range(settings.most_themes):
        supports = left @ roots
        best[:, turn], support[:, turn] = supports.argmax(axis=1), supports.max(axis=1)
        taken = left.data * (roots[left.indices, best[rows, turn]] > 0)
        cards[:, turn] = np.bincount(rows, taken, left.shape[0])
        left.data = left.data - taken

    least = np.maximum(settings.least_support, settings.least_relative_support * support[:, :1])
    support *= support >= least
    row, turn_of = np.nonzero(support)
    shares = support[row, turn_of] / support.sum(axis=1)[row]
    return Followed(row, best[row, turn_of], cards[row, turn_of].round(1), shares.round(4))
