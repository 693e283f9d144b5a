"""Find the themes that a deck follows. A commander's inclusion rates are treated as one deck.

`check` uses this module, so it does without polars, and judges one deck without scipy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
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

_Values = NDArray[np.float32]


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
    picks: "csr_array", spells: ThemeSpells, settings: FollowSettings = SETTINGS
) -> Followed:
    """Find the themes of each row of a deck-by-card matrix, whose values are from 0 to 1."""
    card_ids, roots = _roots(spells)
    left = picks[:, card_ids].astype(np.float32, copy=False)

    def supports(values: _Values) -> _Values:
        left.data = values
        return np.asarray(left @ roots)

    return _follow(np.diff(left.indptr), left.indices, left.data, roots, supports, settings)


def themes_of_spells(spells: ThemeSpells) -> Followed:
    """Find the themes of one deck that holds all of these spells."""
    card_ids, roots = _roots(spells)
    columns, values = np.arange(len(card_ids)), np.ones(len(card_ids), np.float32)

    def supports(values: _Values) -> _Values:
        return np.asarray((values[:, None] * roots).sum(axis=0, keepdims=True))

    return _follow(np.array([len(columns)]), columns, values, roots, supports, SETTINGS)


def _roots(spells: ThemeSpells) -> tuple[NDArray[np.intp], _Values]:
    """Return the spells' ids, and the square roots of their weights by spell and theme."""
    themes = np.asarray(spells.theme, np.intp)
    card_ids, columns = np.unique(np.asarray(spells.card_id, np.intp), return_inverse=True)
    roots = np.zeros((len(card_ids), themes.max(initial=0) + 1), np.float32)
    roots[columns, themes] = np.sqrt(spells.weight)
    return card_ids, roots


def _follow(
    sizes: NDArray[np.integer],
    columns: NDArray[np.integer],
    values: _Values,
    roots: _Values,
    supports_of: Callable[[_Values], _Values],
    settings: FollowSettings,
) -> Followed:
    """Find the themes of decks that have these numbers of the entries in `columns` and `values`.

    A deck's first theme is the one that its spells support most. That theme takes its cards, and
    the next is chosen on the rest, so no card counts twice.
    """
    rows = np.repeat(np.arange(len(sizes)), sizes)
    shape = len(sizes), settings.most_themes
    best, support, cards = np.zeros(shape, np.intp), np.zeros(shape), np.zeros(shape)
    for turn in range(settings.most_themes):
        supports = supports_of(values)
        best[:, turn], support[:, turn] = supports.argmax(axis=1), supports.max(axis=1)
        taken = values * (roots[columns, best[rows, turn]] > 0)
        cards[:, turn] = np.bincount(rows, taken, len(sizes))
        values = values - taken

    least = np.maximum(settings.least_support, settings.least_relative_support * support[:, :1])
    support *= support >= least
    row, turn_of = np.nonzero(support)
    shares = support[row, turn_of] / support.sum(axis=1)[row]
    return Followed(row, best[row, turn_of], cards[row, turn_of].round(1), shares.round(4))
