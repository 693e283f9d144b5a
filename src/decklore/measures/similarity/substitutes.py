"""Find the cards that do the same job. docs/substitutes.md gives the formula and the reasons."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from decklore.measures.ease import most_played
from decklore.measures.matrix import (
    DeckMatrix,
    Float32Array,
    Float64Array,
    Ints,
    legal_cards,
)
from decklore.measures.similarity.card_text import CardText
from decklore.measures.similarity.card_vectors import unit
from decklore.measures.similarity.likeness import (
    LEAST_LAND_SCORE,
    LEAST_SPELL_SCORE,
    final_scores,
    pack_entries,
)


@dataclass(frozen=True)
class SimilarityWeights:
    """The weight of each kind of similarity in the score. The weights add up to 1.

    Those from `contained` to `cost` count only as far as the substitute does the card's jobs.
    """

    jobs: float
    """The weight of the functions that both cards have, such as removal or ramp."""
    gist: float
    """The weight of the phrases that they share in `CardText.gist`."""
    wording: float
    """The weight of the phrases that they share in `CardText.wording`."""
    outline: float
    """The weight of the phrases that they share in `CardText.outline`."""
    contained: float
    """The weight of one card's wording being contained in the other's."""
    card_vectors: float
    """The weight of the cosine of their card vectors."""
    colours: float
    """The weight of shared colours, which for a land are those that it makes."""
    types: float
    """The weight of shared card types, which for a land are its basic land types."""
    cost: float
    """The weight of a similar mana value, or for lands of both or neither entering tapped."""
    popularity: float
    """The weight of how often the substitute is played."""
    power: float
    """The exponent applied to the weighted sum. It changes the scale, not the ranking."""


@dataclass(frozen=True)
class SubstituteSettings:
    """Which cards may be offered as substitutes, and how their phrases are compared."""

    spells: SimilarityWeights = SimilarityWeights(
        jobs=0.13, gist=0.23, wording=0.27, outline=0.09, popularity=0.01, power=0.5,
        contained=0.05, card_vectors=0.09, colours=0.05, types=0.03, cost=0.05,
    )  # fmt: skip
    lands: SimilarityWeights = SimilarityWeights(
        jobs=0.12, gist=0.01, wording=0.16, outline=0.02, popularity=0.03, power=0.8,
        contained=0.21, card_vectors=0.04, colours=0.27, types=0.04, cost=0.10,
    )  # fmt: skip
    kept: int = 20
    """Each card keeps this many substitutes in `similar_cards`."""
    least_rare_score: float = 0.4
    """A card that is not well played itself keeps no lower scores, which would triple the table."""
    most_mana_value: int = 8
    """Higher mana values count as this one when costs are compared."""
    well_played_decks: int = 20
    """A card in this many decks may be offered as a substitute."""
    fewest_answers: int = 1_500
    """If fewer cards than this are in so many decks, the next most played are offered too."""
    most_answers: int = 8_000
    """At most this many of the most played cards may be offered."""
    enough_decks: int = 10_000
    """If `commander` has fewer stored decks than this, EDHREC's rates stand in for the rest."""
    everyday_holders: int = 1_000
    """A phrase on more cards is ignored, as it would cost much time and change little."""
    sharpness: int = 2
    """A phrase's weight is its rarity to this power."""
    asked_share: float = 0.65
    """Above 0.5, it matters more that a substitute does all the card does than nothing else."""


SETTINGS = SubstituteSettings()

_CARDS_AT_ONCE = 96
_NOTHING = 1e-6
"""The size given to an empty set of phrases, so that any card covers one that has no jobs."""
_TYPES = (
    "Creature", "Instant", "Sorcery", "Artifact", "Enchantment", "Planeswalker",
    "Plains", "Island", "Swamp", "Mountain", "Forest",
)  # fmt: skip
_SCHEMA = pl.Schema(
    {"format": pl.String, "card_id": pl.Int32, "other_id": pl.Int32, "score": pl.Float64}
)
_ANSWER_SCHEMA = pl.Schema(
    {"format": pl.String, "card_id": pl.Int32, "position": pl.Int32, "bonus": pl.Float32}
)
_LIKENESS_SCHEMA = pl.Schema({"card_id": pl.Int32, "power": pl.Float64, "entries": pl.Binary})


def play_counts(by_format: Mapping[str, DeckMatrix], edhrec: csr_array) -> dict[str, Float64Array]:
    """Count each card's decks in each format. `edhrec` holds EDHREC's rates by commander."""
    counts = {format: decks.card_counts().astype(float) for format, decks in by_format.items()}
    if edhrec.shape[0]:
        lacking = SETTINGS.enough_decks - len(by_format.get("commander", ()))
        counts["commander"] = counts.get("commander", 0) + max(lacking, 0) * edhrec.mean(axis=0)
    return counts


