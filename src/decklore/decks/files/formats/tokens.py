"""Recognises tokens, art cards and oversized cards, which bear a card's name but are not it."""

import re

# A set's tokens and art cards have its code after a T or an A. AJMP alone holds real cards.
_SET_CODE = r"(?!AJMP|ajmp)(?:[TA][A-Z\d]{3}|[ta][a-z\d]{3}|(?:OC|oc)\d\d)"
_SET_NAME = re.compile(
    r"(?i)\b(?:tokens?|art series|oversized?|display commanders?|(?:front|substitute) cards)\b"
    r"|^extras:"
)
_KIND = re.compile(
    r"(?i)(?:double.faced.)?token(?: (?:legendary|snow|artifact|creature|enchantment|land)\b.*)?"
    r"|emblem\b.*|art.(?:series|card)|card(?: // card)?|oversized|t"
)
_NAME = re.compile(r"(?i)\b(?:token|emblem|art card)\b")
# A lower-case code needs its collector number, or `(aura)` would be one.
_MARK = re.compile(
    rf"[(\[](?=[A-Z\d]{{4}}){_SET_CODE}[:#)\]]|\({_SET_CODE}\) \d"
    r"|(?i:\((?:token|art card|art series|oversized)\))"
)


def is_token_set(name_or_code: str) -> bool:
    return bool(re.fullmatch(_SET_CODE, name_or_code) or _SET_NAME.search(name_or_code))


def is_token_kind(text: str) -> bool:
    """Return whether a type line, layout or rarity is that of a token or an art card.

    An art card's type is `Card`, and a token's rarity is `T`.
    """
    return bool(_KIND.fullmatch(text))


def is_token_name(unknown_name: str) -> bool:
    """Return whether a name is a shop's name for a token or art card, such as `Clue Token`."""
    return bool(_NAME.search(unknown_name))


def marks_token(marks: str) -> bool:
    """Return whether marks such as `(TDMU)` or `(Art Card)` show a token or an art card.

    A player's category, such as `[Tokens]`, does not.
    """
    return bool(_MARK.search(marks))
