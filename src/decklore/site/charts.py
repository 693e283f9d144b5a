"""Where the marks of each chart go. Templates draw them as SVG.

Places in a bar chart or curve are percentages of the plot, so that it fits any width.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from decklore.colours import COLOURS, MANA_NAMES
from decklore.measures.graph import synergy_graph
from decklore.site.layout import LABEL_SIZE, TITLE_SIZE, Box, Edge, communities_of, lay_out
from decklore.site.lookups import pack

_MOST_LABELLED_BARS = 12
_AXIS_LABELS = 4
_CURVE_POINTS = 120
_QUARTERS = 40


class Bar(NamedTuple):
    label: str
    text: str
    x: float
    """Of its middle."""
    width: float
    height: float
    shows_label: bool
    shows_text: bool
    colour: str = ""
    """A letter of `WUBRGC`."""
    part: float = 0
    """The height of its darker part."""


class Point(NamedTuple):
    x: float
    y: float
    text: str


class Curve(NamedTuple):
    points: list[Point]
    levels: dict[str, float]
    """The height of each line of the grid, by its label."""
    length: int


def bars(values: Mapping[Any, float], text: Callable[[float], str] = "{:,}".format) -> list[Bar]:
    """A bar for each label. Of many, a few are labelled, and the tallest shows its value."""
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


def decks_by_colour(decks: dict[str, int]) -> list[Bar]:
    """`decks` counts each identity. A bar's part is the decks of that colour alone."""
    totals = {c: sum(n for identity, n in decks.items() if c in identity) for c in MANA_NAMES}
    top = max(totals.values()) or 1
    return [
        bar._replace(
            label="None" if colour == "C" else name.capitalize(),
            colour=colour,
            part=round(100 * decks[colour] / top, 2),
        )
        for (colour, name), bar in zip(MANA_NAMES.items(), bars(totals), strict=True)
    ]


def by_colour_count(counts: Mapping[int, int]) -> list[Bar]:
    return bars({size: counts.get(size, 0) for size in range(len(COLOURS) + 1)})


def decks_by_colour_count(decks: dict[str, int]) -> list[Bar]:
    counts = Counter[int]()
    for identity, count in decks.items():
        counts[len(identity.strip("C"))] += count
    return by_colour_count(counts)


def decks_by_quarter(decks: dict[int, int]) -> list[Bar]:
    shown = range(min(decks), max(decks) + 1)[-_QUARTERS:] if decks else ()
    return bars({f"{at // 4} Q{at % 4 + 1}": decks.get(at, 0) for at in shown})


def falling_curve(values: NDArray[Any], names: pl.Series | None = None) -> Curve | None:
    """On a log scale. Its points are densest at the two ends, where values change fastest."""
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


def interactive_graph(
    strong_pairs: pl.DataFrame, cards: list[dict[str, Any]]
) -> dict[str, Any] | None:
    if not cards:
        return None
    graph = synergy_graph(strong_pairs)
    graph.add_nodes_from((card["card"], card) for card in cards)
    communities = communities_of(graph)
    layout = lay_out(graph, communities)
    panels = {panel.community: panel for panel in layout.panels}
    numbers = {card["card"]: number for number, card in enumerate(cards)}
    return {
        "width": layout.width,
        "height": layout.height,
        "label_size": LABEL_SIZE,
        "title_size": TITLE_SIZE,
        "communities": [
            (found, panels[found.number], _name_size(found.name, panels[found.number]))
            for found in communities
        ],
        "labels": {card["card"]: layout.labels[card["card"]] for card in cards},
        "edges": [
            {
                "path": _path(edge),
                "ends": f"{numbers[edge.card_a]} {numbers[edge.card_b]}",
                "width": edge.width,
                "ink": None if edge.is_bridge else layout.labels[edge.card_a].ink,
            }
            for edge in layout.edges
        ],
        "details": pack(cards),
    }


def _name_size(name: str, panel: Box) -> int:
    """Of a community's name, in two lines across its panel."""
    letters = max(map(len, name.split(" & "))) + 2
    return int(min(panel.width / (0.62 * letters), panel.height / 3, 50))


def _path(edge: Edge) -> str:
    """An arc of the layout is a parabola, which one control point gives exactly."""
    points = np.array([edge.xs, edge.ys]).T
    start, end = points[0], points[-1]
    control = 2 * points[len(points) // 2] - (start + end) / 2
    if len(points) == 2:
        return "M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*start, *end)
    return "M{:.0f} {:.0f}Q{:.0f} {:.0f} {:.0f} {:.0f}".format(*start, *control, *end)
