"""Reports a flow's progress on standard error and in Prefect's log of the run."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar

from prefect import get_run_logger
from prefect.exceptions import MissingContextError


def _print(message: str) -> None:
    # One write, since sources report from threads of their own.
    sys.stderr.write(f"{time.strftime('%H:%M:%S')}  {message}\n")


# Not a flow parameter, since those are stored on the server and sent to Dask workers.
listener: ContextVar[Callable[[str], None]] = ContextVar("listener", default=_print)


def say(message: str) -> None:
    listener.get()(message)
    with suppress(MissingContextError):
        get_run_logger().info(message)
