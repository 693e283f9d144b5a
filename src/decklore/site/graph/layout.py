"""Lays out a synergy graph, with a panel for each community and a label for each card.

Lengths are pixels at the natural size, and y grows downwards. The picture and the interactive graph
both draw this layout.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

import numpy as np
from msgspec import Struct

from decklore.measures.pairs.graph import Graph, key_cards_first
from decklore.site.graph.labels import shorten, text_width, wrap
from decklore.site.graph.node_grid import Float64Array, Placements, place_cards, placement_key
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


class Box(Struct, frozen=True):
    """A rectangle with text, placed by its centre."""

    x: float
    y: float
    width: float
    height: float
    text: str
    community: int
    ink: str
    tint: str


class Edge(Struct):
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
    placements: Placements
    """Where the cards of each panel went, which saves a later layout most of its time."""


def communities_of(graph: Graph) -> list[Community]:
    """Return the graph's communities, largest first."""
    return [
        Community(number, graph.nodes[cards[0]]["community_name"], cards)
        for number, cards in key_cards_first(graph).items()
    ]


def worth_drawing(communities: list[Community]) -> list[Community]:
    """Leave out the communities of two or three cards, unless the graph has no others."""
    return [each for each in communities if len(each.cards) >= _FEWEST_CARDS] or communities


def lay_out(
    graph: Graph, communities: list[Community], earlier: Placements | None = None
) -> GraphLayout:
    """Place the panels from the top down. The highest gap takes the first one that fits.

    The `earlier` placements of any layout make it quicker, and do not change it.
    """
    known, placements = earlier or {}, Placements()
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
        # This order does not follow the edges' strengths, which change with every deck.
        cards = sorted(community.cards)
        links = np.array(
            [[other in own for other in cards] for own in (set(graph[card]) for card in cards)],
            dtype=float,
        )
        key = placement_key(links, columns)
        placements[key] = (
            known.get(key) or placements.get(key) or place_cards(links, columns).tolist()
        )
        cells = dict(zip(cards, placements[key], strict=True))
        panel, placed = _lay_out_panel(community, cells, columns, first * _COLUMN_WIDTH, top)
        skyline[first : first + columns] = [top + panel.height + _GAP] * columns
        panels.append(panel)
        labels |= placed
    pairs = [
        (a, b, pair["weight"])
        for a, b, pair in graph.edges(data=True)
        if a in labels and b in labels
    ]
    edges = _edges(pairs, labels)
    width = max((panel.x + (panel.width + _GAP) / 2 for panel in panels), default=0)
    return GraphLayout(width, max(skyline), panels, labels, edges, placements)


def _columns_for(community: Community) -> int:
    return 2 + sum(len(community.cards) > most for most in (3, 8, 18))


def _lay_out_panel(
    community: Community, cells: dict[str, list[float]], columns: int, left: float, top: float
) -> tuple[Box, dict[str, Box]]:
    width = columns * _COLUMN_WIDTH - _GAP
    # Whole rows, so that neighbouring panels end level and leave no slivers between them.
    height = (max(row for _, row in cells.values()) + 2) * _ROW_HEIGHT - _GAP
    left, top = left + _GAP / 2, top + _GAP / 2
    style = (community.number, *community_colours(community.number))
    labels = {}
    for card, (column, row) in cells.items():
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


def _edges(pairs: list[tuple[str, str, float]], labels: dict[str, Box]) -> list[Edge]:
    """Join neighbours and different communities by lines, and all other pairs by arcs."""
    frames, arcs, edges = defaultdict(list), defaultdict(list), []
    for box in labels.values():
        frames[box.community].append((box.x, box.y, box.width, box.height))
    for card_a, card_b, strength in pairs:
        a, b = labels[card_a], labels[card_b]
        width = round(min(1 + 1.6 * math.log2(max(strength, 1)), 5), 1)
        edge = Edge(card_a, card_b, [a.x, b.x], [a.y, b.y], width, a.community != b.community)
        edges.append(edge)
        if not edge.is_bridge and (abs(a.x - b.x) >= _COLUMN_WIDTH or abs(a.y - b.y) > _ROW_HEIGHT):
            arcs[a.community].append(edge)
    for community, own in arcs.items():
        ends = np.array([(edge.xs, edge.ys) for edge in own], dtype=float)
        curves = _clearest_curves(ends, np.array(frames[community])).round(1).tolist()
        for edge, (xs, ys) in zip(own, curves, strict=True):
            edge.xs, edge.ys = xs, ys
    return edges


def _clearest_curves(ends: Float64Array, frames: Float64Array) -> Float64Array:
    """Return, for each edge, the flattest of the arcs that other labels hide the least.

    `ends` and the result have the xs and the ys of each edge. `frames` has the x, y, width and
    height of each label.
    """
    start, span = ends[:, :, :1], np.diff(ends)
    sideways = span[:, ::-1] * [[-1], [1]] / np.linalg.norm(span, axis=1, keepdims=True)
    along = np.linspace(0, 1, _CURVE_POINTS)
    bulges = _BENDS[:, None, None, None] * 4 * along * (1 - along)
    curves = start + along * span + bulges * sideways
    x, y, width, height = frames.T
    is_an_end = ((ends[:, 0, :, None] == x) & (ends[:, 1, :, None] == y)).any(axis=1)
    is_behind = np.abs(curves[:, :, 0, :, None] - x) < width / 2 + 2
    is_behind &= np.abs(curves[:, :, 1, :, None] - y) < height / 2 + 2
    is_behind &= ~is_an_end[:, None]
    clearest: Float64Array = curves[is_behind.sum(axis=(2, 3)).argmin(axis=0), np.arange(len(ends))]
    return clearest
