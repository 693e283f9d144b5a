"""Gathers all that the models read from the cards themselves. No deck, price or tag affects it."""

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
"""These are the columns of the card frame that `card_text` reads."""

_ONLY_ANY_COLOUR = (
    r"^([^\n]*tapped[^\n]*\n)?\{t\}[^:\n]*: add one mana of any color[^.\n]*\.[^\n]*$"
)
_TIMING_WEIGHT = 0.7
"""When and how often a card performs a function counts for less than the function itself."""
_NO_THEMES = ("Plains", "Island", "Swamp", "Mountain", "Forest", "Double", "Time", "Will")
"""These types are ignored, since rules text uses them for mana or as everyday words."""
_FEWEST_OF_A_WORD = 4
"""A type or keyword needs this many cards. Rarer ones are often everyday words too."""


@dataclass(frozen=True)
class CardText:
    """This holds the features read from the cards. Row i of each belongs to `card_id` i."""

    roles: pl.Series
    """These roles come from rules text.

    The card frame's may come from tags, which no model reads.
    """
    functions: csr_array
    function_cards: pl.DataFrame
    """This lists the `card_ids` of each `function`, by name."""
    gist: csr_array
    wording: csr_array
    outline: csr_array
    mechanics: Mechanics
    words: NDArray[np.str_]
    """These are the types and keywords that label the columns of the next two matrices."""
    has_words: csr_array
    """This marks the `words` that each card has, weighted by their rarity."""
    names_words: csr_array
    """This marks the `words` that each card's rules refer to, weighted by their rarity."""
    only_fixes: Flags
    """This is true for a land whose only use is to give a choice of colours."""
    enters_tapped: Flags
    """This is true for a land that always enters tapped, or that only fetches a tapped land."""


def card_text(cards: pl.DataFrame) -> CardText:
    plain, roles, abilities = plain_text(cards), card_roles(cards), card_abilities(cards)
    words, has_words, names_words = _type_words(cards, plain)
    labels = card_functions(abilities)
    functions, timings = (label_matrix(cards.height, rows) for rows in labels)
    holders = pl.concat(labels).group_by("function").agg(card_ids=pl.col("card_id").unique().sort())
    is_fixer = plain.str.contains(_ONLY_ANY_COLOUR) & ~plain.str.contains("spen[dt]")
    return CardText(
        roles=roles,
        functions=hstack([functions, _TIMING_WEIGHT * timings], format="csr"),
        function_cards=holders.sort("function"),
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
    """Return the types and keywords, and matrices of the cards that have and name them."""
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
