"""The effects that Commander's brackets limit, read from a card's rules text."""

import re

from decklore.cards.card import Card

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


def denies_lands(card: Card) -> bool:
    return bool(_LAND_DENIAL.search(card.rules_text))


def gives_extra_turns(card: Card) -> bool:
    return bool(_EXTRA_TURN.search(card.rules_text))
