"""CSV and other tables, with any separator and columns in any order."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from decklore.cards.catalog import Catalog
from decklore.decks.files.archidekt import zone_of_categories
from decklore.decks.files.headings import format_named, is_doubtful, is_usual_heading, zone_of
from decklore.decks.files.lines import read_line
from decklore.decks.files.listing import (
    MTGO_COMMANDER_ANNOTATION,
    Entry,
    FormatError,
    Listing,
    Zone,
    parse_quantity,
)

_DELIMITERS = ",;\t|"
_SAMPLE_LINES = 30
_COUNTED_NAME = re.compile(r"\d+x? \D")
_YES = frozenset({"true", "yes", "y", "x", "1", "1.0", "wahr", "vrai", "verdadero", "ja", "oui"})

# For each role, the headers that give a column that role, the surest first.
_HEADERS = {
    "name": ("cardname", "name", "card", "cards", "englishname"),
    "quantity": ("quantity", "qty", "count", "quantityx", "amount", "copies", "totalqty", "qnt"),
    "board": ("board", "boardtype", "zone", "section"),
    "category": ("category", "categories"),
    "commander": ("commander", "iscommander", "cmdr"),
    "companion": ("companion", "iscompanion"),
    "sideboard": ("sideboarded", "sideboard", "issideboard"),
    "maybeboard": ("maybeboard",),
    "annotation": ("annotation",),
    "format": ("format", "deckformat"),
}
_FLAGS: tuple[Zone, ...] = ("commander", "companion", "sideboard", "maybeboard")


class Layout(NamedTuple):
    delimiter: str
    header_line: int
    """0 if there is no header."""
    width: int
    columns: dict[str, int]


def find_layout(lines: list[str], catalog: Catalog) -> Layout | None:
    """How the text is a table, or None if it is not one."""
    samples = {
        delimiter: [_cells(line, delimiter) for line in lines[:_SAMPLE_LINES]]
        for delimiter in _DELIMITERS
    }
    for delimiter, rows in samples.items():
        for number, row in enumerate(rows, start=1):
            if sum(map(bool, row)) > 1 and "name" in (columns := _named_columns(row)):
                if "quantity" not in columns and not any(map(_is_printing_number, row)):
                    columns = _counts_beside(columns["name"], rows[number:]) | columns
                return Layout(delimiter, number, len(row), columns)
    layouts = (_unheaded(rows, delimiter, catalog) for delimiter, rows in samples.items())
    if layout := next(filter(None, layouts), None):
        return layout
    if any(len(rows[0]) > 2 and "quantity" in _named_columns(rows[0]) for rows in samples.values()):
        raise FormatError("no column holds card names. Head that column Name.", line=1)
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in row]


def _named_columns(row: Sequence[str]) -> dict[str, int]:
    keys = [re.sub(r"[\W_]", "", cell.lower()) for cell in row]
    columns: dict[str, int] = {}
    for role, headers in _HEADERS.items():
        if header := next((header for header in headers if header in keys), None):
            columns[role] = keys.index(header)
    return columns


def _is_printing_number(header: str) -> bool:
    return bool(re.search(r"(?i)collector|card.?n[ou]|\bid\b|cmc|mana|cost|price|rank", header))


def _counts_beside(name_column: int, rows: list[list[str]]) -> dict[str, int]:
    """A column next to the names that holds small numbers, mostly 1 or at least not a sequence."""
    for column in (name_column - 1, name_column + 1):
        cells = [row[column].rstrip("xX") for row in rows if 0 <= column < len(row) and row[column]]
        numbers = [cell for cell in cells if cell.isdecimal()]
        repeats = len(numbers) < 8 or 2 * len(set(numbers)) <= len(numbers)
        if 2 * len(numbers) > len(cells) and repeats:
            return {"quantity": column}
    return {}


def _unheaded(rows: list[list[str]], delimiter: str, catalog: Catalog) -> Layout | None:
    """Find the columns by what is in them. Two columns are left to the reader of text lists."""
    filled = [row for row in rows if any(row)]
    if 2 * sum(bool(_COUNTED_NAME.match(row[0])) for row in filled) > len(filled):
        return None
    wide = [row for row in filled if sum(map(bool, row)) > 2]
    # Distinct cells, since a set code or a finish that is also a card's name repeats.
    cells = {(column, cell) for row in wide for column, cell in enumerate(row[:10])}
    hits = Counter(column for column, cell in sorted(cells) if catalog.find(cell))
    if not hits or 2 * max(hits.values()) <= len(filled):
        return None
    name = hits.most_common(1)[0][0]
    columns = {"name": name} | _counts_beside(name, wide)
    zones = Counter(column for row in wide for column, cell in enumerate(row) if zone_of(cell))
    if zones:
        columns["board"] = zones.most_common(1)[0][0]
    width = Counter(map(len, wide)).most_common(1)[0][0]
    top = filled[0]
    if any(catalog.find(cell) or cell.isdecimal() for cell in top):
        return Layout(delimiter, 0, width, columns)
    # A header after all, in words of its own.
    return Layout(delimiter, rows.index(top) + 1, width, columns | _named_columns(top))


def parse_table(lines: list[str], layout: Layout, catalog: Catalog) -> Listing:
    listing = Listing()
    if "quantity" not in layout.columns:
        listing.notes.append("The table has no Quantity column, so each row is one card.")
    section: Zone = "main"
    for number, cells in _rows(lines, layout.delimiter):
        if number == layout.header_line or not re.search(r"\w", "".join(cells)):
            continue
        row = _by_role(cells, layout, catalog)
        name, filled = row["name"], [cell for cell in cells if cell]
        known = catalog.find(name) is not None
        if known or (number > layout.header_line and _is_card_row(row, filled)):
            entry = _entry(row, number, section)
            entry.name = name if known else read_line(f"1 {name}", catalog).name
            listing.entries.append(entry)
            listing.format = listing.format or format_named(row.get("format", ""))
        elif len(filled) == 1 and number > layout.header_line and is_usual_heading(filled[0]):
            section = zone_of(filled[0]) or "main"
        elif not lines[number - 1].startswith("sep="):
            listing.skipped[number] = " ".join(filled)
    return listing


def _rows(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Rows with the lines they start on. A quote left open must not swallow those after it."""
    start = 0
    while start < len(lines):
        rest = (f"{lines[at]}\n" for at in range(start, min(start + _SAMPLE_LINES, len(lines))))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells, taken = [" ".join(cell.split()) for cell in next(reader)], reader.line_num
        except csv.Error:
            cells, taken = _cells(lines[start], delimiter), 1
        yield start + 1, cells
        start += taken


