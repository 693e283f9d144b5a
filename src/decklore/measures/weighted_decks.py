"""Stored decks and EDHREC's counts in one matrix, the input of every score."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from decklore.measures.bitsets import pair_counts
from decklore.measures.matrix import DeckMatrix, Flags, Float64Array, Ints, identity_masks


@dataclass(frozen=True)
class WeightSettings:
    """How EDHREC's counts are weighted against stored decks, and commanders against each other."""

    decks_per_root: float = 0.6
    """Counts of n decks weigh as much as this many times √n stored decks.

    Rates alone say less than the decks behind them would, and popular commanders must not drown
    out the others.
    """
    most_commander_share: float = 0.05
    """Where commanders are balanced, none has more than this share of the weight."""
    least_ceiling: float = 100
    """Balancing takes no commander below this weight.

    Otherwise a few single decks would count for more than the hundred that show a real pair.
    """


SETTINGS = WeightSettings()

_COLUMNS = ("identity", "commander", "as_of", "weight")


@dataclass(frozen=True)
class WeightedDecks:
    """Decks of one format. Row i of each part is the same deck, and a column is a `card_id`.

    A commander's counts are one fractional deck, which holds each card at its rate.
    """

    rows: pl.DataFrame
    """Each deck's `identity`, `commander`, `as_of`, `from_edhrec` and `weight` in decks."""
    picks: csr_array
    """How much of each card the deck holds, from 0 to 1, its commanders left out."""
    leads: csr_array
    """1 where the card is one of the deck's commanders."""

    @classmethod
    def of(cls, decks: DeckMatrix, fractional: pl.DataFrame | None = None) -> "WeightedDecks":
        """Stack some stored decks and the rows of `fractional_decks` that go with them."""
        leads = decks.leads.astype(np.float32)
        picks = decks.plays.astype(np.float32) - leads
        if fractional is not None:
            card_count = picks.shape[1]
            rates = _matrix(fractional["card_ids"], card_count, fractional["rates"])
            picks = vstack([picks, rates], format="csr")
            leads = vstack([leads, _matrix(fractional["commander_ids"], card_count)], format="csr")
        return cls(weighted_rows(decks.decks, fractional), picks, leads)

    def __len__(self) -> int:
        return self.rows.height

    @property
    def weights(self) -> Float64Array:
        return self.rows["weight"].to_numpy()

    @property
    def from_edhrec(self) -> Flags:
        return self.rows["from_edhrec"].to_numpy()

    def card_weights(self) -> Float64Array:
        """Return, for each card, the weight of the decks that play it other than as commander."""
        return np.asarray(self.weights.astype(np.float32) @ self.picks, np.float64)

    def are_counted(self, pairs: Ints) -> Flags:
        """Return, for each row of two cards, whether EDHREC lists both for some commander."""
        return pair_counts((self.picks + self.leads)[self.from_edhrec], pairs) > 0


def evidence_by_format(decks: DeckMatrix, fractional: pl.DataFrame) -> dict[str, WeightedDecks]:
    """Return each format's weighted decks. EDHREC's counts go to casual Commander alone."""
    by_format = decks.by_format()
    if fractional.height:
        by_format.setdefault("commander", decks.take(slice(0, 0)))
    return {
        format: WeightedDecks.of(own, fractional if format == "commander" else None)
        for format, own in by_format.items()
    }


def rests_on(together: Ints, is_counted: Flags) -> pl.Series:
    """Name the evidence that has each pair: stored `decks`, `edhrec` or `both`."""
    kinds = np.where(is_counted, np.where(together > 0, 2, 1), 0)
    return pl.Series("rests_on", ["decks", "edhrec", "both"]).gather(kinds)


def weighted_rows(decks: pl.DataFrame, fractional: pl.DataFrame | None) -> pl.DataFrame:
    """Build `WeightedDecks.rows` from stored decks and the rows of `fractional_decks`."""
    rows = decks.select(_COLUMNS).with_columns(from_edhrec=False)
    if fractional is None:
        return rows
    weight = pl.min_horizontal("decks", SETTINGS.decks_per_root * pl.col("decks").sqrt())
    counted = fractional.with_columns(weight=weight).select(_COLUMNS).with_columns(from_edhrec=True)
    return pl.concat([rows, counted], how="vertical_relaxed")


def balanced_weights(rows: pl.DataFrame, settings: WeightSettings = SETTINGS) -> Float64Array:
    """Return each row's `weight`, scaled down where its `commander` would otherwise dominate."""
    share = settings.most_commander_share
    totals = rows.group_by("commander").agg(pl.sum("weight"))["weight"].sort().to_numpy()
    # If the k heaviest are held to the ceiling c, then c = share · (k · c + all the others).
    held = np.arange(min(len(totals), int(np.ceil(1 / share) - 1)) + 1)
    others = np.r_[0, totals.cumsum()][len(totals) - held]
    ceiling = max(np.min(share * others / (1 - share * held)), settings.least_ceiling)
    weight = pl.col("weight")
    scale = (ceiling / weight.sum().over("commander")).clip(upper_bound=1)
    return rows.select(weight * scale).to_series().to_numpy()


def fractional_decks(
    commanders: pl.DataFrame, counts: pl.DataFrame, rates: csr_array, cards: pl.DataFrame
) -> pl.DataFrame:
    """Turn EDHREC's counts into the rows of `internal.fractional_decks`.

    Row i of `rates` belongs to row i of `counts`, which has its `counts_id` and `as_of`. EDHREC
    files a pair's decks under one of the two, so that one's rates stand for each identity that it
    is played in, less the cards outside that identity.
    """
    rows = (
        commanders.filter(pl.col("decks") > 0)
        .sort("decks", "commander", descending=[True, False])
        .group_by("counts_id", "identity")
        .agg(pl.first("commander", "commander_ids"), pl.sum("decks"))
        .join(counts.with_row_index("row"), on="counts_id")
        .sort("identity", "commander")
    )
    leads = _matrix(rows["commander_ids"], cards.height)
    cells = rates[rows["row"].to_numpy()]
    cells = (cells - cells.multiply(leads)).tocoo()
    deck_masks, card_masks = identity_masks(rows["identity"]), identity_masks(cards["identity"])
    listed = (
        pl.DataFrame({"row": cells.row, "card_ids": cells.col, "rates": cells.data})
        .cast({"row": pl.UInt32, "card_ids": pl.Int32, "rates": pl.Float32})
        .filter(card_masks[cells.col] & ~deck_masks[cells.row] == 0)
        .sort("row", "card_ids")
        .group_by("row")
        .agg("card_ids", "rates")
    )
    described = rows.select("identity", "commander", "commander_ids", "decks", "as_of")
    return described.with_row_index("row").join(listed, on="row", maintain_order="left").drop("row")


def _matrix(card_ids: pl.Series, card_count: int, values: pl.Series | None = None) -> csr_array:
    """Build a sparse matrix with a row for each list of ids. Its entries are `values`, or ones."""
    starts = np.r_[0, card_ids.list.len().cum_sum()].astype(np.int32)
    columns = card_ids.explode().drop_nulls().to_numpy().astype(np.int32)
    data = np.ones(len(columns)) if values is None else values.explode().drop_nulls().to_numpy()
    return csr_array((data.astype(np.float32), columns, starts), (len(card_ids), card_count))
