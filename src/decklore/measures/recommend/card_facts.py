"""The cards' own text and types as the recommender's arrays."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, hstack

from decklore.cards.rules_text import plain_text
from decklore.colours import COLOURS
from decklore.measures.ease import Singles
from decklore.measures.matrix import day_numbers, identity_masks
from decklore.measures.recommend.facts import COSTS, ROLES, TYPES, CardFacts
from decklore.measures.recommend.lists import sparse_rows
from decklore.measures.themes import coherence

_FEWEST_HOLDERS = 4
_MOST_HOLDERS = 2_500
_PHRASES_KEPT = 24
_ONLY_ANY_COLOUR = (
    r"^([^\n]*tapped[^\n]*\n)?\{t\}[^:\n]*: add one mana of any color[^.\n]*\.[^\n]*$"
)


class CardText:
    """The parts of `CardFacts` that no deck changes."""

    def __init__(self, cards: pl.DataFrame, roles: pl.Series, phrases: csr_array) -> None:
        self._cards, self._roles, self._plain = cards, roles, plain_text(cards)
        self._words, self._has, self._names = _type_words(cards, self._plain)
        holders = phrases.sum(axis=0)
        self._phrases = phrases[:, (holders >= _FEWEST_HOLDERS) & (holders <= _MOST_HOLDERS)]
        self._rarity = np.log1p(cards.height / self._phrases.sum(axis=0)).astype(np.float32)
        weighted = _unit_rows(self._phrases @ diags_array(self._rarity))
        self.vectors = hstack([weighted, 0.4 * self._has, 0.5 * self._names], format="csr")
        """Cards by phrases, types and keywords."""

    def facts(self, themes: Singles, is_played: np.ndarray) -> CardFacts:
        cards, played = self._cards, np.flatnonzero(is_played)
        sought = coherence(self._phrases[played], themes[played]) + 0.01
        phrases = self._phrases @ diags_array((self._rarity * np.sqrt(sought)).astype(np.float32))
        costs = cards["mana_value"].clip(0, COSTS[-1]).floor()
        groups = [
            *(cards["types"].list.contains(name) for name in TYPES),
            *(self._roles.list.contains(name) for name in ROLES),
            *((costs == cost) & ~cards["is_land"] for cost in COSTS),
        ]
        makes = [cards["produces"].str.contains(colour) for colour in COLOURS]
        is_fixer = self._plain.str.contains(_ONLY_ANY_COLOUR) & ~self._plain.str.contains(
            "spen[dt]"
        )
        return CardFacts(
            identity=identity_masks(cards["identity"]),
            produces=np.packbits(np.column_stack(makes), axis=1, bitorder="little")[:, 0],
            only_fixes=(cards["is_land"] & is_fixer).to_numpy(),
            is_basic=cards["is_basic"].to_numpy(),
            released=day_numbers(cards["released"]).astype(np.int32),
            groups=np.column_stack(groups),
            phrases=sparse_rows(_unit_rows(_largest(phrases, _PHRASES_KEPT))),
            has_words=sparse_rows(self._has),
            names_words=sparse_rows(self._names),
            words=self._words,
            themes=themes.astype(np.float16),
        )


def _type_words(cards: pl.DataFrame, text: pl.Series) -> tuple[np.ndarray, csr_array, csr_array]:
    """Types and keywords, then the cards that have each, and those whose rules refer to it."""
    has = (
        cards.select("card_id", word=pl.concat_list("types", "subtypes", "keywords"))
        .explode("word")
        .drop_nulls()
        .unique()
    )
    words = has.select("word").unique().sort("word").with_row_index("column")
    word = pl.col("word").str.to_lowercase()
    plurals = (word, word + "s", word + "es", word.str.replace("fe?$", "ves"))
    forms = pl.concat(words.select("column", "word", form=form) for form in plurals).unique()
    named = (
        cards.select("card_id", form=text.str.extract_all("[a-z'-]+"))
        .explode("form")
        .join(forms, on="form")
    )
    # To have flying is not to refer to it.
    keywords = cards.select("card_id", word="keywords").explode("word")
    named = named.join(keywords, on=["card_id", "word"], how="anti").unique(["card_id", "column"])
    has, shape = has.join(words, on="word"), (cards.height, words.height)
    has_word, names_word = (
        csr_array((np.ones(rows.height, "f"), (rows["card_id"], rows["column"])), shape=shape)
        for rows in (has, named)
    )
    # From 0 for a word on every card to 1 for one on a hundredth of them or fewer.
    holders = has_word.maximum(names_word).sum(axis=0)
    rarity = diags_array((np.log(cards.height / holders) / np.log(100)).clip(0, 1).astype("f"))
    return words["word"].to_numpy().astype(str), has_word @ rarity, names_word @ rarity


def _largest(matrix: csr_array, kept: int) -> csr_array:
    """Only the largest entries of each row."""
    rows = np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))
    order = np.argsort(rows - matrix.data / (matrix.data.max(initial=0) + 1.0), kind="stable")
    order = order[np.arange(len(rows)) - matrix.indptr[rows] < kept]
    return csr_array((matrix.data[order], (rows[order], matrix.indices[order])), shape=matrix.shape)


def _unit_rows(matrix: csr_array) -> csr_array:
    return csr_array(diags_array(1 / np.sqrt(matrix.power(2).sum(axis=1) + 1e-9)) @ matrix)
