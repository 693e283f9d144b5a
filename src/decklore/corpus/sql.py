"""An analyst's SQL: run where it can change nothing, and written out a batch at a time."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyRelation as Relation
from duckdb.sqltypes import DuckDBPyType

from decklore.errors import DeckloreError, InputError
from decklore.files import STANDARD_INPUT, decode, read_bytes, replacing
from decklore.store.database import Database
from decklore.store.folder import DataFolder

_MAX_QUERY_BYTES = 1 << 20
_SUFFIXES = (".csv", ".json", ".parquet")
# A row may hold a bitset of a million decks, so batches are small.
_ROWS_AT_ONCE = 2048
_ROW_GROUP_BYTES = 32 << 20

# Attaching read-only is not enough: a query could copy over a file, or attach it again to write.
# The database is already open, and stays readable.
_SEAL = """
    set temp_directory = '';
    set autoload_known_extensions = false;
    set enable_external_access = false;
    set disabled_filesystems = 'LocalFileSystem';
    set lock_configuration = true
"""

_FILE_NAME = re.compile(r"[\w~.-]*[./][\w./-]+")
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[+-]?\d+)?")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_STRING_OR_NOT_FINITE = re.compile(r'("(?:[^"\\]|\\.)*")|NaN|-?Infinity')
_NOT_IN_PARQUET = {"bit", "bignum", "interval", "time with time zone", "uhugeint", "union"}


def read_query(argument: str) -> str:
    """The argument itself, unless it names a file or is `-`."""
    path = Path(argument)
    is_one_word_file = _FILE_NAME.fullmatch(argument)
    names_sql_file = path.suffix.lower() == ".sql" and "\n" not in argument and "--" not in argument
    if path == STANDARD_INPUT or _exists(path) or is_one_word_file or names_sql_file:
        return decode(read_bytes(path, _MAX_QUERY_BYTES))
    return argument


def _exists(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):
        return False


@contextmanager
def running(folder: DataFolder, query: str) -> Iterator[Relation]:
    """Yield the result of the last statement, whose rows are worked out as they are read."""
    with Database(folder) as database:
        database.connection.execute(_SEAL)
        try:
            result = database.connection.sql(_without_ending(query))
            if result is None:
                raise InputError("that gives no result. End with a query, such as `show tables`.")
            # Projecting makes repeated column names unique: a, a_1.
            yield result.project("*")
        except duckdb.Error as error:
            raise _explained(error) from error


def _without_ending(query: str) -> str:
    """A relation's query is put in brackets, where `; -- a comment` would be an error."""
    text = query.encode(errors="replace")
    for start, _ in reversed(duckdb.tokenize(query)):
        if text[start : start + 1] == b";":
            text = text[:start]
        elif not text.startswith((b"--", b"/*"), start):
            break
    return text.decode()


def _explained(error: duckdb.Error) -> DeckloreError:
    if isinstance(error, duckdb.OutOfMemoryException):
        return DeckloreError("the query needs more memory than there is. Narrow it down.")
    if isinstance(error, duckdb.PermissionException):
        return InputError(
            "`decklore sql` reads only the published tables, and no other file or extension. Save "
            "a result with --output. For more, open the database in the DuckDB shell or in Python."
        )
    if "read-only" in str(error):
        return InputError("the published tables are read-only. Use `create temporary table`.")
    return InputError(str(error))


def text_rows(result: Relation) -> Iterator[tuple[str | None, ...]]:
    """Every value as DuckDB itself spells it."""
    return _rows(result, (f"#{number}::varchar" for number in range(1, len(result.columns) + 1)))


def _rows(result: Relation, expressions: Iterable[str]) -> Iterator[tuple[str | None, ...]]:
    # A relation's own `iter_rows` would first put the whole result in memory.
    reader = result.project(", ".join(expressions)).to_arrow_reader(_ROWS_AT_ONCE)
    rows = chain.from_iterable(
        zip(*(column.to_pylist() for column in batch.columns), strict=True)
        for batch in _batches(reader)
    )
    # The first is fetched at once, so that most errors come before any output.
    return chain(list(islice(rows, 1)), rows)


