"""Seating the cards of one community on a brick grid, so that partners sit side by side.

One card to a seat means that labels cannot overlap, which a force layout does not promise.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import quadratic_assignment

Float64Array = NDArray[np.float64]

_STARTS = 3
_SPARE_SEATS = 1.1
_ROW_COST = 0.6
_HIDDEN_EDGE_COST = 4.0
_DEGREE_WEIGHT = 0.1


def seat_cards(links: Float64Array, columns: int) -> Float64Array:
    """A (column, row) for each card, given the symmetric matrix of the edges between them.

    The cards start at row 0 and are centred between the first and the last column.
    """
    count = len(links)
    seats = _grid(int(count * _SPARE_SEATS), columns)
    taken = seats[_cheapest_order(links, seats)[:count]] if count > 2 else seats[:count]
    left, top = taken.min(axis=0)
    centred: Float64Array = taken - [(left + taken[:, 0].max() - (columns - 1)) / 2, top]
    return centred


def _cheapest_order(links: Float64Array, seats: Float64Array) -> NDArray[np.intp]:
    # The diagonal changes no seating's cost, but keeps the solver from settling too early.
    flows = links - np.diag(_DEGREE_WEIGHT * links.sum(axis=0))
    flows, costs = np.pad(flows, (0, len(seats) - len(links))), _edge_costs(seats)
    options = {"P0": "randomized", "rng": np.random.default_rng(0)}
    tries = (quadratic_assignment(flows, costs, options=options) for _ in range(_STARTS))
    return np.asarray(min(tries, key=lambda found: found.fun).col_ind)


def _grid(least_seats: int, columns: int) -> Float64Array:
    """Whole rows of seats, the odd ones half a column in."""
    seats: list[tuple[float, int]] = []
    row = 0
    while len(seats) < least_seats:
        seats += [(column + row % 2 / 2, row) for column in range(columns - row % 2)]
        row += 1
    return np.array(seats)


def _edge_costs(seats: Float64Array) -> Float64Array:
    across, down = np.abs(seats[:, None] - seats[None]).transpose(2, 0, 1)
    # An edge that passes behind a third card reads as two edges to that card.
    is_hidden = (across > 1) | ((down > 1) & (across > 0)) | (down > 2)
    costs: Float64Array = across**2 + _ROW_COST * down**2 + _HIDDEN_EDGE_COST * is_hidden
    return costs
