"""Which cards do the same job. docs/substitutes.md gives the formula and the reasons."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from decklore.analytics.ease import Singles, most_played
from decklore.analytics.matrix import DeckMatrix, Floats, Ints
from decklore.analytics.profiles import coherence, deck_profiles
from decklore.analytics.roles import card_roles
from decklore.analytics.rules_text import card_phrases

SAME_JOB = 0.6
"""From this score up, one card can usually stand in for the other."""

_KEPT = 20
_WELL_PLAYED_DECKS = 20
_FEWEST_ANSWERS, _MOST_ANSWERS = 1_500, 8_000
_PROFILED_DECKS = 5
_CARDS_AT_ONCE = 128
_SCHEMA = pl.Schema({"card_id": pl.Int32, "other_id": pl.Int32, "score": pl.Float64})


@dataclass(frozen=True)
class _Blend:
    """The weight of each kind of likeness. They add up to 1."""

    covers: float
    covered: float
    decks: float
    traits: dict[str, float]


_SPELLS = _Blend(0.56, 0.18, 0.08, {"colours": 0.04, "cost": 0.04, "types": 0.02, "roles": 0.08})
_LANDS = _Blend(0.22, 0.40, 0.05, {"colours": 0.15, "types": 0.18})


@dataclass(frozen=True)
class CardFeatures:
    """What is printed on the cards, and so the same in every format. Row i is `card_id` i."""

    cards: pl.DataFrame
    phrases: csr_array
    traits: pl.DataFrame
    """Each column holds a set for each card."""

    @classmethod
    def of(cls, cards: pl.DataFrame) -> "CardFeatures":
        land = pl.when("is_land")
        colours = land.then("produces").otherwise("identity")
        # As the set {0, ..., n}, two costs overlap by the ratio of one to the other.
        cost = pl.int_ranges(pl.col("mana_value").clip(0, 8).cast(pl.Int8) + 1)
        spell_types = pl.col("types").list.eval(pl.element().replace("Sorcery", "Instant"))
        traits = cards.select(
            card_roles(cards),
            colours=colours.str.extract_all("[WUBRG]"),
            cost=cost,
            types=land.then("subtypes").otherwise(spell_types),
        )
        return cls(cards, card_phrases(cards), traits)


def similar_cards(decks: DeckMatrix, features: CardFeatures, format: str) -> pl.DataFrame:
    """`card_id, other_id, score, rank`: every card's best substitutes among well-played cards."""
    cards, phrases, counts = features.cards, features.phrases, decks.card_counts()
    legality = cards["duel_legality" if format == "duel" else "commander_legality"]
    is_legal = legality.is_in(["legal", "restricted"]).to_numpy()
    asked = np.flatnonzero(is_legal | (counts > 0))
    answers = _well_played(counts * (is_legal & ~cards["is_basic"].to_numpy()))
    profiles = deck_profiles(decks, answers)

    profiled = counts >= _PROFILED_DECKS
    holders = phrases.sum(axis=0)
    rarity = np.log1p(cards.height / holders)
    spell_weights = rarity * (coherence(phrases[profiled], profiles[profiled]) + 0.003) ** 0.3
    # Everyday words would take most of the time and change nothing.
    spell_weights[holders > max(cards.height / 20, 500)] = 0

    is_land = cards["is_land"].to_numpy()
    parts = [pl.DataFrame(schema=_SCHEMA)]
    for kind, weights, blend in (
        (~is_land, spell_weights, _SPELLS),
        (is_land, np.sqrt(rarity), _LANDS),
    ):
        rows, columns = asked[kind[asked]], answers[kind[answers]]
        for ids, scores in _scores(rows, columns, features, weights, profiles, blend):
            parts.append(_best(ids, columns, scores))
    return pl.concat(parts).with_columns(
        rank=pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over("card_id")
    )


def _well_played(counts: Ints) -> Ints:
    """A small corpus has few cards in 20 decks, and so reaches further down."""
    enough = np.clip((counts >= _WELL_PLAYED_DECKS).sum(), _FEWEST_ANSWERS, _MOST_ANSWERS)
    return most_played(counts, 1, int(enough))


def _scores(
    asked: Ints,
    answers: Ints,
    features: CardFeatures,
    phrase_weights: Floats,
    profiles: Singles,
    blend: _Blend,
) -> Iterator[tuple[Ints, Singles]]:
    """Some of the asked cards at a time, with their scores against every answer."""
    if not len(answers):
        return
    text = features.phrases @ diags_array(phrase_weights.astype(np.float32))
    size = text.power(2).sum(axis=1) + 1e-9
    answer_text = csr_array(text[answers].T)
    answer_profiles = blend.decks * profiles[answers].T
    traits = [
        _overlaps(features.traits[name], answers, part) for name, part in blend.traits.items()
    ]
    for start in range(0, len(asked), _CARDS_AT_ONCE):
        ids = asked[start : start + _CARDS_AT_ONCE]
        shared = (text[ids] @ answer_text).toarray()
        scores = profiles[ids] @ answer_profiles
        scores += blend.covers * np.sqrt(shared / size[ids, None])
        scores += blend.covered * np.square(shared / size[answers])
        for row_of_card, overlaps in traits:
            scores += overlaps[row_of_card[ids]]
        scores[ids[:, None] == answers] = 0
        yield ids, scores


def _overlaps(sets: pl.Series, answers: Ints, weight: float) -> tuple[Ints, Singles]:
    """Each card's row in a table of weighted Jaccard indices, of distinct sets by answers."""
    rows: dict[frozenset[object], int] = {}
    row_of_card = np.array([rows.setdefault(frozenset(s), len(rows)) for s in sets.to_list()])
    jaccard = np.array([[len(a & b) / len(a | b) if a != b else 1 for b in rows] for a in rows])
    return row_of_card, (weight * jaccard).astype(np.float32).take(row_of_card[answers], axis=1)


def _best(ids: Ints, answers: Ints, scores: Singles) -> pl.DataFrame:
    kept = min(_KEPT, len(answers))
    rows, columns = np.nonzero(scores >= np.partition(scores, -kept, axis=1)[:, [-kept]])
    best = pl.DataFrame([ids[rows], answers[columns], scores[rows, columns]], _SCHEMA, orient="col")
    return (
        best.with_columns(pl.col("score").round(4))
        .filter(pl.col("score") > 0)
        .sort("card_id", "score", "other_id", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("card_id") < kept)
    )
