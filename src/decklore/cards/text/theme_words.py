"""The words that players use for themes, and the cards whose own text shows each of them."""

from dataclasses import dataclass
from importlib.resources import files

import msgspec
import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.cards.text.normalise import plain_text

WORD_COLUMNS = ("name", "type_line", "types", "subtypes", "rules_text", "mana_value", "is_land")
"""The columns of the card frame that `theme_words` reads."""

_MEMBER_WEIGHT = 0.35
"""Being of a creature type says this much about a card, where caring about the type says 1."""
_FEWEST_PAYOFFS = 3
"""A creature type is a theme word if the rules of this many cards refer to it."""
_FEWEST_MEMBERS = 6
_CREATURES = ["Creature", "Artifact Creature"]
_SAME_IN_PLURAL = ("folk", "kin", "fish", "samurai", "eldrazi", "kor", "myr", "djinn", "elk")
_PLURAL_ENDINGS = (("f", "ves"), ("ouse", "ice"), ("gus", "gi"), ("ly", "lies"), ("my", "mies"))


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    pattern: str
    synonyms: list[str] = []


@dataclass(frozen=True)
class ThemeWords:
    names: list[str]
    """The usual word for each, such as "Aristocrats" or "Elves"."""
    synonyms: list[list[str]]
    shown_by: csr_array
    """Cards by words: how clearly the card's text shows the word, from 0 to 1."""


def theme_words(cards: pl.DataFrame) -> ThemeWords:
    """Match the words of `theme_words.toml`, and each creature type, against the cards."""
    content = (files("decklore.cards.text") / "theme_words.toml").read_bytes()
    entries = msgspec.toml.decode(content, type=dict[str, _Entry])
    rules = plain_text(cards)
    is_free = (pl.col("mana_value") == 0) & ~pl.col("is_land")
    heading = pl.format("#{}", pl.col("type_line").str.to_lowercase())
    heading = pl.when(is_free).then(heading + " costs 0").otherwise(heading)
    text = cards.select(pl.format("{}\n{}\n", heading, pl.lit(rules))).to_series()

    shown = {name: text.str.contains(entry.pattern) for name, entry in entries.items()}
    synonyms = {name: entry.synonyms for name, entry in entries.items()}
    creatures = cards.filter(pl.col("types").list.join(" ").is_in(_CREATURES))
    kinds = creatures["subtypes"].explode().drop_nulls().value_counts().sort("subtypes")
    for kind in kinds.filter(pl.col("count") >= _FEWEST_MEMBERS)["subtypes"]:
        plural = _plural(kind)
        forms = "|".join(pl.escape_regex(form.lower()) for form in (kind, plural))
        refers = rules.str.contains(rf"(?-u:\b)({forms})(?-u:\b)")
        if refers.sum() >= _FEWEST_PAYOFFS and not {kind, plural} & shown.keys():
            is_member = cards["subtypes"].list.contains(kind)
            shown[plural] = (refers + _MEMBER_WEIGHT * is_member).clip(upper_bound=1)
            synonyms[plural] = [kind]
    matrix = pl.DataFrame(shown).cast(pl.Float32).fill_null(0).to_numpy()
    return ThemeWords(list(shown), list(synonyms.values()), csr_array(matrix, dtype=np.float32))


def _plural(kind: str) -> str:
    if kind.lower().endswith(_SAME_IN_PLURAL):
        return kind
    for ending, plural in _PLURAL_ENDINGS:
        if kind.endswith(ending):
            return kind.removesuffix(ending) + plural
    return kind + ("es" if kind.endswith(("s", "x", "ch", "ro")) else "s")
