"""Decks and EDHREC's counts as the recommender's lists, and each format's popularity."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, vstack

from decklore.colours import IDENTITIES
from decklore.measures.commanders.inclusion import ESTIMATED_INCLUSION
from decklore.measures.counting import eligible_weights
from decklore.measures.matrix import DeckMatrix, Float64Array, day_numbers, identity_masks
from decklore.measures.recommend.arrays import SparseRows
from decklore.measures.recommend.model_data import BREADTH, CardLists, Popularity


@dataclass(frozen=True)
class ListSettings:
    most_decks: int = 20_000
    """Of one format. Past this, each commander's newest are kept, so rare commanders lose none."""
    profile_decks: int = 200
    """The newest decks of a commander that make its profile."""
    profile_cards: int = 500
    full_profile: int = 100
    """A profile counts by the root of its decks, up to so many."""
    borrowed_weight: float = 40
    """What all other formats' profiles together count for in a format's popularity."""


SETTINGS = ListSettings()

_ROWS_AT_ONCE = 500_000


@dataclass(frozen=True)
class ListTable:
    """`CardLists` in the making. Row i of `rows` describes row i of `rates`."""

    rows: pl.DataFrame
    """`first, last, identity, as_of, decks, format, from_edhrec, least_rate`."""
    rates: csr_array

    def where(self, keep: np.ndarray) -> "ListTable":
        return ListTable(self.rows.filter(keep), self.rates[np.flatnonzero(keep)])

    def without(self, commanders: np.ndarray) -> "ListTable":
        first, last = (np.isin(self.rows[name], commanders) for name in ("first", "last"))
        return self.where(~first & ~last)

    def packed(self) -> CardLists:
        rows = self.rows
        return CardLists(
            rates=sparse_rows(self.rates).indexed(),
            commanders=rows.select("first", "last").to_numpy().astype(np.int64),
            identity=identity_masks(rows["identity"]),
            as_of=day_numbers(rows["as_of"]).astype(np.int32),
            decks=rows["decks"].to_numpy().astype(np.float32),
            format=rows["format"].to_numpy().astype(bytes),
            from_edhrec=rows["from_edhrec"].to_numpy(),
            length=np.sqrt(self.rates.power(2).sum(axis=1)),
            least_rate=rows["least_rate"].to_numpy().astype(np.float32),
        )


def sparse_rows(matrix: csr_array) -> SparseRows:
    width = matrix.shape[1]
    columns = matrix.indices.astype(np.min_scalar_type(width))
    return SparseRows(
        matrix.indptr.astype(np.int64), columns, matrix.data.astype(np.float16), width
    )


def deck_lists(decks: DeckMatrix, cards: pl.DataFrame) -> ListTable:
    """The decks to remember, of all formats. `turn` is 0 for each commander's newest, and so on."""
    leaders, starts = decks.leads.sorted_indices().indices, decks.leads.indptr
    rows = (
        decks.decks.select("identity", "as_of", "format", "updated", decks="weight")
        .with_row_index("row")
        .with_columns(first=leaders[starts[:-1]], last=leaders[starts[1:] - 1])
        .sort("as_of", "row", descending=True, nulls_last=True)
        .with_columns(turn=pl.int_range(pl.len()).over("format", "first", "last"))
        .sort("turn", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("format") < SETTINGS.most_decks)
        .with_columns(from_edhrec=False, least_rate=0.0)
    )
    return ListTable(rows, _without_basics(decks.plays[rows["row"].to_numpy()], cards))


def profiles(decks: ListTable, edhrec: ListTable) -> ListTable:
    """A profile for each format and commander of the decks, then EDHREC's."""
    recent = decks.where((decks.rows["turn"] < SETTINGS.profile_decks).to_numpy())
    keys = ("format", "first", "last")
    rows = (
        recent.rows.group_by(keys)
        .agg(pl.first("identity", "from_edhrec", "least_rate"), pl.max("as_of"), pl.sum("decks"))
        .sort(keys)
    )
    profile = recent.rows.select(pl.struct(keys).rank("dense") - 1).to_series().to_numpy()
    shares = recent.rows["decks"].to_numpy() / rows["decks"].to_numpy()[profile]
    shape = (rows.height, recent.rows.height)
    means = csr_array((shares.astype(np.float32), (profile, np.arange(len(profile)))), shape=shape)
    return ListTable(
        pl.concat([rows, edhrec.rows.select(rows.columns)], how="vertical_relaxed"),
        vstack([means @ recent.rates, edhrec.rates], format="csr"),
    )


