"""Printings that bear a card's name without being that card: tokens, art cards and souvenirs."""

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
    """Said of a type line, layout or rarity. An art card's type is `Card`, a token's rarity `T`."""
    return bool(_KIND.fullmatch(text))


def is_token_name(unknown_name: str) -> bool:
    """As shops write them: `Clue Token`, `Art Card: Opt`."""
    return bool(_NAME.search(unknown_name))


def marks_token(marks: str) -> bool:
    """`(TDMU)` or `(Art Card)` beside a name, but not a player's category, such as `[Tokens]`."""
    return bool(_MARK.search(marks))
