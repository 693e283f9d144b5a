"""What the page of one format and colour identity shows."""

from collections import defaultdict
from typing import Any

import polars as pl

from decklore.measures.graph import synergy_graph
from decklore.site import charts
from decklore.site.layout import LABEL_SIZE, TITLE_SIZE, communities_of, lay_out
from decklore.store.database import Database

_LISTED = 10
_LAND_PAIRS = 5
_PARTNERS = 8

_INFLUENCE = """
    select influence from internal.influence_ids where format = ? and identity = ? and together > 0
"""
# Each is fetched once for all partitions, which takes a fraction of the time of 96 queries.
_QUERIES = {
    "strong_pairs": "from strong_pairs",
    "most_played": f"""
        select format, popularity.identity, card, decks, share
        from popularity join cards on name = card
        where not is_basic
        qualify row_number() over (
            partition by format, popularity.identity order by decks desc, card
        ) <= {_LISTED}
        order by decks desc, card
    """,
    "commanders": f"""
        select format, identity, commander, count(*) as decks
        from decks group by format, identity, commander
        qualify row_number() over (
            partition by format, identity order by count(*) desc, commander
        ) <= {_LISTED}
        order by decks desc, commander
    """,
    "cards": f"""
        with ends as (
            select format, identity, card_a as card, card_b as other, together, strength
            from strong_pairs where not is_land_pair
            union all
            select format, identity, card_b, card_a, together, strength
            from strong_pairs where not is_land_pair
        ),
        partners as (
            select format, identity, card, community, list(
                {{'card': other, 'together': together, 'strength': round(strength, 2)}}
                order by strength desc, other
            )[:{_PARTNERS}] as partners
            from ends join communities using (format, identity, card)
            group by all
        )
        select
            format, partners.identity, card, community, decks, round(share, 4) as share, partners,
            mana_cost, type_line, rules_text, oracle_id
        from partners join popularity using (format, identity, card) join cards on name = card
        order by card
    """,
}


class PartitionPages:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._tables = {
            name: _by_partition(database.frame(query)) for name, query in _QUERIES.items()
        }

    def content(self, format: str, identity: str) -> dict[str, Any]:
        """For a partition that has decks."""
        tables = {name: parts[format, identity] for name, parts in self._tables.items()}
        influence = self._database.frame(_INFLUENCE, [format, identity]).to_series()
        return {
            "most_played": tables["most_played"].to_dicts(),
            "commanders": tables["commanders"].to_dicts(),
            **listed_pairs(tables["strong_pairs"]),
            "curve": charts.influence_curve(influence.to_numpy()),
            "graph": _drawn(tables["strong_pairs"], tables["cards"].to_dicts()),
        }


def listed_pairs(strong_pairs: pl.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """The strongest `pairs`, and apart from them the strongest `land_pairs`."""
    ranked = strong_pairs.sort("strength", "card_a", "card_b", descending=[True, False, False])
    shown = ("card_a", "card_b", "strength", "influence", "lift", "together")
    return {
        "pairs": ranked.filter(is_land_pair=False).select(shown).head(_LISTED).to_dicts(),
        "land_pairs": ranked.filter(is_land_pair=True).select(shown).head(_LAND_PAIRS).to_dicts(),
    }


def _drawn(strong_pairs: pl.DataFrame, cards: list[dict[str, Any]]) -> dict[str, Any] | None:
    """What assets/graph-plot.js draws."""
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


def _by_partition(rows: pl.DataFrame) -> dict[tuple[Any, ...], pl.DataFrame]:
    return defaultdict(rows.clear, rows.partition_by("format", "identity", as_dict=True))