def _batches(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    try:
        yield from reader
    except (OSError, pa.ArrowException) as error:
        # Arrow passes on the query's error as one of its own.
        raise InputError(str(error)) from error


def json_rows(result: Relation) -> Iterator[tuple[str | None, ...]]:
    """Every value as JSON text, in which long decimals and integers keep all their digits."""
    # Widened directly, the float 0.1 would be 0.10000000149.
    values = (
        f"#{number}::varchar::double" if kind.id == "float" else f"#{number}"
        for number, kind in enumerate(result.types, start=1)
    )
    return _rows(result, (f"to_json({value})::varchar" for value in values))


def write_json(columns: Sequence[str], rows: Iterable[Sequence[str | None]], file: TextIO) -> None:
    keys = [json.dumps(column, ensure_ascii=False) for column in columns]
    joint = "\n"
    file.write("[")
    for row in rows:
        text = ", ".join(f"{key}: {value or 'null'}" for key, value in zip(keys, row, strict=True))
        if "NaN" in text or "Infinity" in text:
            text = _STRING_OR_NOT_FINITE.sub(lambda found: found[1] or "null", text)
        file.write(f"{joint}  {{{text}}}")
        joint = ",\n"
    file.write("\n]\n")


def write_csv(columns: Sequence[str], rows: Iterable[Sequence[str | None]], file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(map(_inert, columns))
    writer.writerows(map(_inert, row) for row in rows)


def _inert(text: str | None) -> str | None:
    """A spreadsheet would run `+2 Mace` as a formula, but not after an apostrophe."""
    return f"'{text}" if text and _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def check_destination(path: Path, folder: DataFolder) -> None:
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"cannot write {path}: end its name in .csv, .json or .parquet.")
    inside = (folder.root.resolve(), folder.parquet.resolve(), folder.raw.resolve())
    if any(map(path.parent.resolve().is_relative_to, inside)):
        raise InputError(
            f"{path} is in the data folder, which `sql` never changes. Choose another."
        )


def save(result: Relation, path: Path) -> None:
    """Write the whole result, or leave the file as it was. The name's ending gives the form."""
    suffix = path.suffix.lower()
    with replacing(path) as unfinished:
        if suffix == ".parquet":
            _write_parquet(result, unfinished)
        elif suffix == ".json":
            with unfinished.open("w", encoding="utf-8") as file:
                write_json(result.columns, json_rows(result), file)
        else:
            # Without the byte order mark, Excel garbles accents.
            with unfinished.open("w", encoding="utf-8-sig", newline="") as file:
                write_csv(result.columns, text_rows(result), file)


def _write_parquet(result: Relation, path: Path) -> None:
    import pyarrow.parquet as pq

    columns = (
        f'#{number}{"" if _fits_parquet(kind) else "::varchar"} as "{_quoted(name)}"'
        for number, (name, kind) in enumerate(zip(result.columns, result.types, strict=True), 1)
    )
    reader = result.project(", ".join(columns)).to_arrow_reader(_ROWS_AT_ONCE)
    with pq.ParquetWriter(path, reader.schema, compression="zstd") as writer:
        group, size = [], 0
        for batch in _batches(reader):
            group.append(batch)
            size += batch.nbytes
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        writer.write_table(pa.Table.from_batches(group, reader.schema))


def _quoted(name: str) -> str:
    return name.replace('"', '""')


def _fits_parquet(kind: DuckDBPyType) -> bool:
    if kind.id in ("list", "array", "struct", "tuple", "map"):
        inner = [child for _, child in kind.children if isinstance(child, DuckDBPyType)]
        return bool(inner) and all(map(_fits_parquet, inner))
    return kind.id not in _NOT_IN_PARQUET
