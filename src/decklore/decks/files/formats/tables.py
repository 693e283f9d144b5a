"""Reads CSV files and other tables, with any separator and with columns in any order."""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import partial

from decklore.cards.catalog import Catalog
from decklore.decks.files.formats.archidekt import zone_of_categories
from decklore.decks.files.formats.columns import (
    COUNTS,
    DECK_ROLES,
    SAMPLE_LINES,
    TableLayout,
    split_row,
)
from decklore.decks.files.formats.deck_columns import (
    Rows,
    is_blank,
    key_roles,
    leader_roles,
    with_leaders,
)
from decklore.decks.files.formats.headings import (
    format_named,
    is_doubtful,
    is_usual_heading,
    zone_of,
)
from decklore.decks.files.formats.lines import cards_named, strip_marks
from decklore.decks.files.formats.tokens import is_token_kind, is_token_set
from decklore.decks.files.listing import (
    MTGO_COMMANDER_ANNOTATION,
    Entry,
    Listing,
    Zone,
    parse_quantity,
)

_YES = frozenset(
    {"true", "t", "yes", "y", "x", "1", "1.0", "wahr", "vrai", "verdadero", "ja", "oui"}
)
_NO = frozenset({"false", "no", "n", "falsch", "faux", "falso", "nein", "non"})
_FLAGS: dict[str, Zone] = {
    "commander": "commander",
    "is commander": "commander",
    "is partner": "commander",
    "companion": "companion",
    "sideboard": "sideboard",
    "maybeboard": "maybeboard",
}
_NUMBER = re.compile(r"\d+(?:[.,]0+)?")
_SET_CODE = re.compile(r"[A-Z\d]{2,6}|[a-z\d]{2,6}")
_WISH_LIST = re.compile(r"(?i)\b(?:wish|wants?|buy|shopping) ?list|^(?:wants|wanted|to buy)$")
_NOT_OWNED = re.compile(r"(?i)list|wish(?: ?list)?|want(?:ed)?|need(?:ed)?|missing|not owned")


def parse_table(lines: list[str], layout: TableLayout, catalog: Catalog) -> Listing:
    listing = Listing()
    if not layout.columns.keys() & {*COUNTS, "owned"}:
        listing.notes.append("The table has no Quantity column, so each row is one card.")
    section: Zone = "main"
    unplaced, card_rows = [], []
    for number, cells in split_rows(lines, layout.delimiter):
        if number == layout.header_line or not re.search(r"\w", "".join(cells)):
            continue
        row = cells_by_role(cells, layout, catalog)
        name, filled = row["name"], [cell for cell in cells if cell]
        known = catalog.find(name) is not None
        if known or (number > layout.header_line and _is_card_row(row, filled)):
            entry = read_entry(row, number, section, catalog)
            card_rows.append(row)
            listing.entries.append(entry)
            if row.get("quantity") == row.get("board") == "":
                unplaced.append(entry)
            listing.title = listing.title or row.get("title", "")
            listing.format = listing.format or format_named(row.get("format", ""))
        elif len(filled) == 1 and number > layout.header_line and is_usual_heading(filled[0]):
            section = zone_of(filled[0]) or "main"
        elif not lines[number - 1].startswith("sep="):
            listing.skipped[number] = " ".join(filled)
    # Below a deck's own rows, Moxfield's tokens have neither a quantity nor a board.
    if 2 * len(unplaced) < len(listing.entries):
        for entry in unplaced:
            entry.zone, entry.doubtful = "tokens", True
    if layout.columns.keys() & {*DECK_ROLES, "title", "commander", "partner", "companion"}:
        _read_deck_columns(listing, card_rows, catalog)
    return listing


def _read_deck_columns(listing: Listing, rows: Rows, catalog: Catalog) -> None:
    listing.has_several_decks = bool(key_roles(rows, catalog))
    named = {
        role: list(dict.fromkeys(row[role] for row in rows if not is_blank(row[role])))
        for role in leader_roles(rows, catalog)
    }
    if named and not listing.has_several_decks:
        cards_of = partial(cards_named, catalog=catalog)
        listing.entries = with_leaders(listing.entries, named, cards_of)


