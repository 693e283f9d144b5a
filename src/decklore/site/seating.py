"""Seating the cards of one community on a brick grid, so that partners sit side by side.

One card to a seat means that labels cannot overlap, which a force layout does not promise.
"""

from functools import cache
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Seating = NDArray[np.intp]
"""The seat of each card, then those left empty."""

_STARTS = 4
_SPARE_SEATS = 1.1
_HIDDEN_EDGE_COST = 4.0
_PULL_TO_TOP = 0.02


def seat_cards(links: Floats, columns: int) -> Floats:
    """A (column, row) for each card, given the symmetric matrix of the edges between them.

    The cards start at row 0 and are centred between the first and the last column.
    """
    count = len(links)
    seats, costs = _grid(int(count * _SPARE_SEATS), columns)
    starts = _first_seatings(links, seats)
    links = np.pad(links, (0, len(seats) - count))
    pulls = np.outer(np.arange(len(seats)) < count, _PULL_TO_TOP * seats[:, 1])
    _, best = min((_improve(start, links, costs, pulls) for start in starts), key=itemgetter(0))
    taken = seats[best[:count]]
    left, top = taken.min(axis=0)
    centred: Floats = taken - [(left + taken[:, 0].max() - (columns - 1)) / 2, top]
    return centred


def _first_seatings(links: Floats, seats: Floats) -> list[Seating]:
    """The spectral layout, turned to a few angles and read off row by row."""
    count = len(links)
    if count <= 3:
        return [np.arange(len(seats))]
    spectral = np.linalg.eigh(np.diag(links.sum(axis=0)) - links).eigenvectors[:, 1:3] @ [1, 1j]
    seatings = []
    for turn in range(_STARTS):
        turned = spectral * np.exp(1j * np.pi * turn / _STARTS)
        rows = seats[turned.real.argsort().argsort(), 1]
        order = np.lexsort((turned.imag, rows))
        seatings.append(np.concatenate([order.argsort(), np.arange(count, len(seats))]))
    return seatings


@cache
def _grid(least_seats: int, columns: int) -> tuple[Floats, Floats]:
    """Rows of seats, the odd ones half a column in, and the cost of an edge between any two."""
    places: list[tuple[float, int]] = []
    row = 0
    while len(places) < least_seats:
        places += [(column + row % 2 / 2, row) for column in range(columns - row % 2)]
        row += 1
    seats = np.array(places)
    across, down = np.abs(seats[:, None] - seats[None]).transpose(2, 0, 1)
    # An edge that passes behind a third card reads as two edges to that card.
    is_hidden = (across > 1) | ((down > 1) & (across > 0)) | (down > 2)
    return seats, across**2 + 0.6 * down**2 + _HIDDEN_EDGE_COST * is_hidden


def _improve(
    seat_of: Seating, links: Floats, costs: Floats, pulls: Floats
) -> tuple[float, Seating]:
    """Swap the two cards (or a card and a gap) that gain most, until none gain."""
    while True:
        apart = costs[seat_of][:, seat_of]
        # if_moved[a, b] is what card a would cost in the seat of card b.
        if_moved = links @ apart + pulls[:, seat_of]
        change = if_moved - if_moved.diagonal()[:, None]
        change = change + change.T + 2 * links * apart
        a, b = divmod(int(change.argmin()), len(seat_of))
        if change[a, b] > -1e-9:
            return float(np.vdot(links, apart)), seat_of
        seat_of[[a, b]] = seat_of[[b, a]]
