"""Finds the commander of a list that does not mark one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple

from decklore.cards.card import DECK_SIZE, Card
from decklore.cards.names import name_key
from decklore.colours import MASKS
from decklore.decks.commanders import (
    can_pair,
    commander_mask,
    commander_problem,
    spare_colours,
)
from decklore.decks.files.listing import Entry
from decklore.decks.rules import split_command_zone

# A commander is still recognised when a few cards are off-colour: that is what `check` is for.
_MOST_OFF_COLOUR = 5
_SORTED_RUN = 6
_TYPE_RUN = 8
_CURVE_RUN = 10
_MOST_LEGENDS = 100


@dataclass
class CardRow(Entry):
    """A row is an entry together with the card that it names, if there is such a card."""

    card: Card | None = None


class Guess(NamedTuple):
    rows: list[CardRow]
    """These rows form the command zone, which may also hold a companion."""
    why: str


def size_of(rows: Sequence[CardRow]) -> int:
    return sum(row.quantity for row in rows)


def infer_commander(main: list[CardRow], sideboard: list[CardRow], title: str) -> Guess | None:
    """Guess the command zone if one reading is clearly right, trying the surest signs first."""
    return next(_guesses(main, sideboard, title), None)


def _guesses(main: list[CardRow], sideboard: list[CardRow], title: str) -> Iterator[Guess]:
    yield from _from_sideboard(main, sideboard)
    blocks = blocks_of(main)
    for rows in (blocks[-1], blocks[0]) if len(blocks) > 1 else ():
        completes = size_of(main) - _has_companion(rows) == DECK_SIZE
        if (completes and len(blocks) == 2 and _looks_like_commanders(rows)) or leads_deck(
            rows, main
        ):
            yield Guess(rows, "set apart from the other cards")

    possible = candidates(main)
    named = [rows for rows in possible if all(_is_named(row, title) for row in rows)]
    if named and all(row in max(named, key=len) for rows in named for row in rows):
        yield Guess(max(named, key=len), "named in the deck's title")
    yield from _from_order(main, None if len(blocks) > 1 else _best_fit(possible, main))
    # With fewer cards, the commander may be the one that is missing.
    if len(possible) == 1 and size_of(main) >= DECK_SIZE:
        yield Guess(possible[0], "the only choice that covers the deck's colours")


def _from_sideboard(main: list[CardRow], sideboard: list[CardRow]) -> Iterator[Guess]:
    if not sideboard:
        return
    missing = DECK_SIZE - size_of(main)
    listed = {row.card for row in main}
    for rows in (blocks_of(sideboard)[-1], sideboard):
        completes = size_of(rows) - _has_companion(rows) == missing
        has_room = missing > 0 or all(row.card in listed for row in rows)
        apart = len(rows) < len(sideboard)
        if (completes and _looks_like_commanders(rows)) or (
            (has_room or apart) and leads_deck(rows, main)
        ):
            yield Guess(rows, "set apart at the end" if apart else "alone in the sideboard")
    if missing in (1, 2):
        fitting = [rows for rows in _choices(sideboard, main) if len(rows) == missing]
        if len(fitting) == 1:
            yield Guess(fitting[0], "the only choice in the sideboard that completes the deck")


def _from_order(main: list[CardRow], best_fit: list[CardRow] | None) -> Iterator[Guess]:
    """Yield guesses for a commander that stands first or last, outside the order of the list."""
    found = []
    for where, rows, ascending in (("first", main, True), ("last", main[::-1], False)):
        for count in (2, 1):
            ends, rest = rows[:count], rows[count : count + _SORTED_RUN]
            if not leads_deck(ends, main) or _has_companion(ends):
                continue
            if _is_sorted(rest, ascending):
                if not _is_sorted(ends + rest, ascending):
                    found.append(
                        (0, Guess(ends, f"{where} in the list, out of alphabetical order"))
                    )
            elif ascending and _is_before_the_curve(ends, rows[count:]):
                found.append((1, Guess(ends, "first in the list, out of order of mana value")))
            elif _is_before_other_types(rows[count:]):
                found.append((1, Guess(ends, f"{where} in the list, apart from the creatures")))
            elif best_fit and {row.card for row in ends} == {row.card for row in best_fit}:
                found.append((2, Guess(ends, f"{where} in the list")))
            break
    yield from (guess for _, guess in sorted(found, key=lambda ranked: ranked[0]))


def _is_before_the_curve(first: list[CardRow], rest: list[CardRow]) -> bool:
    """Return whether the rest is sorted by mana value, starting below that of the first cards."""
    values = [row.card.mana_value for row in rest[:_CURVE_RUN] if row.card]
    is_run = len(values) == _CURVE_RUN and values == sorted(values)
    return is_run and any(row.card and row.card.mana_value > values[0] for row in first)


def _is_before_other_types(rest: list[CardRow]) -> bool:
    """Return whether the rest starts with a run of one type, and so has its creatures elsewhere."""
    types = [row.card.types for row in rest[:_TYPE_RUN] if row.card]
    is_run = len(types) == _TYPE_RUN and bool(set(types[0]).intersection(*types))
    return is_run and not any("Creature" in kinds for kinds in types)


def _best_fit(possible: list[list[CardRow]], main: list[CardRow]) -> list[CardRow] | None:
    """Return the choice that leaves the fewest cards off-colour, or None if there is a tie."""
    off_colour = [_off_colour_copies(_zone(rows)[0], main) for rows in possible[:2]]
    return possible[0] if possible and off_colour.count(off_colour[0]) == 1 else None


def _is_sorted(rows: list[CardRow], ascending: bool) -> bool:
    """Return whether rows are in alphabetical order, with or without spaces and punctuation."""
    names = [row.name for row in (rows if ascending else rows[::-1])]
    return len(names) > 2 and any(
        all(key(a) <= key(b) for a, b in pairwise(names)) for key in (str.casefold, name_key, str)
    )


def candidates(main: list[CardRow]) -> list[list[CardRow]]:
    """Return each card or pair in the deck that could lead it, with the best fit first."""
    return _choices(main, main)


def _choices(rows: list[CardRow], main: list[CardRow]) -> list[list[CardRow]]:
    legends = {row.card: row for row in rows if row.card and "Legendary" in row.card.supertypes}
    legends |= {row.card: row for row in rows if row.card and row.card.can_lead}
    cards = list(legends)[:_MOST_LEGENDS]
    teams = [[card] for card in cards if card.can_lead]
    teams += [list(pair) for pair in combinations(cards, 2) if can_pair(*pair)]
    ranked = sorted(
        ((_off_colour_copies(team, main), team) for team in teams), key=lambda pair: pair[0]
    )
    return [
        [legends[card] for card in team]
        for off_colour, team in ranked
        if off_colour <= _MOST_OFF_COLOUR
    ]


def _off_colour_copies(commanders: Sequence[Card], main: list[CardRow]) -> int:
    """Count the deck's cards that are outside these commanders' colours."""
    mask = commander_mask(commanders)
    outside = [(MASKS[row.card.identity] & ~mask, row.quantity) for row in main if row.card]
    if spare := spare_colours(commanders):
        used = sum(any(extra & 1 << bit for extra, _ in outside) for bit in range(5))
        if used <= spare:
            return 0
    return sum(quantity for extra, quantity in outside if extra)


def _zone(rows: list[CardRow]) -> tuple[list[Card], Card | None]:
    if len(rows) > 3 or any(row.quantity != 1 for row in rows):
        return [], None
    return split_command_zone([row.card for row in rows if row.card])


def _has_companion(rows: list[CardRow]) -> bool:
    """Return whether one of these rows is a companion, which is not one of the hundred."""
    return _zone(rows)[1] is not None


def is_command_zone(rows: list[CardRow]) -> bool:
    return all(row.card for row in rows) and commander_problem(_zone(rows)[0]) is None


def leads_deck(rows: list[CardRow], main: list[CardRow]) -> bool:
    return is_command_zone(rows) and _off_colour_copies(_zone(rows)[0], main) <= _MOST_OFF_COLOUR


def _looks_like_commanders(rows: list[CardRow]) -> bool:
    """Return whether rows are one or two legends or unknown names, legal as commanders or not."""
    return len(rows) == size_of(rows) <= 2 + _has_companion(rows) and all(
        row.card is None
        or row.card.can_lead
        or ("Legendary" in row.card.supertypes and not row.card.is_land and len(rows) > 1)
        for row in rows
    )


def blocks_of(rows: list[CardRow]) -> list[list[CardRow]]:
    blocks: dict[int, list[CardRow]] = {}
    for row in rows:
        blocks.setdefault(row.block, []).append(row)
    return list(blocks.values())


def _is_named(row: CardRow, title: str) -> bool:
    """Return whether a title names a card, in full or by the part before its comma."""
    short = row.card.front_name.partition(",")[0] if row.card else row.name
    return f" {_spaced(short)} " in f" {_spaced(title)} "


def _spaced(text: str) -> str:
    return " ".join(filter(None, map(name_key, re.split(r"['’]s\b|\s", text[:200]))))
