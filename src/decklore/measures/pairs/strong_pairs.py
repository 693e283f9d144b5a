"""Find the pairs that are worth showing, in stored decks and EDHREC's counts alike."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from decklore.measures.bitsets import pair_counts
from decklore.measures.matrix import (
    DeckMatrix,
    Float32Array,
    Float64Array,
    Ints,
    allowing_weights,
    count_cards,
    day_numbers,
    identity_masks,
    true_cells,
)
from decklore.measures.pairs.influence import InfluenceSettings, frequent_cards, influence
from decklore.measures.weighted_decks import WeightedDecks, balanced_weights, rests_on


@dataclass(frozen=True)
class PairSettings:
    """Which pairs count as strong, and which of those become edges of the graph."""

    min_share: float = 0.015
    """A card is paired only if this share of the decks whose colours allow it play it."""
    neighbours: int = 5
    """The graph joins two cards if their pair is among this many strongest of both."""
    min_edge_lift: float = 2.5
    """A pair with a lower lift is no edge. Such pairs are mostly two staples."""
    standard_errors: float = 2
    """A pair's strength starts this many standard errors below its influence."""
    most_decks: int = 20_000
    """Past this many stored decks, those of the most played commanders are sampled."""
    most_periods: int = 12
    """To allow for release dates, the stored decks are split into at most this many periods."""
    least_period_decks: int = 25
    """There are fewer periods if one would otherwise have fewer decks than this."""


SETTINGS = PairSettings()

_DECKS_AT_ONCE = 2_000


class StrongPairs(NamedTuple):
    """The strong pairs of some decks, and how common their cards are."""

    pairs: pl.DataFrame
    """The rows of `strong_pairs`, strongest first."""
    shares: pl.DataFrame
    """`card_id`, and each frequent card's `share` of the evidence whose colours allow it."""


def strong_pairs(
    decks: DeckMatrix,
    fractional: pl.DataFrame | None,
    cards: pl.DataFrame,
    settings: PairSettings = SETTINGS,
) -> StrongPairs:
    """Find the pairs whose strength is above 1 in some stored and `fractional` decks.

    Strength is a lower bound of influence, less what dates, colours and precons explain of it. A
    card does not count where it is the commander, since everything in a deck goes with that.
    """
    evidence = WeightedDecks.of(_sample(decks, settings.most_decks), fractional)
    weights = balanced_weights(evidence.rows)
    shares = _shares(evidence, weights, cards)
    card_weights = evidence.card_weights() * ~cards["is_basic"].to_numpy()
    card_ids = frequent_cards(shares, card_weights, InfluenceSettings(settings.min_share))
    picks = evidence.picks[:, card_ids]
    meetings, influences = _influence(evidence.picks, weights, card_ids)
    a, b = true_cells(np.triu(influences > 1))
    meetings, influences = meetings[a, b], influences[a, b]

    # A row stands for `evidence.weights` decks, each of which holds a pair or does not.
    variance = _meetings(picks, picks, weights**2 / evidence.weights)[a, b]
    bound = influences * (1 - settings.standard_errors * np.sqrt(variance) / meetings)
    overall = _expected_meetings(picks, weights, np.zeros(len(evidence), np.int64))[a, b]
    periods = _periods(evidence, settings)
    # Two cards of one new set meet often merely because only recent decks can play either.
    discount = overall / np.maximum(_expected_meetings(picks, weights, periods)[a, b], overall)
    lift = edge_lift = meetings / overall
    if evidence.rows["identity"].n_unique() > 1:
        # And two red cards because only red decks can. Influence allows for a part of that, so a
        # further discount would count it twice: the lift among like decks is a ceiling instead.
        masks = identity_masks(evidence.rows["identity"]).astype(np.int64)
        edge_lift = meetings / _expected_meetings(picks, weights, masks)[a, b]
        discount *= np.minimum(edge_lift / influences, 1)
    from_precons = weights * (1 - evidence.weights) * ~evidence.from_edhrec
    discount *= 1 - _meetings(picks, picks, from_precons)[a, b] / meetings

    is_land = cards["is_land"].to_numpy()[card_ids]
    ranked = (
        pl.DataFrame(
            {
                "card_a_id": card_ids[a].astype(np.int32),
                "card_b_id": card_ids[b].astype(np.int32),
                "influence": influences,
                "lift": lift,
                "strength": bound * discount,
                "is_land_pair": is_land[a] & is_land[b],
                "is_lifted": edge_lift >= settings.min_edge_lift,
            }
        )
        .with_columns(pl.col("influence", "lift", "strength").cast(pl.Float64).round(4))
        .filter(pl.col("strength") > 1)
        .sort("strength", "card_a_id", "card_b_id", descending=[True, False, False])
    )
    pairs = ranked.select("card_a_id", "card_b_id").to_numpy()
    together = pair_counts(decks.plays, pairs)
    ranked = ranked.with_columns(
        rests_on(together, evidence.are_counted(pairs)),
        together=together.astype(np.int32),
        in_graph=_is_mutually_strongest(ranked, settings.neighbours),
    )
    frequent = pl.DataFrame({"card_id": card_ids, "share": shares[card_ids].clip(max=1).round(5)})
    return StrongPairs(ranked.drop("is_lifted"), frequent)


