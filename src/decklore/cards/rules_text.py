"""Rules text made comparable between cards."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

Ints = NDArray[np.int64]


def ascii_pattern(pattern: str) -> str:
    """The same for English text, and many times faster than with Unicode's idea of a word."""
    return pattern.replace(r"\w", "[a-z0-9]").replace(r"\b", r"(?-u:\b)")


_SELF = ascii_pattern(
    r"this (creature|artifact|enchantment|land|spell|card|permanent|aura|equipment|vehicle"
    r"|saga|class|case|siege|spacecraft|planeswalker)\b"
)
_REMINDER = r" ?\([^()]*\)"
_MANA_OF_LAND_TYPES = r"(?m)^\((\{t\}: add [^()]*)\)"
_MANA = r"(\{[0-9wubrgcxp/]+\})+"
_NUMBER = ascii_pattern(r"\b([0-9]+|x|two|three|four|five|six|seven|eight|nine|ten)\b")
_PLURAL = ascii_pattern(r"([a-z]{2}[a-rt-z])s\b")
_ARTICLE = ascii_pattern(r"\b(an?|the) ")
_FILLER = ascii_pattern(
    r"\{m\}|~|\b(n|of|to|you|your|and|or|it|that|this|on|in|for|with|from|may|then|is)\b"
)
_WORD = r'[^ .,:"—•()]+|[:.]'
_PAIR_REACH = 3
_EMPHASIS = 3.0


class Phrases(NamedTuple):
    holders: csr_array
    """Cards by phrases, 1 where the card's rules hold the phrase."""
    emphasis: NDArray[np.float64]
    """How many times each phrase counts."""


def plain_text(cards: pl.DataFrame) -> pl.Series:
    """Each card's rules in lower case, without reminders, and with `~` where it names itself."""
    return _nameless_text(cards).str.replace_all(_REMINDER, "")


def card_phrases(cards: pl.DataFrame, roles: pl.Series) -> Phrases:
    """The phrases that two or more cards share, from three readings of their rules.

    The exact one tells one damage from three. The loose one, with all amounts alike and reminders
    kept, lets a keyword match the ability that it stands for. The gist survives rewording.
    A card's outline is added, and it and the gist count for more.
    """
    text = _nameless_text(cards).str.replace_all(_PLURAL, "$1").str.replace_all(_ARTICLE, "")
    exact = text.str.replace_all(_REMINDER, "")
    loose = text.str.replace_all(_MANA, "{m}").str.replace_all(_NUMBER, "n")
    gist = loose.str.replace_all(_REMINDER, "").str.replace_all(_FILLER, "")
    wording = [*_runs(exact), *_runs(loose)]
    holders = hstack([*wording, _near_pairs(gist), _outlines(cards, roles)], format="csr")
    is_wording = np.arange(holders.shape[1]) < sum(part.shape[1] for part in wording)
    return Phrases(holders, np.where(is_wording, 1.0, _EMPHASIS))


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


def _runs(texts: pl.Series) -> Iterator[csr_array]:
    """Runs of one, two and three words of a sentence. A full stop may begin or end one."""
    card, word, is_stop = _words(texts.str.replace_all("\n", ".", literal=True))
    yield _holders(len(texts), card, word)
    starts = np.flatnonzero(card[:-1] == card[1:])
    two = _joined(word[starts], word[starts + 1])
    yield _holders(len(texts), card[starts], two)
    goes_on = ~is_stop[starts + 1]
    starts = starts[goes_on]
    yield _holders(len(texts), card[starts], _joined(two[goes_on], word[starts + 2]))


def _near_pairs(texts: pl.Series) -> csr_array:
    """Two words of one ability, in order and at most three apart."""
    card, word, is_stop = _words(texts.str.replace_many([".", "\n"], [" ", "."]))
    ability = np.cumsum(is_stop)[~is_stop]
    card, word = card[~is_stop], word[~is_stop]
    gaps = range(1, _PAIR_REACH + 1)
    starts = [np.flatnonzero(ability[:-gap] == ability[gap:]) for gap in gaps]
    first = np.concatenate(starts)
    second = first + np.repeat(gaps, [len(some) for some in starts])
    return _holders(len(texts), card[first], _joined(word[first], word[second]))


def _outlines(cards: pl.DataFrame, roles: pl.Series) -> csr_array:
    """Such as "white, costs 1, has lifelink": all that tells apart cards with few or no rules."""
    cards = cards.with_columns(pl.col("types").list.join(" "), roles=roles)
    slot = pl.format("{} {}", "identity", "mana_value")
    kinds = [
        (cards, pl.format("{} is {}/{}", slot, "power", "toughness")),
        (cards.explode("keywords"), pl.format("{} has {}", slot, "keywords")),
        (cards.explode("roles"), pl.format("{} {} is {}", slot, "types", "roles")),
        (cards.filter(pl.col("produces") != ""), pl.format("{} {} adds", "mana_value", "types")),
    ]
    outlines = pl.concat(
        (rows.select("card_id", outline=outline).drop_nulls() for rows, outline in kinds),
        rechunk=True,
    )
    numbers = _numbered(outlines["outline"].to_arrow())
    return _holders(cards.height, outlines["card_id"].to_numpy(), numbers)


def _words(texts: pl.Series) -> tuple[Ints, Ints, NDArray[np.bool_]]:
    """Each word's card, its number, and whether it is a full stop. Stops enclose every text."""
    lists = ("." + texts + ".").str.replace_all(r'\.[. ")]+', ".").str.extract_all(_WORD)
    words = lists.explode()
    card = np.repeat(np.arange(len(texts)), lists.list.len().to_numpy())
    return card, _numbered(words.to_arrow()), (words == ".").to_numpy()


def _joined(first: Ints, second: Ints) -> Ints:
    return _numbered(pa.array(first << 32 | second))


def _numbered(values: pa.Array) -> Ints:
    """Equal values get equal numbers, from 0."""
    return np.asarray(values.dictionary_encode().indices, dtype=np.int64)


def _holders(cards: int, card: Ints, phrase: Ints) -> csr_array:
    places = (card.astype(np.int32), phrase.astype(np.int32))
    holds = csr_array((np.ones(len(card), bool), places), shape=(cards, phrase.max(initial=0) + 1))
    return holds[:, holds.sum(axis=0) > 1].astype(np.float32)
