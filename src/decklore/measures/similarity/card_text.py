"""All that the models read in the cards themselves. No deck, price or tag changes it."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, hstack

from decklore.cards.mana.lands import tapped_by_text
from decklore.cards.text.abilities import card_abilities
from decklore.cards.text.functions import card_functions
from decklore.cards.text.mechanics import Mechanics
from decklore.cards.text.normalise import FACE_SEPARATOR, plain_text
from decklore.cards.text.phrases import gist_phrases, label_matrix, outline_phrases, wording_phrases
from decklore.cards.text.roles import card_roles
from decklore.measures.matrix import Flags

TEXT_COLUMNS = (
    "card_id", "name", "layout", "type_line", "types", "subtypes", "keywords", "rules_text",
    "mana_value", "identity", "produces", "power", "toughness", "is_land",
)  # fmt: skip
"""What `card_text` reads of the card frame."""

_ONLY_ANY_COLOUR = (
    r"^([^\n]*tapped[^\n]*\n)?\{t\}[^:\n]*: add one mana of any color[^.\n]*\.[^\n]*$"
)
_TIMING_WEIGHT = 0.7
"""When and how often a card performs a function counts for less than the function itself."""
_NO_THEMES = ("Plains", "Island", "Swamp", "Mountain", "Forest", "Double", "Time", "Will")
"""Rules name these for mana, or as everyday words."""
_FEWEST_OF_A_WORD = 4
"""Rarer types, such as those of planes, are often everyday words."""


@dataclass(frozen=True)
class CardText:
    """Row i of each part is `card_id` i."""

    roles: pl.Series
    """From rules text. The card frame's own may come from tags, which no model reads."""
    functions: csr_array
    gist: csr_array
    wording: csr_array
    outline: csr_array
    mechanics: Mechanics
    words: NDArray[np.str_]
    """Types and keywords."""
    has_words: csr_array
    """The `words` that are a card's own, each weighted by its rarity."""
    names_words: csr_array
    """The `words` that its rules refer to, likewise."""
    only_fixes: Flags
    """A land whose one use is to give a choice of colours."""
    enters_tapped: Flags
    """True for a land that always enters tapped, or that only fetches a tapped land."""


def card_text(cards: pl.DataFrame) -> CardText:
    plain, roles, abilities = plain_text(cards), card_roles(cards), card_abilities(cards)
    words, has_words, names_words = _type_words(cards, plain)
    functions, timings = (label_matrix(cards.height, rows) for rows in card_functions(abilities))
    is_fixer = plain.str.contains(_ONLY_ANY_COLOUR) & ~plain.str.contains("spen[dt]")
    return CardText(
        roles=roles,
        functions=hstack([functions, _TIMING_WEIGHT * timings], format="csr"),
        gist=gist_phrases(cards, abilities),
        wording=wording_phrases(cards),
        outline=outline_phrases(cards, roles),
        mechanics=Mechanics.of(cards),
        words=words,
        has_words=has_words,
        names_words=names_words,
        only_fixes=(cards["is_land"] & is_fixer).to_numpy(),
        enters_tapped=_tapped_lands(cards, plain),
    )


def _tapped_lands(cards: pl.DataFrame, text: pl.Series) -> Flags:
    fronts = text.str.split(FACE_SEPARATOR).list.first()
    rows = zip(cards["is_land"], fronts, strict=True)
    return np.array([land and tapped_by_text(front) == "always" for land, front in rows], bool)


def _type_words(
    cards: pl.DataFrame, text: pl.Series
) -> tuple[NDArray[np.str_], csr_array, csr_array]:
    """Types and keywords, then the cards that have each, and those whose rules refer to it."""
    has = (
        cards.select("card_id", word=pl.concat_list("types", "subtypes", "keywords"))
        .explode("word")
        .drop_nulls()
        .unique()
        .filter(~pl.col("word").is_in(_NO_THEMES))
        .filter(pl.len().over("word") >= _FEWEST_OF_A_WORD)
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
