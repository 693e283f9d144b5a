"""A rich console whose own colours reach the terminal, while codes in the text do not."""

import sys
from collections.abc import Iterable
from typing import IO

from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment

from decklore.cli.terminal import escaped, unguarded


class GuardedConsole(Console):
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
        """Left to the command line, for which a reader that has had enough is no failure."""
        raise BrokenPipeError
