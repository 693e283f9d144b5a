"""What a flow says as it goes, on standard error and in Prefect's log of the run."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING

from prefect import get_run_logger
from prefect.exceptions import MissingContextError

if TYPE_CHECKING:
    from decklore.crawl.run import CrawlStatus

_FIRST_PAUSE, _LONGEST_PAUSE, _PAUSE_GROWTH = 2.0, 60.0, 1.25


def _print(message: str) -> None:
    # One write, since sources report from threads of their own.
    sys.stderr.write(f"{time.strftime('%H:%M:%S')}  {message}\n")


# Not a flow parameter, since those are stored on the server and sent to Dask workers.
listener: ContextVar[Callable[[str], None]] = ContextVar("listener", default=_print)


def say(message: str) -> None:
    listener.get()(message)
    with suppress(MissingContextError):
        get_run_logger().info(message)


class CrawlTicker:
    """Says how a crawl is doing: often at first, then once a minute."""

    def __init__(self) -> None:
        self._pause = _FIRST_PAUSE
        self._due = time.monotonic() + self._pause

    def __call__(self, progress: "CrawlStatus") -> None:
        if time.monotonic() >= self._due:
            say(f"{progress.source}: {progress.doing}, {progress.decks:,} so far")
            self._pause = min(self._pause * _PAUSE_GROWTH, _LONGEST_PAUSE)
            self._due = time.monotonic() + self._pause
