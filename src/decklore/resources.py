"""The files that ship with decklore. A checkout links `sql/` and `flows/` into the package."""

import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable

_SQL = files("decklore") / "sql"


@cache
def query(name: str) -> str:
    """Return the text of `sql/queries/NAME.sql`."""
    return (_SQL / "queries" / f"{name}.sql").read_text(encoding="utf-8")


def scripts(folder: str) -> dict[str, str]:
    """Return the text of each script in a folder of `sql/`, keyed and ordered by its name."""
    found = sorted((_SQL / folder).iterdir(), key=lambda script: script.name)
    return {
        script.name.removesuffix(".sql"): script.read_text(encoding="utf-8")
        for script in found
        if script.name.endswith(".sql")
    }


@cache
def code_fingerprint() -> str:
    """Return a hash of decklore's Python, SQL and TOML, as they were when it was first asked for.

    Templates, scripts and style sheets are left out, as no table or cached value depends on them.
    """
    return hashlib.sha256(b"".join(_code(files("decklore")))).hexdigest()[:16]


def _code(folder: Traversable) -> Iterator[bytes]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.name.endswith((".py", ".sql", ".toml")):
            yield entry.read_bytes()
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _code(entry)
