"""Turn decks and EDHREC's counts into the recommender's lists, profiles and popularity."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, vstack

from decklore.colours import IDENTITIES
from decklore.measures.commanders.inclusion import ESTIMATED_INCLUSION
from decklore.measures.counting import eligible_weights
from decklore.measures.matrix import DeckMatrix, Float64Array, day_numbers, identity_masks
from decklore.measures.recommend.model_data import IN_BREADTH, CardLists, Popularity


@dataclass(frozen=True)
class ListSettings:
    """How many decks and cards the recommender remembers, and how it weights profiles."""

    most_decks: int = 20_000
    """The limit for one format. Past it, each commander's newest decks are kept."""
    profile_decks: int = 200
    """A commander's profile is made from this many of its newest decks."""
    profile_cards: int = 500
    """A profile from EDHREC keeps this many of the commander's most played cards."""
    full_profile: int = 100
    """A profile's weight is the square root of its decks, counting at most this many."""
    borrowed_weight: float = 40
    """The total weight that other formats' profiles have in a format's popularity."""
    most_borrowed_scale: float = 0.3
    """A profile of another format keeps at most this part of its weight."""


SETTINGS = ListSettings()

_ROWS_AT_ONCE = 500_000


@dataclass(frozen=True)
class ListTable:
    """Decks or profiles in the form that fitting uses. Each has a row in `rows` and `rates`."""

    rows: pl.DataFrame
    """The facts of each list, named as in `CardLists`. `first` and `last` are its commanders."""
    rates: csr_array

    def where(self, keep: np.ndarray) -> "ListTable":
        return ListTable(self.rows.filter(keep), self.rates[np.flatnonzero(keep)])

    def without(self, commanders: np.ndarray) -> "ListTable":
        """Drop the lists that have any of these commanders."""
        first, last = (np.isin(self.rows[name], commanders) for name in ("first", "last"))
        return self.where(~first & ~last)

    def as_arrays(self) -> CardLists:
        """Convert the lists to the form that scoring uses, which needs no polars."""
        rows = self.rows
        return CardLists(
            rates=compact(self.rates),
            commanders=rows.select("first", "last").to_numpy().astype(np.int64),
            identity=identity_masks(rows["identity"]),
            as_of=day_numbers(rows["as_of"]).astype(np.int32),
            decks=rows["decks"].to_numpy().astype(np.float32),
            format=rows["format"].to_numpy().astype(bytes),
            from_edhrec=rows["from_edhrec"].to_numpy(),
            length=np.sqrt(self.rates.power(2).sum(axis=1)),
            least_rate=rows["least_rate"].to_numpy().astype(np.float32),
        )


def compact(matrix: csr_array) -> csr_array:
    """Return the matrix as the model stores it, with 32-bit indices and rounded values."""
    # Half precision is ample and compresses well, but scipy cannot compute in it.
    values = matrix.data.astype(np.float16).astype(np.float32)
    parts = values, matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return csr_array(parts, shape=matrix.shape)


def newest_decks(decks: pl.DataFrame, *commander: str) -> pl.DataFrame:
    """Choose the decks that the model remembers, by taking each commander's newest in turns.

    `decks` has `format`, `as_of` and the columns named, which identify the commander. The result
    also has each deck's `row` in `decks`, and its `turn`, which is 0 for a commander's newest.
    """
    return (
        decks.with_row_index("row")
        .sort("as_of", "row", descending=True, nulls_last=True)
        .with_columns(turn=pl.int_range(pl.len()).over("format", *commander))
        .sort("turn", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("format") < SETTINGS.most_decks)
    )


def deck_lists(decks: DeckMatrix, cards: pl.DataFrame) -> ListTable:
    """Return the lists of the decks that `newest_decks` chooses."""
    leaders, starts = decks.leads.sorted_indices().indices, decks.leads.indptr
    rows = decks.decks.select("identity", "as_of", "format", "updated", decks="weight")
    rows = rows.with_columns(first=leaders[starts[:-1]], last=leaders[starts[1:] - 1])
    rows = newest_decks(rows, "first", "last").with_columns(from_edhrec=False, least_rate=0.0)
    return ListTable(rows, _without_basics(decks.plays[rows["row"].to_numpy()], cards))


def profiles(decks: ListTable, edhrec: ListTable) -> ListTable:
    """Return a profile for each format and commander of the decks, followed by EDHREC's."""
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
    """Make a profile of each commander's top cards, from `edhrec_commanders` and `edhrec_cards`."""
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
    """Keep each commander's top cards. A tie goes to the card that is more played overall."""
    # The real file has 15 million rows, so they are narrowed down a slice at a time.
    parts = [counts.clear(), *counts.iter_slices(_ROWS_AT_ONCE)]
    overall = np.sum([np.bincount(part["card_id"], part["decks"], size) for part in parts], axis=0)
    places = pl.lit(pl.Series(overall).rank("ordinal") - 1).gather(pl.col("card_id"))
    order = pl.col("decks").cast(pl.Int64) * size + places
    least = pl.col("order").top_k(SETTINGS.profile_cards).min().over("counts_id")
    is_top = pl.col("order") >= least
    return pl.concat(part.with_columns(order=order).filter(is_top) for part in parts).filter(is_top)


def profile_weights(profiles: ListTable) -> Float64Array:
    """Weight each profile by the square root of its decks, up to a limit."""
    return profiles.rows["decks"].clip(upper_bound=SETTINGS.full_profile).sqrt().to_numpy().copy()


def format_popularity(profiles: ListTable, cards: pl.DataFrame, format: str) -> Popularity:
    """Sum the profiles into one format's popularity. Other formats' profiles count for little."""
    rows, weights = profiles.rows, profile_weights(profiles)
    is_own = (rows["format"] == format).to_numpy()
    scale = SETTINGS.borrowed_weight / (weights[~is_own].sum() + 1e-9)
    weights[~is_own] *= min(scale, SETTINGS.most_borrowed_scale)
    by_breadth = IN_BREADTH[:, identity_masks(rows["identity"])] * weights
    return Popularity(
        weights=weights.astype(np.float32),
        played=by_breadth.astype(np.float32) @ profiles.rates,
        eligible=np.array([eligible_weights(rows, cards, w) for w in by_breadth], np.float32),
        decks=eligible_weights(rows, cards, rows["decks"].to_numpy() * is_own).astype(np.float32),
    )


def _without_basics(matrix: csr_array, cards: pl.DataFrame) -> csr_array:
    kept = csr_array(
        matrix.astype(np.float32) @ diags_array(~cards["is_basic"].to_numpy(), dtype=np.float32)
    )
    kept.eliminate_zeros()
    return kept
