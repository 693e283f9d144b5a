"""Find themes in stored decks and EDHREC's counts. docs/themes.md gives the method."""

import zlib
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, hstack

from decklore.cards.text.theme_words import ThemeWords
from decklore.colours import IDENTITIES
from decklore.measures.matrix import (
    Float32Array,
    Float64Array,
    Ints,
    allowing_weights,
    identity_masks,
)
from decklore.measures.themes.factorise import factorise
from decklore.measures.weighted_decks import WeightedDecks


@dataclass(frozen=True)
class ThemeSettings:
    times_usual: float = 3.7
    """A deck's card counts by how far it exceeds this many times its usual rate in such decks."""
    most_above_usual: float = 0.7
    """For a common card, the bar is at most this part of the way from its usual rate to 1."""
    prior_weight: float = 200
    """A card's usual rate for a number of colours is shrunk to its overall one by this weight."""
    commander_decks: int = 12
    """At most this many of a commander's stored decks take part."""
    card_damping: float = 0.33
    """Each card's column is divided by this power of its size, so that rare cards have a say."""
    commander_damping: float = 0.25
    """A commander's rows are scaled by this power of its weight."""
    word_weight: float = 1.5
    """How much the words that a deck's cards show count, beside the cards themselves."""
    word_themes: int = 140
    """At most this many themes start from a word."""
    other_themes: int = 12
    """This many more start from the decks that those explain worst."""
    seed_decks: int = 5
    """A theme starts as the mean of this many decks."""
    most_seed_cosine: float = 0.8
    """A start that is more like an earlier one than this is left out."""
    iterations: int = 8
    word_boost: float = 4.5
    """A card that shows its theme's word has its weight raised by up to this many times."""
    splits: int = 2
    """How often the commanders are split into halves, each of which is fitted anew."""
    least_stability: float = 0.58
    """Stability is the mean cosine between a theme and the one most like it in each half."""
    least_wordless_stability: float = 0.8
    """The stability that a theme without a word needs, since chance alone gives about 0.5."""
    least_lift: float = 1.8
    """A theme's first cards must meet this many times as often as their colours explain.

    Cards that merely share a word would otherwise pass for a stable theme.
    """
    first_cards: int = 12
    """The tests of lift and of precons look at this many of a theme's heaviest cards."""
    least_commanders: float = 2
    """A theme needs this effective number of commanders, or it is just one commander's deck."""
    least_word_loading: float = 0.5
    """A theme is named after a word that makes up this much of it."""
    most_precon_share: float = 0.6
    """A theme without a word is mere filler if one precon has this part of its first cards."""
    most_cards: int = 250
    least_weight: float = 0.03
    """A theme lists its cards down to this weight, where its first card has 1."""
    fewest_cards: int = 7
    """A theme needs this effective number of cards, (Σ weight)² / Σ weight². Fewer are a combo."""
    least_deck_size: float = 0.3
    """Added to a deck's squared length before it is scaled to 1, so a bland deck stays small."""


SETTINGS = ThemeSettings()

_TINY = 1e-9
_MOST_COLOURS = 4
"""Decks of four and five colours are too few to have usual rates of their own."""
_THEME_SCHEMA = {"number": pl.Int32, "word": pl.String, "stability": pl.Float64}
_CARD_SCHEMA = {"number": pl.Int32, "card_id": pl.Int32, "weight": pl.Float64}


@dataclass(frozen=True)
class FittedThemes:
    """Themes before they are named. `number` tells them apart."""

    themes: pl.DataFrame
    """`number`, `stability`, and the `word` that the theme shows, if any, clearest first."""
    cards: pl.DataFrame
    """`number`, `card_id` and `weight`, which is 1 for a theme's first card."""


@dataclass(frozen=True)
class _Fit:
    """One factorisation. Each array has a row for each theme."""

    cards: csr_array
    """The weight of each card. Each row has a length of 1."""
    words: Float32Array
    """The part of the theme that each word makes up."""
    commanders: Float64Array
    """The effective number of commanders that the theme rests on."""


