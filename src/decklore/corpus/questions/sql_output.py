"""A query's result as text, CSV, JSON or parquet, written a batch at a time."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TextIO, cast

import duckdb
from duckdb import DuckDBPyRelation as Relation

from decklore.errors import InputError
from decklore.files import replacing

if TYPE_CHECKING:
    import pyarrow as pa

SUFFIXES = (".csv", ".json", ".parquet")
# A row may hold a bitset of a million decks, so batches are small.
_ROWS_AT_ONCE = 2048
_NUMBER = r"-?\d+(\.\d+)?(e[+-]?\d+)?"
_FORMULA = r"^([\s\xa0　]*[=+\-@＝＋－＠]|[\t\r\n])"
# With no brackets, bar or operator, a name such as +2 Mace can call nothing.
_SIGNED_CARDS = r"select name from decklore.main.cards where regexp_full_match(name, '[+-][\w ]+')"
_STRING_OR_NOT_FINITE = re.compile(r'("(?:[^"\\]|\\.)*")|NaN|-?Infinity')
_ARRAY_SIZE = re.compile(r"\[\d+\]")
_NOT_IN_PARQUET = re.compile(r"\b(BIT|BIGNUM|INTERVAL|TIME WITH|UHUGEINT|UNION)\b|STRUCT\b(?!\()")


def as_text(result: Relation) -> Relation:
    """Cast every column to text, as DuckDB itself would print it."""
    return result.project("columns(*)::varchar")


def _projected(result: Relation, expressions: list[str]) -> Relation:
    """Apply one SQL expression to each column. In an expression, `{}` stands for its column."""
    return result.project(
        *(
            duckdb.SQLExpression(expression.replace("{}", f"#{number}")).alias(name)
            for number, (name, expression) in enumerate(
                zip(result.columns, expressions, strict=True), start=1
            )
        )
    )


def _batches(result: Relation) -> Iterator["pa.Table"]:
    """Yield the result in batches. There is always one, so an empty result keeps its columns."""
    import pyarrow as pa

    reader = result.to_arrow_reader(_ROWS_AT_ONCE)
    try:
        yield pa.Table.from_batches(islice(reader, 1), reader.schema)
        yield from map(pa.table, reader)
    except (OSError, pa.ArrowException) as error:
        # Arrow passes on the query's error as one of its own.
        raise InputError(str(error)) from error


def write_json(result: Relation, file: TextIO) -> None:
    """Write a JSON list of row objects. Long decimals and integers keep all their digits."""
    # Widened directly, the float 0.1 would be 0.10000000149.
    values = ["{}::varchar::double" if kind.id == "float" else "{}" for kind in result.types]
    rows = _projected(result, values).project("to_json(struct_pack(*columns(*)))::varchar")
    joint = "["
    for batch in _batches(rows):
        for row in batch[0].to_pylist():
            if "NaN" in row or "Infinity" in row:
                row = _STRING_OR_NOT_FINITE.sub(lambda found: found[1] or "null", row)
            file.write(f"{joint}\n  {row}")
            joint = ","
    file.write("\n]\n" if joint == "," else "[]\n")


def write_csv(result: Relation, file: TextIO) -> None:
    """Write CSV, putting an apostrophe before text that a spreadsheet would run as a formula.

    Card names such as +2 Mace are harmless, and are left as they are.
    """
    signed = cast(Relation, result.query("result_", _SIGNED_CARDS))
    cards = [name for (name,) in signed.fetchall()]
    exact = "|".join([_NUMBER, *map(re.escape, cards)])
    is_formula = f"regexp_matches({{}}, '{_FORMULA}') and not regexp_full_match({{}}, '{exact}')"
    cell = f"if({is_formula}, chr(39) || {{}}, {{}})"
    inert = _projected(as_text(result), [cell] * len(result.columns))
    names = [
        f"'{name}" if re.match(_FORMULA, name) and name not in cards else name
        for name in result.columns
    ]
    # The query's own connection may touch no file, so another one does the writing.
    with duckdb.connect() as writer, TemporaryDirectory() as folder:
        part = Path(folder, "part.csv")
        for number, batch in enumerate(_batches(inert)):
            writer.from_arrow(batch.rename_columns(names)).write_csv(str(part), header=number == 0)
            file.write(part.read_bytes().decode())


def save(result: Relation, path: Path) -> None:
    """Write the whole result, or leave the file as it was. The suffix chooses the file format."""
    suffix = path.suffix.lower()
    with replacing(path) as unfinished:
        if suffix == ".parquet":
            _write_parquet(result, unfinished)
        elif suffix == ".json":
            with unfinished.open("w", encoding="utf-8") as file:
                write_json(result, file)
        else:
            # Without the byte order mark, Excel garbles accents.
            with unfinished.open("w", encoding="utf-8-sig", newline="") as file:
                write_csv(result, file)


def _write_parquet(result: Relation, path: Path) -> None:
    casts = [_for_parquet(str(kind)) for kind in result.types]
    with duckdb.connect() as writer:
        rows = writer.from_arrow(_projected(result, casts).to_arrow_reader(_ROWS_AT_ONCE))
        rows.write_parquet(str(path), compression="zstd")


def _for_parquet(kind: str) -> str:
    if _NOT_IN_PARQUET.search(kind):
        return "{}::varchar"
    # Other programs cannot read a null array of fixed size as DuckDB writes it.
    return "{}::" + _ARRAY_SIZE.sub("[]", kind) if _ARRAY_SIZE.search(kind) else "{}"
