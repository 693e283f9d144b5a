"""Recognises a CSV or parquet file as a table of decks, and streams its rows."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import polars as pl

from decklore.cards.catalog import Catalog
from decklore.decks.files.formats import tables
from decklore.decks.files.formats.columns import DECK_ROLES, SAMPLE_LINES, TableLayout, find_header
from decklore.decks.files.formats.deck_columns import is_blank, key_roles, leader_roles
from decklore.decks.files.listing import NotADeckError
from decklore.errors import InputError
from decklore.files import open_file, read_lines, read_start
from decklore.importing.corpus_lines import MAX_LINE_LENGTH

_SAMPLE_ROWS = 5_000
"""The number of rows that are examined to decide what each column means."""
_PARQUET_ROWS_AT_ONCE = 100_000

_NumberedRows = Iterator[tuple[int, Sequence[str]]]


@dataclass(frozen=True)
class DeckTable:
    """A CSV or parquet file that holds decks, with the meanings of its columns."""

    path: Path
    layout: TableLayout
    key: list[str]
    """The roles of the columns that tell its decks apart."""
    leaders: list[str]
    """The roles of the columns that name commanders or a companion."""
    is_parquet: bool

    def rows(self) -> _NumberedRows:
        """Stream every row with its number, the header included."""
        if self.is_parquet:
            return _parquet_rows(self.path)
        return _text_rows(self.path, self.layout.delimiter)

    def where(self, number: int) -> str:
        return f"{self.path}, {'row' if self.is_parquet else 'line'} {number}"


def find_deck_table(path: Path, catalog: Catalog) -> DeckTable | None:
    """Recognise a table of decks from its first rows.

    Return None for text with one deck or none.
    """
    if not catalog.cards:
        return None
    with open_file(path) as stream:
        is_parquet = stream.peek(4).startswith(b"PAR1")
    layout, cells = _parquet_start(path, catalog) if is_parquet else _text_start(path, catalog)
    rows = [tables.cells_by_role(row, layout, catalog) for row in cells] if layout else []
    key = key_roles(rows, catalog)
    if layout and (key or is_parquet):
        names = [row["name"] for row in rows if not is_blank(row["name"])]
        if 2 * sum(catalog.find(name) is not None for name in names) <= len(names):
            raise NotADeckError(f"{path}: most of its rows name no card, so it holds no decks.")
        return DeckTable(path, layout, key, leader_roles(rows, catalog), is_parquet)
    if is_parquet:
        raise NotADeckError(
            f"{path}: no column holds card names. A table of decks has a row for each card, "
            "with columns such as deck_id, commander, card_name and quantity."
        )
    return None


def _text_start(path: Path, catalog: Catalog) -> tuple[TableLayout | None, list[list[str]]]:
    layout = find_header(read_start(path).split("\n"), catalog)
    if not layout or not layout.columns.keys() & {*DECK_ROLES, "title", "commander"}:
        return None, []
    pieces = islice(read_lines(path, csv.field_size_limit()), _SAMPLE_ROWS)
    lines = [piece.rstrip("\n") for piece in pieces]
    rows = tables.split_rows(lines, layout.delimiter)
    return layout, [cells for number, cells in rows if number > layout.header_line]


def _parquet_start(path: Path, catalog: Catalog) -> tuple[TableLayout | None, list[list[str]]]:
    header, *rows = (list(cells) for _, cells in islice(_parquet_rows(path), _SAMPLE_ROWS))
    lines = ("\t".join(" ".join(cell.split())[:500] for cell in row) for row in [header, *rows])
    layout = find_header(list(islice(lines, SAMPLE_LINES)), catalog, "\t")
    return layout._replace(header_line=0) if layout else None, rows


def _parquet_rows(path: Path) -> _NumberedRows:
    """Yield the header as row 0, then every row as text. A list of names is joined by `+`."""
    try:
        table = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        types = table.collect_schema()
        texts = [
            pl.nth(at).list.join(" + ") if kind == pl.List(pl.String) else pl.nth(at)
            for at, kind in enumerate(types.dtypes())
            if kind == pl.List(pl.String) or not (kind.is_nested() or kind == pl.Binary)
        ]
        table = table.select(texts).cast(pl.String).fill_null("")
        yield 0, table.collect_schema().names()
        start = 0
        while (rows := table.slice(start, _PARQUET_ROWS_AT_ONCE).collect()).height:
            yield from enumerate(rows.iter_rows(), start + 1)
            start += rows.height
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{path}: this parquet file is damaged. Save it again.") from error


def _text_rows(path: Path, delimiter: str) -> _NumberedRows:
    lines = read_lines(path, MAX_LINE_LENGTH)
    reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if reader.line_num - start >= SAMPLE_LINES:
                raise csv.Error("a quotation mark is not closed")
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {start}: {error}. Correct the row.") from error
