"""How a card's share of eligible decks moves from quarter to quarter."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.measures.counting import eligible_counts
from decklore.measures.matrix import DeckMatrix, Ints, day_numbers

_HISTORY = {"card_id": pl.Int32, "quarter": pl.Date, "decks": pl.Int64, "eligible_decks": pl.Int64}
# By how new a deck is, since a list may have been edited after its date. Near-precons are left out:
# a product's release is no change in what players prefer.
QUARTER = (
    pl.when(pl.col("updated").is_not_null(), pl.col("precon").is_null())
    .then(pl.col("as_of").dt.truncate("1q"))
    .alias("quarter")
)


@dataclass(frozen=True)
class HistorySettings:
    """How many decks a card's history needs."""

    least_decks: int = 20
    """A quarter needs this many decks to be shown, and a card this many to have a history."""


SETTINGS = HistorySettings()


def group_counts(decks: DeckMatrix, rows: Ints, groups: Ints) -> pl.DataFrame:
    """Count the `decks` among `rows` by `group` and `card_id`. A commander is not counted."""
    labels, numbers = np.unique(groups, return_inverse=True)
    where = numbers.astype(np.int32), rows.astype(np.int32)
    members = csr_array((np.ones(len(numbers), np.int32), where), (len(labels), len(decks)))
    cells = (members @ decks.plays - members @ decks.leads).tocoo()
    columns = {"group": labels[cells.row], "card_id": cells.col, "decks": cells.data}
    return pl.DataFrame(columns, {"group": pl.Int64, "card_id": pl.Int32, "decks": pl.Int32})


def quarter_counts(decks: DeckMatrix) -> pl.DataFrame:
    """Count the `decks` of each `quarter` and `card_id`. The counts of shards can be added up."""
    quarters = decks.decks.select(QUARTER).with_row_index("row").drop_nulls()
    counts = group_counts(decks, quarters["row"].to_numpy(), day_numbers(quarters["quarter"]))
    return counts.rename({"group": "quarter"}).cast({"quarter": pl.Date})


def shown_quarters(decks: pl.DataFrame, settings: HistorySettings = SETTINGS) -> list[date]:
    """Return, in order, the first day of each quarter that has enough decks to be shown."""
    sizes = decks.select(QUARTER).drop_nulls().group_by("quarter").len()
    return sizes.filter(pl.col("len") >= settings.least_decks)["quarter"].sort().to_list()


def last_day(decks: pl.DataFrame) -> date | None:
    """Return the date of the newest deck that a history counts, or None if there is none."""
    day: date | None = decks.select(pl.col("as_of").filter(QUARTER.is_not_null()).max()).item()
    return day


def card_history(
    decks: pl.DataFrame,
    counts: pl.DataFrame,
    cards: pl.DataFrame,
    settings: HistorySettings = SETTINGS,
) -> pl.DataFrame:
    """Return one format's `decks`, `eligible_decks` and `share` by `card_id` and `quarter`."""
    is_common = (
        np.bincount(counts["card_id"], counts["decks"], cards.height) >= settings.least_decks
    )
    common = cards.select("card_id", "identity", "released").filter(is_common)
    by_quarter = counts.partition_by("quarter", as_dict=True)
    shown = shown_quarters(decks, settings)
    parts = [pl.DataFrame(schema=_HISTORY)]
    for quarter, dated in decks.select("identity", "as_of", QUARTER).group_by("quarter"):
        if quarter in by_quarter and quarter[0] in shown:
            own = by_quarter[quarter]
            played = np.bincount(own["card_id"], own["decks"], cards.height)[is_common].astype(int)
            eligible = np.maximum(eligible_counts(dated, common), played)
            columns = (common["card_id"], quarter[0], played, eligible)
            parts.append(pl.DataFrame(dict(zip(_HISTORY, columns, strict=True)), _HISTORY))
    return (
        pl.concat(parts)
        .filter(
            pl.col("eligible_decks") > 0,
            pl.col("decks").sum().over("card_id") >= settings.least_decks,
        )
        .with_columns(share=pl.col("decks") / pl.col("eligible_decks"))
        .sort("card_id", "quarter")
    )
