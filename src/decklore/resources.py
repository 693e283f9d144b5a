"""The files that ship with decklore. A checkout links `sql/` and `flows/` into the package."""

import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

_SQL = files("decklore") / "sql"


@cache
def query(name: str) -> str:
    """The text of `sql/queries/NAME.sql`."""
    return (_SQL / "queries" / f"{name}.sql").read_text(encoding="utf-8")


def scripts(folder: str) -> dict[str, str]:
    """The text of each script in a folder of `sql/`, by its name and in that order."""
    found = sorted((_SQL / folder).iterdir(), key=lambda script: script.name)
    return {
        script.name.removesuffix(".sql"): script.read_text(encoding="utf-8")
        for script in found
        if script.name.endswith(".sql")
    }


@cache
def code_digest() -> bytes:
    """Of decklore's code and templates, as they were when this process first asked."""
    return hashlib.sha256(b"".join(_code(files("decklore")))).digest()


def _code(folder: Traversable) -> Iterator[bytes]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_dir():
            yield from _code(entry)
        elif entry.name.endswith((".py", ".sql", ".html", ".js", ".css")):
            yield entry.read_bytes()
