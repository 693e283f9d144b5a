"""Decides whether a text is a table, and what each of its columns holds."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from decklore.cards.catalog import Catalog
from decklore.decks.files.formats.headings import zone_of
from decklore.decks.files.listing import FormatError

SAMPLE_LINES = 30

_DELIMITERS = ",;\t|"
_MOST_COLUMNS = 300
_WORDS = re.compile(r"[^\W\d]{2}")
_PREFIX = re.compile(r"^(?!(?:deck|event|tournament|commander)\.(?:id|name)$)\w+\.(?=\w)")
_COUNTED_NAME = re.compile(r"\d+x? \D")

# For each role, the headers that give a column that role, the surest first.
_HEADERS = {
    "name": "cardname name card cards englishname productname cardtitle title",
    "total": "totalqty totalquantity totalcount",
    "quantity": "quantity qty count quantityx amount copies qnt cardquantity cardqty numcopies",
    "regular": "regular regqty regularqty regularquantity regularcount normal normalqty "
    "normalquantity normalcount nonfoil nonfoils nonfoilqty nonfoilquantity nonfoilcount "
    "qtynonfoil quantitynonfoil qtyregular quantityregular qtynormal quantitynormal",
    "foils": "foilqty foilquantity foilcount foilamount foilcopies qtyfoil quantityfoil foils",
    "special foils": "specialfoilcount etchedqty etchedquantity etchedcount qtyetched",
    "foil": "foil premium",
    "etched": "etched",
    "owned": "owned own have ownedqty ownedquantity quantityowned qtyowned",
    "wished": "wishlist wish wanted want",
    "status": "bindertype listtype status",
    "folder": "bindername foldername binder folder list listname location tags",
    "board": "board boardtype zone section",
    "category": "category categories",
    "commander": "commander commanders commandername commandernames commander1 commandera cmdr "
    "general",
    "partner": "partner partnername partnercommander commanderpartner commander2 commanderb "
    "secondcommander background",
    "is commander": "iscommander iscmdr commanderflag",
    "is partner": "ispartner",
    "companion": "companion iscompanion",
    "sideboard": "sideboarded sideboard issideboard",
    "maybeboard": "maybeboard",
    "annotation": "annotation",
    "format": "format deckformat",
    "set": "set edition expansion",
    "set code": "setcode editioncode",
    "set name": "setname editionname",
    "printing": "printing",
    "collector number": "collectornumber collector cardnumber",
    "type": "typeline type cardtype types",
    "layout": "layout",
    "rarity": "rarity",
}
# The same for the columns that describe a row's deck, in a table of many decks.
_DECK_HEADERS = {
    "deck id": "deckid decklistid iddeck deckuuid deckhash urlhash publicid deckkey decknumber "
    "deckno decknum deckindex deckidx listid entryid",
    "id": "id",
    "url": "deckurl decklisturl decklink deckuri url link",
    "deck name": "deckname decktitle deck decklist deckfile filename file",
    "player": "player playername playerid pilot author owner user username",
    "event id": "tournamentid eventid tid",
    "event": "tournamentname eventname tournament event",
    "event size": "eventsize tournamentsize players playercount numplayers",
    "date": "tournamentdate eventdate deckdate date updated updatedat lastupdated datemodified "
    "savedate createdat datecreated",
    "standing": "standing placement placing place finish rank",
    "wins": "wins",
    "losses": "losses",
    "draws": "draws",
}
DECK_ROLES = frozenset(_DECK_HEADERS)
COUNTS = frozenset({"total", "quantity", "regular", "foils"})


class TableLayout(NamedTuple):
    delimiter: str
    header_line: int
    """This is the header's line number, or 0 if there is no header."""
    width: int
    columns: dict[str, int]
    """This maps each role, such as `name` or `quantity`, to the index of its column."""


def find_layout(lines: list[str], catalog: Catalog) -> TableLayout | None:
    """Return the delimiter and columns of a table, or None if the lines are not a table."""
    if layout := find_header(lines, catalog):
        return layout
    samples = {delimiter: _sample(lines, delimiter) for delimiter in _DELIMITERS}
    for delimiter, rows in samples.items():
        if layout := _unheaded(rows, delimiter, catalog):
            return layout
    if any(len(rows[0]) > 2 and "quantity" in _named_columns(rows[0]) for rows in samples.values()):
        raise FormatError("no column holds card names. Head that column Name.", line=1)
    return None


def find_header(
    lines: list[str], catalog: Catalog, delimiters: str = _DELIMITERS
) -> TableLayout | None:
    """Return the layout of a table whose header names its columns, or None if there is no such
    header.
    """
    layouts = (_headed(_sample(lines, each), each, catalog) for each in delimiters)
    return next(filter(None, layouts), None)


def _sample(lines: list[str], delimiter: str) -> list[list[str]]:
    return [split_row(line, delimiter) for line in lines[:SAMPLE_LINES]]


