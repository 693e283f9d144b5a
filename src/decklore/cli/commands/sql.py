"""`decklore sql`."""

import os.path
import re
import sys
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators
from duckdb import DuckDBPyRelation as Relation

from decklore.cli.console import GuardedConsole, err, make_table, out
from decklore.cli.options import DEFAULT_DATA, MAY_BE_DASH, Data, Json
from decklore.cli.terminal import on_terminal
from decklore.corpus.corpus import Corpus
from decklore.corpus.questions import sql_output
from decklore.errors import InputError
from decklore.files import STANDARD_INPUT, decode, read_bytes
from decklore.store.folder import DataFolder
from decklore.store.outputs import check_output
from decklore.words import counted

_MAX_QUERY_BYTES = 1 << 20
_FILE_NAME = re.compile(r"[\w~.-]*[./][\w./-]+")
_ROWS_SHOWN = 100
_LONGEST_CELL = 1000
_LONGEST_BITS = 64
_UNBOUNDED_WIDTH = 1_000_000
_NUMERIC = re.compile(r"u?(tiny|small|big|huge)int|u?integer|float|double|decimal")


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
    if json + csv + (output is not None) > 1:
        raise InputError("choose one of --json, --csv and --output.")
    if output:
        if output.suffix.lower() not in sql_output.SUFFIXES:
            raise InputError(f"cannot write {output}: end its name in .csv, .json or .parquet.")
        check_output(output, DataFolder(data))
    with Corpus(data, any_release=True) as corpus, corpus.sealed(_read_query(query)) as result:
        if output:
            sql_output.save(result if max_rows is None else result.limit(max_rows), output)
            err.print(f"Wrote {output}.")
            return
        if max_rows is None and (on_terminal() or not (json or csv)):
            max_rows = _ROWS_SHOWN
        is_cut = False
        if max_rows is not None:
            result = result.limit(max_rows + 1).materialize()
            is_cut, result = len(result) > max_rows, result.limit(max_rows)
        if json or csv:
            (sql_output.write_json if json else sql_output.write_csv)(result, sys.stdout)
        else:
            _print_table(result)
        if is_cut:
            err.print(f"Stopped after {counted(len(result), 'row')}. Use --max-rows or --output.")


def _read_query(argument: str) -> str:
    """Return the SQL, read from a file or standard input if the argument names one."""
    path = Path(argument)
    exists = os.path.isfile(path)  # noqa: PTH113 - `Path.is_file` fails on a long query.
    is_one_word_file = _FILE_NAME.fullmatch(argument)
    names_sql_file = path.suffix.lower() == ".sql" and "\n" not in argument and "--" not in argument
    if path == STANDARD_INPUT or exists or is_one_word_file or names_sql_file:
        return decode(read_bytes(path, _MAX_QUERY_BYTES))
    # In an ASCII locale, Python leaves an argument's accents undecoded.
    return decode(argument.encode(errors="surrogateescape"))


def _print_table(result: Relation) -> None:
    values = sql_output.as_text(result).fetchall()
    if result.columns == ["explain_key", "explain_value"]:
        print(*(plan for _, plan in values), sep="\n")
        return
    kinds = [kind.id for kind in result.types]
    headers = [_cell(column, "varchar") for column in result.columns]
    rows = [list(map(_cell, row, kinds)) for row in values]
    table = make_table(headers, rows, [bool(_NUMERIC.fullmatch(kind)) for kind in kinds])
    unbounded = GuardedConsole(width=_UNBOUNDED_WIDTH)
    if rows and out.is_terminal and unbounded.measure(table).minimum > out.width:
        for row in rows:
            out.print(make_table(["", ""], zip(headers, row, strict=True), [False, False]))
            print()
    else:
        (out if out.is_terminal else unbounded).print(table)


def _cell(text: str | None, kind: str) -> str:
    if text is None:
        return "NULL"
    if kind in ("float", "double") and "." in text and "e" not in text:
        number = float(text)
        text = str(round(number, 6)) if abs(number) >= 0.1 else f"{number:.6g}"
    longest = _LONGEST_BITS if kind in ("bit", "blob") else _LONGEST_CELL
    if len(text) > longest:
        text = text[:longest] + "…"
    return text.replace("\n", r"\n").replace("\t", r"\t")
