"""The stored form of the scores between cards, which the build writes and questions read.

This module needs only numpy, so that `decklore card` starts quickly.
"""

import numpy as np
from numpy.typing import NDArray

LEAST_SPELL_SCORE = 0.3
"""No spell with a lower score is offered as a substitute, even if it does the same job."""
LEAST_LAND_SCORE = 0.4
"""This is the same for a land, whose colours matter whatever its job."""

_ENTRY = np.dtype([("position", "<u2"), ("likeness", "<u2")])
"""A substitute's position in `internal.substitute_answers`, and its likeness in `_STEPS`."""
_STEPS = 65_535


def pack_entries(
    positions: NDArray[np.integer], likeness: NDArray[np.floating], least: NDArray[np.floating]
) -> list[bytes]:
    """Pack the entries of each row that reach its `least`. The columns have these `positions`."""
    rows, columns = np.divmod(np.flatnonzero(likeness >= least[:, None]), len(positions))
    entries = np.empty(len(rows), _ENTRY)
    entries["position"] = positions[columns]
    entries["likeness"] = (likeness[rows, columns].clip(0, 1) * _STEPS).round()
    ends = np.searchsorted(rows, np.arange(1, len(likeness)))
    return [row.tobytes() for row in np.split(entries, ends)]


def unpack_entries(content: bytes) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    entries = np.frombuffer(content, _ENTRY)
    return entries["position"].astype(np.intp), entries["likeness"] / _STEPS


def final_scores(sums: NDArray[np.floating], power: float) -> NDArray[np.float64]:
    """Turn sums of likeness and popularity bonus into the scores that users see."""
    return np.asarray(sums.clip(0, 1).astype(float) ** power).round(4)