def split_rows(lines: list[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of its first line. An unclosed quote affects only its row."""
    start = 0
    while start < len(lines):
        rest = (f"{lines[at]}\n" for at in range(start, min(start + SAMPLE_LINES, len(lines))))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells, taken = [" ".join(cell.split()) for cell in next(reader)], reader.line_num
        except csv.Error:
            cells, taken = split_row(lines[start], delimiter), 1
        yield start + 1, cells
        start += taken


def cells_by_role(cells: Sequence[str], layout: TableLayout, catalog: Catalog) -> dict[str, str]:
    cells = fitted(cells, layout, catalog)
    return {role: cells[column].strip() for role, column in layout.columns.items()}


def fitted(cells: Sequence[str], layout: TableLayout, catalog: Catalog) -> Sequence[str]:
    """Pad a short row, and rejoin a card's name that has a comma and was typed without quotes."""
    at = layout.columns["name"]
    if layout.delimiter == "," and len(cells) > layout.width:
        end = at + 1 + len(cells) - layout.width
        if catalog.find(name := ", ".join(filter(None, cells[at:end]))):
            cells = [*cells[:at], name, *cells[end:]]
    needed = max(layout.width, max(layout.columns.values()) + 1)
    return [*cells, *[""] * (needed - len(cells))]


def _is_card_row(row: dict[str, str], filled: list[str]) -> bool:
    """Return whether a row with an unknown name is a card, and not a total, remark or header."""
    if not row["name"] or is_usual_heading(row["name"]) or filled[0].startswith(("#", "//")):
        return False
    return len(filled) > 1 or "quantity" not in row or row["name"].istitle()


def read_entry(row: dict[str, str], line: int | None, section: Zone, catalog: Catalog) -> Entry:
    entry = Entry(row["name"], _quantity(row, line), section, line, owned=_owned(row, line))
    if _is_token(row):
        entry.zone, entry.doubtful = "tokens", True
    elif row.get("annotation") == MTGO_COMMANDER_ANNOTATION or row.get("commander") == entry.name:
        entry.zone = "commander"
    elif flagged := [zone for role, zone in _FLAGS.items() if row.get(role, "").lower() in _YES]:
        entry.zone = flagged[0]
    elif zone := zone_of(board := row.get("board", "")):
        entry.zone, entry.doubtful = zone, is_doubtful(board) and zone == "tokens"
    elif category := row.get("category"):
        entry.zone = zone_of_categories(category) or section
    strip_marks(entry, catalog)
    entry.marks = _marks(row)
    return entry


def _marks(row: dict[str, str]) -> str:
    codes = (row.get(role, "") for role in ("set code", "set", "printing"))
    code = next(filter(_SET_CODE.fullmatch, codes), "")
    marks = [f"({code.upper()})", row.get("collector number", "").partition("/")[0]] if code else []
    if category := row.get("category"):
        marks.append(f"[{category}]")
    return " ".join(filter(None, marks))


def _quantity(row: dict[str, str], line: int | None) -> int:
    """Add up a row's copies, including foils that are counted in columns of their own.

    A column headed just `Foil` more often holds a yes or no than a count.
    """

    def copies(*roles: str) -> int:
        cells = (row.get(role, "") for role in roles)
        return sum(parse_quantity(cell, line) for cell in cells if _NUMBER.fullmatch(cell))

    if row.get("total"):
        return parse_quantity(row["total"], line)
    foils, maybe_foils = copies("foils", "special foils"), copies("foil", "etched")
    if "regular" in row and not row.get("quantity"):
        return parse_quantity(row["regular"].strip("-") or 0, line) + foils + maybe_foils
    if row.get("quantity") == "" and "foils" in row:
        return foils
    if not row.get("quantity"):
        return (copies("owned") if "quantity" not in row else 0) or foils or max(maybe_foils, 1)
    plain = parse_quantity(row["quantity"], line)
    if "regular" in row:
        return plain
    return plain + foils + (maybe_foils if maybe_foils > 1 or not plain else 0)


def _owned(row: dict[str, str], line: int | None) -> int | None:
    said = row.get("owned", "").lower()
    if _NUMBER.fullmatch(said):
        return parse_quantity(said, line)
    is_wished = (
        said in _NO
        or (said == "" and "owned" in row)
        or (said == "" and row.get("wished", "").lower() in _YES)
        or _NOT_OWNED.fullmatch(row.get("status", ""))
        or (
            row.get("status") not in ("binder", "deck") and _WISH_LIST.search(row.get("folder", ""))
        )
    )
    return 0 if is_wished else None


def _is_token(row: dict[str, str]) -> bool:
    kinds = (row.get(role, "") for role in ("type", "layout", "rarity"))
    sets = (row.get(role, "") for role in ("set", "set code", "set name"))
    return any(map(is_token_kind, kinds)) or any(map(is_token_set, sets))
