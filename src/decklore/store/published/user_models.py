"""The user's own tables: each `models/NAME.sql` is a bare `select`, as in dbt.

They are made in a database of their own, which sees ours read-only and no file at all.
"""

import re
import threading
from collections.abc import Collection
from pathlib import Path

import duckdb

from decklore.errors import InputError
from decklore.files import decode, read_bytes
from decklore.store.folder import DataFolder
from decklore.store.published.database import attach, hide_progress_bar

MAX_MODEL_BYTES = 1 << 20
MAX_MODEL_SECONDS = 600

_NAME = re.compile(r"[A-Za-z_]\w{0,99}", re.ASCII)
# dbt's ways to name a table, then those of its blocks that say nothing about the rows.
_REFERENCE = re.compile(
    r"""\{\{-?\s*(?:ref|source)\((?:[^(){}]*,)?\s*['"](\w+)['"]\s*\)\s*-?\}\}"""
)
_IGNORED = re.compile(r"\{\{-?\s*config\(.{0,2000}?\)\s*-?\}\}|\{#.{0,20000}?#\}", re.DOTALL)
_MISSING_TABLE = re.compile(r'(?:Table with name|Circular reference to CTE) "?(\w+)')
_ERROR_LINE = re.compile(r"^LINE (\d+):", re.MULTILINE)
_NOT_A_QUERY = "a model is one `select`, and nothing else."


class _ModelError(Exception):
    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.line = line


def model_files(folder: DataFolder) -> list[Path]:
    found = folder.models.rglob("[!.]*.[sS][qQ][lL]")
    return sorted(path for path in found if not path.is_dir())


def make_models(
    folder: DataFolder, ours: Path, target: Path, taken_files: Collection[str]
) -> tuple[list[str], list[str]]:
    """Make the models in the database `target`, and return their names and the problems."""
    with duckdb.connect(target, config={"autoinstall_known_extensions": False}) as connection:
        hide_progress_bar(connection)
        attach(connection, ours, "decklore")
        connection.execute(f"""
            set search_path = '{target.stem}.main,decklore.main';
            set enable_external_access = false;
            set lock_configuration = true
        """)
        maker = _Maker(connection, taken_files)
        maker.make_all(model_files(folder))
    problems = [
        f"{path.relative_to(folder.root).as_posix()}, line {error.line}: {error}"
        for path, error in sorted(maker.errors.items())
    ]
    return maker.made, problems


class _Maker:
    def __init__(self, connection: duckdb.DuckDBPyConnection, taken_files: Collection[str]) -> None:
        self._connection, self._taken_files = connection, taken_files
        self._files: dict[str, Path] = {}
        self.made: list[str] = []
        self.errors: dict[Path, _ModelError] = {}

    def make_all(self, paths: list[Path]) -> None:
        tables = self._connection.sql(
            "select table_name from information_schema.tables where table_schema = 'main'"
        )
        ours = {name for (name,) in tables.fetchall()}
        for path in paths:
            if clash := self._clash(path, ours):
                self.errors[path] = _ModelError(f"{clash}. Rename the file.")
            else:
                self._files[path.stem.lower()] = path
        for path in self._files.values():
            self._make(path, [])

    def _clash(self, path: Path, ours: set[str]) -> str | None:
        name = path.stem.lower()
        if not _NAME.fullmatch(name):
            return "a table's name has only letters, digits and _, and starts with no digit"
        if name in ours:
            return f"decklore has a table {name} of its own"
        if name in self._files:
            return f"another model is named {name}"
        if f"{name}.parquet" in self._taken_files:
            return f"parquet/{name}.parquet is a file of yours, which this would replace"
        return None

    def _make(self, path: Path, waiting: list[Path]) -> None:
        if path.stem not in self.made and path not in self.errors:
            try:
                self._create(path, _read_query(path), [*waiting, path])
            except _ModelError as error:
                self.errors[path] = error
            else:
                self.made.append(path.stem)

    def _create(self, path: Path, text: str, waiting: list[Path]) -> None:
        """Create a model's table, after making each model that DuckDB reports as missing."""
        while True:
            try:
                return self._run(path.stem, text)
            except duckdb.Error as error:
                missing, line = _MISSING_TABLE.search(str(error)), _line_of(error, text)
                needed = self._files.get(missing[1].lower()) if missing else None
                if needed is None or needed.stem in self.made:
                    raise _ModelError(_problem(error), line) from error
            if needed in waiting:
                circle = " -> ".join(
                    one.stem for one in [*waiting[waiting.index(needed) :], needed]
                )
                raise _ModelError(f"models need each other in a cycle: {circle}.", line)
            self._make(needed, waiting)
            if needed in self.errors:
                raise _ModelError(f"it needs {needed.stem}, which could not be made.", line)

    def _run(self, name: str, text: str) -> None:
        timer = threading.Timer(MAX_MODEL_SECONDS, self._connection.interrupt)
        timer.start()
        try:
            # On the model's first line, so that DuckDB's line numbers are the file's.
            self._connection.execute(f'create table "{name}" as {text}')
        finally:
            timer.cancel()


def _read_query(path: Path) -> str:
    try:
        text = decode(read_bytes(path, MAX_MODEL_BYTES))
    except InputError as error:
        raise _ModelError(str(error).removeprefix(f"{path}: ")) from error
    text = _IGNORED.sub(lambda block: "\n" * block[0].count("\n"), text)
    text = _REFERENCE.sub(lambda ref: f'"{ref[1]}"' + "\n" * ref[0].count("\n"), text)
    # Tokens start at byte offsets.
    content = text.encode()
    starts = [start for start, kind in duckdb.tokenize(text) if kind != duckdb.token_type.comment]
    words = [start for start in starts if content[start : start + 1] != b";"]
    if not words:
        raise _ModelError(f"it is empty: {_NOT_A_QUERY}")
    if early_ends := [start for start in set(starts) - set(words) if start < words[-1]]:
        raise _ModelError(_NOT_A_QUERY, content.count(b"\n", 0, min(early_ends)) + 1)
    if not re.match(rb"\(|select|with|from|values|pivot|unpivot", content[words[0] :].lower()):
        raise _ModelError(_NOT_A_QUERY, content.count(b"\n", 0, words[0]) + 1)
    return text


def _line_of(error: duckdb.Error, text: str) -> int:
    if found := _ERROR_LINE.search(str(error)):
        return int(found[1])
    return text.rstrip().count("\n") + 1 if "end of input" in str(error) else 1


def _problem(error: duckdb.Error) -> str:
    if isinstance(error, duckdb.InterruptException):
        return f"it was stopped after {MAX_MODEL_SECONDS // 60} minutes."
    if isinstance(error, duckdb.PermissionException):
        return "a model may read tables, but no file."
    return " ".join(_ERROR_LINE.split(str(error))[0].split())
