"""Writes a synergy graph to two files: a picture and GraphML."""

import os
import re
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

import networkx as nx

from decklore.errors import InputError
from decklore.files import write_whole
from decklore.measures.pairs.graph import Graph
from decklore.site.credits import credited, evidence_words
from decklore.site.figures import SUFFIXES, write_picture
from decklore.site.graph.layout import GRAPH_KEY, communities_of, lay_out, worth_drawing
from decklore.site.graph.picture import draw
from decklore.store.folder import DataFolder
from decklore.store.outputs import check_output, output_folder

MAP_KEY = (
    "A line joins two themes that the same decks follow. Each panel is a family of themes, named "
    "after its two most central, and dashes link families."
)

_GRAPHML = ".graphml"
_LONGEST_NAME = 100
_MARK = "decklore graph"
"""This text is put near the start of both files, to tell them from the user's own."""


def write_graph(
    graph: Graph,
    output: Path | None,
    *,
    folder: DataFolder,
    name: str,
    title: str,
    decks: int,
    edhrec_decks: int,
    caution: str | None,
    sources: Sequence[str],
    is_invented: bool,
    most_communities: int | None = None,
    key: str = GRAPH_KEY,
) -> dict[str, Any]:
    """Write the picture and the GraphML, and return their paths and the graph's communities.

    If `output` is a folder or None, the files are named after `name`.
    """
    picture, graphml = _choose_paths(output, name, folder)
    communities = communities_of(graph)
    drawn = (communities if key == MAP_KEY else worth_drawing(communities))[:most_communities]

    scope = evidence_words(decks, edhrec_decks, sources)
    if len(drawn) < len(communities):
        scope += f"; the largest {len(drawn)} of {len(communities)} communities"
    sites = credited(sources, ["edhrec"] if edhrec_decks else [])
    notes = [
        f"{scope}. {caution or ''}",
        key if drawn else "There are too few decks to draw a graph.",
        "This is the demo. Every card and deck here is invented."
        if is_invented
        else " ".join(f"{site.credit} ({site.link})." for site in sites),
    ]
    write_picture(draw(lay_out(graph, drawn), title, notes), picture, creator=_MARK)
    _write_graphml(graph, graphml)
    return {
        "communities": [
            {"community": found.number, "name": found.name, "cards": found.cards}
            for found in communities
        ],
        "picture": picture,
        "graphml": graphml,
    }


def _choose_paths(output: Path | None, name: str, folder: DataFolder) -> tuple[Path, Path]:
    """Choose the paths of the picture and the GraphML.

    A file of the user's own is replaced only if `output` names it.
    """
    name = re.sub(r"\W+", "-", name)[:_LONGEST_NAME]
    if output is None:
        graphs = output_folder(folder, "graphs")
        picture, graphml = (graphs / (name + end) for end in (".png", _GRAPHML))
    elif output.is_dir() or not (output.suffix or output.exists()):
        picture, graphml = (_vacant(output / (name + end)) for end in (".png", _GRAPHML))
    elif output.suffix.lower() == _GRAPHML:
        picture, graphml = _vacant(output.with_suffix(".png")), output
    elif output.suffix.lower() in SUFFIXES:
        picture, graphml = output, _vacant(output.with_suffix(_GRAPHML))
    else:
        raise InputError(
            f"cannot draw into {output}: end its name in {', '.join(SUFFIXES)} or {_GRAPHML}, "
            "or give a folder."
        )
    check_output(picture, folder)
    check_output(graphml, folder)
    return picture, graphml


def _vacant(path: Path) -> Path:
    """Return the first of g.png, g-2.png and so on that is free or holds an earlier graph."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(
        each for each in chain([path], numbered) if not os.path.lexists(each) or _is_ours(each)
    )


def _is_ours(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return _MARK.encode() in file.read(512)


def _write_graphml(graph: Graph, path: Path) -> None:
    """Write GraphML, giving each node the `label` that viewers show."""
    named = graph.copy()
    named.add_nodes_from((node, {"label": node}) for node in graph)
    # A comment, so that the mark is gone once the user has edited and saved the graph.
    head = ['<?xml version="1.0" encoding="utf-8"?>', f"<!-- {_MARK} -->"]
    write_whole(path, "\n".join([*head, *nx.generate_graphml(named, named_key_ids=True)]).encode())
