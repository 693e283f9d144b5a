"""Says which cards can be played as lands, and whether they enter tapped."""

import re
from functools import cache
from typing import Literal

from decklore.cards.card import Card
from decklore.cards.text.normalise import normal_faces
from decklore.cards.text.patterns import ADDS_MANA, ENTERS_TAPPED, python_pattern

Tapped = Literal["always", "sometimes", "never"]

_ENTERS_TAPPED = python_pattern(f"{ENTERS_TAPPED}|enter (the battlefield )?tapped as a copy")
_CONDITION = python_pattern(r"\b(unless|if)\b")
_FETCHES_TAPPED = python_pattern("search your library for …onto the battlefield tapped")


def plays_as_land(card: Card) -> bool:
    """Return whether a card is a land, or a spell with a back that can be played as a land."""
    return card.is_land or (card.layout == "modal_dfc" and "Land" in card.type_line)


def played_faces(card: Card) -> list[tuple[str, str]]:
    """Return the `normal_faces` that can be played from hand: only the lands, if there are any."""
    faces = normal_faces(card)
    if card.layout != "modal_dfc":
        faces = faces[:1]
    return [face for face in faces if "Land" in face[0]] or faces


@cache
def enters_tapped(card: Card) -> Tapped:
    """Return whether a land's mana comes a turn late, as it also does if it fetches a tapped land.

    `sometimes` means on a condition, such as paying life or controlling another land.
    """
    _, text = played_faces(card)[0]
    return tapped_by_text(text)


def tapped_by_text(text: str) -> Tapped:
    """Return `enters_tapped` for the normalised text of one face."""
    if sentence := next(filter(_ENTERS_TAPPED.search, re.split(r"[.\n]", text)), None):
        return "sometimes" if _CONDITION.search(sentence) else "always"
    if _FETCHES_TAPPED.search(text) and not re.search(ADDS_MANA, text):
        return "sometimes" if "untap that land" in text else "always"
    return "never"
