"""The data of each chart, which assets/charts.js and assets/graph-plot.js draw."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from decklore.colours import COLOUR_NAMES
from decklore.measures.graph import synergy_graph
from decklore.site.layout import LABEL_SIZE, TITLE_SIZE, communities_of, lay_out
from decklore.site.palette import MANA

Chart = dict[str, Any]

_CURVE_POINTS = 120
_FAMILIES = 12
_QUARTERS = 40


def bars(labels: Sequence[object], values: Sequence[int], x: str, y: str) -> Chart:
    return {"kind": "bars", "labels": list(map(str, labels)), "values": values, "x": x, "y": y}


def decks_by_colour(decks: dict[str, int]) -> Chart:
    """`decks` counts each identity. The chart's `parts` are the decks of one colour alone."""
    names = [*map(str.capitalize, COLOUR_NAMES.values()), "None"]
    totals = [sum(n for identity, n in decks.items() if colour in identity) for colour in MANA]
    return bars(names, totals, "Colour", "Decks") | {
        "colours": list(MANA.values()),
        "parts": [decks[colour] for colour in MANA],
    }


def by_colour_count(counts: dict[int, int], y: str) -> Chart:
    sizes = range(len(COLOUR_NAMES) + 1)
    return bars(sizes, [counts.get(size, 0) for size in sizes], "Number of colours", y)


def decks_by_colour_count(decks: dict[str, int]) -> Chart:
    counts = Counter[int]()
    for identity, count in decks.items():
        counts[len(identity.strip("C"))] += count
    return by_colour_count(counts, "Decks")


def decks_by_quarter(decks: dict[int, int]) -> Chart | None:
    if not decks:
        return None
    shown = range(min(decks), max(decks) + 1)[-_QUARTERS:]
    labels = [f"{quarter // 4} Q{quarter % 4 + 1}" for quarter in shown]
    return bars(labels, [decks.get(quarter, 0) for quarter in shown], "Quarter", "Decks")


def card_frequency(played: pl.DataFrame) -> Chart:
    """`played` has `card` and `decks`, most played first."""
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


def same_text(played: pl.DataFrame, card_families: pl.DataFrame) -> Chart | None:
    """The most played families of cards, each with its most played card at every cost."""
    members = (
        played.join(card_families, on="card", maintain_order="left")
        .unique(["family", "mana_value"], keep="first", maintain_order=True)
        .filter(pl.len().over("family") > 1)
    )
    families = [
        family.sort("mana_value").select("card", "mana_value", "decks").to_dicts()
        for family in members.partition_by("family")[:_FAMILIES]
    ]
    chart = {"kind": "families", "families": families, "x": "Mana value", "y": "Decks"}
    return chart if families else None


def interactive_graph(strong_pairs: pl.DataFrame, cards: list[dict[str, Any]]) -> Chart | None:
    if not cards:
        return None
    graph = synergy_graph(strong_pairs)
    graph.add_nodes_from((card["card"], card) for card in cards)
    communities = communities_of(graph)
    layout = lay_out(graph, communities)
    panels = {panel.community: panel for panel in layout.panels}
    return {
        "width": layout.width,
        "height": layout.height,
        "label_size": LABEL_SIZE,
        "title_size": TITLE_SIZE,
        "communities": [
            vars(panels[found.number]) | {"name": found.name, "cards": found.cards}
            for found in communities
        ],
        "cards": [card | vars(layout.labels[card["card"]]) for card in cards],
        "edges": [vars(edge) for edge in layout.edges],
    }
