"""What the overview of a format shows, and the health of the whole corpus."""

import re
from typing import Any

import polars as pl

from decklore.cards.rules_text import plain_text
from decklore.corpus.cards import IS_BANNED
from decklore.crawl.sources import SOURCES, Source
from decklore.decks.record import PRECON_SOURCE
from decklore.site import charts
from decklore.store.database import Database

Rows = list[dict[str, Any]]

_LISTED = 10
_FAMILIES = 12
_QUARTERS = 40
_COLOUR_COUNT = "if(identity = 'C', 0, length(identity))"


def format_overview(database: Database, format: str, same_text: pl.DataFrame) -> dict[str, Any]:
    """For a format that has decks. `same_text` is from `cards_with_same_text`."""

    def rows(query: str) -> Rows:
        return database.frame(query, {"format": format}).to_dicts()

    def by_colour_count(measure: str, table: str, label: str) -> charts.Chart:
        query = f"select {_COLOUR_COUNT}, {measure} from {table} where format = ? group by all"
        return charts.by_colour_count(dict(database.rows(query, [format])), label)

    played = database.frame(
        """
        select card, identity, decks, share, is_basic
        from card_shares join cards on name = card
        where format = ? order by decks desc, card
        """,
        [format],
    )
    commanders = rows(
        """
        select commander, identity, count(*) as decks
        from decks where format = $format group by all order by decks desc, commander
        """
    )
    partitions = database.rows("select identity, decks from partitions where format = ?", [format])
    return {
        "card_count": played.height,
        "commander_count": len(commanders),
        "most_played": played.filter(~pl.col("is_basic")).head(_LISTED).to_dicts(),
        "commanders": commanders[:_LISTED],
        "best_pairs": {kind: _best_pairs(database, format, kind) for kind in ("partners", "twins")},
        "trends": {way: _trends(database, format, way) for way in ("rising", "falling")},
        "charts": {
            "colours": charts.decks_by_colour(dict(partitions)),
            "colour_counts": by_colour_count("count(*)", "decks", "Decks"),
            "card_counts": by_colour_count("count(distinct card)", "popularity", "Distinct cards"),
            "frequency": charts.card_frequency(played),
            "same_text": _same_text_chart(played, same_text),
            "dates": _dates_chart(database, format),
        },
    }


def cards_with_same_text(database: Database) -> pl.DataFrame:
    """`card`, `mana_value` and `family` of played spells. A family differs in name and cost."""
    cards = database.frame(
        """
        select
            name, type_line, rules_text, mana_value,
            concat_ws('/', types, power, toughness) as body
        from cards
        where not is_land and name in (select card from card_shares)
        """
    )
    return (
        cards.with_columns(text=plain_text(cards))
        .filter(pl.col("text").str.contains(r"\w"))
        .select("mana_value", card="name", family=pl.concat_str("body", "text"))
    )


def _same_text_chart(played: pl.DataFrame, same_text: pl.DataFrame) -> charts.Chart | None:
    """The most played families, each with its most played card at every cost."""
    members = (
        played.join(same_text, on="card", maintain_order="left")
        .unique(["family", "mana_value"], keep="first", maintain_order=True)
        .filter(pl.len().over("family") > 1)
    )
    families = [
        members.filter(family=family).sort("mana_value").select("card", "mana_value", "decks")
        for family in members["family"].unique(maintain_order=True).head(_FAMILIES)
    ]
    if not families:
        return None
    return charts.cost_against_frequency([family.to_dicts() for family in families])


def _dates_chart(database: Database, format: str) -> charts.Chart | None:
    """The last ten years, without the stray early dates that sources hold."""
    quarters = dict(
        database.rows(
            """
            with dated as (
                select year(updated) * 4 + quarter(updated) - 1 as quarter
                from decks where format = ? and updated is not null
            )
            select quarter, count(*) from dated
            where quarter >= (select quantile_disc(quarter, 0.002) from dated)
            group by quarter
            """,
            [format],
        )
    )
    if not quarters:
        return None
    shown = range(min(quarters), max(quarters) + 1)[-_QUARTERS:]
    labels = [f"{quarter // 4} Q{quarter % 4 + 1}" for quarter in shown]
    return charts.bars(labels, [quarters.get(quarter, 0) for quarter in shown], "Quarter", "Decks")


def _best_pairs(database: Database, format: str, relation: str) -> Rows:
    """Each card once, so that one tight cluster cannot fill the list. No pairs of two lands."""
    candidates = database.frame(
        """
        select
            least(card, other) as card_a, greatest(card, other) as card_b,
            max(together) as together, max(score) as score
        from synergies
        join cards as first_card on first_card.name = card
        join cards as second_card on second_card.name = other
        where format = ? and not (first_card.is_land and second_card.is_land)
        group by card_a, card_b
        having if(bool_or(relation = 'twins'), 'twins', 'partners') = ?
        order by score desc, card_a, card_b
        limit 500
        """,
        [format, relation],
    )
    best, listed = [], set[str]()
    for pair in candidates.iter_rows(named=True):
        if listed.isdisjoint(cards := (pair["card_a"], pair["card_b"])):
            best.append(pair)
            listed.update(cards)
    return best[:_LISTED]


def _trends(database: Database, format: str, direction: str) -> Rows:
    return database.frame(
        f"""
        select card, identity, since, earlier_share, recent_share, {IS_BANNED} as is_banned
        from card_trends join cards on name = card
        where format = $format and direction = $direction
        order by abs(sure_change) desc, card
        limit {_LISTED}
        """,
        {"format": format, "direction": direction},
    ).to_dicts()


def health(database: Database) -> dict[str, Any]:
    sources = database.frame(
        """
        with accepted as (
            select
                source, count(*) as accepted, count(updated) as dated,
                min(updated) as first, max(updated) as last,
                list(distinct format order by format) as formats
            from decks group by source
        ),
        rejected as (select source, count(*) as rejected from rejections group by source)

        select source, accepted, rejected, dated, first, last, formats
        from accepted full join rejected using (source)
        order by accepted desc nulls last, source
        """
    ).fill_null(0)
    return {
        "sources": [row | {"site": site_of(row["source"])} for row in sources.to_dicts()],
        "rejections": database.frame(
            """
            with details as (select reason, detail, count(*) as decks from rejections group by all)
            select
                reason, sum(decks)::int as decks,
                first(detail order by decks desc, detail) as detail
            from details group by reason order by decks desc, reason
            """
        ).to_dicts(),
        "unresolved": database.frame(
            "select * from unresolved_names order by decks desc, name limit ?", [_LISTED]
        ).to_dicts(),
    }


def is_invented(database: Database) -> bool:
    return bool(database.rows("select is_invented from internal.build")[0][0])


def site_of(source: str) -> Source | None:
    """The known site that a source's decks came from. An imported corpus may name one."""
    words = ["mtgjson"] if source == PRECON_SOURCE else re.split(r"[\W_]", source.lower())
    return next((SOURCES[word] for word in words if word in SOURCES), None)
