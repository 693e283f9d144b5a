"""Parses the query language, which has this grammar.

query     = condition ["given" condition]
condition = conjunction {"or" conjunction}
conjunction = factor {"and" factor}
factor    = "not" factor | "(" condition ")" [place] | cards [comparison] [place]
cards     = term {("+" | "-") term}
term      = NAME {"&" NAME}
comparison = SIGN NUMBER | ("=" | "!=") NUMBER..NUMBER
place     = "by" ["turn"] NUMBER | "in" ("hand" | "prizes" | "next" NUMBER)
extra     = "draw" NUMBER ["on" ["turn"] NUMBER] ["with" "chance" CHANCE] ["if" condition]
bottom    = cards ["if" condition]
"""

import re
from contextlib import suppress
from fractions import Fraction

from decklore.odds.errors import OddsError, did_you_mean
from decklore.odds.game import MAX_SIZE, MAX_TURN
from decklore.odds.syntax import (
    ALWAYS,
    BottomRule,
    Cards,
    Condition,
    Count,
    ExtraDraw,
    Join,
    Name,
    Not,
    Place,
    Query,
    Term,
    counts,
    placed,
)
from decklore.odds.tokens import Tokens

_MAX_DEPTH = 30
_KEYWORDS = ("and", "or", "not", "by", "in", "given", "if")
_SIGNS = (">=", "<=", ">", "<", "=", "!=")
_SPELLINGS = {"==": "=", "≥": ">=", "≤": "<=", "≠": "!="}
_COMMON_MISTAKES = {
    "=>": ">=",
    "=<": "<=",
    "<>": "!=",
    "&": "and",
    "&&": "and",
    "|": "or",
    "||": "or",
}
_COMMON_MISTAKES |= {"on": "by", "at": "by", "turn": "by", "!": "not"}
_NUMBER = re.compile(r"[0-9]{1,9}")
_RANGE = re.compile(r"([0-9]{1,9})\.\.([0-9]{1,9})")
_CHANCE = re.compile(r"[0-9]{0,20}[./]?[0-9]{1,20}%?")


def group_key(name: str) -> str:
    """Normalise a group's name, so that names match whatever their case and spacing."""
    return " ".join(name.casefold().split())


def parse_query(text: str) -> Query:
    tokens = Tokens(text)
    return _with_given(tokens, _condition(tokens))


def parse_count(text: str) -> Query:
    """Parse the query of a distribution, which has cards and a place but no comparison."""
    tokens = Tokens(text)
    cards = _cards(tokens)
    place = _place(tokens)
    if place is None:
        raise tokens.error(
            "A distribution takes cards and a place, and no comparison: "
            "`land in hand`, `land by 3` or `target in prizes`."
        )
    return _with_given(tokens, Count(cards, 0, None, place))


def parse_hand_rule(text: str) -> Condition:
    return _hand_condition(Tokens(text, lead="Keep an opening hand if it has "))


def parse_cards(text: str) -> Cards:
    """Parse a set of cards that stands alone, outside a query. A single name needs no quotes."""
    if text.strip() and not re.search(r"""["“+&]|\s-\s|^\s*'""", text):
        name = Name(group_key(text), text.strip(), text, 0, len(text))
        return Cards((Term(True, (name,)),), name.text)
    tokens = Tokens(text)
    cards = _cards(tokens)
    _finish(tokens)
    return cards


def parse_bottom(text: str) -> BottomRule:
    tokens = Tokens(text)
    cards = _cards(tokens)
    condition = _hand_condition(tokens) if tokens.accept("if") else ALWAYS
    _finish(tokens)
    return BottomRule(cards, condition)