def fit_themes(
    evidence: WeightedDecks,
    precons: csr_array,
    cards: pl.DataFrame,
    words: ThemeWords,
    settings: ThemeSettings = SETTINGS,
) -> FittedThemes:
    """Find the themes that come back in random halves of the commanders."""
    turn = evidence.rows.select(pl.int_range(pl.len()).over("commander", "from_edhrec"))
    rows = np.flatnonzero(turn.to_series() < settings.commander_decks)
    whole = _fit(evidence, rows, cards, words, settings)
    if not whole.cards.shape[0]:
        return FittedThemes(pl.DataFrame(schema=_THEME_SCHEMA), pl.DataFrame(schema=_CARD_SCHEMA))

    # The halves follow from the names alone, so that they are the same from night to night.
    hashes = np.array([zlib.crc32(name.encode()) for name in evidence.rows["commander"][rows]])
    halves = [rows[hashes >> bit & 1 == side] for bit in range(settings.splits) for side in (0, 1)]
    fits = (_fit(evidence, half, cards, words, settings).cards for half in halves)
    stability = np.mean([(whole.cards @ fit.T).toarray().max(axis=1, initial=0) for fit in fits], 0)

    listed = _listed_cards(whole.cards, settings)
    loading = whole.words.max(axis=1)
    has_word = loading >= settings.least_word_loading
    first = _as_matrix(listed.filter(pl.col("rank") < settings.first_cards), whole.cards.shape)
    weights = _as_matrix(listed, whole.cards.shape, listed["weight"])
    effective_cards = weights.sum(axis=1) ** 2 / (weights.power(2).sum(axis=1) + _TINY)
    in_one_precon = (first @ precons.T).toarray().max(axis=1, initial=0) / settings.first_cards
    least_stability = np.where(
        has_word, settings.least_stability, settings.least_wordless_stability
    )
    is_kept = (
        (stability >= least_stability)
        & (_lift(evidence, first) >= settings.least_lift)
        & (whole.commanders >= settings.least_commanders)
        & (effective_cards >= settings.fewest_cards)
        & (has_word | (in_one_precon < settings.most_precon_share))
    )
    kept = [int(number) for number in np.argsort(-loading, kind="stable") if is_kept[number]]
    themes = [
        (
            n,
            words.names[whole.words[n].argmax()] if has_word[n] else None,
            round(float(stability[n]), 3),
        )
        for n in kept
    ]
    return FittedThemes(
        pl.DataFrame(themes, _THEME_SCHEMA, orient="row"),
        listed.filter(pl.col("number").is_in(kept)).drop("rank"),
    )


def _fit(
    evidence: WeightedDecks,
    rows: Ints,
    cards: pl.DataFrame,
    words: ThemeWords,
    settings: ThemeSettings,
) -> _Fit:
    decks = evidence.rows[rows]
    commanders = decks["commander"].rank("dense").to_numpy().astype(np.int64) - 1
    # Lands go together by budget, unless their text ties them to a theme.
    is_open = ~cards["is_land"].to_numpy() | (words.shown_by.sum(axis=1) > 0)
    excess = _excess(decks, evidence.picks[rows], cards, settings)
    card_ids = np.flatnonzero(is_open & (np.bincount(excess.indices, minlength=cards.height) > 1))
    if not len(card_ids):
        no_words = np.zeros((0, len(words.names)), np.float32)
        return _Fit(csr_array((0, cards.height)), no_words, np.zeros(0))

    excess = _scaled(excess[:, card_ids], decks, commanders, settings)
    shown_by = words.shown_by[card_ids]
    shown = _word_excess(excess, shown_by)
    matrix = csr_array(hstack([excess, csr_array(settings.word_weight * shown)]))
    loadings, parts = factorise(matrix, _seeds(matrix, shown, settings), settings.iterations)

    weights, word_parts = parts[:, : len(card_ids)], parts[:, len(card_ids) :]
    leading = word_parts / (word_parts.max(axis=1, keepdims=True) + _TINY)
    weights = weights * (1 + settings.word_boost * (shown_by @ leading.T).T.clip(max=1))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True) + _TINY
    cells = csr_array(weights).tocoo()
    by_commander = np.array([np.bincount(commanders, row**2) for row in loadings])
    return _Fit(
        csr_array((cells.data, (cells.row, card_ids[cells.col])), (len(parts), cards.height)),
        word_parts / (np.linalg.norm(word_parts, axis=1, keepdims=True) + _TINY),
        by_commander.sum(axis=1) ** 2 / ((by_commander**2).sum(axis=1) + _TINY),
    )


def _excess(
    decks: pl.DataFrame, picks: csr_array, cards: pl.DataFrame, settings: ThemeSettings
) -> csr_array:
    """How far each deck holds each card above the usual rate. This leaves out staples."""
    masks, weights = identity_masks(decks["identity"]), decks["weight"].to_numpy()
    card_masks = identity_masks(cards["identity"])

    def totals(of_decks: Float64Array) -> tuple[Float64Array, Float64Array]:
        """For each card, the weight of the decks that play it and of those that may."""
        return of_decks @ picks, allowing_weights(masks, of_decks)[card_masks]

    played, allowed = totals(weights)
    prior = settings.prior_weight * played / (allowed + _TINY)
    # A card is more usual in decks of fewer colours.
    colours = np.bitwise_count(masks).clip(1, _MOST_COLOURS)
    usual = np.zeros((_MOST_COLOURS + 1, cards.height))
    for count in range(1, _MOST_COLOURS + 1):
        played, allowed = totals(weights * (colours == count))
        usual[count] = (played + prior) / (allowed + settings.prior_weight)
    cells = picks.tocoo()
    bars = np.minimum(settings.times_usual * usual, usual + settings.most_above_usual * (1 - usual))
    above = cells.data - bars[colours[cells.row], cells.col]
    kept = above > 0
    places = cells.row[kept], cells.col[kept]
    return csr_array((above[kept].astype(np.float32), places), picks.shape)


