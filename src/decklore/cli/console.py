"""The consoles of rich, which is slow to import: `out` for results, and `err` for progress."""

import sys
from collections.abc import Iterable, Sequence
from typing import IO, Any

from rich import box
from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment
from rich.table import Table

from decklore.cli.terminal import escaped, unguarded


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


def make_table(
    headers: Sequence[str], rows: Iterable[Sequence[Any]], numeric: Sequence[bool]
) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(headers))
    for header, is_numeric in zip(headers, numeric, strict=True):
        table.add_column(header, justify="right" if is_numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    return table


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.2f}"
    return f"{value:,}" if type(value) is int else escaped(str(value))
