"""Writes a changed deck into the player's own list, so that the rest of it stays as it was."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from decklore.cards.catalog import Catalog
from decklore.decks.files.inference import CardRow
from decklore.decks.files.listing import Group
from decklore.decks.files.reading import DeckFile, parse_deck
from decklore.decks.files.writing import card_line, deck_text
from decklore.decks.rules import Deck
from decklore.errors import InputError

_COUNT = re.compile(r"^\d+(?=[xX]? )")
_HEADINGS = {"commander": "Commander", "companion": "Companion", "main": "Deck"}


def plain_list(file: DeckFile) -> str:
    """Write a deck as a text list. Unknown names stay in it, since the cards may just be new."""
    unknown = (f"{row.quantity} {' '.join(row.name.split())}\n" for row in file.unknown)
    return "".join(unknown) + deck_text(file.deck)


def edited_list(text: str, file: DeckFile, catalog: Catalog) -> str:
    """Return `text`, which `file.rows` were read from, with the cards that `file.deck` now has.

    Printings, categories, headings and sideboards stay. A table or a document is first made into
    lines such as `1 Sol Ring`. If the result would not read back as the deck, it is a plain list.
    """
    lines = dict(enumerate((line.strip() for line in text.splitlines()), start=1))
    rows = file.rows
    if not all(_COUNT.match(lines.get(row.line or 0, "")) for row in rows if row.zone == "main"):
        lines, rows = _as_lines(rows)
    if not (main := [row for row in rows if row.zone == "main"]):
        return plain_list(file)
    lines = _with_cards(lines, main, file.deck)
    for version in (lines, _with_commander_heading(lines, rows, file.deck)):
        edited = "\n".join(version.values()).strip() + "\n"
        with suppress(InputError):
            if parse_deck(edited.encode(), file.label, catalog).deck == file.deck:
                return edited
    return plain_list(file)


def _as_lines(rows: Sequence[CardRow]) -> tuple[dict[int, str], list[CardRow]]:
    """Write rows as a text list, and return it with rows that point to its lines."""
    lines: list[str] = []
    written = []
    for zone, heading in _HEADINGS.items():
        for position, row in enumerate(row for row in rows if row.zone == zone):
            if not position:
                lines += ["", heading]
            line = card_line(row.card, row.quantity) if row.card else f"{row.quantity} {row.name}"
            lines.append(" ".join(f"{line} {row.marks}".split()))
            written.append(replace(row, line=len(lines), group=Group()))
    return dict(enumerate(lines, start=1)), written


def _with_cards(lines: dict[int, str], main: Sequence[CardRow], deck: Deck) -> dict[int, str]:
    """Change the counts of the listed cards, and put new cards after the last of them."""
    lines, unplaced = dict(lines), Counter(deck.library)
    last_rows = {row.card: row for row in main}
    for row in main:
        if not row.card or not row.line:
            continue
        left = unplaced[row.card]
        copies = left if row is last_rows[row.card] else min(row.quantity, left)
        unplaced[row.card] -= copies
        if copies != row.quantity:
            lines[row.line] = _COUNT.sub(str(copies), lines[row.line]) if copies else ""
    added = sorted((+unplaced).items(), key=lambda pair: pair[0].name)
    new_lines = [card_line(card, copies) for card, copies in added]
    if added and len({row.group for row in main}) > 1:
        # The last heading, such as `Lands`, is not about the new cards.
        new_lines.insert(0, "\nDeck")
    numbers = {row.line or 0 for row in main}
    lines[max(numbers)] = "\n".join(filter(None, [lines[max(numbers)], *new_lines]))
    return {number: line for number, line in lines.items() if line or number not in numbers}


def _with_commander_heading(
    lines: dict[int, str], rows: Sequence[CardRow], deck: Deck
) -> dict[int, str]:
    """Move the commanders' lines to the top, for a list that does not mark them."""
    lines = dict(lines)
    numbers = {row.card: row.line or 0 for row in rows if row.zone == "commander"}
    leaders = [
        lines.pop(numbers.get(card, 0), "") or card_line(card, 1) for card in deck.commanders
    ]
    return {0: "\n".join(["Commander", *leaders, "", "Deck"])} | lines
