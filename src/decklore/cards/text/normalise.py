"""The one normaliser of rules text. Every pattern in the project is written for its output.

Normalised text is in lower case, has no reminder text, and has `~` where the card refers to itself.
This module does not import polars, so a command that needs only a card list can use it.
"""

import re
from functools import cache
from itertools import zip_longest
from typing import TYPE_CHECKING

from decklore.cards.card import Card

if TYPE_CHECKING:
    import polars as pl

FACE_SEPARATOR = "\n//\n"
REMINDER = r" ?\([^()]*\)"

_REMINDER = re.compile(REMINDER)
_SELF = re.compile(
    r"this (creature|artifact|enchantment|land|spell|card|permanent|aura|equipment|vehicle"
    r"|saga|class|case|siege|spacecraft|planeswalker)\b"
)
# The mana ability of a basic land type is printed as a reminder, but it is a real ability.
_MANA_OF_LAND_TYPES = re.compile(r"^\((\{t\}: add [^()]*)\)", re.MULTILINE)


def normalise(
    text: str, name: str = "", type_line: str = "", *, keep_reminders: bool = False
) -> str:
    """Normalise rules text that is printed on a card with this name and type line."""
    for face in filter(None, name.split(" // ")):
        text = text.replace(face, "~")
        if "Legendary" in type_line:
            text = text.replace(face.partition(",")[0], "~")
    text = _SELF.sub("~", text.lower())
    if "(" not in text:
        return text
    text = _MANA_OF_LAND_TYPES.sub(r"\1", text)
    return text if keep_reminders else without_reminders(text)


def without_reminders(text: str) -> str:
    return _REMINDER.sub("", text)


@cache
def normal_text(card: Card) -> str:
    """Return the normalised rules text of one card, with `FACE_SEPARATOR` between its faces."""
    return normalise(card.rules_text, card.name, card.type_line)


def normal_faces(card: Card) -> list[tuple[str, str]]:
    """Return the type line and the normalised text of each face of a card."""
    texts = normal_text(card).split(FACE_SEPARATOR)
    return list(zip_longest(card.type_line.split(" // "), texts, fillvalue=""))


def front_lines(card: Card) -> list[str]:
    """Return the lines of the normalised text of a card's front face."""
    return normal_text(card).partition(FACE_SEPARATOR)[0].splitlines()


def plain_text(cards: "pl.DataFrame", *, keep_reminders: bool = False) -> "pl.Series":
    """Return the normalised rules text of every row of a card frame."""
    rows = cards.select("name", "type_line", text="rules_text").to_struct("text")
    return rows.map_elements(
        lambda row: normalise(**row, keep_reminders=keep_reminders),
        return_dtype=cards.schema["rules_text"],
    )
