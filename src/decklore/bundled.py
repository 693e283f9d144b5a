"""Folders that a checkout keeps at its top and a wheel keeps inside the package."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def bundled(name: str) -> Path:
    in_checkout = _PACKAGE.parent.name == "src"
    return (_PACKAGE.parents[1] if in_checkout else _PACKAGE) / name


def code_files() -> list[Path]:
    """The Python and SQL of this copy of decklore, in a fixed order."""
    return [*sorted(_PACKAGE.rglob("*.py")), *sorted(bundled("sql").rglob("*.sql"))]
