"""How a card's share of eligible decks moves from quarter to quarter."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from decklore.measures.counting import eligible_counts
from decklore.measures.matrix import DeckMatrix

_HISTORY = {"card_id": pl.Int32, "quarter": pl.Date, "decks": pl.Int64, "eligible_decks": pl.Int64}


@dataclass(frozen=True)
class HistorySettings:
    least_decks: int = 20
    """For a quarter to be shown, and for a card to have a history."""


SETTINGS = HistorySettings()


def card_history(
    decks: DeckMatrix, cards: pl.DataFrame, settings: HistorySettings = SETTINGS
) -> pl.DataFrame:
    """`card_id`, `quarter`, `decks`, `eligible_decks` and `share`, from one format's dated decks.

    Near-precons are left out: a product's release is no change of taste.
    """
    quarters = (
        decks.decks.with_row_index("row")
        .filter(pl.col("updated").is_not_null(), pl.col("precon").is_null())
        # By how new a deck is, since a list may have been edited after its date.
        .group_by(quarter=pl.col("as_of").dt.truncate("1q"))
        .agg("row")
        .filter(pl.col("row").list.len() >= settings.least_decks)
    )
    is_common = decks.card_counts() >= settings.least_decks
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
        .filter(
            pl.col("eligible_decks") > 0,
            pl.col("decks").sum().over("card_id") >= settings.least_decks,
        )
        .with_columns(share=pl.col("decks") / pl.col("eligible_decks"))
        .sort("card_id", "quarter")
    )
