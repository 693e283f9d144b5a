"""Lays out a synergy graph, with a panel for each community and a label for each card.

Lengths are pixels at the natural size, and y grows downwards. The picture and the interactive graph
both draw this layout.
"""

import math
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

import numpy as np

from decklore.measures.pairs.graph import Graph, key_cards_first
from decklore.site.graph.labels import shorten, text_width, wrap
from decklore.site.graph.node_grid import Float64Array, place_cards
from decklore.site.palette import community_colours
from decklore.words import front_name

LABEL_SIZE = 11
TITLE_SIZE = 13
GRAPH_KEY = (
    "A line joins two cards that are among each other's strongest pairs; thicker is stronger. "
    "Each panel is a community, named after its theme or key cards, and dashes link communities."
)

_COLUMNS = 10
_COLUMN_WIDTH = 130
_ROW_HEIGHT = 50
_TEXT_WIDTH = 100
_LINE_HEIGHT = 12.5
_MOST_LINES = 3
_TITLE_HEIGHT = 34
_GAP = 10
_FEWEST_CARDS = 4
_CURVE_POINTS = 17
_BENDS = np.array([0, 10, -10, 18, -18, 26, -26])


@dataclass(frozen=True)
class Community:
    number: int
    name: str
    cards: list[str]
    """The community's cards, with the key cards first."""


@dataclass(frozen=True)
class Box:
    """A rectangle with text, placed by its centre."""

    x: float
    y: float
    width: float
    height: float
    text: str
    community: int
    ink: str
    tint: str


@dataclass(frozen=True)
class Edge:
    card_a: str
    card_b: str
    xs: list[float]
    ys: list[float]
    width: float
    is_bridge: bool
    """Whether it joins two communities."""


@dataclass(frozen=True)
class GraphLayout:
    width: float
    height: float
    panels: list[Box]
    labels: dict[str, Box]
    edges: list[Edge]


def communities_of(graph: Graph) -> list[Community]:
    """Return the graph's communities, largest first."""
    return [
        Community(number, graph.nodes[cards[0]]["community_name"], cards)
        for number, cards in key_cards_first(graph).items()
    ]


def worth_drawing(communities: list[Community]) -> list[Community]:
    """Leave out the communities of two or three cards, unless the graph has no others."""
    return [each for each in communities if len(each.cards) >= _FEWEST_CARDS] or communities


def lay_out(graph: Graph, communities: list[Community]) -> GraphLayout:
    """Place the panels from the top down. The highest gap takes the first one that fits."""
    waiting = list(communities)
    skyline = [0.0] * _COLUMNS
    panels: list[Box] = []
    labels: dict[str, Box] = {}
    while waiting:
        top = min(skyline)
        first = skyline.index(top)
        room = len(list(takewhile(top.__eq__, skyline[first:])))
        community = next((found for found in waiting if _columns_for(found) <= room), None)
        if community is None:
            beside = skyline[max(first - 1, 0) : first + room + 1]
            skyline[first : first + room] = [min(y for y in beside if y > top)] * room
            continue
        waiting.remove(community)
        columns = _columns_for(community)
        if room - columns < min(map(_columns_for, waiting), default=3):
            columns = room  # Nothing else could use the rest.
        panel, placed = _lay_out_panel(graph, community, columns, first * _COLUMN_WIDTH, top)
        skyline[first : first + columns] = [top + panel.height + _GAP] * columns
        panels.append(panel)
        labels |= placed
    edges = [
        _edge(a, b, pair["weight"], labels)
        for a, b, pair in graph.edges(data=True)
        if a in labels and b in labels
    ]
    width = max((panel.x + (panel.width + _GAP) / 2 for panel in panels), default=0)
    return GraphLayout(width, max(skyline), panels, labels, edges)


def _columns_for(community: Community) -> int:
    return 2 + sum(len(community.cards) > most for most in (3, 8, 18))


def _lay_out_panel(
    graph: Graph, community: Community, columns: int, left: float, top: float
) -> tuple[Box, dict[str, Box]]:
    partners = [set(graph[card]) for card in community.cards]
    links = np.array([[card in own for card in community.cards] for own in partners], dtype=float)
    cells = place_cards(links, columns)
    width = columns * _COLUMN_WIDTH - _GAP
    # Whole rows, so that neighbouring panels end level and leave no slivers between them.
    height = (float(cells[:, 1].max()) + 2) * _ROW_HEIGHT - _GAP
    left, top = left + _GAP / 2, top + _GAP / 2
    style = (community.number, *community_colours(community.number))
    labels = {}
    for card, (column, row) in zip(community.cards, cells.tolist(), strict=True):
        labels[card] = Box(
            round(left + (column + 0.5) * width / columns),
            top + _TITLE_HEIGHT + (row + 0.5) * _ROW_HEIGHT,
            *_label(card),
            *style,
        )
    title = shorten(community.name, TITLE_SIZE, width - 20, bold=True)
    return Box(left + width / 2, top + height / 2, width, height, title, *style), labels


@cache
def _label(card: str) -> tuple[float, float, str]:
    """Return the width, the height and the wrapped text of a card's label."""
    lines = wrap(front_name(card), LABEL_SIZE, _TEXT_WIDTH, _MOST_LINES)
    width = round(max(text_width(line, LABEL_SIZE) for line in lines))
    return width + 10, len(lines) * _LINE_HEIGHT + 7, "\n".join(lines)


def _edge(card_a: str, card_b: str, strength: float, labels: dict[str, Box]) -> Edge:
    a, b = labels[card_a], labels[card_b]
    width = round(min(1 + 1.6 * math.log2(max(strength, 1)), 5), 1)
    is_bridge = a.community != b.community
    if is_bridge or (abs(a.x - b.x) < _COLUMN_WIDTH and abs(a.y - b.y) <= _ROW_HEIGHT):
        return Edge(card_a, card_b, [a.x, b.x], [a.y, b.y], width, is_bridge)
    others = [box for box in labels.values() if box.community == a.community]
    xs, ys = _clearest_curve(a, b, others).round(1).T.tolist()
    return Edge(card_a, card_b, xs, ys, width, is_bridge)


def _clearest_curve(a: Box, b: Box, boxes: list[Box]) -> Float64Array:
    """Return the flattest of the arcs from `a` to `b` that other labels hide the least."""
    start, span = np.array([a.x, a.y]), np.array([b.x - a.x, b.y - a.y])
    sideways = np.array([-span[1], span[0]]) / np.hypot(*span)
    along = np.linspace(0, 1, _CURVE_POINTS)[:, None]
    curves = start + along * span + _BENDS[:, None, None] * 4 * along * (1 - along) * sideways
    others = np.array(
        [(box.x, box.y, box.width, box.height) for box in boxes if box is not a and box is not b]
    ).reshape(-1, 4)
    behind = (np.abs(curves[:, :, None] - others[:, :2]) < others[:, 2:] / 2 + 2).all(axis=3)
    clearest: Float64Array = curves[behind.sum(axis=(1, 2)).argmin()]
    return clearest
