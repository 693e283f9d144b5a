"""Spreads a long run of jobs over processes, for work that holds the interpreter's lock."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import islice
from threading import Thread
from typing import TypeVar

from decklore.errors import DeckloreError

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

# One process reads the file and stores the decks, and it cannot keep more than this busy.
_WORKERS = min(os.cpu_count() or 1, 4)
_JOBS_AHEAD = 4 * _WORKERS


def map_in_processes(
    function: Callable[[_Job], _Result], jobs: Iterator[_Job], local_jobs: int
) -> Generator[tuple[_Job, _Result], None, None]:
    """Yield each job with its result, in order. The first `local_jobs` run in this process."""
    for job in islice(jobs, local_jobs if _WORKERS > 1 else None):
        yield job, function(job)
    if (first := next(jobs, None)) is None:
        return
    # A fork would copy the locks that the libraries' threads hold.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(_WORKERS, context, initializer=_follow_parent) as pool:
        running: deque[tuple[_Job, Future[_Result]]] = deque()
        try:
            running.append((first, pool.submit(function, first)))
            while running:
                for job in islice(jobs, _JOBS_AHEAD - len(running)):
                    running.append((job, pool.submit(function, job)))
                job, future = running.popleft()
                yield job, future.result()
        except BrokenExecutor as error:
            raise DeckloreError(
                "a process that was reading the file ended early, perhaps for lack of memory. "
                "The decks that were stored so far are kept. Import the file again."
            ) from error


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent process, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    Thread(target=end_with_parent, daemon=True).start()
