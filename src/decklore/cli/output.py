"""Printing answers as sentences, tables and JSON.

Results go to standard output (`out`), and progress to standard error (`err`).
"""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, Any

from rich import box
from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment
from rich.table import Table

from decklore.cli.terminal import escaped, on_terminal, unguarded
from decklore.decks.price import Currency, money
from decklore.decks.verdict import ThemeShare
from decklore.sources import SOURCES
from decklore.words import percent

AT_LEAST_NOTE = "At least: the lower end of inclusion's 95% interval, which allows for few decks."
ESTIMATE_NOTE = "Estimate: EDHREC's rate, corrected for a card's age and colours."
EVIDENCE_NAMES = {"decks": "stored decks", "edhrec": "EDHREC"}

_LEAST_CORRECTION = 0.01


class GuardedConsole(Console):
    """A rich console that sends its own colours, but escapes control codes in the text."""

    def __init__(self, *, stderr: bool = False, width: int | None = None) -> None:
        # Markup is off because card names and file names may hold brackets and colons.
        super().__init__(
            markup=False, emoji=False, highlight=False, stderr=stderr, soft_wrap=stderr, width=width
        )

    @property  # type: ignore[misc]
    def file(self) -> IO[str]:
        return unguarded(sys.stderr if self.stderr else sys.stdout)

    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterable[Segment]:
        for segment in super().render(renderable, options):
            yield segment if segment.control else segment._replace(text=escaped(segment.text))

    def on_broken_pipe(self) -> None:
        """Let `run` handle a closed pipe, which it does not count as a failure."""
        raise BrokenPipeError


out = GuardedConsole()
err = GuardedConsole(stderr=True)


def say(text: str, style: str | None = None) -> None:
    if style and on_terminal():
        out.print(text, style=style, soft_wrap=True)
    else:
        print(text)


def credit(*sources: str) -> str:
    return " ".join(f"{SOURCES[name].credit} ({SOURCES[name].link})." for name in sources)


def price_cell(price: float | None, currency: Currency) -> str | None:
    return money(price, currency) if price else None


def estimate_cell(inclusion: float, estimate: float | None) -> str | None:
    """Format an estimate, or return None if it is within a percentage point of inclusion."""
    if estimate is None or estimate - inclusion < _LEAST_CORRECTION:
        return None
    return percent(estimate)


def say_themes(themes: Sequence[ThemeShare]) -> None:
    if themes:
        say(f"Themes: {', '.join(f'{each.theme} ({each.share:.0%})' for each in themes)}")


def points(difference: float) -> str:
    return f"{difference:+z.1%}"


def marked(name: str, is_banned: bool) -> str:
    return f"{name} (banned)" if is_banned else name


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
        out.print(f"\n{title}", style="bold", soft_wrap=True)
    out.print(make_table(headers, rows, numeric))


def print_columns(columns: Mapping[str, Sequence[object]], title: str) -> None:
    """Print a table that is given as each column's cells under its heading."""
    print_table(list(columns), list(zip(*columns.values(), strict=True)), title)


def make_table(
    headers: Sequence[str], rows: Iterable[Sequence[Any]], numeric: Sequence[bool]
) -> Table:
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