def parse_extra(text: str) -> ExtraDraw:
    tokens = Tokens(text)
    usage = "Write an extra draw as `draw 1 on 2 with chance 0.66 if (a and b) by 2`."
    if not tokens.accept("draw"):
        raise tokens.error(usage)
    cards = _number(tokens, "a number of cards", MAX_SIZE)
    turn = _turn(tokens) if tokens.accept("on") else None
    chance = Fraction(1)
    if tokens.accept("with"):
        if not tokens.accept("chance") or tokens.next.kind != "word":
            raise tokens.error(usage)
        try:
            chance = parse_chance(tokens.take().text)
        except OddsError as error:
            raise tokens.error(str(error), tokens.previous) from None
    if tokens.next.kind != "end" and not tokens.accept("if"):
        raise tokens.error(usage)
    condition = _condition(tokens) if tokens.previous.text.casefold() == "if" else ALWAYS
    _finish(tokens)
    turn = _extra_turn(text, condition, turn)
    return ExtraDraw(cards, turn, chance, placed(condition, Place("turn", turn)), text.strip())


def parse_chance(text: str) -> Fraction:
    """Parse a probability written as `0.66`, `66%` or `2/3` into an exact fraction."""
    text = text.strip()
    if _CHANCE.fullmatch(text):
        with suppress(ValueError, ZeroDivisionError):
            chance = Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
            if chance <= 1:
                return chance
    raise OddsError(f"A chance is from 0 to 1, such as 0.9, 90% or 9/10, not {text!r}.")


def _extra_turn(text: str, condition: Condition, turn: int | None) -> int:
    places = {count.place for count in counts(condition)}
    if any(place and place.zone not in ("hand", "turn") for place in places):
        raise OddsError(f"In `{text}`, a test can only be `in hand` or `by` a turn.")
    deadlines = [place.number for place in places if place]
    if turn is None and not deadlines:
        raise OddsError(f"`{text}` does not say when. Add a turn: `draw 1 on 2`.")
    turn = max(1, *deadlines) if turn is None else turn
    if turn < max([1, *deadlines]):
        raise OddsError(
            f"`{text}` draws too early: the turn must be {max([1, *deadlines])} or more."
        )
    if None in places and any(deadline != turn for deadline in deadlines):
        raise OddsError(f"In `{text}`, give each test its turn, or bracket them: `(a and b) by 2`.")
    return turn


def _with_given(tokens: Tokens, goal: Condition) -> Query:
    given = _condition(tokens) if tokens.accept("given") else ALWAYS
    _finish(tokens)
    return Query((goal,), given)


def _hand_condition(tokens: Tokens) -> Condition:
    condition = _condition(tokens)
    _finish(tokens)
    if any(count.place not in (None, Place("hand")) for count in counts(condition)):
        raise OddsError(f"This can only look at the opening hand, so give no place: {tokens.text}")
    return condition


def _condition(tokens: Tokens, depth: int = 0) -> Condition:
    alternatives: list[Condition] = []
    while not alternatives or tokens.accept("or"):
        factors = [_factor(tokens, depth)]
        while tokens.accept("and"):
            factors.append(_factor(tokens, depth))
        alternatives.append(Join("and", tuple(factors)) if len(factors) > 1 else factors[0])
    return Join("or", tuple(alternatives)) if len(alternatives) > 1 else alternatives[0]


def _factor(tokens: Tokens, depth: int) -> Condition:
    if depth > _MAX_DEPTH:
        raise tokens.error(f"Brackets and `not` may be nested {_MAX_DEPTH} deep at most.")
    if tokens.accept("not"):
        return Not(_factor(tokens, depth + 1))
    if tokens.accept("("):
        bracket = tokens.previous
        condition = _condition(tokens, depth + 1)
        if tokens.next.kind == "end":
            raise tokens.error("This bracket is never closed.", bracket)
        if not tokens.accept(")"):
            raise _unexpected(tokens)
    else:
        condition = _comparison(tokens, _cards(tokens))
    place = _place(tokens)
    return placed(condition, place) if place else condition


