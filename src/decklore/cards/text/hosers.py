"""Reads which cards shut off something for every player, and which cards rely on that thing."""

import re
from functools import cache
from typing import NamedTuple

from decklore.cards.card import Card
from decklore.cards.text import patterns as p
from decklore.cards.text.normalise import normal_text
from decklore.cards.text.patterns import any_of, python_pattern


class Resource(NamedTuple):
    """Something that decks rely on, and that a permanent can deny to its own controller too."""

    name: str
    denied_by: re.Pattern[str]
    used_by: re.Pattern[str]
    user_type: str | None
    """Only cards of this type can suffer, if it is given."""
    tolerated: int
    """A deck can have this many cards that rely on it, and still gain from denying it."""


def _resource(
    name: str, denied_by: str, used_by: str, user_type: str | None = None, tolerated: int = 0
) -> Resource:
    # A static ability starts its line, which leaves out effects that last for one turn.
    static = python_pattern(rf"(?:^|\n){denied_by}(?![^.\n]*this turn)")
    return Resource(name, static, python_pattern(used_by), user_type, tolerated)


_ACTIVATED = r'(?:^|\n)[^"\n:]*(?:\{|sacrifice|pay|tap|remove)[^"\n:]*: |(?:^|\n)equip '
_FROM_GRAVEYARD = r"\b(?:flashback|unearth|escape|disturb|retrace|jump-start|persist|undying)\b"

RESOURCES = (
    _resource(
        "the graveyard",
        r"if a card[\w ]* would be put into (?:a|your) graveyard from anywhere, exile",
        any_of(
            r"(?:from|in) (?:your|a|all) graveyards?(?! from)",
            r"\bwhenever [^,\n]*\b(?:dies|die)\b",
            r"\b(?:delve|dredge|encore|embalm|eternalize)\b",
            _FROM_GRAVEYARD,
        ),
    ),
    _resource(
        "playing cards from the graveyard",
        r"[\w ]*cards in graveyards[\w ]* can't enter the battlefield",
        any_of(
            r"from (?:your|a|all) graveyards? (?:on)?to the battlefield",
            r"\bcast …from your graveyard",
            _FROM_GRAVEYARD,
        ),
    ),
    _resource(
        "abilities that trigger on entering",
        r"[\w ]*creatures entering[\w ]* don't cause abilities to trigger",
        r"\bwhen(?:ever)? [^,\n]*\benters?\b",
        "Creature",
        tolerated=2,
    ),
    _resource(
        "artifacts' abilities",
        "activated abilities of artifacts can't be activated",
        _ACTIVATED,
        "Artifact",
        tolerated=5,
    ),
    _resource(
        "creatures' activated abilities",
        "activated abilities of creatures can't be activated",
        _ACTIVATED,
        "Creature",
        tolerated=3,
    ),
    _resource(
        "creatures' abilities", "(?:all )?creatures lose all abilities", r"\w", "Creature", 8
    ),
    _resource(
        "counters",
        r"counters can't be put on [\w, ]*creatures",
        r"\+1/\+1 counter|\bproliferate\b",
        tolerated=2,
    ),
    _resource(
        "life gain", "players can't gain life", rf"{p.YOU_GAIN_LIFE}|\blifelink\b", tolerated=3
    ),
    _resource(
        "searching the library", "players can't search libraries", "search your library", None, 4
    ),
)


@cache
def denied_resources(card: Card) -> tuple[Resource, ...]:
    text = normal_text(card) if card.is_permanent else ""
    return tuple(resource for resource in RESOURCES if resource.denied_by.search(text))


def relies_on(card: Card, resource: Resource) -> bool:
    return (
        (resource.user_type is None or resource.user_type in card.types)
        and resource not in denied_resources(card)
        and bool(resource.used_by.search(normal_text(card)))
    )
