"""A synergy graph as files: a picture and GraphML."""

import re
from pathlib import Path
from typing import Any

import networkx as nx

from decklore.errors import InputError
from decklore.files import replacing
from decklore.measures.graph import Graph
from decklore.site.figures import SUFFIXES, write_picture
from decklore.site.layout import GRAPH_KEY, Community, communities_of, lay_out
from decklore.site.picture import draw
from decklore.words import counted

_GRAPHML = ".graphml"
_LONGEST_NAME = 100


def write_graph(
    graph: Graph,
    output: Path,
    *,
    name: str,
    title: str,
    decks: int,
    caution: str | None,
    is_invented: bool,
    most_communities: int | None = None,
) -> dict[str, Any]:
    """Write both files, called `name` if `output` is a folder. Give their paths and communities."""
    picture = _picture_path(output, name)
    graphml = picture.with_suffix(_GRAPHML)
    communities = communities_of(graph)
    drawn = communities[:most_communities]

    scope = counted(decks, "deck")
    if len(drawn) < len(communities):
        scope += f"; the largest {len(drawn)} of {len(communities)} communities"
    notes = [
        f"{scope}. {caution or ''}",
        GRAPH_KEY if drawn else "No two spells meet often enough to draw a graph.",
    ]
    if is_invented:
        notes.append("This is the demo. Every card and deck here is invented.")
    write_picture(draw(lay_out(graph, drawn), title, notes), picture)
    _write_graphml(graph, communities, graphml)
    return {
        "communities": [
            {"community": found.number, "name": found.name, "cards": found.cards}
            for found in communities
        ],
        "picture": picture,
        "graphml": graphml,
    }


def _picture_path(output: Path, name: str) -> Path:
    suffix = output.suffix.lower()
    if output.is_dir() or not (suffix or output.exists()):
        return output / (re.sub(r"\W+", "-", name)[:_LONGEST_NAME] + ".png")
    if suffix not in (*SUFFIXES, _GRAPHML):
        raise InputError(
            f"cannot draw into {output}: end its name in {', '.join(SUFFIXES)} or {_GRAPHML}, "
            "or give a folder."
        )
    return output.with_suffix(".png") if suffix == _GRAPHML else output


def _write_graphml(graph: Graph, communities: list[Community], path: Path) -> None:
    """Nodes also get `label`, which most viewers show, and `community_name`."""
    named = graph.copy()
    for community in communities:
        for card in community.cards:
            named.add_node(card, label=card, community_name=community.name)
    with replacing(path) as unfinished:
        nx.write_graphml(named, unfinished, named_key_ids=True)
