"""The cards as the recommender knows them: their own text, and the themes that decks give them."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, hstack

from decklore.colours import COLOURS
from decklore.measures.matrix import day_numbers, identity_masks
from decklore.measures.recommend.lists import ListTable, profile_weights, sparse_rows
from decklore.measures.recommend.model_data import COSTS, ROLES, TYPES, CardFacts
from decklore.measures.recommend.pairs import pair_weights
from decklore.measures.similarity.card_text import CardText
from decklore.measures.similarity.card_vectors import coherence, fit_card_vectors

_FEWEST_HOLDERS, _MOST_HOLDERS = 4, 2_500
"""Of a phrase that tells anything."""
_PHRASES_KEPT = 24
_TOURNAMENT_WEIGHT, _TOURNAMENT_VOTE = 0.3, 0.05
"""Tournament decks share their staples whatever the commander, and say less about themes."""


def card_facts(
    profiles: ListTable, decks: ListTable, cards: pl.DataFrame, text: CardText
) -> CardFacts:
    phrases = hstack([text.wording, text.gist, text.outline, text.jobs], format="csr")
    holders = np.bincount(phrases.indices, minlength=phrases.shape[1])
    is_telling = (holders >= _FEWEST_HOLDERS) & (holders <= _MOST_HOLDERS)
    phrases = phrases[:, is_telling]
    rarity = np.log1p(cards.height / holders[is_telling]).astype(np.float32)

    vectors = [
        _unit_rows(phrases @ diags_array(rarity)),
        0.4 * text.has_words,
        0.5 * text.names_words,
    ]
    is_casual = profiles.rows["format"] == "commander"
    themes = fit_card_vectors(
        profiles.rates,
        profile_weights(profiles) * np.where(is_casual, 1, _TOURNAMENT_WEIGHT),
        np.where(is_casual, 1, _TOURNAMENT_VOTE),
        identity_masks(profiles.rows["identity"]),
        identity_masks(cards["identity"]),
        hstack(vectors, format="csr"),
    )
    played = np.unique(profiles.rates.indices)
    sought = coherence(phrases[played], themes[played]) + 0.01
    phrases = phrases @ diags_array((rarity * np.sqrt(sought)).astype(np.float32))

    costs = cards["mana_value"].clip(0, COSTS[-1]).floor()
    groups = [
        *(cards["types"].list.contains(name) for name in TYPES),
        *(text.roles.list.contains(name) for name in ROLES),
        *((costs == cost) & ~cards["is_land"] for cost in COSTS),
    ]
    makes = [cards["produces"].str.contains(colour) for colour in COLOURS]
    return CardFacts(
        identity=identity_masks(cards["identity"]),
        produces=np.packbits(np.column_stack(makes), axis=1, bitorder="little")[:, 0],
        only_fixes=text.only_fixes,
        is_basic=cards["is_basic"].to_numpy(),
        released=day_numbers(cards["released"]).astype(np.int32),
        groups=np.column_stack(groups),
        phrases=sparse_rows(_unit_rows(_largest(phrases, _PHRASES_KEPT))),
        has_words=sparse_rows(text.has_words),
        names_words=sparse_rows(text.names_words),
        words=text.words,
        themes=themes.astype(np.float16),
        pairs=sparse_rows(pair_weights(decks, profiles)),
        causes=text.mechanics.causes,
        uses=text.mechanics.uses,
    )


def _largest(matrix: csr_array, kept: int) -> csr_array:
    """Only the largest entries of each row."""
    rows = np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
    order = np.argsort(rows - matrix.data / (matrix.data.max(initial=0) + 1.0), kind="stable")
    order = order[np.arange(len(rows)) - matrix.indptr[rows] < kept]
    return csr_array((matrix.data[order], (rows[order], matrix.indices[order])), shape=matrix.shape)


def _unit_rows(matrix: csr_array) -> csr_array:
    return csr_array(diags_array(1 / np.sqrt(matrix.power(2).sum(axis=1) + 1e-9)) @ matrix)