def _by_role(cells: list[str], layout: Layout, catalog: Catalog) -> dict[str, str]:
    at = layout.columns["name"]
    if layout.delimiter == "," and len(cells) > layout.width:
        # A name with a comma, typed without quotes.
        end = at + 1 + len(cells) - layout.width
        if catalog.find(name := ", ".join(filter(None, cells[at:end]))):
            cells = [*cells[:at], name, *cells[end:]]
    return {role: "".join(cells[column : column + 1]) for role, column in layout.columns.items()}


def _is_card_row(row: dict[str, str], filled: list[str]) -> bool:
    """Whether a row with an unknown name is a card, not a total, remark or repeated header."""
    if not row["name"] or is_usual_heading(row["name"]) or filled[0].startswith(("#", "//")):
        return False
    return len(filled) > 1 or "quantity" not in row or row["name"].istitle()


def _entry(row: dict[str, str], line: int, section: Zone) -> Entry:
    entry = Entry(row["name"], parse_quantity(row.get("quantity") or 1, line), section, line)
    if row.get("annotation") == MTGO_COMMANDER_ANNOTATION:
        entry.zone = "commander"
    elif flagged := [zone for zone in _FLAGS if row.get(zone, "").lower() in _YES]:
        entry.zone = flagged[0]
    elif zone := zone_of(board := row.get("board", "")):
        entry.zone, entry.doubtful = zone, is_doubtful(board) and zone == "tokens"
    elif category := row.get("category"):
        entry.zone = zone_of_categories(category) or section
    return entry
