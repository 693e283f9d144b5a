"""Make the ranker's training rows, by scoring decks as if the corpus had never seen them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from decklore.measures.recommend.arrays import Flags, FloatArray, Ints, row_sizes
from decklore.measures.recommend.features import DeckFeatures
from decklore.measures.recommend.lists import ListTable, profiles
from decklore.measures.recommend.model_data import DeckQuery, ModelData
from decklore.measures.recommend.prior import CommanderPrior


@dataclass(frozen=True)
class TrainingSettings:
    """Which decks and commanders the ranker trains on, and how their examples are drawn."""

    decks: Mapping[str, int] = field(
        default_factory=lambda: {"commander": 500, "cedh": 30, "duel": 50}
    )
    """The most decks of each format to train on. Tournament lists are alike, so few will do."""
    least_deck_weight: float = 0.5
    """A deck of this weight or less is too close to a precon to train on."""
    decks_per_trained: int = 3
    """At most one in this many of a format's decks is trained on."""
    decks_per_recent: int = 5
    """Dated decks are drawn from the newest one in this many, if those are enough."""
    commander_balance: float = 0.6
    """A deck's chance of being drawn falls with its commander's deck count to this power."""
    unknown_commanders: int = 100
    """The ranker learns to do without the decks and counts of up to this many commanders."""
    commanders_per_unknown: int = 5
    """At most one in this many commanders is hidden."""
    fewest_profile_decks: int = 20
    """A profile is trained on only if it stands for this many decks."""
    copy_share: float = 0.9
    """An undated deck cannot see a stored deck if it holds this share of that one's cards."""
    partial_share: float = 0.2
    """This share of the training decks is shown only in part, down to the commander alone."""
    least_shown: float = 0.8
    """The other training decks show at least this share of their cards."""
    absent_cards: int = 150
    """About this many of the cards that a deck lacks are drawn as negative examples."""
    sampling_power: float = 0.8
    """A negative example is drawn in proportion to its rough score to this power."""
    most_sampling_odds: float = 0.1
    """That power of the score is capped at this, so that staples do not fill the sample."""
    second_commander_share: float = 0.3
    """A deck drawn from a profile moves this far, on average, towards another commander's rates."""
    second_commander_sharpness: float = 4
    """The other commander is drawn by the exponential of this times its similarity."""


SETTINGS = TrainingSettings()


@dataclass(frozen=True)
class TrainingRows:
    """The examples from one deck, with a row for each sampled card."""

    features: dict[str, FloatArray]
    labels: FloatArray
    weights: FloatArray


