"""Draws the synergy graphs and the map of themes as SVG, for `graph.html` and `themes.html`."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple
from urllib.parse import quote_plus

import polars as pl
from msgspec import Struct

from decklore.corpus.site_data.report_cache import ReportCache
from decklore.measures.pairs.graph import Graph, synergy_graph
from decklore.measures.themes.links import SETTINGS as THEME_LINKS
from decklore.site.graph.layout import (
    LABEL_SIZE,
    TITLE_SIZE,
    Box,
    Community,
    Edge,
    GraphLayout,
    communities_of,
    lay_out,
    worth_drawing,
)
from decklore.site.graph.node_grid import Placements
from decklore.words import percent


class Drawing(NamedTuple):
    width: float
    height: float
    markup: str
    """The content of the `svg` element."""
    communities: list[Community]
    folded: list[list[str]]
    """The cards of each community that is too small to be drawn."""


class _LastDrawing(Struct):
    """What the cache keeps of one graph. If it changes, most of its communities still do not."""

    version: str
    drawing: Drawing
    placements: Placements


def synergy_drawing(
    name: object, strong_pairs: pl.DataFrame, communities: pl.DataFrame, cache: ReportCache
) -> Drawing | None:
    """Draw the graph that `name` identifies, or return None if it has no cards."""
    if communities.is_empty():
        return None
    edges = strong_pairs.filter("in_graph").select("card_a", "card_b", "strength")
    version = str([rows.hash_rows().sum() for rows in (edges, communities)])
    last = cache.read(("graph", name), _LastDrawing)
    if last and last.version == version:
        return last.drawing
    graph = synergy_graph(strong_pairs)
    graph.add_nodes_from((card["card"], card) for card in communities.to_dicts())
    every = communities_of(graph)
    drawn = worth_drawing(every)
    layout = lay_out(graph, drawn, last.placements if last else {})
    labels = (
        f'<g style="--hue:{label.ink}" data-name="{escape(card)}">{_label(label)}</g>'
        for card, label in sorted(layout.labels.items())
    )
    markup = _markup(layout, labels) + _group('class="veils"', _veils(layout, drawn))
    folded = [found.cards for found in every if found.cards[0] not in layout.labels]
    drawing = Drawing(layout.width, layout.height, markup, drawn, folded)
    cache.write(("graph", name), _LastDrawing(version, drawing, layout.placements))
    return drawing


def theme_map(themes: Graph) -> Drawing:
    graph = themes.copy()
    # The layout draws a weight of 1 as its thinnest line.
    for *_, link in graph.edges(data=True):
        link["weight"] /= THEME_LINKS.least_correlation
    families = communities_of(graph)
    layout = lay_out(graph, families)
    labels = (
        f'<a href="theme.html?name={quote_plus(theme)}" style="--hue:{label.ink}"><title>'
        f"{escape(theme)}: {escape(percent(graph.nodes[theme]['share']))}</title>"
        f"{_label(label)}</a>"
        for theme, label in sorted(layout.labels.items())
    )
    return Drawing(layout.width, layout.height, _markup(layout, labels), families, [])


def _markup(layout: GraphLayout, labels: Iterable[str]) -> str:
    """Draw the panels, edges and labels. An edge names its ends by the labels' order of name."""
    numbers = {name: number for number, name in enumerate(sorted(layout.labels))}
    panels = (
        f'<g style="--hue:{panel.ink}" data-community="{panel.community}">{_frame(panel, 8)}'
        f'<text x="{panel.x - panel.width / 2 + 10:g}" y="{panel.y - panel.height / 2 + 22:g}">'
        f"{escape(panel.text)}</text></g>"
        for panel in sorted(layout.panels, key=lambda panel: panel.community)
    )

    def edge_path(edge: Edge) -> str:
        stroke = f'style="--hue:{layout.labels[edge.card_a].ink}" stroke-width="{edge.width}"'
        ends = f"{numbers[edge.card_a]} {numbers[edge.card_b]}"
        look = 'class="bridge"' if edge.is_bridge else stroke
        return f'<path d="{_path(edge)}" data-ends="{ends}" {look}/>'

    return (
        _group(f'class="panels" font-size="{TITLE_SIZE}"', panels)
        + _group('class="edges"', map(edge_path, layout.edges))
        + _group(f'class="labels" font-size="{LABEL_SIZE}"', labels)
    )


def _veils(layout: GraphLayout, communities: list[Community]) -> Iterable[str]:
    """Cover each panel with its community's name, which is all that shows from afar."""
    panels = {panel.community: panel for panel in layout.panels}
    for found in communities:
        panel = panels[found.number]
        letters = max(map(len, found.name.split(" & "))) + 2
        size = int(min(panel.width / (0.62 * letters), panel.height / 3, 50))
        name = _lines(panel, found.name.replace(" & ", " &\n", 1))
        yield (
            f'<g style="--hue:{panel.ink}" font-size="{size}" data-community="{found.number}">'
            f"{_frame(panel, 8)}{name}</g>"
        )


def _group(attributes: str, shapes: Iterable[str]) -> str:
    return "\n".join([f"<g {attributes}>", *shapes, "</g>\n"])


def _label(box: Box) -> str:
    return _frame(box, 5) + _lines(box, box.text)


def _frame(box: Box, radius: int) -> str:
    return (
        f'<rect x="{box.x - box.width / 2:g}" y="{box.y - box.height / 2:g}" '
        f'width="{box.width:g}" height="{box.height:g}" rx="{radius}"/>'
    )


def _lines(box: Box, text: str) -> str:
    """Write each line of a text, centred in a box."""
    lines = escape(text).split("\n")
    middle = (len(lines) - 1) / 2
    return "".join(
        f'<text x="{box.x:g}" y="{box.y:g}" dy="{(at - middle) * 1.12 + 0.35:g}em">{line}</text>'
        for at, line in enumerate(lines)
    )


def _path(edge: Edge) -> str:
    """Return an edge as an SVG path. An arc is a parabola, which needs one control point."""
    start, end = (f"{edge.xs[at]:.0f} {edge.ys[at]:.0f}" for at in (0, -1))
    if len(edge.xs) == 2:
        return f"M{start}L{end}"
    x, y = (2 * along[len(along) // 2] - (along[0] + along[-1]) / 2 for along in (edge.xs, edge.ys))
    return f"M{start}Q{x:.0f} {y:.0f} {end}"
