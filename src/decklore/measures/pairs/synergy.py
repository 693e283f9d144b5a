"""Find each card's best partners. docs/recommendations.md gives the formula and the reasons."""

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
    true_cells,
)
from decklore.measures.weighted_decks import WeightedDecks


@dataclass(frozen=True)
class SynergySettings:
    """Which cards get partners, and the terms of the score that ranks them."""

    min_decks: float = 20
    """A card has partners, and can be one, if the decks that play it weigh this much."""
    partners: int = 20
    """Each card keeps this many partners."""
    fewest_cards: int = 1_500
    """Partial correlations are computed among at least this many cards, if so many are played."""
    most_cards: int = 4_000
    """Partial correlations are computed among at most this many cards, to bound the memory."""
    penalty: float = 100
    """The ridge penalty that is added to the counts of pairs before they are inverted."""
    decks_per_penalty: float = 1_000
    """The penalty is at least the total weight over this, to stay above rounding errors."""
    fewest_together: int = 2
    """A pair needs this many decks if one card's rules feed the other's."""
    enough_together: int = 4
    """Any other pair needs this many decks. A pair that has them is well attested."""
    reserved_places: int = 3
    """A pair in fewer decks ranks below this many of the card's well-attested partners."""
    reserved_margin: float = 0.99
    """Such a pair's score is capped at this part of the lowest of those partners' scores."""
    correlation_smoothing: float = 20
    """This many decks are added to each card's count in a plain correlation."""
    excess_weight: float = 0.025
    """The weight, beside the partial correlation, of the share of meetings beyond chance."""
    decks_for_half_trust: float = 2
    """The score of a pair that is in this many decks is halved."""
    one_feeds: float = 3.0
    """The score is multiplied by this if one card causes an event that the other uses."""
    both_feed: float = 4.0
    """The score is multiplied by this too if each card does so for the other."""
    twin_discount: float = 0.6
    """The score loses this part of itself, times the pair's similarity as substitutes."""
    same_release: float = 0.5
    """The score is multiplied by this if both cards came out on the same day."""
    with_a_land: float = 0.4
    """The score is multiplied by this if either card is a land."""


SETTINGS = SynergySettings()

_CARDS_AT_ONCE = 64
_SCHEMA = pl.Schema(
    {"card_id": pl.Int64, "other_id": pl.Int64, "score": pl.Float64, "together": pl.Float64}
)


class _ColourCounts(NamedTuple):
    """Deck weights with a row for each colour identity, over the decks whose colours include it."""

    played: Float32Array
    """The weight of those decks that play each card."""
    totals: Float32Array
    """The weight of all those decks."""


@dataclass(frozen=True)
class _Block:
    """A part of the card-by-card matrix, with `cards` as its rows and `others` as its columns."""

    cards: Ints
    others: Ints
    together: Float32Array
    """The weight of the decks that hold both."""
    partial: Float32Array | None
    """The partial correlations, or None for cards that were left out of the inverse."""


def synergies(
    evidence: WeightedDecks, cards: pl.DataFrame, mechanics: Mechanics, similar: pl.DataFrame
) -> pl.DataFrame:
    """Find the best partners of each card whose decks weigh `min_decks` or more.

    The columns are `card_id`, `other_id`, `score`, `rank`, `relation` and `is_counted`, which says
    whether EDHREC's counts have the pair.
    """
    plays = csr_array(evidence.picks + evidence.leads)
    counts = _counts_by_colours(evidence, plays)
    card_weights = counts.played[0] * ~cards["is_basic"].to_numpy()
    is_listed = card_weights >= SETTINGS.min_decks
    size = np.clip(is_listed.sum(), SETTINGS.fewest_cards, SETTINGS.most_cards)
    vocabulary = most_played(card_weights, SETTINGS.fewest_together, int(size))
    # With each row scaled by the root of its weight, a plain product is a weighted count.
    scaled = csr_array(diags_array(np.sqrt(evidence.weights).astype(np.float32)) @ plays)
    scorer = _PairScorer(counts, cards, mechanics, similar, is_listed)
    # In single precision the penalty must stay above the rounding of the largest counts.
    penalty = max(SETTINGS.penalty, evidence.weights.sum() / SETTINGS.decks_per_penalty)
    blocks = _core_blocks(scaled, vocabulary, penalty), _tail_blocks(scaled, is_listed, vocabulary)
    found = pl.concat(
        [pl.DataFrame(schema=_SCHEMA), *(scorer.best(block) for part in blocks for block in part)]
    )
    # A score is the same both ways, and this is how a common card comes by its rare partners.
    mirrored = found.rename({"card_id": "other_id", "other_id": "card_id"}).select(found.columns)
    both = pl.concat([found, mirrored]).unique(["card_id", "other_id"], keep="first")
    ranked = _ranked(both)
    pairs = ranked.select("card_id", "other_id").to_numpy()
    return ranked.with_columns(
        relation=pl.Series(["partners", "twins"]).gather(scorer.are_twins(*pairs.T).astype(int)),
        is_counted=evidence.are_counted(pairs),
    )


def _core_blocks(scaled: csr_array, vocabulary: Ints, penalty: float) -> Iterator[_Block]:
    """Yield the blocks of the most played cards, with their partial correlations."""
    together = gram(scaled[:, vocabulary])
    inverse = ridge_inverse(together.copy(), penalty)
    scales = inverse.diagonal() ** -0.5
    for start in range(0, len(vocabulary), _CARDS_AT_ONCE):
        rows = slice(start, start + _CARDS_AT_ONCE)
        partial = -inverse[rows] * scales * scales[rows, None]
        yield _Block(vocabulary[rows], vocabulary, together[rows], partial)