@dataclass(frozen=True)
class TrainingPlan:
    """The decks and commanders that are set aside for training the ranker."""

    is_trained_on: Flags
    """Whether each deck is one of the training decks."""
    unknown: Ints
    """The commanders whose decks and counts are hidden."""

    @classmethod
    def of(cls, decks: ListTable, edhrec: ListTable) -> "TrainingPlan":
        """Draw the training decks, preferring recent ones and spreading them over commanders."""
        rng = np.random.default_rng(0)
        is_trained_on = np.zeros(decks.rows.height, bool)
        for format, most in SETTINGS.decks.items():
            rows = decks.rows.with_row_index("place").filter(
                pl.col("decks") > SETTINGS.least_deck_weight, format=format
            )
            count = min(most, rows.height // SETTINGS.decks_per_trained)
            recent = (
                pl.col("updated").top_k(max(rows.height // SETTINGS.decks_per_recent, count)).min()
            )
            rows = rows.filter(pl.col("updated").is_null() | (pl.col("updated") >= recent))
            commander_decks = rows.select(pl.len().over("first", "last")).to_numpy()[:, 0]
            chances = 1 / commander_decks**SETTINGS.commander_balance
            drawn = np.argsort(rng.exponential(size=rows.height) / chances)[:count]
            is_trained_on[rows["place"].to_numpy()[drawn]] = True
        casual = profiles(decks, edhrec).rows.filter(format="commander")
        eligible = casual.filter(pl.col("decks") >= SETTINGS.fewest_profile_decks)["first"]
        eligible = eligible.unique().sort()
        count = min(SETTINGS.unknown_commanders, len(eligible) // SETTINGS.commanders_per_unknown)
        return cls(is_trained_on, rng.permutation(eligible.to_numpy().astype(np.int64))[:count])


def deck_rows(
    data: ModelData, deck: int, is_dated: bool, unknown: Ints, rng: np.random.Generator
) -> TrainingRows:
    """Make training rows from one stored deck, of which some cards are hidden."""
    decks = data.decks
    commanders, cards = np.unique(decks.commanders[deck]), decks.rates[[deck]].indices
    if is_dated:
        # A dated deck sees only the past, as a new deck will.
        usable = decks.as_of < decks.as_of[deck]
    else:
        usable = decks.overlaps(cards) < row_sizes(decks.rates) * SETTINGS.copy_share
    usable[deck] = False
    colours = int(decks.identity[deck])
    cards = np.setdiff1d(cards[data.facts.playable(colours)[cards]], commanders)
    query = DeckQuery(
        commanders, _shown_cards(cards, rng), colours, usable, np.ones(len(data.profiles), bool)
    )
    if np.isin(commanders, unknown).any():
        query = _as_unknown(data, query)
    labels = np.zeros(len(data.facts), np.float32)
    labels[cards] = 1
    return _rows(data, query, labels, rng)


def commander_rows(data: ModelData, commander: int, rng: np.random.Generator) -> TrainingRows:
    """Make training rows from a commander whose decks are hidden. Their rates are the labels."""
    query = _alone(data, commander)
    return _rows(data, _as_unknown(data, query), CommanderPrior(data, query).rates, rng)


def drawn_rows(
    data: ModelData, commander: int, unknown: Ints, rng: np.random.Generator
) -> TrainingRows:
    """Make training rows from a deck that is drawn at random at a commander's rates.

    This serves a corpus that has counts but few decks. Real decks differ from their commander's
    average, so the drawn one leans towards a similar commander's rates.
    """
    query, others = _alone(data, commander), data.profiles
    prior = CommanderPrior(data, query)
    shared = np.bitwise_count(others.identity & query.colours) + 1.0
    affinity = (
        prior.profile_weights
        * np.exp(SETTINGS.second_commander_sharpness * prior.profile_similarity)
        * shared
        / (np.bitwise_count(others.identity | query.colours) + 1)
    )
    rates, usable = prior.rates, query.usable_profiles.copy()
    if affinity.any():
        other = int(others.commanders[rng.choice(len(affinity), p=affinity / affinity.sum()), 0])
        leaning = _alone(data, other)
        second = CommanderPrior(data, leaning)
        lean = np.float32(rng.beta(2, 2 / SETTINGS.second_commander_share - 2))
        rates = rates + lean * (second.rates - rates) * (second.playable & prior.playable)
        usable &= ~others.led_by_any(leaning.commanders)
    cards = np.flatnonzero(rng.random(len(rates)) < rates)
    query = DeckQuery(
        query.commanders, _shown_cards(cards, rng), query.colours, query.usable_decks, usable
    )
    return _rows(data, _as_unknown(data, query) if commander in unknown else query, rates, rng)


def _alone(data: ModelData, commander: int) -> DeckQuery:
    """Return a query for a commander without any other cards."""
    every_deck, every_profile = (np.ones(len(lists), bool) for lists in (data.decks, data.profiles))
    colours = int(data.facts.identity[commander])
    return DeckQuery(
        np.array([commander]), np.zeros(0, np.int64), colours, every_deck, every_profile
    )


def _as_unknown(data: ModelData, query: DeckQuery) -> DeckQuery:
    """Return the query with its commanders' decks and profiles hidden."""
    decks = query.usable_decks & ~data.decks.led_by_any(query.commanders)
    others = query.usable_profiles & ~data.profiles.led_by_any(query.commanders)
    return DeckQuery(query.commanders, query.cards, query.colours, decks, others)


def _shown_cards(cards: Ints, rng: np.random.Generator) -> Ints:
    """Draw the cards that the model is shown: usually nearly all, and sometimes only a few."""
    is_partial = rng.random() < SETTINGS.partial_share
    share = rng.random() ** 2 if is_partial else rng.uniform(SETTINGS.least_shown, 1)
    return np.sort(rng.permutation(cards)[: round(share * len(cards))])


def _rows(
    data: ModelData, query: DeckQuery, labels: FloatArray, rng: np.random.Generator
) -> TrainingRows:
    """Sample the likely cards and some others, with weights that make them stand for all cards."""
    features = DeckFeatures(data, query)
    odds = (features.rough**SETTINGS.sampling_power).clip(max=SETTINGS.most_sampling_odds)
    chances = np.maximum(odds * (SETTINGS.absent_cards / (odds.sum() + 1e-9)), labels).clip(max=1)
    cards = np.flatnonzero(rng.random(len(chances)) < chances * features.prior.playable)
    return TrainingRows(features.table(cards), labels[cards], 1 / chances[cards])
