"""Draws a synergy graph as a picture, with matplotlib."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import BoxStyle, FancyBboxPatch

from decklore.site.figures import style
from decklore.site.graph.labels import text_width, wrap
from decklore.site.graph.layout import LABEL_SIZE, TITLE_SIZE, Box, Edge, GraphLayout
from decklore.site.palette import INK, MUTED

_MARGIN = 16
_LEAST_WIDTH = 780
_HEADING_SIZE = 22
_NOTE_SIZE = 13
_NOTE_HEIGHT = 19
_PIXELS_PER_POINT = 1.5


def draw(layout: GraphLayout, heading: str, notes: list[str]) -> Figure:
    """Draw the layout at one point per unit, so that text is as large as the layout assumed."""
    width = max(layout.width, _LEAST_WIDTH, text_width(heading, _HEADING_SIZE, bold=True) + 10)
    lines = [line for note in notes for line in wrap(note, _NOTE_SIZE, width - 10, 4)]
    top = -(_HEADING_SIZE + _NOTE_HEIGHT * (len(lines) + 1))
    size = (width + 2 * _MARGIN, layout.height - top + 2 * _MARGIN)
    with style():
        figure = Figure(figsize=(size[0] / 72, size[1] / 72), dpi=72 * _PIXELS_PER_POINT)
        axes = figure.add_axes((0, 0, 1, 1))
        axes.set_axis_off()
        axes.set(xlim=(-_MARGIN, width + _MARGIN), ylim=(layout.height + _MARGIN, top - _MARGIN))
        axes.text(5, top, heading, size=_HEADING_SIZE, weight="bold", color=INK, va="top")
        for row, line in enumerate(lines, 1):
            y = top + _HEADING_SIZE + 3 + row * _NOTE_HEIGHT
            axes.text(5, y, line, size=_NOTE_SIZE, color=MUTED)
        _draw_panels(axes, layout)
        _draw_edges(axes, layout)
        _draw_labels(axes, layout)
    return figure


def _draw_panels(axes: Axes, layout: GraphLayout) -> None:
    tints = [panel.tint for panel in layout.panels]
    _draw_boxes(axes, layout.panels, 10, facecolor=tints, linewidth=0, zorder=1)
    for panel in layout.panels:
        axes.text(
            panel.x - panel.width / 2 + 10,
            panel.y - panel.height / 2 + 20,
            panel.text,
            size=TITLE_SIZE,
            weight="bold",
            color=panel.ink,
            bbox={"facecolor": panel.tint, "linewidth": 0, "pad": 1},
        )


def _draw_edges(axes: Axes, layout: GraphLayout) -> None:
    def draw_lines(edges: list[Edge], **look: Any) -> None:
        lines = [list(zip(edge.xs, edge.ys, strict=True)) for edge in edges]
        axes.add_collection(LineCollection(lines, **look), autolim=False)

    bridges = [edge for edge in layout.edges if edge.is_bridge]
    draw_lines(bridges, color=MUTED, linewidth=0.7, alpha=0.4, linestyle=(0, (4, 4)))
    inner = [edge for edge in layout.edges if not edge.is_bridge]
    inks = [layout.labels[edge.card_a].ink for edge in inner]
    draw_lines(inner, color=inks, linewidth=[edge.width for edge in inner], alpha=0.55)


def _draw_labels(axes: Axes, layout: GraphLayout) -> None:
    labels = list(layout.labels.values())
    inks = [label.ink for label in labels]
    _draw_boxes(axes, labels, 6, facecolor="white", edgecolor=inks, linewidth=0.8, zorder=2.5)
    for label in labels:
        axes.text(
            label.x,
            label.y,
            label.text,
            size=LABEL_SIZE,
            color=INK,
            ha="center",
            va="center",
            linespacing=1.1,
        )


def _draw_boxes(axes: Axes, boxes: list[Box], rounding: float, **look: Any) -> None:
    shape = BoxStyle.Round(pad=0, rounding_size=rounding)
    patches = [
        FancyBboxPatch(
            (box.x - box.width / 2, box.y - box.height / 2), box.width, box.height, shape
        )
        for box in boxes
    ]
    axes.add_collection(PatchCollection(patches, **look), autolim=False)