def edhrec_lists(commanders: pl.DataFrame, counts: pl.DataFrame, cards: pl.DataFrame) -> ListTable:
    """From the frames of `edhrec_commanders` and `edhrec_cards`: each one's most played cards."""
    rows = (
        commanders.drop_nulls("counts_id")
        .with_columns(mask=identity_masks(commanders.drop_nulls("counts_id")["identity"]))
        .group_by(first="counts_id")
        .agg(pl.col("mask").bitwise_or(), decks=pl.max("counts_decks"))
        .filter(pl.col("decks") > 0)
        .sort("first")
    )
    listed = _most_played(counts, cards.height).join(
        rows.with_row_index("row").select("row", counts_id="first"), on="counts_id"
    )
    rates = listed.select(ESTIMATED_INCLUSION).to_series().to_numpy()
    leaders = rows["first"].to_numpy()
    shape = (rows.height, cards.height)
    matrix = csr_array((rates, (listed["row"], listed["card_id"])), shape=shape)
    matrix = matrix.maximum(
        csr_array((np.ones(len(leaders)), (range(len(leaders)), leaders)), shape)
    )
    fewest = np.full(rows.height, np.inf)
    np.minimum.at(fewest, listed["row"].to_numpy(), listed["decks"].to_numpy())
    newest = cards["released"].gather(listed["card_id"]).max()
    rows = rows.with_columns(
        last="first",
        identity=pl.Series(IDENTITIES).gather(rows["mask"]),
        as_of=pl.lit(newest, pl.Date),
        format=pl.lit("commander"),
        from_edhrec=True,
        least_rate=(fewest / rows["decks"].to_numpy()).clip(max=1),
    )
    return ListTable(rows, _without_basics(matrix, cards))


def _most_played(counts: pl.DataFrame, size: int) -> pl.DataFrame:
    """Each commander's top cards. Thousands may tie for the last places, and the commonest win."""
    # The real file has 15 million rows, so they are narrowed down a slice at a time.
    parts = [counts.clear(), *counts.iter_slices(_ROWS_AT_ONCE)]
    overall = np.sum([np.bincount(part["card_id"], part["decks"], size) for part in parts], axis=0)
    places = pl.lit(pl.Series(overall).rank("ordinal") - 1).gather(pl.col("card_id"))
    order = pl.col("decks").cast(pl.Int64) * size + places
    least = pl.col("order").top_k(SETTINGS.profile_cards).min().over("counts_id")
    is_top = pl.col("order") >= least
    return pl.concat(part.with_columns(order=order).filter(is_top) for part in parts).filter(is_top)


def profile_weights(profiles: ListTable) -> Float64Array:
    return profiles.rows["decks"].clip(upper_bound=SETTINGS.full_profile).sqrt().to_numpy().copy()


def popularity(profiles: ListTable, cards: pl.DataFrame, format: str) -> Popularity:
    rows, weights = profiles.rows, profile_weights(profiles)
    is_own = (rows["format"] == format).to_numpy()
    weights[~is_own] *= min(SETTINGS.borrowed_weight / (weights[~is_own].sum() + 1e-9), 0.3)
    by_breadth = (np.arange(4)[:, None] == BREADTH[identity_masks(rows["identity"])]) * weights
    return Popularity(
        weights=weights.astype(np.float32),
        played=by_breadth.astype(np.float32) @ profiles.rates,
        eligible=np.array([eligible_weights(rows, cards, w) for w in by_breadth], np.float32),
        decks=eligible_weights(rows, cards, rows["decks"].to_numpy() * is_own).astype(np.float32),
    )


def _without_basics(matrix: csr_array, cards: pl.DataFrame) -> csr_array:
    kept = csr_array(
        matrix.astype(np.float32) @ diags_array(~cards["is_basic"].to_numpy(), dtype="f")
    )
    kept.eliminate_zeros()
    return kept
