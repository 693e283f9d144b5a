"""Rules text made comparable between cards."""

from collections.abc import Iterator

import numpy as np
import polars as pl
import pyarrow as pa
from scipy.sparse import csr_array, hstack

from decklore.analytics.matrix import Ints

_SELF = (
    r"this (creature|artifact|enchantment|land|spell|card|permanent|aura|equipment|vehicle"
    r"|saga|class|case|siege|spacecraft|planeswalker)(?-u:\b)"
)
_REMINDER = r" ?\([^()]*\)"
_MANA_OF_LAND_TYPES = r"(?m)^\((\{t\}: add [^()]*)\)"
_MANA = r"(\{[0-9wubrgcxp/]+\})+"
_NUMBER = r"(?-u:\b)([0-9]+|x|two|three|four|five|six|seven|eight|nine|ten)(?-u:\b)"
_PLURAL = r"([a-z]{2}[a-rt-z])s(?-u:\b)"
_ARTICLE = r"(?-u:\b)(an?|the) "
_WORD = r'[^ .,:"—•()]+|[:.]'
_LONGEST_PHRASE = 3


def plain_text(cards: pl.DataFrame) -> pl.Series:
    """Each card's rules in lower case, without reminders, and with `~` where it names itself."""
    return _nameless_text(cards).str.replace_all(_REMINDER, "")


def card_phrases(cards: pl.DataFrame) -> csr_array:
    """A 0/1 matrix of cards by the phrases of one to three words that two or more cards share.

    The text is read twice. The exact reading tells one damage from three. The loose one, with
    reminders kept and all amounts alike, lets a keyword match the ability that it stands for.
    """
    text = _nameless_text(cards).str.replace_all(_PLURAL, "$1").str.replace_all(_ARTICLE, "")
    # Cards without rules are alike if their types are.
    text = text.zip_with(text != "", cards["type_line"])
    exact = text.str.replace_all(_REMINDER, "")
    loose = text.str.replace_all(_MANA, "{m}").str.replace_all(_NUMBER, "n")
    return hstack([*_phrases(exact), *_phrases(loose)], format="csr")


def _nameless_text(cards: pl.DataFrame) -> pl.Series:
    texts = [
        _without_name(text, name, "Legendary" in type_line)
        for name, type_line, text in cards.select("name", "type_line", "rules_text").iter_rows()
    ]
    return (
        pl.Series("text", texts, pl.String)
        .str.to_lowercase()
        .str.replace_all(_SELF, "~")
        .str.replace_all(_MANA_OF_LAND_TYPES, "$1")
    )


def _without_name(text: str, name: str, is_legend: bool) -> str:
    for face in name.split(" // "):
        text = text.replace(face, "~")
        if is_legend:
            text = text.replace(face.partition(",")[0], "~")
    return text


def _phrases(texts: pl.Series) -> Iterator[csr_array]:
    """One matrix for each length of phrase. A full stop may begin or end a phrase."""
    sentences = ("." + texts + ".").str.replace_all(r'[.\n][.\n ")]*', ".")
    words = sentences.str.extract_all(_WORD)
    owner = np.repeat(np.arange(len(texts)), words.list.len().to_numpy())
    flat = words.explode()
    word, is_stop = _numbered(flat.to_arrow()), (flat == ".").to_numpy()

    starts, phrase = np.arange(len(word)), word
    for length in range(1, _LONGEST_PHRASE + 1):
        shape = (len(texts), phrase.max(initial=0) + 1)
        holds = csr_array((np.ones(len(starts), dtype=bool), (owner[starts], phrase)), shape=shape)
        yield holds[:, holds.sum(axis=0) > 1].astype(np.float32)
        if length < _LONGEST_PHRASE:
            grows = ~is_stop[starts + length - 1] if length > 1 else np.diff(owner, append=-1) == 0
            starts = starts[grows]
            phrase = _numbered(pa.array(phrase[grows] * len(word) + word[starts + length]))


def _numbered(values: pa.Array) -> Ints:
    """Equal values get equal numbers, from 0."""
    return np.asarray(values.dictionary_encode().indices, dtype=np.int64)