def _comparison(tokens: Tokens, cards: Cards) -> Condition:
    sign = tokens.accept(*_SIGNS, *_SPELLINGS)
    if sign is None:
        return Count(cards, 1, None, None)
    sign = _SPELLINGS.get(sign, sign)
    if sign in ("=", "!=") and (span := _RANGE.fullmatch(tokens.next.text)):
        low, high = int(span[1]), int(span[2])
        if low > high:
            raise tokens.error(f"A range runs upwards. Did you mean {high}..{low}?")
        tokens.take()
    else:
        low = high = _number(tokens, "a number of cards, or after `=` a range like 2..4", MAX_SIZE)
    bounds = {">=": (low, None), ">": (low + 1, None), "<=": (0, high), "<": (0, high - 1)}
    count = Count(cards, *bounds.get(sign, (low, high)), None)
    return Not(count) if sign == "!=" else count


def _cards(tokens: Tokens) -> Cards:
    start = tokens.next.start
    terms = []
    sign: str | None = "+"
    while sign:
        names = [_name(tokens)]
        while tokens.accept("&"):
            names.append(_name(tokens))
        terms.append(Term(sign == "+", tuple(names)))
        sign = tokens.accept("+", "-")
    return Cards(tuple(terms), tokens.text[start : tokens.previous.end])


def _name(tokens: Tokens) -> Name:
    token = tokens.next
    if _NUMBER.fullmatch(token.text):
        raise tokens.error(f"The group comes before its number, as in `land >= {token.text}`.")
    if token.text.casefold() in _KEYWORDS:
        raise tokens.error(f'Expected a group. If one is called {token.text}, put it in "quotes".')
    if token.kind not in ("word", "quoted"):
        raise tokens.error(
            f"Expected a group, as in `land >= 3 by 3`. {_correction(token.text)}".strip()
        )
    text = tokens.take().text[1:-1] if token.kind == "quoted" else tokens.take().text
    return Name(group_key(text), text, tokens.text, token.start, token.end)


def _place(tokens: Tokens) -> Place | None:
    if tokens.accept("by"):
        return Place("turn", _turn(tokens))
    if not tokens.accept("in"):
        return None
    if tokens.accept("hand"):
        return Place("hand")
    if tokens.accept("prizes"):
        return Place("prizes")
    if tokens.accept("next"):
        return Place("next", _number(tokens, "a number of cards", MAX_SIZE))
    hint = did_you_mean(tokens.next.text, ["hand", "prizes", "next"])
    raise tokens.error(f"Expected `hand`, `prizes` or `next N`. {hint}".strip())


def _turn(tokens: Tokens) -> int:
    tokens.accept("turn")
    return _number(tokens, "a turn number", MAX_TURN)


def _number(tokens: Tokens, what: str, most: int) -> int:
    if not _NUMBER.fullmatch(tokens.next.text):
        raise tokens.error(f"Expected {what}.")
    if int(tokens.next.text) > most:
        raise tokens.error(f"This number may be {most:,} at most.")
    return int(tokens.take().text)


def _finish(tokens: Tokens) -> None:
    if tokens.next.text == ")":
        raise tokens.error("This bracket was never opened.")
    if tokens.next.kind != "end":
        raise _unexpected(tokens)


def _unexpected(tokens: Tokens) -> OddsError:
    word = tokens.next.text
    if _NUMBER.fullmatch(word) or _RANGE.fullmatch(word):
        hint = f"Did you mean '{'=' if '.' in word else '>='} {word}'?"
    elif word.casefold() in (*_KEYWORDS, *_SIGNS):
        hint = "A test is cards, a comparison and a place, in that order; join tests with `and`."
    else:
        typo = "" if word.istitle() else did_you_mean(word, _KEYWORDS)
        hint = _correction(word) or f'{typo} A name with spaces needs "quotes".'
    return tokens.error(f"Unexpected {word!r}. {hint.strip()}")


def _correction(word: str) -> str:
    meant = _COMMON_MISTAKES.get(word.casefold())
    return f"Did you mean {meant!r}?" if meant else ""
