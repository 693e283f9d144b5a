"""Kinds of card as rules text names them, such as "artifact creature and Equipment cards"."""

import re
from collections.abc import Callable
from functools import cache

from decklore.cards.card import Card
from decklore.colours import COLOUR_NAMES

_BETWEEN = re.compile(r",? (?:and/or|and|or) |, ")
_MANA_VALUE = re.compile(r" with (?:a )?mana value (?:of )?([0-9]+)(?: or (greater|less))?")
_FILLER = frozenset({"a", "an", "any", "all", "card", "cards", "spell", "spells"})
_IRREGULAR = {"sorceries": "sorcery", "elves": "elf", "allies": "ally", "dwarves": "dwarf"}
# A changeling has every creature type, and rules text names little else but these.
_NO_CREATURE_TYPES = frozenset({
    "artifact", "battle", "creature", "enchantment", "instant", "land", "planeswalker", "sorcery",
    "permanent", "basic", "legendary", "snow", "aura", "equipment", "vehicle", "saga", "omen",
    "lesson", "plain", "island", "swamp", "mountain", "forest", "gate", "town", "desert", "cave",
    "colorless", "monocolored", "multicolored", *COLOUR_NAMES.values(),
})  # fmt: skip


@cache
def card_kind(phrase: str) -> Callable[[Card], bool]:
    """A test for the cards that a phrase names, by their fronts. An unknown word matches none."""
    bound = _MANA_VALUE.search(phrase)
    options = [
        [word for word in option.split() if word not in _FILLER]
        for option in _BETWEEN.split(_MANA_VALUE.sub("", phrase).lower())
    ]

    def matches(card: Card) -> bool:
        if bound and not _is_within(card.mana_value, int(bound[1]), bound[2]):
            return False
        traits = _traits(card)
        return any(all(_has(word, traits) for word in words) for words in options)

    return matches


def _is_within(mana_value: float, limit: int, side: str | None) -> bool:
    return mana_value == limit or side == ("greater" if mana_value > limit else "less")


def _has(word: str, traits: set[str]) -> bool:
    if word.startswith("non"):
        return not _has(word.removeprefix("non").lstrip("-"), traits)
    singular = _IRREGULAR.get(word, word.removesuffix("s"))
    is_shifted = "changeling" in traits and singular not in _NO_CREATURE_TYPES
    return word in traits or singular in traits or is_shifted


def _traits(card: Card) -> set[str]:
    traits = {kind.lower() for kind in (*card.supertypes, *card.types, *card.subtypes)}
    traits.update(COLOUR_NAMES[colour] for colour in card.colours)
    traits.add(("colorless", "monocolored", "multicolored")[min(len(card.colours), 2)])
    if card.is_permanent:
        traits.add("permanent")
    if "Changeling" in card.keywords:
        traits.add("changeling")
    return traits
