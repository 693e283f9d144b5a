"""Places the cards of one community on a staggered grid, so that linked cards are neighbours.

Each cell holds one card, so labels cannot overlap, which a force layout does not promise.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import quadratic_assignment

Float64Array = NDArray[np.float64]

Placements = dict[bytes, list[list[float]]]
"""Results of `place_cards`, each under its `placement_key`."""

_STARTS = 3
_CELLS_PER_CARD = 1.1
_ROW_COST = 0.6
_HIDDEN_EDGE_COST = 4.0
_DEGREE_WEIGHT = 0.1


def placement_key(links: Float64Array, columns: int) -> bytes:
    return bytes([columns]) + np.packbits(links > 0).tobytes()


def place_cards(links: Float64Array, columns: int) -> Float64Array:
    """Return a (column, row) for each card, given the symmetric matrix of the edges between them.

    The cards start at row 0 and are centred between the first and the last column.
    """
    count = len(links)
    cells = _grid(int(count * _CELLS_PER_CARD), columns)
    taken = cells[_cheapest_order(links, cells)[:count]] if count > 2 else cells[:count]
    left, top = taken.min(axis=0)
    centred: Float64Array = taken - [(left + taken[:, 0].max() - (columns - 1)) / 2, top]
    return centred


def _cheapest_order(links: Float64Array, cells: Float64Array) -> NDArray[np.intp]:
    # The diagonal changes no placement's cost, but keeps the solver from settling too early.
    flows = links - np.diag(_DEGREE_WEIGHT * links.sum(axis=0))
    flows, costs = np.pad(flows, (0, len(cells) - len(links))), _edge_costs(cells)
    options = {"P0": "randomized", "rng": np.random.default_rng(0)}
    tries = (quadratic_assignment(flows, costs, options=options) for _ in range(_STARTS))
    return np.asarray(min(tries, key=lambda found: found.fun).col_ind)


def _grid(least_cells: int, columns: int) -> Float64Array:
    """Return each cell's (column, row) in a grid whose odd rows are indented half a column."""
    cells: list[tuple[float, int]] = []
    row = 0
    while len(cells) < least_cells:
        cells += [(column + row % 2 / 2, row) for column in range(columns - row % 2)]
        row += 1
    return np.array(cells)


def _edge_costs(cells: Float64Array) -> Float64Array:
    """Return the cost of an edge between each two cells. Long and hidden edges cost more."""
    across, down = np.abs(cells[:, None] - cells[None]).transpose(2, 0, 1)
    # An edge that passes behind a third card reads as two edges to that card.
    is_hidden = (across > 1) | ((down > 1) & (across > 0)) | (down > 2)
    costs: Float64Array = across**2 + _ROW_COST * down**2 + _HIDDEN_EDGE_COST * is_hidden
    return costs