def split_row(line: str, delimiter: str) -> list[str]:
    row = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in row]


def _named_columns(row: Sequence[str]) -> dict[str, int]:
    # Flattened JSON has headers such as `card.name`.
    keys = [re.sub(r"[\W_]", "", _PREFIX.sub("", cell.lower())) for cell in row]
    columns: dict[str, int] = {}
    for role, headers in (_HEADERS | _DECK_HEADERS).items():
        if header := next((header for header in headers.split() if header in keys), None):
            columns[role] = keys.index(header)
    return columns


def _headed(rows: list[list[str]], delimiter: str, catalog: Catalog) -> TableLayout | None:
    for number, row in enumerate(rows, start=1):
        columns = _named_columns(row) if sum(map(bool, row)) > 1 else {}
        if "name" not in columns and not columns.keys() & COUNTS:
            continue
        # The cards decide, since `name` may be the deck's, and the true header any word at all.
        others = {column for role, column in columns.items() if role != "name"}
        body = [cells for cells in rows[number:] if sum(map(bool, cells)) > 1]
        hits = _cards_by_column(body, catalog)
        # A column headed `Deck` may hold the decks' titles or one deck's cards.
        ruled_out = others - {columns.get("deck name")}
        best = max(sorted(hits.keys() - ruled_out), key=hits.__getitem__, default=None)
        if best is not None and hits[best] > 2 * hits[columns.get("name", -1)]:
            if "name" in columns:
                columns["title"] = columns["name"]
            columns = {role: at for role, at in columns.items() if at != best} | {"name": best}
        if "name" in columns:
            if not columns.keys() & {*COUNTS, "owned"} and not any(map(_is_printing_number, row)):
                beside = _counts_beside(columns["name"], rows[number:])
                columns |= {role: at for role, at in beside.items() if at not in others}
            return TableLayout(delimiter, number, len(row), columns)
    return None


def _cards_by_column(rows: list[list[str]], catalog: Catalog) -> Counter[int]:
    """Count the distinct card names in each column.

    Repeats count once, since a deck's title, a set or a finish may also be a card's name.
    """
    cells = {(column, cell) for row in rows for column, cell in enumerate(row[:_MOST_COLUMNS])}
    return Counter(
        column for column, cell in sorted(cells) if _WORDS.search(cell) and catalog.find(cell)
    )


def _is_printing_number(header: str) -> bool:
    return bool(re.search(r"(?i)collector|card.?n[ou]|\bid\b|cmc|mana|cost|price|rank", header))


def _counts_beside(name_column: int, rows: list[list[str]]) -> dict[str, int]:
    """Find a quantity column beside the names: one that holds numbers, many of them repeated."""
    for column in (name_column - 1, name_column + 1):
        cells = [row[column].rstrip("xX") for row in rows if 0 <= column < len(row) and row[column]]
        numbers = [cell for cell in cells if cell.isdecimal()]
        repeats = len(numbers) < 8 or 2 * len(set(numbers)) <= len(numbers)
        if 2 * len(numbers) > len(cells) and repeats:
            return {"quantity": column}
    return {}


def _unheaded(rows: list[list[str]], delimiter: str, catalog: Catalog) -> TableLayout | None:
    """Find the columns by what is in them. Two columns are left to the reader of text lists."""
    filled = [row for row in rows if any(row)]
    if 2 * sum(bool(_COUNTED_NAME.match(row[0])) for row in filled) > len(filled):
        return None
    wide = [row for row in filled if sum(map(bool, row)) > 2]
    hits = _cards_by_column(wide, catalog)
    if not hits or 2 * max(hits.values()) <= len(filled):
        return None
    name = hits.most_common(1)[0][0]
    columns = {"name": name} | _counts_beside(name, wide)
    if (board := _board_column(wide, name, catalog)) is not None:
        columns["board"] = board
    width = Counter(map(len, wide)).most_common(1)[0][0]
    top = filled[0]
    if any(catalog.find(cell) or cell.isdecimal() for cell in top):
        return TableLayout(delimiter, 0, width, columns)
    # A header after all, in words of its own.
    return TableLayout(delimiter, rows.index(top) + 1, width, columns | _named_columns(top))


def _board_column(rows: list[list[str]], name_column: int, catalog: Catalog) -> int | None:
    """Find the column that says which board each card is on, if there is one.

    A column that has "Commander" beside a card that is not legendary holds set names instead.
    """
    zones: Counter[int] = Counter()
    sets = set()
    for row in rows:
        card = catalog.find("".join(row[name_column : name_column + 1]))
        for column, cell in enumerate(row):
            if column != name_column and (zone := zone_of(cell)):
                zones[column] += 1
                if zone == "commander" and card and "Legendary" not in card.supertypes:
                    sets.add(column)
    return next((column for column, _ in zones.most_common() if column not in sets), None)
