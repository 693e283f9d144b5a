"""Training rows for the ranker: decks posed as if the corpus had never seen them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from decklore.measures.recommend.arrays import Flags, FloatArray, Ints
from decklore.measures.recommend.features import DeckFeatures
from decklore.measures.recommend.lists import ListTable, profiles
from decklore.measures.recommend.model_data import ModelData, Query
from decklore.measures.recommend.prior import CommanderPrior


@dataclass(frozen=True)
class TrainingSettings:
    decks: Mapping[str, int] = field(
        default_factory=lambda: {"commander": 400, "cedh": 30, "duel": 50}
    )
    """The most of each format. Tournament lists are so alike that there is less to learn."""
    unknown_commanders: int = 100
    """The most whose decks and counts are hidden, so that the ranker learns to do without."""
    fewest_profile_decks: int = 20
    """For a profile to be trained on."""
    partial_share: float = 0.2
    """Of the decks, those given only in part."""
    absent_cards: int = 150
    """How many of the cards that a deck lacks are drawn as its counterexamples."""
    second_theme: float = 0.3
    """How far a deck drawn from a profile leans towards another commander's."""


SETTINGS = TrainingSettings()


@dataclass(frozen=True)
class TrainingRows:
    features: dict[str, FloatArray]
    labels: FloatArray
    weights: FloatArray


@dataclass(frozen=True)
class TrainingPlan:
    is_trained_on: Flags
    """For each deck."""
    unknown: Ints
    """The commanders whose decks and counts are hidden."""

    @classmethod
    def of(cls, decks: ListTable, edhrec: ListTable) -> "TrainingPlan":
        """Of each format at most a third: none that is old, and spread over the commanders."""
        rng = np.random.default_rng(0)
        is_trained_on = np.zeros(decks.rows.height, bool)
        for format, most in SETTINGS.decks.items():
            rows = decks.rows.with_row_index("place").filter(pl.col("decks") > 0.5, format=format)
            count = min(most, rows.height // 3)
            recent = pl.col("updated").top_k(max(rows.height // 5, count)).min()
            rows = rows.filter(pl.col("updated").is_null() | (pl.col("updated") >= recent))
            chances = 1 / rows.select(pl.len().over("first", "last")).to_numpy()[:, 0] ** 0.7
            drawn = np.argsort(rng.exponential(size=rows.height) / chances)[:count]
            is_trained_on[rows["place"].to_numpy()[drawn]] = True
        casual = profiles(decks, edhrec).rows.filter(format="commander")
        known = casual.filter(pl.col("decks") >= SETTINGS.fewest_profile_decks)["first"]
        known = known.unique().sort()
        count = min(SETTINGS.unknown_commanders, len(known) // 5)
        return cls(is_trained_on, rng.permutation(known.to_numpy().astype(np.int64))[:count])


def deck_rows(
    known: ModelData, deck: int, is_dated: bool, unknown: Ints, rng: np.random.Generator
) -> TrainingRows:
    """From one of the corpus's decks."""
    decks, row = known.decks, np.array([deck])
    commanders, cards = np.unique(decks.commanders[deck]), decks.rates.entries(row)[1]
    # A dated deck sees only the past, as a new deck will.
    usable = decks.as_of < decks.as_of[deck] if is_dated else np.ones(len(decks), bool)
    usable &= decks.rates.column_sum(cards) < decks.rates.sizes * 0.9 if not is_dated else True
    usable[deck] = False
    colours = int(decks.identity[deck])
    cards = np.setdiff1d(cards[known.facts.playable(colours)[cards]], commanders)
    query = Query(
        commanders, _shown(cards, rng), colours, usable, np.ones(len(known.profiles), bool)
    )
    if np.isin(commanders, unknown).any():
        query = _as_unknown(known, query)
    labels = np.zeros(len(known.facts), np.float32)
    labels[cards] = 1
    return _rows(known, query, labels, rng)


def commander_rows(known: ModelData, commander: int, rng: np.random.Generator) -> TrainingRows:
    """From a commander alone, as if nothing were known of it. The labels are its decks' rates."""
    query = _alone(known, commander)
    return _rows(known, _as_unknown(known, query), CommanderPrior(known, query).rates, rng)


def drawn_rows(
    known: ModelData, commander: int, unknown: Ints, rng: np.random.Generator
) -> TrainingRows:
    """From a deck drawn at a commander's rates, for a corpus that has counts but few decks.

    Real decks have a bent of their own, so this one leans towards another commander's.
    """
    query, others = _alone(known, commander), known.profiles
    prior = CommanderPrior(known, query)
    shared = np.bitwise_count(others.identity & query.colours) + 1.0
    kin = (
        prior.profile_trust
        * np.exp(4 * prior.likeness)
        * shared
        / (np.bitwise_count(others.identity | query.colours) + 1)
    )
    rates, usable = prior.rates, query.usable_profiles.copy()
    if kin.any():
        other = int(others.commanders[rng.choice(len(kin), p=kin / kin.sum()), 0])
        leaning = _alone(known, other)
        second = CommanderPrior(known, leaning)
        lean = np.float32(rng.beta(2, 2 / SETTINGS.second_theme - 2))
        rates = rates + lean * (second.rates - rates) * (second.playable & prior.playable)
        usable &= ~others.led_by_any(leaning.commanders)
    cards = np.flatnonzero(rng.random(len(rates)) < rates)
    query = Query(query.commanders, _shown(cards, rng), query.colours, query.usable_decks, usable)
    return _rows(known, _as_unknown(known, query) if commander in unknown else query, rates, rng)


def _alone(known: ModelData, commander: int) -> Query:
    every_deck, every_profile = (
        np.ones(len(lists), bool) for lists in (known.decks, known.profiles)
    )
    colours = int(known.facts.identity[commander])
    return Query(np.array([commander]), np.zeros(0, np.int64), colours, every_deck, every_profile)


def _as_unknown(known: ModelData, query: Query) -> Query:
    decks = query.usable_decks & ~known.decks.led_by_any(query.commanders)
    others = query.usable_profiles & ~known.profiles.led_by_any(query.commanders)
    return Query(query.commanders, query.cards, query.colours, decks, others)


def _shown(cards: Ints, rng: np.random.Generator) -> Ints:
    """Most decks that people ask about are nearly whole, but some are a commander and an idea."""
    share = rng.random() ** 2 if rng.random() < SETTINGS.partial_share else rng.uniform(0.8, 1)
    return np.sort(rng.permutation(cards)[: round(share * len(cards))])


def _rows(
    known: ModelData, query: Query, labels: FloatArray, rng: np.random.Generator
) -> TrainingRows:
    """The likely cards and a sample of the rest, weighted so that they stand for all cards."""
    features = DeckFeatures(known, query)
    odds = (features.rough**0.8).clip(max=0.1)
    chances = np.maximum(odds * (SETTINGS.absent_cards / (odds.sum() + 1e-9)), labels).clip(max=1)
    cards = np.flatnonzero(rng.random(len(chances)) < chances * features.prior.playable)
    return TrainingRows(features.table(cards), labels[cards], 1 / chances[cards])
