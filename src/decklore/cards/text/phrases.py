"""Builds card-by-phrase matrices of 0 and 1. A phrase that only one card has is left out."""

from collections.abc import Iterator

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from decklore.cards.text.normalise import REMINDER, plain_text
from decklore.cards.text.patterns import polars_pattern

Ints = NDArray[np.int64]

_MANA = r"(\{[0-9wubrgcxp/]+\})+"
_COST_REMINDER = r"(?m)^([a-z -]+ (\{[^{}]+\})+) \([^()]*\)"
"""The reminder after a cost such as flashback is dropped, or it would outweigh the spell's text."""
_NUMBER = polars_pattern(r"\b([0-9]+|x|two|three|four|five|six|seven|eight|nine|ten)\b")
_PLURAL = polars_pattern(r"([a-z]{2}[a-rt-z])s\b")
_ARTICLE = polars_pattern(r"\b(an?|the) ")
_FILLER = polars_pattern(
    r"\{m\}|~|\b(n|of|to|you|your|and|or|it|that|this|on|in|for|with|from|may|then|is)\b"
)
_WORD = r'[^ .,:"—•()]+|[:.]'
_PAIR_REACH = 3


def wording_phrases(cards: pl.DataFrame) -> csr_array:
    """Return the runs of one to three words in each card's text, read both exactly and loosely.

    The exact reading tells one damage from three. The loose one, with all amounts alike and
    reminders kept, lets a keyword match the ability that it stands for.
    """
    text = _singular(plain_text(cards, keep_reminders=True).str.replace_all(_COST_REMINDER, "$1"))
    exact = text.str.replace_all(REMINDER, "")
    return hstack([*_runs(exact), *_runs(_without_amounts(text))], format="csr")


def gist_phrases(cards: pl.DataFrame, abilities: pl.DataFrame) -> csr_array:
    """Return the pairs of nearby words in each card's abilities, without filler and drawbacks."""
    line = pl.format("{} {} {}", "trigger", "cost", "effect")
    texts = abilities.group_by("card_id").agg(text=line.str.join("\n"))
    texts = cards.select("card_id").join(texts, on="card_id", how="left", maintain_order="left")
    text = _without_amounts(_singular(texts["text"].fill_null("")))
    return _near_pairs(text.str.replace_all(_FILLER, ""))


def outline_phrases(cards: pl.DataFrame, roles: pl.Series) -> csr_array:
    """Return summaries such as "white, costs 1, has lifelink", which tell simple cards apart."""
    cards = cards.with_columns(pl.col("types").list.join(" "), roles=roles)
    slot = pl.format("{} {}", "identity", "mana_value")
    kinds = [
        (cards, pl.format("{} is {}/{}", slot, "power", "toughness")),
        (cards.explode("keywords"), pl.format("{} has {}", slot, "keywords")),
        (cards.explode("roles"), pl.format("{} {} is {}", slot, "types", "roles")),
        (cards.filter(pl.col("produces") != ""), pl.format("{} {} adds", "mana_value", "types")),
    ]
    outlines = (rows.select("card_id", outline=outline).drop_nulls() for rows, outline in kinds)
    return label_matrix(cards.height, pl.concat(outlines))


def label_matrix(cards: int, labels: pl.DataFrame) -> csr_array:
    """Build a card-by-label matrix from a frame of two columns: a `card_id` and a label."""
    card, label = labels.rechunk()
    return _holders(cards, card.to_numpy(), _numbered(label.to_arrow()))


def _singular(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(_PLURAL, "$1").str.replace_all(_ARTICLE, "")


def _without_amounts(texts: pl.Series) -> pl.Series:
    return texts.str.replace_all(_MANA, "{m}").str.replace_all(_NUMBER, "n")


def _runs(texts: pl.Series) -> Iterator[csr_array]:
    """Yield matrices of the runs of one, two and three words within a sentence.

    A full stop counts as a word, but only at the start or end of a run.
    """
    card, word, is_stop = _words(texts.str.replace_all("\n", ".", literal=True))
    yield _holders(len(texts), card, word)
    starts = np.flatnonzero(card[:-1] == card[1:])
    two = _joined(word[starts], word[starts + 1])
    yield _holders(len(texts), card[starts], two)
    goes_on = ~is_stop[starts + 1]
    starts = starts[goes_on]
    yield _holders(len(texts), card[starts], _joined(two[goes_on], word[starts + 2]))


def _near_pairs(texts: pl.Series) -> csr_array:
    """Return a matrix of the ordered pairs of words that are at most three apart in an ability."""
    card, word, is_stop = _words(texts.str.replace_many([".", "\n"], [" ", "."]))
    ability = np.cumsum(is_stop)[~is_stop]
    card, word = card[~is_stop], word[~is_stop]
    gaps = range(1, _PAIR_REACH + 1)
    starts = [np.flatnonzero(ability[:-gap] == ability[gap:]) for gap in gaps]
    first = np.concatenate(starts)
    second = first + np.repeat(gaps, [len(some) for some in starts])
    return _holders(len(texts), card[first], _joined(word[first], word[second]))


def _words(texts: pl.Series) -> tuple[Ints, Ints, NDArray[np.bool_]]:
    """Split texts into words, and return each word's card, its id and whether it is a full stop.

    A full stop is added at both ends of every text.
    """
    lists = ("." + texts + ".").str.replace_all(r'\.[. ")]+', ".").str.extract_all(_WORD)
    words = lists.explode()
    card = np.repeat(np.arange(len(texts)), lists.list.len().to_numpy())
    return card, _numbered(words.to_arrow()), (words == ".").to_numpy()


def _joined(first: Ints, second: Ints) -> Ints:
    return _numbered(pa.array(first << 32 | second))


def _numbered(values: pa.Array) -> Ints:
    """Give each distinct value an id, counting from 0, and return the id of every value."""
    return np.asarray(values.dictionary_encode().indices, dtype=np.int64)


def _holders(cards: int, card: Ints, phrase: Ints) -> csr_array:
    places = (card.astype(np.int32), phrase.astype(np.int32))
    holds = csr_array((np.ones(len(card), bool), places), shape=(cards, phrase.max(initial=0) + 1))
    return holds[:, holds.sum(axis=0) > 1].astype(np.float32)