def _tail_blocks(scaled: csr_array, is_listed: Flags, vocabulary: Ints) -> Iterator[_Block]:
    """Yield the blocks of the cards that a large corpus has no room for in the inverse."""
    listed = np.flatnonzero(is_listed)
    tail = np.setdiff1d(listed, vocabulary)
    holders = csr_array(scaled[:, tail].T)
    for start in range(0, len(tail), _CARDS_AT_ONCE):
        rows = slice(start, start + _CARDS_AT_ONCE)
        used = np.unique(holders[rows].indices)
        together = holders[rows][:, used] @ scaled[used]
        yield _Block(tail[rows], listed, together.toarray()[:, listed], None)


class _PairScorer:
    """Scores pairs from how often they meet and from what the two cards' rules say."""

    def __init__(
        self,
        counts: _ColourCounts,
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
        """Return the best-scoring partners of each card in the block's rows."""
        is_candidate = block.together >= SETTINGS.fewest_together
        is_candidate &= self._is_listed[block.cards, None] & self._is_listed[block.others]
        # Two or three decks are a coincidence, unless the cards' rules give a reason.
        a, b, feeds = block.cards[:, None], block.others, self._mechanics.feeds
        is_candidate &= (block.together >= SETTINGS.enough_together) | feeds(a, b) | feeds(b, a)
        rows, columns = true_cells(is_candidate & (a != b))
        a, b = block.cards[rows], block.others[columns]
        weighted = block.together[rows, columns]

        colours = self._identity[a] | self._identity[b]
        with_a, with_b = self._counts[colours, a], self._counts[colours, b]
        expected = with_a * with_b / self._totals[colours]
        if block.partial is None:
            # Other cards explain away most of a weak correlation, and little of a strong one.
            added = SETTINGS.correlation_smoothing
            plain = (weighted - expected) / np.sqrt((with_a + added) * (with_b + added))
            partial = plain * np.abs(plain)
        else:
            partial = block.partial[rows, columns]
        excess = 1 - (expected + 1) / (weighted + 1)
        seen = (np.maximum(partial, 0) + SETTINGS.excess_weight * excess) * (excess > 0)
        trust = weighted / (weighted + SETTINGS.decks_for_half_trust)
        likeness = self._likeness[block.cards].toarray()[rows, b]

        scores = np.zeros(block.together.shape, np.float32)
        scores[rows, columns] = seen * trust * self._rules_factor(a, b, likeness)
        kept = min(SETTINGS.partners, len(block.others))
        # Most scores are 0, and so many ties make `np.partition` ten times as slow as sorting.
        least = np.sort(scores, axis=1)[:, [-kept]]
        rows, columns = true_cells((scores >= least) & (scores > 0))
        found = block.cards[rows], block.others[columns], scores[rows, columns]
        return pl.DataFrame([*found, block.together[rows, columns]], _SCHEMA, orient="col")

    def are_twins(self, a: Ints, b: Ints) -> Flags:
        """Return, for each pair, whether the cards do the same job instead of working together."""
        if not len(a):
            return np.zeros(0, bool)
        return np.asarray((self._likeness[a, b] >= SAME_JOB) & ~self._mechanics.are_mirrors(a, b))

    def _rules_factor(self, a: Ints, b: Ints, likeness: Float32Array) -> Float64Array:
        """Return each score's factor: up if one card feeds the other, down for other causes."""
        forth, back = self._mechanics.feeds(a, b), self._mechanics.feeds(b, a)
        return np.asarray(
            np.where(forth | back, SETTINGS.one_feeds, 1)
            * np.where(forth & back, SETTINGS.both_feed, 1)
            * (1 - SETTINGS.twin_discount * likeness * ~self._mechanics.are_mirrors(a, b))
            * np.where(self._released[a] == self._released[b], SETTINGS.same_release, 1)
            * np.where(self._is_land[a] | self._is_land[b], SETTINGS.with_a_land, 1)
        )


def _counts_by_colours(evidence: WeightedDecks, plays: csr_array) -> _ColourCounts:
    masks = identity_masks(evidence.rows["identity"])
    allowing = (np.arange(len(IDENTITIES))[:, None] & ~masks == 0) * evidence.weights
    allowing = allowing.astype(np.float32)
    return _ColourCounts(allowing @ plays, allowing.sum(axis=1))


def _ranked(pairs: pl.DataFrame) -> pl.DataFrame:
    """Rank each card's partners. A pair in few decks stays below the best well-attested ones."""
    score, is_attested = pl.col("score"), pl.col("together") >= SETTINGS.enough_together
    reserved = score.filter(is_attested).top_k(SETTINGS.reserved_places).min().over("card_id")
    ceiling = (SETTINGS.reserved_margin * reserved).fill_null(0)
    capped = pl.when(is_attested).then(score).otherwise(pl.min_horizontal(score, ceiling))
    return (
        pairs.with_columns(score=capped.round(5), uncapped=score)
        .filter(score > 0)
        .sort("card_id", "score", "uncapped", "other_id", descending=[False, True, True, False])
        .drop("uncapped", "together")
        .with_columns(rank=pl.int_range(1, pl.len() + 1).over("card_id"))
        .filter(pl.col("rank") <= SETTINGS.partners)
    )
