"""Works out a spell's cheapest mana cost, and the first turn on which it can be cast."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

from decklore.cards.card import Card
from decklore.cards.text.normalise import normal_faces, normal_text

MANA = "WUBRGC"
"""These are the six types of mana. A set of them is a bit mask, with the bits in this order."""
ANY_MANA = (1 << len(MANA)) - 1
SNOW = 1 << len(MANA)

# Joke cards cost up to a million.
_MOST_LANDS = 100
_SYMBOL = re.compile(r"\{([^}]*)\}")
_SUSPEND = re.compile(r"^suspend \w+ ?— ?((?:\{[^}]*\})+)", re.MULTILINE)


class Cost(NamedTuple):
    mana_value: int
    """This is the total of the cost, counting X as 0."""
    symbols: tuple[int, ...]
    """Each mana that must be paid has one entry: the mask of the types that can pay it."""
    type_line: str
    """This is the type line of the face that is cast. It is empty for a suspend cost."""
    coloured: int
    """This is the mask of the mana that pays any symbol but a generic one."""


def mana_mask(letters: Iterable[str]) -> int:
    return sum(1 << MANA.index(letter) for letter in set(letters))


@cache
def mana_letters(mask: int) -> str:
    return "".join(letter for bit, letter in enumerate(MANA) if mask >> bit & 1)


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


@cache
def costs(card: Card) -> tuple[Cost, ...]:
    """Return the cost of the cheapest face that can be cast from hand, or of each such face in a
    tie.

    A card with no mana cost has its suspend cost, if any. A land has none.
    """
    if card.is_land:
        return ()
    found = list(_face_costs(card)) or [
        _cost(cost.upper(), "") for cost in _SUSPEND.findall(normal_text(card))
    ]
    cheapest = min((cost.mana_value for cost in found), default=0)
    return tuple(cost for cost in found if cost.mana_value == cheapest)


def spell_turn(card: Card) -> int | None:
    """Return the first turn with enough lands to cast a card, or None if it has no cost to pay."""
    return next((max(1, cost.mana_value) for cost in costs(card)), None)


def _face_costs(card: Card) -> Iterator[Cost]:
    printed = [*card.mana_cost.split(" // "), card.back_cost]
    for cost, (type_line, text) in zip(printed, normal_faces(card), strict=False):
        if cost and not text.startswith("aftermath"):
            yield _cost(cost, type_line)


def _cost(printed: str, type_line: str) -> Cost:
    mana_value, symbols = parse_cost(printed)
    return Cost(mana_value, symbols, type_line, union(set(symbols) - {ANY_MANA}))


@cache
def parse_cost(cost: str) -> tuple[int, tuple[int, ...]]:
    """Return the `mana_value` and `symbols` of a printed cost."""
    mana_value, symbols = 0, []
    for symbol in _SYMBOL.findall(cost):
        options = symbol.split("/")
        if options[0].isdecimal():
            # {2/W} adds two to the mana value, so on its turn there are lands to pay the two.
            mana_value += int(options[0])
            symbols += [ANY_MANA] * min(int(options[0]), _MOST_LANDS)
        elif symbol not in ("X", "Y", "Z"):
            mana_value += 1
            # Life pays for a Phyrexian symbol.
            if "P" not in options:
                payers = mana_mask(letter for letter in symbol if letter in MANA)
                symbols.append(SNOW if symbol == "S" else payers or ANY_MANA)
    return mana_value, tuple(sorted(symbols))