def _scaled(
    excess: csr_array, decks: pl.DataFrame, commanders: Ints, settings: ThemeSettings
) -> csr_array:
    """Even out cards and commanders, so that the most played of either do not make every theme."""
    weights = decks["weight"].to_numpy()
    totals = np.bincount(commanders, weights)
    sizes = (weights / totals.mean()) @ excess.power(2)
    excess = excess @ diags_array(((sizes + 1) ** -settings.card_damping).astype(np.float32))
    # A commander's rows share its scale between them.
    scales = (totals / totals.mean())[commanders] ** settings.commander_damping
    scales *= np.sqrt(
        weights / totals[commanders] / (excess.power(2).sum(axis=1) + settings.least_deck_size)
    )
    return csr_array(diags_array(scales.astype(np.float32)) @ excess)


def _word_excess(excess: csr_array, shown_by: csr_array) -> Float32Array:
    """Decks by words: how far a deck's unusual cards show each word more than most decks' do."""
    shown = (excess @ shown_by).toarray()
    shown = np.maximum(shown - 2 * shown.mean(axis=0), 0)
    shown /= np.sqrt(shown.max(axis=0) + 1)
    scale = np.sqrt(excess.power(2).sum() / ((shown**2).sum() + _TINY))
    return np.asarray(shown * scale, np.float32)


def _seeds(matrix: csr_array, shown: Float32Array, settings: ThemeSettings) -> Float32Array:
    """Where the themes start: at the decks that best show each word, then at unexplained decks."""
    seeds = np.zeros((0, matrix.shape[1]), np.float32)

    def with_seed(scores: Float32Array) -> Float32Array:
        best = np.argsort(-scores, kind="stable")[: settings.seed_decks]
        seed = scores[best] ** 2 @ matrix[best]
        seed /= np.linalg.norm(seed) + _TINY
        is_new = seed.any() and (seeds @ seed).max(initial=0) < settings.most_seed_cosine
        return np.vstack([seeds, seed]) if is_new else seeds

    strengths = np.sort(shown, axis=0)[-settings.seed_decks :].sum(axis=0)
    for word in np.argsort(-strengths, kind="stable"):
        if len(seeds) < settings.word_themes:
            seeds = with_seed(shown[:, word])
    sizes = np.sqrt(matrix.power(2).sum(axis=1))
    for _ in range(settings.other_themes):
        explained = (matrix @ seeds.T).max(axis=1, initial=0)
        worst = np.argmax(sizes - 2 * explained)
        seeds = with_seed((matrix @ matrix[[worst]].T).toarray().ravel())
        sizes[worst] = 0
    return seeds.astype(np.float32)


def _listed_cards(weights: csr_array, settings: ThemeSettings) -> pl.DataFrame:
    cells, weight = weights.tocoo(), pl.col("weight")
    return (
        pl.DataFrame([cells.row, cells.col, cells.data], _CARD_SCHEMA, orient="col")
        .with_columns((weight / weight.max().over("number")).round(4))
        .sort("number", "weight", "card_id", descending=[False, True, False])
        .with_columns(rank=pl.int_range(pl.len()).over("number"))
        .filter(weight >= settings.least_weight, pl.col("rank") < settings.most_cards)
    )


def _as_matrix(
    listed: pl.DataFrame, shape: tuple[int, int], values: pl.Series | None = None
) -> csr_array:
    """Make a matrix of themes by cards, with these values or else ones."""
    cells = np.ones(listed.height) if values is None else values.to_numpy()
    return csr_array((cells, (listed["number"], listed["card_id"])), shape)


def _lift(evidence: WeightedDecks, members: csr_array) -> Float64Array:
    """Return each theme's lift: how often its `members` share a deck, over how often they would
    if cards were shuffled between the decks of each colour identity.
    """

    def meetings(rows: csr_array) -> Float64Array:
        """Sum the products of all pairs of different cards, for each row and theme."""
        pairs = (rows @ members.T).power(2) - rows.power(2) @ members.T
        return np.asarray(pairs.toarray())

    weights, masks = evidence.weights, identity_masks(evidence.rows["identity"])
    totals = np.bincount(masks, weights, len(IDENTITIES))
    places = masks, np.arange(len(masks))
    averaging = csr_array((weights / totals[masks], places), (len(totals), len(masks)))
    expected = totals @ meetings(averaging @ evidence.picks)
    return np.asarray(weights @ meetings(evidence.picks) / (expected + _TINY))
