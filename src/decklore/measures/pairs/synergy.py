"""Each card's best partners. docs/recommendations.md gives the formula and the reasons."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from decklore.cards.text.mechanics import Mechanics
from decklore.colours import IDENTITIES
from decklore.measures import SAME_JOB
from decklore.measures.ease import gram, most_played, ridge_inverse
from decklore.measures.matrix import (
    Flags,
    Float32Array,
    Float64Array,
    Ints,
    day_numbers,
    identity_masks,
)
from decklore.measures.weighted_decks import WeightedDecks

MIN_DECKS = 20

_PARTNERS = 20
_FEWEST_CARDS, _MOST_CARDS = 1_500, 4_000
_PENALTY = 100
_FEWEST_TOGETHER, _ENOUGH_TOGETHER = 2, 4
_RESERVED_PLACES = 3
_CARDS_AT_ONCE = 256
_SCHEMA = pl.Schema(
    {"card_id": pl.Int64, "other_id": pl.Int64, "score": pl.Float64, "together": pl.Float64}
)
_EXCESS_WEIGHT = 0.025
_DECKS_FOR_HALF_TRUST = 2
_ONE_FEEDS, _BOTH_FEED = 3.0, 4.0
_TWIN_DISCOUNT, _SAME_RELEASE, _WITH_A_LAND = 0.6, 0.5, 0.4


class _Counts(NamedTuple):
    """A row for each colour identity, over the decks whose colours allow it."""

    played: Float32Array
    """The weight of those that play each card."""
    totals: Float32Array


@dataclass(frozen=True)
class _Block:
    """Some cards (rows) against some others (columns)."""

    cards: Ints
    others: Ints
    together: Float32Array
    """The weight of the decks that hold both."""
    partial: Float32Array | None


def synergies(
    evidence: WeightedDecks, cards: pl.DataFrame, mechanics: Mechanics, similar: pl.DataFrame
) -> pl.DataFrame:
    """Find the best partners of each card whose decks weigh `MIN_DECKS` or more.

    The columns are `card_id`, `other_id`, `score`, `rank`, `relation` and `is_counted`, which says
    whether EDHREC's counts have the pair.
    """
    plays = csr_array(evidence.picks + evidence.leads)
    counts = _counts_by_colours(evidence, plays)
    card_weights = counts.played[0] * ~cards["is_basic"].to_numpy()
    is_listed = card_weights >= MIN_DECKS
    size = np.clip(is_listed.sum(), _FEWEST_CARDS, _MOST_CARDS)
    vocabulary = most_played(card_weights, _FEWEST_TOGETHER, int(size))
    # With each row scaled by the root of its weight, a plain product is a weighted count.
    scaled = csr_array(diags_array(np.sqrt(evidence.weights).astype(np.float32)) @ plays)
    judge = _Judge(counts, cards, mechanics, similar, is_listed)
    # In single precision the penalty must stay above the rounding of the largest counts.
    penalty = max(_PENALTY, evidence.weights.sum() / 1_000)
    blocks = _core_blocks(scaled, vocabulary, penalty), _tail_blocks(scaled, is_listed, vocabulary)
    found = pl.concat(
        [pl.DataFrame(schema=_SCHEMA), *(judge.best(block) for part in blocks for block in part)]
    )
    # A score is the same both ways, and this is how a common card comes by its rare partners.
    mirrored = found.rename({"card_id": "other_id", "other_id": "card_id"}).select(found.columns)
    both = pl.concat([found, mirrored]).unique(["card_id", "other_id"], keep="first")
    ranked = _ranked(both)
    pairs = ranked.select("card_id", "other_id").to_numpy()
    return ranked.with_columns(
        relation=pl.Series(["partners", "twins"]).gather(judge.are_twins(*pairs.T).astype(int)),
        is_counted=evidence.are_counted(pairs),
    )


def _core_blocks(scaled: csr_array, vocabulary: Ints, penalty: float) -> Iterator[_Block]:
    together = gram(scaled[:, vocabulary])
    inverse = ridge_inverse(together.copy(), penalty)
    scales = inverse.diagonal() ** -0.5
    for start in range(0, len(vocabulary), _CARDS_AT_ONCE):
        rows = slice(start, start + _CARDS_AT_ONCE)
        partial = -inverse[rows] * scales * scales[rows, None]
        yield _Block(vocabulary[rows], vocabulary, together[rows], partial)


def _tail_blocks(scaled: csr_array, is_listed: Flags, vocabulary: Ints) -> Iterator[_Block]:
    """The cards that a large corpus has no room for in the inverse."""
    listed = np.flatnonzero(is_listed)
    tail = np.setdiff1d(listed, vocabulary)
    holders = csr_array(scaled[:, tail].T)
    for start in range(0, len(tail), _CARDS_AT_ONCE):
        rows = slice(start, start + _CARDS_AT_ONCE)
        used = np.unique(holders[rows].indices)
        together = holders[rows][:, used] @ scaled[used]
        yield _Block(tail[rows], listed, together.toarray()[:, listed], None)


class _Judge:
    def __init__(
        self,
        counts: _Counts,
        cards: pl.DataFrame,
        mechanics: Mechanics,
        similar: pl.DataFrame,
        is_listed: Flags,
    ) -> None:
        self._mechanics, self._is_listed = mechanics, is_listed
        self._identity = identity_masks(cards["identity"])
        self._released = day_numbers(cards["released"])
        self._is_land = cards["is_land"].to_numpy()
        self._counts, self._totals = counts
        pairs = similar["card_id"].to_numpy(), similar["other_id"].to_numpy()
        likeness = csr_array((similar["score"].to_numpy(), pairs), shape=(cards.height,) * 2)
        self._likeness = likeness.maximum(likeness.T).astype(np.float32)

    def best(self, block: _Block) -> pl.DataFrame:
        is_open = block.together >= _FEWEST_TOGETHER
        is_open &= self._is_listed[block.cards, None] & self._is_listed[block.others]
        # Two or three decks are a coincidence, unless the cards' rules give a reason.
        a, b, feeds = block.cards[:, None], block.others, self._mechanics.feeds
        is_open &= (block.together >= _ENOUGH_TOGETHER) | feeds(a, b) | feeds(b, a)
        rows, columns = np.nonzero(is_open & (a != b))
        a, b = block.cards[rows], block.others[columns]
        weighted = block.together[rows, columns]

        colours = self._identity[a] | self._identity[b]
        with_a, with_b = self._counts[colours, a], self._counts[colours, b]
        expected = with_a * with_b / self._totals[colours]
        if block.partial is None:
            # Other cards explain away most of a weak correlation, and little of a strong one.
            plain = (weighted - expected) / np.sqrt((with_a + 20) * (with_b + 20))
            partial = plain * np.abs(plain)
        else:
            partial = block.partial[rows, columns]
        excess = 1 - (expected + 1) / (weighted + 1)
        seen = (np.maximum(partial, 0) + _EXCESS_WEIGHT * excess) * (excess > 0)
        trust = weighted / (weighted + _DECKS_FOR_HALF_TRUST)
        likeness = self._likeness[block.cards].toarray()[rows, b]

        scores = np.zeros(block.together.shape, np.float32)
        scores[rows, columns] = seen * trust * self._plausibility(a, b, likeness)
        kept = min(_PARTNERS, len(block.others))
        least = np.partition(scores, -kept, axis=1)[:, [-kept]]
        rows, columns = np.nonzero((scores >= least) & (scores > 0))
        found = block.cards[rows], block.others[columns], scores[rows, columns]
        return pl.DataFrame([*found, block.together[rows, columns]], _SCHEMA, orient="col")

    def are_twins(self, a: Ints, b: Ints) -> Flags:
        if not len(a):
            return np.zeros(0, bool)
        return np.asarray((self._likeness[a, b] >= SAME_JOB) & ~self._mechanics.are_mirrors(a, b))

    def _plausibility(self, a: Ints, b: Ints, likeness: Float32Array) -> Float64Array:
        """What the cards themselves say: up if they feed each other, down for duller reasons."""
        forth, back = self._mechanics.feeds(a, b), self._mechanics.feeds(b, a)
        return np.asarray(
            np.where(forth | back, _ONE_FEEDS, 1)
            * np.where(forth & back, _BOTH_FEED, 1)
            * (1 - _TWIN_DISCOUNT * likeness * ~self._mechanics.are_mirrors(a, b))
            * np.where(self._released[a] == self._released[b], _SAME_RELEASE, 1)
            * np.where(self._is_land[a] | self._is_land[b], _WITH_A_LAND, 1)
        )


def _counts_by_colours(evidence: WeightedDecks, plays: csr_array) -> _Counts:
    masks = identity_masks(evidence.rows["identity"])
    allowing = (np.arange(len(IDENTITIES))[:, None] & ~masks == 0) * evidence.weights
    allowing = allowing.astype(np.float32)
    return _Counts(allowing @ plays, allowing.sum(axis=1))


def _ranked(pairs: pl.DataFrame) -> pl.DataFrame:
    """A pair seen in three decks or fewer is held below the card's best well-attested ones."""
    score, is_sure = pl.col("score"), pl.col("together") >= _ENOUGH_TOGETHER
    ceiling = 0.99 * score.filter(is_sure).top_k(_RESERVED_PLACES).min().over("card_id")
    held = pl.when(is_sure).then(score).otherwise(pl.min_horizontal(score, ceiling.fill_null(0)))
    return (
        pairs.with_columns(score=held.round(5), unheld=score)
        .filter(score > 0)
        .sort("card_id", "score", "unheld", "other_id", descending=[False, True, True, False])
        .drop("unheld", "together")
        .with_columns(rank=pl.int_range(1, pl.len() + 1).over("card_id"))
        .filter(pl.col("rank") <= _PARTNERS)
    )
