"""What a Commander bracket keeps out of a deck, as far as a card's facts can tell."""

import re
from math import inf

from decklore.cards.card import Card
from decklore.errors import InputError

GAME_CHANGERS_ALLOWED = {1: 0, 2: 0, 3: 3, 4: inf, 5: inf}

_LAND_DENIAL = re.compile(
    r"(destroy|exile|return|sacrifices) all (?![\w ,]*except)[\w ,]*\blands(?! you)"
    r"|each player sacrifices (three|four|x) lands"
    r"|nonbasic lands are (mountains|islands)"
    r"|(^|nonbasic )lands don't untap"
    r"|players can't untap more than \w+ (land|permanent)"
    r"|players skip their untap steps",
    re.IGNORECASE | re.MULTILINE,
)
_EXTRA_TURN = re.compile(r"(?<!would )\btakes? \w+ extra turn", re.IGNORECASE)


def check_bracket(bracket: int | None) -> None:
    if bracket is not None and bracket not in GAME_CHANGERS_ALLOWED:
        raise InputError(f"{bracket!r} is not a bracket. Choose one from 1 to 5.")


def barred_effect(card: Card, bracket: int | None) -> str | None:
    """What the card does that the bracket does not allow at all."""
    if bracket in (1, 2, 3) and _LAND_DENIAL.search(card.rules_text):
        return "mass land denial"
    if bracket == 1 and _EXTRA_TURN.search(card.rules_text):
        return "extra turns"
    return None
