"""Running a user's SQL on a connection that can neither write nor read other files."""

from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
from duckdb import DuckDBPyRelation as Relation

from decklore.errors import DeckloreError, InputError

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
    """Strip closing semicolons, which would be an error once DuckDB puts the query in brackets."""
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
