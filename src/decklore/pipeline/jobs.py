"""Spreads the jobs of the build's steps over threads, and gives their results in order."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import chain
from threading import Semaphore
from typing import Protocol, TypeVar

Progress = Callable[[str], None]
"""A function that is called with each stage's message as the stage starts."""

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

# Each thread holds a shard's working arrays, so more of them would cost memory for little.
_THREADS = min(os.cpu_count() or 1, 4)
# Stages that run side by side share them.
_ROOM = Semaphore(_THREADS)
_DECKS_A_GROUP = 15_000


class Mapper(Protocol):
    """Works like `map`, possibly on other machines, so jobs must pickle and must not read files."""

    def __call__(
        self, function: Callable[[_Job], _Result], jobs: Iterable[_Job], /
    ) -> Iterable[_Result]: ...


class Tracker(Protocol):
    """Runs a named part of the build in the calling thread, and may record how it went."""

    def __call__(self, name: str, work: Callable[[], _Result], /) -> _Result: ...


def untracked(name: str, work: Callable[[], _Result], /) -> _Result:
    return work()


def map_locally(function: Callable[[_Job], _Result], jobs: Iterable[_Job], /) -> Iterator[_Result]:
    """Map on threads. Unlike `Executor.map`, it takes a job only when there is room for it."""

    def run(job: _Job) -> _Result:
        with _ROOM:
            return function(job)

    running: deque[Future[_Result]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for job in jobs:
            running.append(pool.submit(run, job))
            if len(running) > _THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def in_groups(
    mapper: Mapper,
    function: Callable[[_Job], _Result],
    decks_in: Callable[[_Job], int],
    jobs: Iterable[_Job],
) -> Iterable[_Result]:
    """Send small jobs to the mapper in groups, since sending one takes longer than running it."""

    def groups() -> Iterator[list[_Job]]:
        group, decks = [], 0
        for job in jobs:
            group.append(job)
            if (decks := decks + decks_in(job)) >= _DECKS_A_GROUP:
                yield group
                group, decks = [], 0
        if group:
            yield group

    return chain.from_iterable(mapper(partial(_each, function), groups()))


def _each(function: Callable[[_Job], _Result], jobs: list[_Job]) -> list[_Result]:
    return [function(job) for job in jobs]


def step_name(function: Callable[..., object]) -> str:
    while isinstance(function, partial):
        function = function.args[0] if function.func is _each else function.func
    return function.__name__.strip("_")
