"""`decklore sql`."""

import re
import sys
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators
from rich.cells import cell_len

from decklore.cli.options import DEFAULT_DATA, MAY_BE_DASH, Data, Json
from decklore.cli.output import err, out
from decklore.corpus import sql as answers
from decklore.errors import InputError
from decklore.store.folder import DataFolder
from decklore.words import counted

_ROWS_SHOWN = 100
_LONGEST_CELL = 1000
_LONGEST_BITS = 64
_NUMERIC = re.compile(r"u?(tiny|small|big|huge)int|u?integer|float|double|decimal")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def sql(
    query: Annotated[str, MAY_BE_DASH],
    *,
    json: Json = False,
    csv: Annotated[bool, Parameter(negative="")] = False,
    output: Path | None = None,
    max_rows: Annotated[int | None, Parameter(validator=validators.Number(gte=0, lt=2**62))] = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Run SQL on the published tables, read-only.

    `show tables` lists them, and `describe decks` gives one's columns.

    Example: `decklore sql "select format, count(*) as decks from decks group by format"`

    Parameters
    ----------
    query
        DuckDB's SQL, a file that holds it, or - for standard input. Of several statements, the
        last gives the result.
    csv
        Print CSV that is safe to open in a spreadsheet.
    output
        Save the result in a file ending in .csv, .json or .parquet.
    max_rows
        Stop after this many rows. Default: 100 in a table or on a terminal, otherwise all.
    """
    folder = DataFolder(data)
    if json + csv + (output is not None) > 1:
        raise InputError("choose one of --json, --csv and --output.")
    if output:
        answers.check_destination(output, folder)
    with answers.running(folder, answers.read_query(query)) as result:
        if output:
            answers.save(result if max_rows is None else result.limit(max_rows), output)
            err.print(f"Wrote {output}.")
            return
        if max_rows is None and (sys.stdout.isatty() or not (json or csv)):
            max_rows = _ROWS_SHOWN
        if max_rows is not None:
            result = result.limit(max_rows + 1)
        rows = answers.json_rows(result) if json else answers.text_rows(result)
        shown = islice(rows, max_rows)
        if json or csv:
            (answers.write_json if json else answers.write_csv)(result.columns, shown, sys.stdout)
        else:
            _print_table(result.columns, [kind.id for kind in result.types], list(shown))
        if max_rows is not None and next(rows, None):
            err.print(f"Stopped after {counted(max_rows, 'row')}. Use --max-rows or --output.")


def _print_table(
    columns: Sequence[str], kinds: Sequence[str], rows: Sequence[Sequence[str | None]]
) -> None:
    if list(columns) == ["explain_key", "explain_value"]:
        print(*(plan for _, plan in rows), sep="\n")
        return
    lines = [[_cell(column, "varchar") for column in columns]]
    lines += [list(map(_cell, row, kinds)) for row in rows]
    widths = [max(map(cell_len, cells)) for cells in zip(*lines, strict=True)]
    # Only the last column can run past the edge of a terminal and still be read.
    if rows and out.is_terminal and sum(width + 2 for width in widths[:-1]) + 10 > out.width:
        _print_records(lines[0], lines[1:])
        return
    lines.insert(1, ["─" * width for width in widths])
    for line in lines:
        print("  ".join(map(_padded, line, widths, kinds)).rstrip())


def _print_records(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    width = max(map(cell_len, columns))
    for row in rows:
        for column, cell in zip(columns, row, strict=True):
            print(_padded(column, width, "varchar"), cell, sep="  ")
        print()


def _padded(cell: str, width: int, kind: str) -> str:
    padding = " " * (width - cell_len(cell))
    return padding + cell if _NUMERIC.fullmatch(kind) else cell + padding


def _cell(text: str | None, kind: str) -> str:
    if text is None:
        return "NULL"
    if kind in ("float", "double") and "." in text and "e" not in text:
        number = float(text)
        text = str(round(number, 6)) if abs(number) >= 0.1 else f"{number:.6g}"
    longest = _LONGEST_BITS if kind in ("bit", "blob") else _LONGEST_CELL
    if len(text) > longest:
        text = text[:longest] + "…"
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
