"""Computes the positions of each chart's marks, which the templates then draw as SVG.

Positions in a bar chart or curve are percentages of the plot, so that it fits any width.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from decklore.colours import COLOURS, MANA_NAMES
from decklore.words import percent

_MOST_LABELLED_BARS = 12
_AXIS_LABELS = 4
_CURVE_POINTS = 120
_QUARTERS = 40


class Bar(NamedTuple):
    label: str
    text: str
    x: float
    """The position of the bar's middle, as a percentage of the plot's width."""
    width: float
    height: float
    shows_label: bool
    shows_text: bool
    colour: str = ""
    """The bar's mana colour as a letter of `WUBRGC`, or empty for the default colour."""
    part: float = 0
    """The height of the bar's darker part, which shows the decks of that colour alone."""
    decks: int | None = None
    """The decks behind a bar that shows a share."""


class ColourPopularity(NamedTuple):
    """How the decks of one source divide among the colours."""

    decks: int
    by_colour: list[Bar]
    by_colour_count: list[Bar]


class Point(NamedTuple):
    x: float
    y: float
    text: str


class Curve(NamedTuple):
    points: list[Point]
    levels: dict[str, float]
    """The height of each line of the grid, by its label."""
    length: int

    @property
    def line(self) -> str:
        """Return the points as an SVG polyline lists them."""
        return " ".join(f"{point.x},{-point.y}" for point in self.points)


def bars(values: Mapping[Any, float], text: Callable[[float], str] = "{:,}".format) -> list[Bar]:
    """Make a bar for each label. If there are many, only some show a label and one its value."""
    top, width = max(values.values(), default=0), 100 / max(len(values), 1)
    are_few = len(values) <= _MOST_LABELLED_BARS
    step = 1 if are_few else math.ceil(len(values) / _AXIS_LABELS)
    tallest = max(values, key=values.__getitem__, default=None)
    return [
        Bar(
            str(label),
            text(value),
            round((at + 0.5) * width, 2),
            round(0.76 * width, 2),
            round(100 * value / (top or 1), 2),
            shows_label=at % step == step // 2,
            shows_text=are_few or label == tallest,
        )
        for at, (label, value) in enumerate(values.items())
    ]


def colour_popularity(partitions: pl.DataFrame) -> dict[str, ColourPopularity]:
    """Chart the colours of EDHREC's decks and of the stored ones, from one format's `partitions`.

    The keys are `edhrec_decks` and `decks`, and a source without decks is left out. The bars are
    shares on a common scale, so that sources of any size can be compared.
    """
    sources = {
        column: dict(partitions.select("identity", column).iter_rows())
        for column in ("edhrec_decks", "decks")
        if partitions[column].sum()
    }
    totals = {source: sum(decks.values()) for source, decks in sources.items()}
    colours = {source: decks_by_colour(decks) for source, decks in sources.items()}
    sizes = {source: decks_by_colour_count(decks) for source, decks in sources.items()}
    top_colour, top_size = (
        max((max(counts[source].values()) / totals[source] for source in sources), default=1)
        for counts in (colours, sizes)
    )
    popularity = {}
    for source, total in totals.items():
        by_colour = [
            bar._replace(
                label="None" if bar.label == "C" else MANA_NAMES[bar.label].capitalize(),
                colour=bar.label,
                part=round(100 * sources[source][bar.label] / total / top_colour, 2),
            )
            for bar in _share_bars(colours[source], total, top_colour)
        ]
        by_count = _share_bars(sizes[source], total, top_size)
        popularity[source] = ColourPopularity(total, by_colour, by_count)
    return popularity


def decks_by_colour(decks: dict[str, int]) -> dict[str, int]:
    return {c: sum(n for identity, n in decks.items() if c in identity) for c in MANA_NAMES}


def decks_by_colour_count(decks: dict[str, int]) -> dict[int, int]:
    counts = dict.fromkeys(range(len(COLOURS) + 1), 0)
    for identity, count in decks.items():
        counts[len(identity.strip("C"))] += count
    return counts


def _share_bars(counts: Mapping[Any, int], total: int, top: float) -> list[Bar]:
    """Make bars that show each count as a share of `total`. A share of `top` has full height."""
    return [
        bar._replace(
            text=percent(count / total), height=round(100 * count / total / top, 2), decks=count
        )
        for bar, count in zip(bars(counts), counts.values(), strict=True)
    ]


def by_colour_count(counts: Mapping[int, int]) -> list[Bar]:
    return bars({size: counts.get(size, 0) for size in range(len(COLOURS) + 1)})


def decks_by_quarter(decks: dict[int, int]) -> list[Bar]:
    shown = range(min(decks), max(decks) + 1)[-_QUARTERS:] if decks else ()
    return bars({f"{at // 4} Q{at % 4 + 1}": decks.get(at, 0) for at in shown})


def falling_curve(values: NDArray[Any], names: pl.Series | None = None) -> Curve | None:
    """Plot descending values against their rank, on a log scale. Return None if there are none.

    The points are densest at the two ends, where the values change fastest. Zeros are left out,
    since a log scale has no place for them.
    """
    values = values[values > 0]
    if not (length := len(values)):
        return None
    steps = np.geomspace(1, length, _CURVE_POINTS // 3)
    even = np.linspace(1, length, _CURVE_POINTS // 3)
    ranks = np.unique(np.concatenate([steps, even, length + 1 - steps]).round().astype(int))
    low, high = values[-1] / 1.2, values[0] * 1.2

    def height(value: float) -> float:
        return round(100 * math.log(value / low) / math.log(high / low), 2)

    def text(rank: int) -> str:
        value = values[rank - 1]
        return f"{rank:,}. " + (
            f"{value:.2f}" if names is None else f"{names[rank - 1]}: {value:,}"
        )

    multiples = (1,) if high / low > 1000 else (1, 2, 5)
    levels = (multiple * 10.0**power for power in range(-3, 9) for multiple in multiples)
    return Curve(
        [
            Point(
                round(100 * (rank - 1) / max(length - 1, 1), 2),
                height(values[rank - 1]),
                text(rank),
            )
            for rank in ranks.tolist()
        ],
        {f"{level:,.10g}": height(level) for level in levels if low < level < high},
        length,
    )
