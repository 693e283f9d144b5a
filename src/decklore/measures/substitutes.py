"""Which cards do the same job. docs/substitutes.md gives the formula and the reasons."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from decklore.cards.rules_text import Phrases, card_phrases
from decklore.measures.ease import Singles, most_played
from decklore.measures.matrix import DeckMatrix, Floats, Ints, legal_cards
from decklore.measures.profiles import card_columns, coherence, deck_profiles

_KEPT = 20
_WELL_PLAYED_DECKS = 20
_FEWEST_ANSWERS, _MOST_ANSWERS = 1_500, 8_000
_PROFILED_DECKS = 5
_EVERYDAY_HOLDERS = 1_000
_CARDS_AT_ONCE = 128


@dataclass(frozen=True)
class _Blend:
    """The weight of each kind of likeness. They add up to 1."""

    covers: float
    covered: float
    together: float
    traits: dict[str, float]
    power: int = 1
    """Of the weighted mean. It leaves the order alone, and sets where "the same job" falls."""


_SPELLS = _Blend(0.60, 0.15, 0.11, {"colours": 0.04, "cost": 0.04, "types": 0.03, "roles": 0.03})
_LANDS = _Blend(0.23, 0.39, 0.06, {"colours": 0.16, "types": 0.16}, power=2)


@dataclass(frozen=True)
class _Trait:
    """A set for each card, such as its colours."""

    set_of_card: Ints
    overlaps: Singles
    """The Jaccard index of every two distinct sets."""

    @classmethod
    def of(cls, sets: pl.Series) -> "_Trait":
        numbers: dict[frozenset[object], int] = {}
        set_of_card = [numbers.setdefault(frozenset(s), len(numbers)) for s in sets.to_list()]
        overlaps = [[len(a & b) / len(a | b) if a != b else 1 for b in numbers] for a in numbers]
        return cls(np.array(set_of_card), np.array(overlaps, dtype=np.float32))

    def against(self, others: Ints, weight: float) -> Callable[[Ints], Singles]:
        """A quick way from some cards to their weighted overlaps with these others."""
        by_set = weight * self.overlaps.take(self.set_of_card[others], axis=1)
        return lambda cards: by_set[self.set_of_card[cards]]


@dataclass(frozen=True)
class CardFeatures:
    """What is printed on the cards, and so the same in every format. Row i is `card_id` i."""

    cards: pl.DataFrame
    phrases: Phrases
    traits: dict[str, _Trait]

    @classmethod
    def of(cls, cards: pl.DataFrame) -> "CardFeatures":
        land = pl.when("is_land")
        spell_types = pl.col("types").list.eval(pl.element().replace("Sorcery", "Instant"))
        traits = cards.select(
            "roles",
            colours=land.then("produces").otherwise("identity").str.extract_all("[WUBRG]"),
            # As sets {0, ..., n}, two costs overlap by the ratio of one to the other.
            cost=pl.int_ranges(pl.col("mana_value").clip(0, 8).cast(pl.Int8) + 1),
            types=land.then("subtypes").otherwise(spell_types),
        )
        phrases = card_phrases(cards, traits["roles"])
        return cls(cards, phrases, {sets.name: _Trait.of(sets) for sets in traits})


def similar_cards(decks: DeckMatrix, features: CardFeatures, format: str) -> pl.DataFrame:
    """`card_id, other_id, score, rank`: every card's best substitutes among well-played cards."""
    cards, counts, columns = features.cards, decks.card_counts(), card_columns(decks)
    is_legal = legal_cards(cards, format)
    asked = np.flatnonzero(is_legal | (counts > 0))
    answers = _well_played(counts * (is_legal & ~cards["is_basic"].to_numpy()))
    spell_weights, land_weights = _phrase_weights(
        features.phrases, deck_profiles(columns, answers), np.flatnonzero(counts >= _PROFILED_DECKS)
    )

    is_land = cards["is_land"].to_numpy()
    parts = [(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32))]
    for kind, weights, blend in (
        (~is_land, spell_weights, _SPELLS),
        (is_land, land_weights, _LANDS),
    ):
        card_ids, other_ids = asked[kind[asked]], answers[kind[answers]]
        for ids, scores in _scores(card_ids, other_ids, features, weights, columns, blend):
            rows, places = _highest(scores)
            parts.append((ids[rows], other_ids[places], scores[rows, places] ** blend.power))
    return _ranked(*map(np.concatenate, zip(*parts, strict=True)))


def _well_played(counts: Ints) -> Ints:
    """A small corpus has few cards in 20 decks, and so reaches further down."""
    enough = np.clip((counts >= _WELL_PLAYED_DECKS).sum(), _FEWEST_ANSWERS, _MOST_ANSWERS)
    return most_played(counts, 1, int(enough))


def _phrase_weights(phrases: Phrases, profiles: Singles, profiled: Ints) -> tuple[Floats, Floats]:
    """What sharing each phrase is worth between spells, and between lands."""
    holders = phrases.holders.sum(axis=0)
    rarity = np.log1p(phrases.holders.shape[0] / holders)
    sought = coherence(phrases.holders[profiled], profiles[profiled]) + 0.003
    # Everyday words would take most of the time and change little. Lands are few, and made of them.
    telling = holders <= _EVERYDAY_HOLDERS
    return phrases.emphasis * rarity**3 * sought**0.35 * telling, phrases.emphasis * rarity


def _scores(
    asked: Ints,
    answers: Ints,
    features: CardFeatures,
    phrase_weights: Floats,
    columns: csr_array,
    blend: _Blend,
) -> Iterator[tuple[Ints, Singles]]:
    """Some of the asked cards at a time, with their weighted mean likeness to every answer."""
    if not len(answers):
        return
    holders, weights = features.phrases.holders, phrase_weights.astype(np.float32)
    size = holders @ weights + 1e-9
    answer_phrases = diags_array(weights) @ csr_array(holders[answers].T)
    answer_columns = csr_array(columns[answers].T)
    traits = [features.traits[name].against(answers, part) for name, part in blend.traits.items()]
    for start in range(0, len(asked), _CARDS_AT_ONCE):
        ids = asked[start : start + _CARDS_AT_ONCE]
        shared = (holders[ids] @ answer_phrases).toarray()
        scores = blend.covers * np.sqrt(shared / size[ids, None])
        scores += blend.covered * np.square(shared / size[answers])
        scores += blend.together * np.sqrt((columns[ids] @ answer_columns).toarray())
        for overlaps in traits:
            scores += overlaps(ids)
        scores[ids[:, None] == answers] = 0
        yield ids, scores


def _highest(scores: Singles) -> tuple[Ints, Ints]:
    """The places of each row's best scores, with all that tie for last."""
    kept = min(_KEPT, scores.shape[1])
    is_best = scores >= np.partition(scores, -kept, axis=1)[:, [-kept]]
    return np.divmod(np.flatnonzero(is_best), scores.shape[1])


def _ranked(card: Ints, other: Ints, score: Singles) -> pl.DataFrame:
    return (
        pl.DataFrame({"card_id": card, "other_id": other, "score": score.astype(float).round(4)})
        .cast({"card_id": pl.Int32, "other_id": pl.Int32})
        .sort("card_id", "score", "other_id", descending=[False, True, False])
        .with_columns(rank=pl.int_range(1, pl.len() + 1, dtype=pl.Int32).over("card_id"))
        .filter(pl.col("score") > 0, pl.col("rank") <= _KEPT)
    )
