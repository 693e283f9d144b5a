"""Which cards do the same job. docs/substitutes.md gives the formula and the reasons."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from decklore.measures.ease import most_played
from decklore.measures.matrix import DeckMatrix, Float32Array, Float64Array, Ints, legal_cards
from decklore.measures.similarity.card_text import CardText
from decklore.measures.similarity.card_vectors import unit


@dataclass(frozen=True)
class Weights:
    """What each kind of likeness adds to the score. Together they come to 1.

    Those from `contained` to `cost` count only as far as the substitute does the card's jobs.
    """

    jobs: float
    gist: float
    wording: float
    outline: float
    contained: float
    """One card's wording is the other's and more."""
    card_vectors: float
    colours: float
    types: float
    cost: float
    """For a land: that both enter tapped, or neither."""
    popularity: float
    power: float
    """Of the weighted sum. It leaves the order alone, and sets where "the same job" falls."""


@dataclass(frozen=True)
class SubstituteSettings:
    spells: Weights = Weights(
        jobs=0.13, gist=0.23, wording=0.27, outline=0.09, popularity=0.01, power=0.5,
        contained=0.05, card_vectors=0.09, colours=0.05, types=0.03, cost=0.05,
    )  # fmt: skip
    lands: Weights = Weights(
        jobs=0.12, gist=0.01, wording=0.16, outline=0.02, popularity=0.03, power=0.8,
        contained=0.21, card_vectors=0.04, colours=0.27, types=0.04, cost=0.10,
    )  # fmt: skip
    kept: int = 20
    well_played_decks: int = 20
    fewest_answers: int = 1_500
    """A small corpus has few well-played cards, and so reaches further down."""
    most_answers: int = 8_000
    enough_decks: int = 10_000
    """EDHREC's counts make up what `commander` lacks of so many decks."""
    everyday_holders: int = 1_000
    """Phrases on more cards would take most of the time and change little."""
    sharpness: int = 2
    """The power of its rarity that a phrase weighs."""
    asked_share: float = 0.65
    """How far doing all that the card does matters more than doing nothing else."""


SETTINGS = SubstituteSettings()

_CARDS_AT_ONCE = 96
_NOTHING = 1e-6
"""The size of no phrases. Any card does all the jobs of one that has none."""
_TYPES = (
    "Creature", "Instant", "Sorcery", "Artifact", "Enchantment", "Planeswalker",
    "Plains", "Island", "Swamp", "Mountain", "Forest",
)  # fmt: skip
_SCHEMA = pl.Schema(
    {"format": pl.String, "card_id": pl.Int32, "other_id": pl.Int32, "score": pl.Float64}
)


def play_counts(by_format: Mapping[str, DeckMatrix], edhrec: csr_array) -> dict[str, Float64Array]:
    """Each format's decks of each card. `edhrec` is its commanders' rates of each card."""
    counts = {format: decks.card_counts().astype(float) for format, decks in by_format.items()}
    if edhrec.shape[0]:
        lacking = SETTINGS.enough_decks - len(by_format.get("commander", ()))
        counts["commander"] = counts.get("commander", 0) + max(lacking, 0) * edhrec.mean(axis=0)
    return counts


def similar_cards(
    counts: Mapping[str, Float64Array], cards: pl.DataFrame, text: CardText, vectors: Float32Array
) -> pl.DataFrame:
    """`format, card_id, other_id, score, rank`: each card's best well-played substitutes."""
    is_land, is_basic = cards["is_land"].to_numpy(), cards["is_basic"].to_numpy()
    is_legal = {format: legal_cards(cards, format) for format in counts}
    answers = {f: _well_played(counts[f] * (is_legal[f] & ~is_basic)) for f in counts}
    parts = [pl.DataFrame(schema=_SCHEMA)]
    for is_kind, weights in ((~is_land, SETTINGS.spells), (is_land, SETTINGS.lands)):
        ids = np.flatnonzero(is_kind)
        others = {f: some[is_kind[some]] for f, some in answers.items() if is_kind[some].any()}
        if not others:
            continue
        # The cards are the same in every format, so they are compared once for all.
        columns = np.unique(np.concatenate(list(others.values())))
        lists = {f: _Shortlists(some, columns, counts[f], weights) for f, some in others.items()}
        for scores in likeness(ids, columns, cards, text, vectors, weights):
            for each in lists.values():
                each.add(scores)
        for format, each in lists.items():
            is_asked = is_legal[format] | (counts[format] > 0)
            parts.append(each.rows(format, ids).filter(is_asked[ids].repeat(each.kept)))
    return (
        pl.concat(parts)
        .filter(pl.col("score") > 0)
        .with_columns(rank=pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over("format", "card_id"))
    )


def likeness(
    ids: Ints,
    others: Ints,
    cards: pl.DataFrame,
    text: CardText,
    vectors: Float32Array,
    weights: Weights,
) -> Iterator[Float32Array]:
    """Some of `ids` at a time against the `others`: the score but for its popularity and power."""
    jobs = _Overlap(text.jobs, ids, others, most_holders=cards.height, sharpness=1)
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
    """What some cards' phrases have in common with those of others, weighted by rarity."""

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
        """From 0 to `weight`, in place: like a cosine, but leaning on the asked card's size."""
        shared *= weight * self._scales[rows, None]
        shared *= self._other_scales
        return shared


def _traits(
    cards: pl.DataFrame, text: CardText, vectors: Float32Array, weights: Weights
) -> tuple[Float32Array, Float32Array]:
    """Two vectors for each card, whose products add up the likeness in all but phrases."""
    land = pl.when("is_land")
    colours = land.then("produces").otherwise("identity").str.replace_all("C", "")
    types = land.then("subtypes").otherwise("types").list.join(" ")
    sets = cards.select(colours=colours, types=types)
    by_colour = _one_of(sets["colours"], "WUBRG")
    by_type = _one_of(sets["types"], _TYPES)
    costs = np.where(cards["is_land"], text.says_enters_tapped, cards["mana_value"].clip(0, 8))
    steps = np.arange(1, 10)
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
    """Unit vectors over the names that each text holds, with a last place for none."""
    holds = np.column_stack([texts.str.contains(name) for name in names])
    return unit(np.c_[holds, ~holds.any(axis=1)].astype(np.float32))


def _well_played(counts: Float64Array) -> Ints:
    enough = (counts >= SETTINGS.well_played_decks).sum()
    limit = np.clip(enough, SETTINGS.fewest_answers, SETTINGS.most_answers)
    return most_played(counts, 1, int(limit))


class _Shortlists:
    """One format's best answers for each row of the scores that it is given."""

    def __init__(
        self, answers: Ints, columns: Ints, counts: Float64Array, weights: Weights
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

    def rows(self, format: str, ids: Ints) -> pl.DataFrame:
        best, scores = map(np.concatenate, zip(*self._best, strict=True))
        order = np.lexsort((best, -scores))
        best, scores = (np.take_along_axis(each, order, axis=1).ravel() for each in (best, scores))
        scores = (scores.clip(0, 1).astype(float) ** self._power).round(4)
        rows = {"card_id": ids.repeat(self.kept), "other_id": self._answers[best], "score": scores}
        return pl.DataFrame(rows).select(pl.lit(format).alias("format"), pl.all()).cast(_SCHEMA)
