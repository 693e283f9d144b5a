"""What each chart shows. assets/charts.js hands these to BokehJS."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from decklore.colours import COLOUR_NAMES
from decklore.site.palette import MANA

Chart = dict[str, Any]

_CURVE_POINTS = 120


def bars(labels: Sequence[object], values: Sequence[int], x: str, y: str) -> Chart:
    return {"kind": "bars", "labels": list(map(str, labels)), "values": values, "x": x, "y": y}


def decks_by_colour(decks: dict[str, int]) -> Chart:
    """From the decks of each identity. `parts` are those of that colour alone."""
    names = [*map(str.capitalize, COLOUR_NAMES.values()), "None"]
    totals = [sum(n for identity, n in decks.items() if colour in identity) for colour in MANA]
    return bars(names, totals, "Colour", "Decks") | {
        "colours": list(MANA.values()),
        "parts": [decks[colour] for colour in MANA],
    }


def by_colour_count(counts: dict[int, int], y: str) -> Chart:
    sizes = range(len(COLOUR_NAMES) + 1)
    return bars(sizes, [counts.get(size, 0) for size in sizes], "Number of colours", y)


def card_frequency(played: pl.DataFrame) -> Chart:
    """From `card` and `decks`, most played first."""
    curve = _ranked_curve(played["decks"].to_numpy(), "Cards, most played first", "Decks")
    return curve | {"names": [played["card"][rank - 1] for rank in curve["ranks"]]}


def influence_curve(influence: NDArray[np.float64]) -> Chart | None:
    if not len(influence):
        return None
    strongest_first = np.sort(influence)[::-1]
    return _ranked_curve(strongest_first, "Pairs, strongest first", "Influence") | {"level": 1}


def _ranked_curve(values: NDArray[Any], x: str, y: str) -> Chart:
    """A sample of falling values, denser at the two ends, where they change fastest."""
    steps = np.geomspace(1, len(values), _CURVE_POINTS // 3)
    even = np.linspace(1, len(values), _CURVE_POINTS // 3)
    ranks = np.unique(np.concatenate([steps, even, len(values) + 1 - steps]).round().astype(int))
    sample = [float(f"{value:.7g}") for value in values[ranks - 1]]
    return {"kind": "curve", "ranks": ranks.tolist(), "values": sample, "x": x, "y": y}


def cost_against_frequency(families: list[list[dict[str, Any]]]) -> Chart:
    return {"kind": "families", "families": families, "x": "Mana value", "y": "Decks"}
