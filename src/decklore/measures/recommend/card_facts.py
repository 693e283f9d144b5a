"""Fit what the recommender knows of each card, from its text and the decks that play it."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, hstack
from scipy.sparse.linalg import lsqr

from decklore.colours import COLOURS
from decklore.measures.matrix import Float32Array, day_numbers, identity_masks, legal_cards
from decklore.measures.recommend.lists import ListTable, compact, format_popularity, profile_weights
from decklore.measures.recommend.model_data import COSTS, ROLES, TYPES, CardFacts
from decklore.measures.recommend.pairs import pair_exposure, pair_weights
from decklore.measures.recommend.styles import style_vectors
from decklore.measures.similarity.card_text import CardText
from decklore.measures.similarity.card_vectors import coherence, fit_card_vectors


@dataclass(frozen=True)
class CardFactSettings:
    """Which phrases of rules text describe a card, and what its vector is fitted on."""

    fewest_holders: int = 4
    """A phrase on fewer cards is too rare to learn from."""
    most_holders: int = 2_500
    """A phrase on more cards is too common to tell cards apart."""
    phrases_kept: int = 24
    """Each card keeps this many of its phrases, those with the largest weights."""
    least_coherence: float = 0.01
    """This is added to every phrase's coherence, so that none gets a weight of zero."""
    own_words_weight: float = 0.4
    """The weight of a card's types and keywords, beside its phrases, in predicting its vector."""
    named_words_weight: float = 0.5
    """The weight of the types and keywords that its rules refer to, in the same prediction."""
    tournament_weight: float = 0.3
    """A tournament profile's weight is scaled by this, as such decks share most of their cards."""
    tournament_vote: float = 0.05
    """What a tournament profile adds to the evidence for a card. A casual one adds 1."""
    new_card_share: float = 0.005
    """The shares that are predicted from text have the known cards' mean, but at least this."""
    least_share: float = 0.0005
    """This is added to a card's share before its log is predicted from its text."""
    profiles_to_learn_share: float = 20
    """That regression learns from the cards that profiles of this total weight could play."""
    cards_to_learn_share: int = 12_000
    """It learns from only this many of those, the newest, which most resemble the next ones."""
    share_penalty: float = 2
    """The ridge penalty of that regression."""
    share_steps: int = 25
    """It is solved by at most this many steps of LSQR."""


SETTINGS = CardFactSettings()


def card_facts(
    profiles: ListTable, decks: ListTable, cards: pl.DataFrame, text: CardText
) -> CardFacts:
    """Fit the vectors and the weights of phrases and pairs, and gather them with plain facts."""
    phrases = hstack([text.wording, text.gist, text.outline, text.functions], format="csr")
    holders = np.bincount(phrases.indices, minlength=phrases.shape[1])
    is_informative = (holders >= SETTINGS.fewest_holders) & (holders <= SETTINGS.most_holders)
    phrases = phrases[:, is_informative]
    rarity = np.log1p(cards.height / holders[is_informative]).astype(np.float32)

    text_features = hstack(
        [
            _unit_rows(phrases @ diags_array(rarity)),
            SETTINGS.own_words_weight * text.has_words,
            SETTINGS.named_words_weight * text.names_words,
        ],
        format="csr",
    )
    is_casual = profiles.rows["format"] == "commander"
    vectors = fit_card_vectors(
        profiles.rates,
        profile_weights(profiles) * np.where(is_casual, 1, SETTINGS.tournament_weight),
        np.where(is_casual, 1, SETTINGS.tournament_vote),
        identity_masks(profiles.rows["identity"]),
        identity_masks(cards["identity"]),
        text_features,
    )
    played = np.unique(profiles.rates.indices)
    coherences = coherence(phrases[played], vectors[played]) + SETTINGS.least_coherence
    phrases = phrases @ diags_array((rarity * np.sqrt(coherences)).astype(np.float32))

    costs = cards["mana_value"].clip(0, COSTS[-1]).floor()
    groups = [
        *(cards["types"].list.contains(name) for name in TYPES),
        *(text.roles.list.contains(name) for name in ROLES),
        *((costs == cost) & ~cards["is_land"] for cost in COSTS),
    ]
    makes = [cards["produces"].str.contains(colour) for colour in COLOURS]
    identity, released = identity_masks(cards["identity"]), day_numbers(cards["released"])
    in_groups = np.column_stack(groups)
    described = hstack(
        [text_features, csr_array(in_groups) * np.float32(SETTINGS.own_words_weight)], format="csr"
    )
    return CardFacts(
        identity=identity,
        produces=np.packbits(np.column_stack(makes), axis=1, bitorder="little")[:, 0],
        only_fixes=text.only_fixes,
        is_basic=cards["is_basic"].to_numpy(),
        released=released.astype(np.int32),
        groups=in_groups,
        phrases=compact(_unit_rows(_largest(phrases, SETTINGS.phrases_kept))),
        has_words=compact(text.has_words),
        names_words=compact(text.names_words),
        words=text.words,
        stored_vectors=vectors.astype(np.float16),
        stored_styles=style_vectors(decks, identity).astype(np.float16),
        text_share=_text_share(profiles, cards, described),
        pair_exposure=pair_exposure(decks, profiles, released),
        pairs=compact(pair_weights(decks, profiles)),
        causes=text.mechanics.causes,
        uses=text.mechanics.uses,
    )


def _text_share(profiles: ListTable, cards: pl.DataFrame, described: csr_array) -> Float32Array:
    """Predict each card's share of casual decks from its description, by a ridge regression."""
    popularity = format_popularity(profiles, cards, "commander")
    played, eligible = popularity.played.sum(axis=0), popularity.eligible.sum(axis=0)
    is_known = (eligible >= SETTINGS.profiles_to_learn_share) & legal_cards(cards, "commander")
    by_age = np.argsort(day_numbers(cards["released"]), kind="stable")
    known = by_age[is_known[by_age]][-SETTINGS.cards_to_learn_share :]
    if not len(known):
        return np.full(cards.height, SETTINGS.new_card_share, np.float32)
    shares = played[known] / eligible[known]
    logs = np.log(shares + SETTINGS.least_share)
    weights = lsqr(
        described[known],
        logs - logs.mean(),
        damp=SETTINGS.share_penalty**0.5,
        iter_lim=SETTINGS.share_steps,
    )[0]
    ratios = np.exp(described @ weights)
    odds = max(shares.mean(), SETTINGS.new_card_share) * ratios / ratios[known].mean()
    return np.asarray(odds / (1 + odds), np.float32)


def _largest(matrix: csr_array, kept: int) -> csr_array:
    """Keep only the `kept` largest entries of each row."""
    rows = np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
    # The values are scaled to below 1, so one sort orders by row and then by falling value.
    order = np.argsort(rows - matrix.data / (matrix.data.max(initial=0) + 1.0), kind="stable")
    order = order[np.arange(len(rows)) - matrix.indptr[rows] < kept]
    return csr_array((matrix.data[order], (rows[order], matrix.indices[order])), shape=matrix.shape)


def _unit_rows(matrix: csr_array) -> csr_array:
    """Scale each row to length 1."""
    return csr_array(diags_array(1 / np.sqrt(matrix.power(2).sum(axis=1) + 1e-9)) @ matrix)
