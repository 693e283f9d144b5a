"""Fit a recommender: remember the decks, and teach the network to find cards hidden from them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array

from decklore.measures.counting import eligible_counts
from decklore.measures.ease import Singles, weighted_counts
from decklore.measures.matrix import (
    DeckMatrix,
    day_numbers,
    identity_masks,
    legal_cards,
)
from decklore.measures.recommend.evidence import Evidence, View
from decklore.measures.recommend.model import Recommender, one_thread
from decklore.measures.recommend.neighbours import Deck
from decklore.measures.recommend.network import Network, fit_network
from decklore.measures.recommend.parts import (
    COSTS,
    ROLES,
    TYPES,
    CardFacts,
    Flags,
    Ids,
    Memory,
    Numbers,
    PairWeights,
)

_TEXT_DIMENSIONS = 64
_REMEMBERED_DECKS = 40_000
_FEWEST_LESSONS = 40
_SKETCH_SHARE = 0.15
_STRANGER_SHARE = 0.4
"""Of the sketches, those posed as if the corpus had never seen their commander."""


def text_vectors(phrases: csr_array) -> Singles:
    """Unit vectors from the main directions of the cards' TF-IDF matrix."""
    holders = phrases.sum(axis=0)
    telling = (holders >= 4) & (holders <= max(phrases.shape[0] / 10, 100))
    rarity = np.log1p(phrases.shape[0] / holders[telling]).astype(np.float32)
    text = phrases[:, telling] * rarity
    text = csr_array(diags_array(1 / np.sqrt(text.power(2).sum(axis=1) + 1e-9)) @ text)
    vectors = np.random.default_rng(0).standard_normal((text.shape[0], _TEXT_DIMENSIONS), "f")
    for _ in range(2):
        vectors = text @ (text.T @ vectors)
        # Whitening keeps the commonest wording from taking over.
        strengths, axes = np.linalg.eigh(vectors.T @ vectors)
        vectors = vectors @ (axes / np.sqrt(np.maximum(strengths, 0) + 1e-6 * strengths[-1] + 1e-9))
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))


def card_facts(cards: pl.DataFrame, roles: pl.Series, text: Singles, format: str) -> CardFacts:
    days = day_numbers(cards["released"])
    costs = cards["mana_value"].clip(0, COSTS[-1]).floor()
    groups = [
        *(cards["types"].list.contains(name) for name in TYPES),
        *(roles.list.contains(name) for name in ROLES),
        *((costs == cost) & ~cards["is_land"] for cost in COSTS),
    ]
    return CardFacts(
        identity=identity_masks(cards["identity"]),
        is_basic=cards["is_basic"].to_numpy(),
        is_legal=legal_cards(cards, format),
        released=_years(days),
        release=np.unique(days, return_inverse=True)[1].astype(np.int16),
        groups=np.column_stack(groups),
        text=np.rint(text * 127).astype(np.int8),
    )


def _remember(decks: DeckMatrix, cards: pl.DataFrame, facts: CardFacts) -> Memory:
    """Past a limit, each commander's newest decks, so that rare commanders lose none."""
    newest_first = decks.decks.select("commander", "as_of").with_row_index("row")
    newest_first = newest_first.sort("as_of", "row", descending=True, nulls_last=True)
    by_turn = newest_first.sort(pl.int_range(pl.len()).over("commander"), maintain_order=True)
    kept = decks.take(np.sort(by_turn["row"].head(_REMEMBERED_DECKS).to_numpy()).astype(np.int64))
    plays = csr_array(kept.plays * ~facts.is_basic)
    plays.eliminate_zeros()
    plays.sort_indices()
    leads = kept.leads
    return Memory(
        cards=plays.indices.astype(np.min_scalar_type(cards.height)),
        starts=plays.indptr.astype(np.int64),
        commanders=leads.indices[np.c_[leads.indptr[:-1], leads.indptr[1:] - 1]].astype(np.int64),
        identity=identity_masks(kept.decks["identity"]),
        weight=kept.decks["weight"].to_numpy().astype(np.float32),
        date=_years(day_numbers(kept.decks["updated"])),
        newest=np.maximum.reduceat(facts.released[plays.indices], plays.indptr[:-1]),
        make_up=plays @ facts.groups.astype(np.uint8),
        card_counts=weighted_counts(decks).astype(np.float32),
        eligible=eligible_counts(decks.decks, cards).astype(np.float32),
    )


