"""Which cards can be played as lands, and whether they enter tapped."""

import re
from functools import cache
from typing import Literal

from decklore.cards.card import Card, without_reminders

Tapped = Literal["always", "sometimes", "never"]

_ENTERS_TAPPED = re.compile(
    r"\b(enters (the battlefield )?tapped|enter (the battlefield )?tapped as a copy)"
)
_CONDITION = re.compile(r"\b(unless|if)\b", re.IGNORECASE)
_FETCHES_TAPPED = re.compile(r"earch your library for [^.]*onto the battlefield tapped")


def plays_as_land(card: Card) -> bool:
    """A land, or a spell with a land on its back that can be played instead."""
    return card.is_land or (card.layout == "modal_dfc" and "Land" in card.type_line)


def played_faces(card: Card) -> list[tuple[str, str]]:
    """The type line and text of each face that can be played: only the lands, if any is one."""
    faces = card.faces if card.layout == "modal_dfc" else card.faces[:1]
    return [face for face in faces if "Land" in face[0]] or faces


@cache
def enters_tapped(card: Card) -> Tapped:
    """Whether a land's mana comes a turn late. That includes a land that only fetches one tapped.

    `sometimes` is on a condition, such as paying life or controlling another land.
    """
    text = without_reminders(played_faces(card)[0][1])
    if sentence := next(filter(_ENTERS_TAPPED.search, re.split(r"[.\n]", text)), None):
        return "sometimes" if _CONDITION.search(sentence) else "always"
    if _FETCHES_TAPPED.search(text) and "Add " not in text:
        return "sometimes" if "untap that land" in text else "always"
    return "never"