class Comparison(NamedTuple):
    """The rows of the tables that say which cards are alike."""

    similar: pl.DataFrame
    """Each card's best substitutes: `format`, `card_id`, `other_id`, `score` and `rank`."""
    likeness: pl.DataFrame
    """The rows of `internal.likeness`."""
    answers: pl.DataFrame
    """The rows of `internal.substitute_answers`."""


def compare_cards(
    counts: Mapping[str, Float64Array], cards: pl.DataFrame, text: CardText, vectors: Float32Array
) -> Comparison:
    """Score every card against the cards that each format plays enough to offer."""
    is_land, is_basic = cards["is_land"].to_numpy(), cards["is_basic"].to_numpy()
    is_legal = {format: legal_cards(cards, format) for format in counts}
    answers = {f: _well_played(counts[f] * (is_legal[f] & ~is_basic)) for f in counts}
    every_answer = np.unique(np.concatenate([np.zeros(0, int), *answers.values()]))
    parts, offers = [pl.DataFrame(schema=_SCHEMA)], [pl.DataFrame(schema=_ANSWER_SCHEMA)]
    long_lists: list[tuple[int, float, bytes]] = []
    for is_kind, weights, least_score in (
        (~is_land, SETTINGS.spells, LEAST_SPELL_SCORE),
        (is_land, SETTINGS.lands, LEAST_LAND_SCORE),
    ):
        ids = np.flatnonzero(is_kind)
        others = {f: some[is_kind[some]] for f, some in answers.items() if is_kind[some].any()}
        if not others:
            continue
        # The cards are the same in every format, so they are compared once for all.
        positions = np.flatnonzero(is_kind[every_answer])
        columns = every_answer[positions]
        lists = {f: _Shortlists(some, columns, counts[f], weights) for f, some in others.items()}
        floors = np.where(np.isin(ids, columns), least_score, SETTINGS.least_rare_score)
        # Below this, not even the most played card would reach the floor.
        least_likeness = floors ** (1 / weights.power) - weights.popularity
        packed: list[bytes] = []
        for scores in likeness(ids, columns, cards, text, vectors, weights):
            for each in lists.values():
                each.add(scores)
            rows = slice(len(packed), len(packed) + len(scores))
            packed += pack_entries(positions, scores, least_likeness[rows])
        long_lists += zip(ids.tolist(), repeat(weights.power), packed)
        for format, each in lists.items():
            is_asked = is_legal[format] | (counts[format] > 0)
            parts.append(each.rows(format, ids).filter(is_asked[ids].repeat(each.kept)))
            offers.append(each.answers(format, positions))
    rank = pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over("format", "card_id")
    return Comparison(
        pl.concat(parts).filter(pl.col("score") > 0).with_columns(rank=rank),
        pl.DataFrame(sorted(long_lists), _LIKENESS_SCHEMA, orient="row"),
        pl.concat(offers),
    )


def likeness(
    ids: Ints,
    others: Ints,
    cards: pl.DataFrame,
    text: CardText,
    vectors: Float32Array,
    weights: SimilarityWeights,
) -> Iterator[Float32Array]:
    """Yield the scores of `ids` against `others`, some rows at a time.

    The popularity bonus and the exponent are not yet applied.
    """
    jobs = _Overlap(text.functions, ids, others, most_holders=cards.height, sharpness=1)
    gist, wording, outline = (
        _Overlap(phrases, ids, others, SETTINGS.everyday_holders, SETTINGS.sharpness)
        for phrases in (text.gist, text.wording, text.outline)
    )
    mine, theirs = _traits(cards, text, vectors, weights)
    theirs = theirs[others].T.copy()
    for start in range(0, len(ids), _CARDS_AT_ONCE):
        rows = slice(start, start + _CARDS_AT_ONCE)
        same_jobs, same_words = jobs.shared(rows), wording.shared(rows)
        scores = same_words / np.minimum(wording.sizes[rows, None], wording.other_sizes)
        scores *= weights.contained * scores
        scores += mine[ids[rows]] @ theirs
        scores *= (same_jobs + _NOTHING) / jobs.sizes[rows, None]
        scores += jobs.scaled(same_jobs, rows, weights.jobs)
        scores += wording.scaled(same_words, rows, weights.wording)
        scores += gist.scaled(gist.shared(rows), rows, weights.gist)
        scores += outline.scaled(outline.shared(rows), rows, weights.outline)
        scores[ids[rows, None] == others] = -1
        yield scores


