"""How a card's share of eligible decks moves from quarter to quarter."""

import numpy as np
import polars as pl

from decklore.measures.counting import eligible_counts
from decklore.measures.matrix import DeckMatrix

LEAST_DECKS = 20
"""For a quarter to be shown, and for a card to be compared from one period to the next."""

_QUARTERS_COMPARED = 4
_Z_99 = 2.575829
_HISTORY = {"card_id": pl.Int32, "quarter": pl.Date, "decks": pl.Int64, "eligible_decks": pl.Int64}


def card_history(decks: DeckMatrix, cards: pl.DataFrame) -> pl.DataFrame:
    """`card_id`, `quarter`, `decks`, `eligible_decks` and `share`, from one format's dated decks.

    Near-precons are left out: a product's release is no change of taste.
    """
    quarters = (
        decks.decks.with_row_index("row")
        .filter(pl.col("updated").is_not_null(), pl.col("precon").is_null())
        # By how new a deck is, since some sources' dates are decades before the deck's cards.
        .group_by(quarter=pl.col("as_of").dt.truncate("1q"))
        .agg("row")
        .filter(pl.col("row").list.len() >= LEAST_DECKS)
    )
    is_common = decks.card_counts() >= LEAST_DECKS
    cards = cards.select("card_id", "identity", "released").filter(is_common)
    parts = [pl.DataFrame(schema=_HISTORY)]
    for quarter, rows in quarters.iter_rows():
        dated = decks.take(np.array(rows))
        played = dated.card_counts()[is_common]
        eligible = np.maximum(eligible_counts(dated.decks, cards), played)
        columns = (cards["card_id"], quarter, played, eligible)
        parts.append(pl.DataFrame(dict(zip(_HISTORY, columns, strict=True))))
    return (
        pl.concat(parts)
        .filter(pl.col("eligible_decks") > 0, pl.col("decks").sum().over("card_id") >= LEAST_DECKS)
        .with_columns(share=pl.col("decks") / pl.col("eligible_decks"))
        .sort("card_id", "quarter")
    )


def card_trends(history: pl.DataFrame) -> pl.DataFrame:
    """Each card's share in the last four quarters against the four before, or half against half."""
    quarters = history["quarter"].unique().sort()
    span = min(_QUARTERS_COMPARED, len(quarters) // 2)
    compared = quarters.tail(2 * span)
    since = pl.lit(compared[span] if span else None, dtype=pl.Date)
    is_recent = pl.col("quarter") >= since
    counts = (
        history.filter(pl.col("quarter").is_in(compared.implode()))
        .group_by("card_id")
        .agg(
            pl.col("decks", "eligible_decks").filter(~is_recent).sum().name.prefix("earlier_"),
            pl.col("decks", "eligible_decks").filter(is_recent).sum().name.prefix("recent_"),
        )
        .filter(pl.min_horizontal("earlier_eligible_decks", "recent_eligible_decks") >= LEAST_DECKS)
    )
    earlier, recent = (
        pl.col(f"{period}_decks") / pl.col(f"{period}_eligible_decks")
        for period in ("earlier", "recent")
    )
    change = recent - earlier
    margin = _Z_99 * (_variance("earlier") + _variance("recent")).sqrt()
    sure_change = change - change.clip(-margin, margin)
    return counts.select(
        "card_id",
        since=since,
        earlier_share=earlier,
        recent_share=recent,
        change=change,
        sure_change=sure_change,
        direction=sure_change.sign()
        .cast(pl.Int8)
        .replace_strict({1: "rising", -1: "falling", 0: "steady"}, return_dtype=pl.String),
    ).sort("card_id")


def _variance(period: str) -> pl.Expr:
    """Of a share, with one more deck each way so that none in twenty is still uncertain."""
    eligible = pl.col(f"{period}_eligible_decks") + 2
    share = (pl.col(f"{period}_decks") + 1) / eligible
    return share * (1 - share) / eligible
