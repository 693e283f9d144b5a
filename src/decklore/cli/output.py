"""Results go to standard output, progress to standard error."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from decklore.cli.terminal import escaped

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

out: "Console"
err: "Console"


def __getattr__(name: str) -> "Console":
    """`out` and `err` are made on first use, so that plain output does not wait for rich."""
    if name not in ("out", "err"):
        raise AttributeError(name)
    return console(stderr=name == "err")


@cache
def console(*, stderr: bool) -> "Console":
    from decklore.cli.console import GuardedConsole

    return GuardedConsole(stderr=stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2, default=str))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    """Print rows under their headers, with numbers and percentages aligned right."""
    rows = list(rows)
    numeric = [
        all(_is_number(row[column]) for row in rows if row[column] is not None)
        for column in range(len(headers))
    ]
    if title:
        console(stderr=False).print(f"\n{title}", style="bold", soft_wrap=True)
    console(stderr=False).print(make_table(headers, rows, numeric))


def make_table(
    headers: Sequence[str], rows: Iterable[Sequence[Any]], numeric: Sequence[bool]
) -> "Table":
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(headers))
    for header, is_numeric in zip(headers, numeric, strict=True):
        table.add_column(header, justify="right" if is_numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    return table


def _is_number(value: object) -> bool:
    return (
        isinstance(value, int | float) or str(value).endswith("%") or str(value)[:1] in ("$", "€")
    )


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.2f}"
    return f"{value:,}" if type(value) is int else escaped(str(value))