def _sample(decks: DeckMatrix, most: int) -> DeckMatrix:
    """Take decks from each commander in turn, so that rarely played ones lose none."""
    if len(decks) <= most:
        return decks
    order = np.random.default_rng(0).permutation(len(decks))
    turns = decks.decks[order].select(pl.int_range(pl.len()).over("commander")).to_series()
    return decks.take(np.sort(order[np.argsort(turns.to_numpy(), kind="stable")[:most]]))


def _shares(evidence: WeightedDecks, weights: Float64Array, cards: pl.DataFrame) -> Float64Array:
    """Return each card's share of the decks whose colours allow it."""
    deck_masks = identity_masks(evidence.rows["identity"])
    allowing = allowing_weights(deck_masks, weights)[identity_masks(cards["identity"])]
    played = weights @ evidence.picks
    return np.asarray(np.divide(played, allowing, out=np.zeros(len(played)), where=allowing > 0))


def _influence(
    picks: csr_array, weights: Float64Array, card_ids: Ints
) -> tuple[Float32Array, Float32Array]:
    """Return two matrices over `card_ids`: the weight of the decks with both, and influence."""
    played = np.flatnonzero(count_cards(picks))
    counts = _meetings(picks[:, played], picks[:, card_ids], weights)
    row_sums = (weights * picks.sum(axis=1)) @ picks - weights @ picks.power(2)
    frequent = np.searchsorted(played, card_ids)
    influences = influence(counts, row_sums[played].astype(np.float32), frequent)
    return counts[frequent], influences


def _meetings(left: csr_array, right: csr_array, weights: Float64Array) -> Float32Array:
    """Return leftᵀ · diag(weights) · right: the weight of the decks that hold each two cards."""
    meetings = np.zeros((left.shape[1], right.shape[1]), np.float32)
    rows = np.flatnonzero(weights)
    for start in range(0, len(rows), _DECKS_AT_ONCE):
        some = rows[start : start + _DECKS_AT_ONCE]
        weighted = diags_array(weights[some].astype(np.float32)) @ left[some]
        meetings += weighted.T @ right[some].toarray()
    return meetings


def _periods(evidence: WeightedDecks, settings: PairSettings) -> Ints:
    """Number each deck's period. Stored decks are split evenly by date, and EDHREC's get 0."""
    is_stored = ~evidence.from_edhrec
    periods = np.zeros(len(evidence), np.int64)
    if is_stored.any():
        days = day_numbers(evidence.rows["as_of"])[is_stored]
        count = int(np.clip(len(days) // settings.least_period_decks, 1, settings.most_periods))
        ends = np.unique(np.quantile(days, np.linspace(0, 1, count + 1)[1:], method="lower"))
        periods[is_stored] = 1 + np.searchsorted(ends, days)
    return periods


def _expected_meetings(picks: csr_array, weights: Float64Array, strata: Ints) -> Float32Array:
    """Return how often each two cards would meet if they were shuffled within each stratum."""
    found, numbers = np.unique(strata, return_inverse=True)
    members = csr_array((weights, (numbers, np.arange(len(strata)))), (len(found), len(strata)))
    scaled = (members @ picks).toarray() / np.sqrt(members.sum(axis=1))[:, None]
    return np.asarray(scaled.T @ scaled, np.float32)


def _is_mutually_strongest(ranked: pl.DataFrame, count: int) -> pl.Series:
    """Return, for each pair, whether it is among the `count` strongest of both of its cards."""
    spells = ranked.with_row_index("pair").filter("is_lifted", ~pl.col("is_land_pair"))
    mutual = (
        spells.unpivot(["card_a_id", "card_b_id"], index="pair", value_name="card_id")
        .filter(pl.col("pair").rank("ordinal").over("card_id") <= count)
        .filter(pl.col("pair").is_duplicated())
    )
    return pl.Series(np.isin(np.arange(ranked.height), mutual["pair"].to_numpy()))
