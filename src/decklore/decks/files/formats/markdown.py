"""Reads what Markdown adds to a text list: levels of headings, and tables among the lines."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from decklore.cards.catalog import Catalog
from decklore.decks.files.formats.columns import COUNTS, find_layout
from decklore.decks.files.formats.lines import CardLine, cards_named
from decklore.decks.files.formats.tables import parse_table
from decklore.decks.files.listing import FormatError

_HEADING = re.compile(r"(#{1,6}) \S")
_MARKUP = re.compile(r"\s*(?:[-*+] |\||```|##+ |\*\*)")


def heading_level(line: str) -> int:
    """Return the level of a Markdown heading, or 0 if the line is not one."""
    return len(heading[1]) if (heading := _HEADING.match(line)) else 0


def is_markdown(lines: list[str]) -> bool:
    """Return whether lines have a heading and other markup. A `#` alone may start a comment."""
    return any(map(heading_level, lines)) and any(map(_MARKUP.match, lines))


def table_rows(lines: list[str], catalog: Catalog) -> dict[int, CardLine | None]:
    """Map the number of each line in a Markdown table to its card, or to None if it has none."""
    rows: dict[int, CardLine | None] = {}
    for is_table, run in groupby(enumerate(lines, 1), lambda line: line[1].lstrip()[:1] == "|"):
        if is_table:
            numbers, texts = zip(*run, strict=True)
            rows |= dict.fromkeys(numbers)
            with suppress(FormatError):
                rows |= {numbers[at - 1]: card for at, card in _cards(list(texts), catalog)}
    return rows


def _cards(table: list[str], catalog: Catalog) -> Iterator[tuple[int, CardLine]]:
    if layout := find_layout(table, catalog):
        is_counted = bool(layout.columns.keys() & COUNTS)
        for entry in parse_table(table, layout, catalog).entries:
            quantity = str(entry.quantity) if is_counted or entry.quantity != 1 else None
            known = bool(cards_named(entry.name, catalog))
            zone = None if entry.zone == "main" else entry.zone
            yield entry.line or 0, CardLine(entry.name, quantity, known, zone)
