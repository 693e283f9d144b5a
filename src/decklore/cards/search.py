"""Implements the part of Scryfall's search syntax that a card's own facts can answer.

Commander Spellbook says in it which cards fill a combo's templates, as in `t:creature mv<=1`.
"""

import operator
import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import Any

from decklore.cards.card import Card, fixed_part
from decklore.cards.text.normalise import normalise, without_reminders

CardFilter = Callable[[Card], bool]

_TOKEN = re.compile(r"""-?\(|\)|(?:"[^"]*"|(?<=[:=])/(?:\\.|[^/\\])*/|[^\s()])+""")
_TERM = re.compile(r"([a-z]+)(<=|>=|!=|[:=<>])(.+)", re.IGNORECASE)
_SYMBOL = re.compile(r"\{([^}]*)\}|([0-9]+|[A-Z])")
_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge,
}  # fmt: skip
_NUMBERS: dict[str, Callable[[Card], float | None]] = {
    **dict.fromkeys(("mv", "cmc", "manavalue"), lambda card: card.mana_value),
    **dict.fromkeys(("pow", "power"), lambda card: fixed_part(card.power)),
    **dict.fromkeys(("tou", "toughness"), lambda card: fixed_part(card.toughness)),
}
_IS: dict[str, CardFilter] = {
    "permanent": lambda card: card.is_permanent,
    "spell": lambda card: not card.is_land,
    "commander": lambda card: card.can_lead,
}


@cache
def card_filter(query: str) -> CardFilter | None:
    """Turn a query into a test of a card. Return None if it needs other facts, such as tags."""
    tokens = _TOKEN.findall(query)[::-1]
    try:
        matches = _alternatives(tokens)
    except (ValueError, KeyError, RecursionError, re.error):
        return None
    return None if tokens else matches


def _alternatives(tokens: list[str]) -> CardFilter:
    """Read terms off the end of `tokens`, up to a closing bracket."""
    groups: list[list[CardFilter]] = [[]]
    while tokens and tokens[-1] != ")":
        token = tokens.pop()
        if token.lower() == "or":
            groups.append([])
        elif token.lower() != "and":
            if token.endswith("("):
                matches = _alternatives(tokens)
                del tokens[-1:]
            else:
                matches = _term(token.removeprefix("-"))
            groups[-1].append(_negated(matches) if token.startswith("-") else matches)
    if not all(groups):
        raise ValueError("no terms")
    return lambda card: any(all(matches(card) for matches in group) for group in groups)


def _negated(matches: CardFilter) -> CardFilter:
    return lambda card: not matches(card)


def _term(text: str) -> CardFilter:
    if text.startswith("!"):
        return lambda card: text[1:].strip('"').lower() in card.name.lower().split(" // ")
    if not (term := _TERM.fullmatch(text)):
        raise ValueError(text)
    key, sign, value = term[1].lower(), term[2], term[3].strip('"').lower()
    if key in _NUMBERS:
        compare, number = _COMPARE[sign.replace(":", "=")], float(value)
        return lambda card: (own := _NUMBERS[key](card)) is not None and compare(own, number)
    if key in ("m", "mana"):
        compare, symbols = _COMPARE[sign.replace(":", ">=")], _symbols(value)
        return lambda card: bool(card.mana_cost) and compare(_symbols(card.mana_cost), symbols)
    if key in ("c", "color") and re.fullmatch("[wubrg]+|c", value):
        colours = set(value.upper()) - {"C"}
        compare = _COMPARE[sign.replace(":", ">=" if colours else "=")]
        return lambda card: compare(set(card.colours), colours)
    if sign not in ":=":
        raise ValueError(text)
    if key in ("legal", "f", "format") and value == "commander":
        return lambda card: card.commander_legality == "legal"
    if key in ("kw", "keyword"):
        return lambda card: value in map(str.lower, card.keywords)
    if key == "is":
        return _IS[value]
    is_regex = term[3].startswith("/")
    pattern = re.compile(term[3][1:-1] if is_regex else re.escape(value), re.I | re.MULTILINE)
    read = _TEXTS[key]
    return lambda card: any(map(pattern.search, read(card)))


def _symbols(cost: str) -> Counter[str]:
    symbols: Counter[str] = Counter()
    for symbol in map("".join, _SYMBOL.findall(cost.upper())):
        symbols.update({"generic": int(symbol)} if symbol.isdecimal() else [symbol])
    return symbols


def _spellings(card: Card, text: str) -> list[str]:
    """Return a text both as printed and normalised, since a query may or may not use `~`."""
    return [text, normalise(text, card.name, card.type_line, keep_reminders=True)]


_TEXTS: dict[str, Callable[[Card], list[str]]] = {
    **dict.fromkeys(("t", "type"), lambda card: [card.type_line]),
    **dict.fromkeys(("o", "oracle"), lambda c: _spellings(c, without_reminders(c.rules_text))),
    **dict.fromkeys(("fo", "fulloracle"), lambda card: _spellings(card, card.rules_text)),
    "name": lambda card: [card.name],
}