def fit_recommender(
    decks: DeckMatrix,
    cards: pl.DataFrame,
    facts: CardFacts,
    vocabulary: Ids,
    inverse: Singles,
    lessons: int,
) -> Recommender:
    """`inverse` is the ridge inverse of the decks' XᵀWX over the `vocabulary`."""
    memory = _remember(decks, cards, facts)
    diagonal = inverse.diagonal().copy()
    rows = (
        np.where(vocabulary == card, 0, -row / diagonal)
        for card, row in zip(vocabulary, inverse, strict=True)
    )
    model = Recommender(facts, memory, PairWeights.of(vocabulary, rows), Network.untrained())
    with one_thread():
        examples = list(_lessons(model, inverse, min(lessons, len(memory.sizes) // 3)))
        if len(examples) < _FEWEST_LESSONS:
            return model
        features, labels, weights = map(np.concatenate, zip(*examples, strict=True))
        del examples
        return replace(model, network=fit_network(features, labels, weights))


class PullsWithout:
    """EASE's rows as they would be had one deck never been counted (Sherman and Morrison).

    `deck` and `rows` are places in the vocabulary, and -1 for a card outside it.
    """

    def __init__(self, inverse: Singles, deck: Ids, weight: float, rows: Ids) -> None:
        self._inverse, self._rows = inverse, rows
        deck = deck[deck >= 0]
        self._row_sum = inverse[rows[rows >= 0]].sum(axis=0)
        # The deck's removal adds the outer product of these two to the inverse.
        self._moved = self._row_sum + inverse[np.setdiff1d(deck, rows)].sum(axis=0)
        self._scaled = self._moved * np.float32(weight / (1 - weight * self._moved[deck].sum()))
        self._diagonal = inverse.diagonal() + self._moved * self._scaled

    def totals(self) -> Numbers:
        rows = self._rows[self._rows >= 0]
        totals = -(self._row_sum + self._moved[rows].sum() * self._scaled) / self._diagonal
        totals[rows] += 1
        return np.asarray(totals)

    def columns(self, places: Ids) -> Numbers:
        rows = self._rows[:, None]
        block = self._inverse[rows, places] + self._moved[rows] * self._scaled[places]
        is_pair = (rows >= 0) & (places >= 0) & (rows != places)
        return np.asarray(-block / self._diagonal[places] * is_pair)


def _lessons(
    model: Recommender, inverse: Singles, count: int
) -> Iterator[tuple[Numbers, Flags, Numbers]]:
    """For each of some decks: its candidates' features, which were hidden, and their weights."""
    facts, memory, pairs, rng = model.facts, model.memory, model.pairs, np.random.default_rng(0)
    for index in _teachers(memory, count, rng):
        cards, weight = memory.cards_of(np.array([index])), float(memory.weight[index])
        commanders = np.unique(memory.commanders[index])
        others = rng.permutation(np.setdiff1d(cards, commanders))
        # Most decks that people ask about are nearly whole, but some are a commander and an idea.
        is_sketch = rng.random() < _SKETCH_SHARE
        hidden = (
            others[int(40 * rng.random() ** 3) :] if is_sketch else others[: rng.integers(8, 21)]
        )
        deck = Deck(commanders, np.setdiff1d(cards, hidden), int(memory.identity[index]))

        # A dated deck sees only the past, as a new deck will.
        usable = memory.date < (memory.date[index] or np.inf)
        usable[index] = False
        rows = pairs.positions(deck.cards)
        if is_sketch and rng.random() < _STRANGER_SHARE:
            usable &= ~np.isin(memory.commanders, commanders).any(axis=1)
            rows[np.isin(deck.cards, commanders)] = -1
        if not len(hidden) or not usable.any():
            continue
        counts = memory.card_counts.copy()
        counts[cards] = np.maximum(counts[cards] - weight, 0)
        pulls = PullsWithout(inverse, pairs.positions(cards), weight, rows)
        evidence = Evidence(deck, View(pulls, counts, usable), facts, memory, pairs)
        if len(candidates := evidence.candidates()):
            importance = np.full(len(candidates), weight * (0.3 if is_sketch else 1), np.float32)
            yield evidence.features(candidates), np.isin(candidates, hidden), importance


def _teachers(memory: Memory, count: int, rng: np.random.Generator) -> Ids:
    """Decks to learn from: undated ones, and the newest fifth of the rest."""
    dates = np.sort(memory.date[memory.date > 0])
    recent = dates[-max(len(dates) // 5, count) :].min(initial=np.inf)
    return rng.permutation(np.flatnonzero((memory.date == 0) | (memory.date >= recent)))[:count]


def _years(days: Ids) -> Singles:
    return (days / 365.25).astype(np.float32)
