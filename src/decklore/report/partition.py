"""What the page of one format and colour identity shows."""

from typing import Any

import polars as pl

from decklore.analytics.graph import Graph
from decklore.questions import pairs
from decklore.report import charts
from decklore.report.layout import LABEL_SIZE, TITLE_SIZE, communities_of, lay_out
from decklore.store.published import Database

_LISTED = 10
_LAND_PAIRS = 5
_PARTNERS = 8

# Each is fetched once for all partitions, which takes a fraction of the time of 96 queries.
_LISTS = {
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
            select format, identity, card, list(
                {{'card': other, 'together': together, 'strength': round(strength, 2)}}
                order by strength desc, other
            )[:{_PARTNERS}] as partners
            from ends semi join communities using (format, identity, card)
            group by all
        )
        select
            format, partners.identity, card, decks, round(share, 4) as share, partners,
            mana_cost, type_line, rules_text, oracle_id
        from partners join popularity using (format, identity, card) join cards on name = card
        order by card
    """,
}


class PartitionPages:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._lists = {name: _by_partition(database.frame(query)) for name, query in _LISTS.items()}

    def content(self, format: str, identity: str) -> dict[str, Any]:
        """For a partition that has decks."""
        database = self._database
        lists = {name: rows.get((format, identity), []) for name, rows in self._lists.items()}
        influence = database.frame(
            "select influence from internal.influence_ids "
            "where format = ? and identity = ? and together > 0",
            [format, identity],
        )["influence"].to_numpy()
        partition = pairs.partition(database, format, identity)
        return {
            **lists,
            **listed_pairs(partition.strong_pairs),
            "curve": charts.influence_curve(influence) if len(influence) else None,
            "graph": _drawn(partition.graph, lists["cards"]) if partition.graph else None,
        }


def listed_pairs(strong_pairs: pl.DataFrame) -> dict[str, list[dict[str, Any]]]:
    """The strongest `pairs`, and apart from them the strongest `land_pairs`."""
    ranked = strong_pairs.sort("strength", "card_a", "card_b", descending=[True, False, False])
    shown = ("card_a", "card_b", "strength", "influence", "lift", "together")
    return {
        "pairs": ranked.filter(is_land_pair=False).select(shown).head(_LISTED).to_dicts(),
        "land_pairs": ranked.filter(is_land_pair=True).select(shown).head(_LAND_PAIRS).to_dicts(),
    }


def _drawn(graph: Graph, cards: list[dict[str, Any]]) -> dict[str, Any]:
    """What assets/graph.js draws."""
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


def _by_partition(rows: pl.DataFrame) -> dict[tuple[Any, ...], list[dict[str, Any]]]:
    parts = rows.partition_by("format", "identity", as_dict=True, include_key=False)
    return {partition: part.to_dicts() for partition, part in parts.items()}
