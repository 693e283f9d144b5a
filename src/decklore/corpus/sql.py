"""An analyst's SQL: run where it can change nothing, and written out a batch at a time."""

import os.path
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, TextIO

import duckdb
from duckdb import DuckDBPyRelation as Relation

from decklore.errors import DeckloreError, InputError
from decklore.files import STANDARD_INPUT, decode, read_bytes, replacing
from decklore.store.folder import DataFolder

if TYPE_CHECKING:
    import pyarrow as pa

_MAX_QUERY_BYTES = 1 << 20
_SUFFIXES = (".csv", ".json", ".parquet")
# A row may hold a bitset of a million decks, so batches are small.
_ROWS_AT_ONCE = 2048

# Attaching read-only is not enough: a query could copy over a file, or attach it again to write.
# The database is already open, and stays readable.
_SEAL = """
    set temp_directory = '';
    set autoload_known_extensions = false;
    set enable_external_access = false;
    set disabled_filesystems = 'LocalFileSystem';
    set allowed_configs = ['TimeZone', 'Calendar', 'memory_limit', 'threads'];
    set lock_configuration = true
"""

_FILE_NAME = re.compile(r"[\w~.-]*[./][\w./-]+")
_NUMBER = r"-?\d+(\.\d+)?(e[+-]?\d+)?"
_FORMULA = r"^([\s\xa0　]*[=+\-@＝＋－＠]|[\t\r\n])"
# With no brackets, bar or operator, a name such as +2 Mace can call nothing.
_SIGNED_CARDS = r"select name from decklore.main.cards where regexp_full_match(name, '[+-][\w ]+')"
_STRING_OR_NOT_FINITE = re.compile(r'("(?:[^"\\]|\\.)*")|NaN|-?Infinity')
_ARRAY_SIZE = re.compile(r"\[\d+\]")
_NOT_IN_PARQUET = re.compile(r"\b(BIT|BIGNUM|INTERVAL|TIME WITH|UHUGEINT|UNION)\b|STRUCT\b(?!\()")


def read_query(argument: str) -> str:
    """The argument itself, unless it names a file or is `-`."""
    path = Path(argument)
    exists = os.path.isfile(path)  # noqa: PTH113 - `Path.is_file` fails on a long query.
    is_one_word_file = _FILE_NAME.fullmatch(argument)
    names_sql_file = path.suffix.lower() == ".sql" and "\n" not in argument and "--" not in argument
    if path == STANDARD_INPUT or exists or is_one_word_file or names_sql_file:
        return decode(read_bytes(path, _MAX_QUERY_BYTES))
    # In an ASCII locale, Python leaves an argument's accents undecoded.
    return decode(argument.encode(errors="surrogateescape"))


@contextmanager
def running(connection: duckdb.DuckDBPyConnection, query: str) -> Iterator[Relation]:
    """Yield the result of the last statement, whose rows are worked out as they are read."""
    connection.execute(_SEAL)
    try:
        result = connection.sql(_without_ending(query))
        if result is None:
            raise InputError("that gives no result. End with a query, such as `show tables`.")
        # Projecting makes repeated column names unique: a, a_1.
        yield result.project("*")
    except duckdb.Error as error:
        raise _explained(error) from error


def _without_ending(query: str) -> str:
    """A relation's query is put in brackets, where `; -- a comment` would be an error."""
    text = query.encode()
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
    if "configuration has been locked" in str(error):
        return InputError(
            "`decklore sql` can set only timezone, calendar, memory_limit, threads and variables. "
            "For other settings, open the database in the DuckDB shell or in Python."
        )
    if "read-only" in str(error):
        return InputError("the published tables are read-only. Use `create temporary table`.")
    return InputError(str(error))


def as_text(result: Relation) -> Relation:
    """Every value as DuckDB itself spells it."""
    return result.project("columns(*)::varchar")


def _projected(result: Relation, expressions: list[str]) -> Relation:
    """An expression for each column, in which `{}` stands for that column."""
    return result.project(
        *(
            duckdb.SQLExpression(expression.replace("{}", f"#{number}")).alias(name)
            for number, (name, expression) in enumerate(
                zip(result.columns, expressions, strict=True), start=1
            )
        )
    )


def _batches(result: Relation) -> Iterator["pa.Table"]:
    """At least one, so that an empty result keeps its columns."""
    import pyarrow as pa

    reader = result.to_arrow_reader(_ROWS_AT_ONCE)
    try:
        yield pa.Table.from_batches(islice(reader, 1), reader.schema)
        yield from map(pa.table, reader)
    except (OSError, pa.ArrowException) as error:
        # Arrow passes on the query's error as one of its own.
        raise InputError(str(error)) from error


def write_json(result: Relation, file: TextIO) -> None:
    """A list of row objects, in which long decimals and integers keep all their digits."""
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
    """Text that a spreadsheet would run gets an apostrophe, as in `'=1+1`. Card names do not."""
    cards = [name for (name,) in result.query("result_", _SIGNED_CARDS).fetchall()]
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
