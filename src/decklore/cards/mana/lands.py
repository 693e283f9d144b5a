"""Says which cards can be played as lands, and on what conditions they enter."""

import re
from functools import cache
from typing import Literal, NamedTuple

from decklore.cards.card import DECK_SIZE, Card
from decklore.cards.text.normalise import normal_faces
from decklore.cards.text.patterns import ADDS_MANA, ENTERS_TAPPED, NUMBER_WORDS, python_pattern

Tapped = Literal["always", "sometimes", "never"]

_ENTERS_TAPPED = python_pattern(f"{ENTERS_TAPPED}|enter (the battlefield )?tapped as a copy")
_CONDITION = python_pattern(r"\b(unless|if)\b")
_FETCHES_TAPPED = python_pattern("search your library for …onto the battlefield tapped")
_NEEDS_OPPONENTS = "unless you have two or more opponents"
_PAYS_LIFE = re.compile(r"you may pay \d+ life\. if you don't|you may have ~ enter tapped")
_REVEALS = re.compile(r"you may reveal (an? [^.]*) card from your hand")
_CONTROLS = re.compile(r"tapped unless [^.]*you control (?:an?|(\w+) or (more|fewer)) ([^.]*)")
_TAPPED_LATE = re.compile(r"if you control (\w+) or more other lands, ~ enters tapped")
_UNTAPS_FETCHED = re.compile(r"if you control (\w+) or more lands, untap that land")
_EARLY_TURNS = "unless it's your first, second, or third turn"
_USES_LANDS = re.compile(
    r"~ (?:enters|would enter), (?:sacrifice it unless you )?"
    r"(?:(?:return|sacrifice|tap) (an?|two) |pay \{1\})"
)


class Condition(NamedTuple):
    """The player has from `least` to `most` cards of a kind in a zone.

    The kind is a phrase for `is_of_kind`. The land that is being played does not count.
    """

    kind: str
    least: int = 1
    most: int = DECK_SIZE
    zone: Literal["battlefield", "hand"] = "battlefield"


ALWAYS = Condition("land", least=0)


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
def enters_tapped(card: Card, format: str = "commander") -> Tapped:
    """Return whether a land's mana comes a turn late, as it also does if it fetches a tapped land.

    `sometimes` means on a condition, such as paying life or controlling another land.
    """
    _, text = played_faces(card)[0]
    if format == "duel" and _NEEDS_OPPONENTS in text:
        return "always"
    return tapped_by_text(text)


@cache
def untapped_if(card: Card, format: str = "commander") -> tuple[Condition, ...]:
    """Return the conditions of which any one lets a land's mana be used on the turn it is played.

    Life is always paid, and a condition on the opponents' life or lands is never met.
    """
    tapped, (_, text) = enters_tapped(card, format), played_faces(card)[0]
    if tapped == "always":
        return ()
    if tapped == "never" or _NEEDS_OPPONENTS in text or _PAYS_LIFE.search(text):
        return (ALWAYS,)
    conditions = [Condition(kind, zone="hand") for kind in _REVEALS.findall(text)]
    for word, side, kind in _CONTROLS.findall(text):
        count, kind = NUMBER_WORDS.get(word, 1), kind.removeprefix("other ")
        conditions.append(Condition(kind, 0, count) if side == "fewer" else Condition(kind, count))
    if late := _TAPPED_LATE.search(text):
        conditions.append(Condition("land", 0, NUMBER_WORDS[late[1]] - 1))
    if fetched := _UNTAPS_FETCHED.search(text):
        conditions.append(Condition("land", NUMBER_WORDS[fetched[1]] - 1))
    if _EARLY_TURNS in text:
        conditions.append(Condition("land", 0, 2))
    return tuple(conditions)


@cache
def lands_to_enter(card: Card) -> int:
    """Return how many other lands must be returned, sacrificed or tapped for a land to stay."""
    uses = _USES_LANDS.search(played_faces(card)[0][1]) if plays_as_land(card) else None
    return NUMBER_WORDS.get(uses[1], 1) if uses else 0


def tapped_by_text(text: str) -> Tapped:
    """Return `enters_tapped` for the normalised text of one face."""
    if sentence := next(filter(_ENTERS_TAPPED.search, re.split(r"[.\n]", text)), None):
        return "sometimes" if _CONDITION.search(sentence) else "always"
    if _FETCHES_TAPPED.search(text) and not re.search(ADDS_MANA, text):
        return "sometimes" if "untap that land" in text else "always"
    return "never"
