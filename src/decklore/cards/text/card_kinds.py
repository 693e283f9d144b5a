"""Matches cards against phrases of rules text, such as "artifact creature and Equipment cards"."""

import re
from functools import cache

from decklore.cards.card import Card, fixed_part
from decklore.colours import COLOUR_NAMES

_BETWEEN = re.compile(r",? (?:and/or|and|or) |, ")
_BOUND = re.compile(r" (?:with|of)(?: a)? (mana value|power)(?: of)? (\d+)(?: or (greater|less))?")
_FILLER = frozenset({"a", "an", "any", "all", "card", "cards", "spell", "spells", "with"})
_IRREGULAR = {"sorceries": "sorcery", "elves": "elf", "allies": "ally", "dwarves": "dwarf"}
# A changeling has every creature type, and rules text names little else but these.
_NO_CREATURE_TYPES = frozenset({
    "artifact", "battle", "creature", "enchantment", "instant", "land", "planeswalker", "sorcery",
    "permanent", "basic", "legendary", "snow", "aura", "equipment", "vehicle", "saga", "omen",
    "lesson", "plain", "island", "swamp", "mountain", "forest", "gate", "town", "desert", "cave",
    "colorless", "monocolored", "multicolored", *COLOUR_NAMES.values(),
})  # fmt: skip


@cache
def is_of_kind(card: Card, phrase: str, type_line: str | None = None) -> bool:
    """Return whether a phrase describes the card's front, or its face with the given type line.

    A word that is no type, colour or keyword names no card.
    """
    bound = _BOUND.search(phrase)
    if bound and not _is_within(card, bound[1], int(bound[2]), bound[3]):
        return False
    traits = _traits(card, type_line or card.type_line.partition(" // ")[0])
    return any(all(_has(word, traits) for word in words) for words in _options(phrase))


@cache
def _options(phrase: str) -> list[list[str]]:
    """Return the words of each kind of card that a phrase allows."""
    options = [
        [word for word in option.split() if word not in _FILLER]
        for option in _BETWEEN.split(_BOUND.sub("", phrase).lower())
    ]
    # "A basic Island or Swamp card" names no nonbasic Swamp.
    shared = ["basic"] if options[0][:1] == ["basic"] else []
    return [shared + words for words in options]


def _is_within(card: Card, measure: str, limit: int, side: str | None) -> bool:
    value = (fixed_part(card.power) or 0) if measure == "power" else card.mana_value
    return value == limit or side == ("greater" if value > limit else "less")


def _has(word: str, traits: frozenset[str]) -> bool:
    if word.startswith("non"):
        return not _has(word.removeprefix("non").lstrip("-"), traits)
    singular = _IRREGULAR.get(word, word.removesuffix("s"))
    is_shifted = "changeling" in traits and singular not in _NO_CREATURE_TYPES
    return word in traits or singular in traits or is_shifted


@cache
def _traits(card: Card, type_line: str) -> frozenset[str]:
    traits = {word.lower() for word in (*type_line.split(), *card.keywords)}
    traits.update(COLOUR_NAMES[colour] for colour in card.colours)
    traits.add(("colorless", "monocolored", "multicolored")[min(len(card.colours), 2)])
    if traits.isdisjoint(("instant", "sorcery")):
        traits.add("permanent")
    return frozenset(traits)