class _Overlap:
    """Measures the phrases that the cards `ids` share with `others`, weighted by rarity."""

    def __init__(
        self, phrases: csr_array, ids: Ints, others: Ints, most_holders: int, sharpness: int
    ) -> None:
        mine = phrases[ids]
        holders = np.bincount(mine.indices, minlength=mine.shape[1])
        rarity = np.log1p(len(ids) / (holders + 1), dtype=np.float32) ** sharpness
        rarity *= holders <= most_holders
        self._mine, self._theirs = mine, csr_array((phrases[others] @ diags_array(rarity)).T)
        self._theirs.eliminate_zeros()
        sizes = phrases.power(2) @ rarity + _NOTHING
        self.sizes, self.other_sizes = sizes[ids], sizes[others]
        self._scales = self.sizes**-SETTINGS.asked_share
        self._other_scales = self.other_sizes ** (SETTINGS.asked_share - 1)

    def shared(self, rows: slice) -> Float32Array:
        return np.asarray((self._mine[rows] @ self._theirs).toarray())

    def scaled(self, shared: Float32Array, rows: slice, weight: float) -> Float32Array:
        """Normalise `shared` in place to run from 0 to `weight`, like a cosine.

        The size of the card asked about counts for more than that of its substitute.
        """
        shared *= weight * self._scales[rows, None]
        shared *= self._other_scales
        return shared


def _traits(
    cards: pl.DataFrame, text: CardText, vectors: Float32Array, weights: SimilarityWeights
) -> tuple[Float32Array, Float32Array]:
    """Return two matrices whose product is the similarity in vectors, colours, types and cost."""
    land = pl.when("is_land")
    colours = land.then("produces").otherwise("identity").str.replace_all("C", "")
    types = land.then("subtypes").otherwise("types").list.join(" ")
    sets = cards.select(colours=colours, types=types)
    by_colour = _one_of(sets["colours"], "WUBRG")
    by_type = _one_of(sets["types"], _TYPES)
    costs = np.where(
        cards["is_land"],
        text.enters_tapped,
        cards["mana_value"].clip(0, SETTINGS.most_mana_value),
    )
    steps = np.arange(SETTINGS.most_mana_value + 1) + 1
    closeness = np.minimum.outer(steps, steps) / np.maximum.outer(steps, steps)
    by_cost = np.eye(len(steps))[costs.astype(int)]
    directions = unit(vectors.astype(np.float32))
    mine = [
        weights.card_vectors * directions,
        weights.colours * by_colour,
        weights.types * by_type,
        weights.cost * by_cost @ closeness,
    ]
    theirs = [directions, by_colour, by_type, by_cost]
    return np.hstack(mine, dtype=np.float32), np.hstack(theirs, dtype=np.float32)


def _one_of(texts: pl.Series, names: tuple[str, ...] | str) -> Float32Array:
    """Return unit vectors that mark which `names` each text holds, or in a last column none."""
    holds = np.column_stack([texts.str.contains(name) for name in names])
    return unit(np.c_[holds, ~holds.any(axis=1)].astype(np.float32))


def _well_played(counts: Float64Array) -> Ints:
    """Return the ids of the cards that are played enough to be offered as substitutes."""
    enough = (counts >= SETTINGS.well_played_decks).sum()
    limit = np.clip(enough, SETTINGS.fewest_answers, SETTINGS.most_answers)
    return most_played(counts, 1, int(limit))


class _Shortlists:
    """Collects one format's best substitutes from successive blocks of scores."""

    def __init__(
        self, answers: Ints, columns: Ints, counts: Float64Array, weights: SimilarityWeights
    ) -> None:
        self._answers, self._places = answers, np.searchsorted(columns, answers)
        log_popularity = np.log1p(counts[answers])
        self._bonus = (weights.popularity * log_popularity / log_popularity.max()).astype(
            np.float32
        )
        self._power, self.kept = weights.power, min(SETTINGS.kept, len(answers))
        self._best: list[tuple[Ints, Float32Array]] = []

    def add(self, scores: Float32Array) -> None:
        scores = scores.take(self._places, axis=1)
        scores += self._bonus
        best = np.argpartition(scores, -self.kept, axis=1)[:, -self.kept :].copy()
        self._best.append((best, np.take_along_axis(scores, best, axis=1)))

    def answers(self, format: str, positions: Ints) -> pl.DataFrame:
        """Return the cards that the format offers. `positions` has a number for each column."""
        rows = {"card_id": self._answers, "position": positions[self._places], "bonus": self._bonus}
        labelled = pl.DataFrame(rows).select(pl.lit(format).alias("format"), pl.all())
        return labelled.cast(_ANSWER_SCHEMA)

    def rows(self, format: str, ids: Ints) -> pl.DataFrame:
        best, scores = map(np.concatenate, zip(*self._best, strict=True))
        order = np.lexsort((best, -scores))
        best, scores = (np.take_along_axis(each, order, axis=1).ravel() for each in (best, scores))
        scores = final_scores(scores, self._power)
        rows = {"card_id": ids.repeat(self.kept), "other_id": self._answers[best], "score": scores}
        return pl.DataFrame(rows).select(pl.lit(format).alias("format"), pl.all()).cast(_SCHEMA)
