"""Runs the build's steps, and keeps their results for the next build under a hash of the arguments.

A step is a pure function with a return annotation, which says how to decode its cached result. Its
arguments and its result are frames, arrays, plain values, or records of those. A job is one value
for its first argument, such as one batch of decks.
"""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any, TypeVar, get_type_hints

import numpy as np
import polars as pl
from msgspec import msgpack

from decklore.codec import decode, encode, to_plain
from decklore.measures.recommend.trees import lightgbm_problem
from decklore.pipeline.jobs import Mapper, in_groups, map_locally
from decklore.resources import code_fingerprint
from decklore.store.cache import Cache
from decklore.store.folder import DataFolder

_Result = TypeVar("_Result")
_Waiting = deque[tuple[str, memoryview | None]]
"""The jobs whose results are still to be handed out: each one's key, and its result if cached."""

_LIBRARIES = (
    "duckdb",
    "lightgbm",
    "msgspec",
    "networkx",
    "numpy",
    "polars",
    "pyarrow",
    "rapidfuzz",
    "scipy",
)
# Read now: after a long crawl, the files on disk may no longer be the code that is loaded.
_VERSIONS = {"decklore": code_fingerprint()} | {name: version(name) for name in _LIBRARIES}
_MOST_WAITING_BYTES = 32 << 20
_ROWS_HASHED_AT_ONCE = 500_000


def code_versions() -> dict[str, str]:
    """Return the versions of decklore and of the libraries on which a step's result depends."""
    if lightgbm_problem():
        return _VERSIONS | {"lightgbm": "(not loadable)"}
    return _VERSIONS


class StepRunner:
    """Runs a step on each of some jobs, on threads or a cluster, and gives the results in order."""

    def __init__(self, mapper: Mapper = map_locally, cache: Cache | None = None) -> None:
        self._mapper, self._cache = mapper, cache
        self.used_keys: set[str] = set()
        self.finished_steps: set[str] = set()
        self.skips_steps = False
        """Whether some steps are not even asked for, since what they lead to was kept."""

    def map(
        self, step: Callable[..., _Result], jobs: Iterable[Any], **shared: Any
    ) -> Iterator[_Result]:
        """Yield `step(job, **shared)` for each job, without using the cache."""
        return iter(self._mapper(partial(step, **shared), jobs))

    def once(self, step: Callable[..., _Result], job: Any, **more: Any) -> _Result:
        """Return `step(job, **more)`, from the cache if it is there."""
        [result] = self.cached(step, [job], **more)
        return result

    def by_version(
        self, name: str, version: bytes, type: type[_Result], make: Callable[[], _Result]
    ) -> _Result:
        """Return a value from the cache if it is there in this version, and otherwise make it here.

        Unlike a step's result, it is found without making and hashing what it is made from.
        """
        if self._cache is None:
            return make()
        self.used_keys.add(key := f"{name}.{digest([code_versions(), version]).hex()}")
        if content := self._cache.read(key):
            value, self.skips_steps = decode(content, type), True
        else:
            self._cache.write(key, encode(value := make()))
        self.finished_steps.add(name)
        return value

    def cached(
        self,
        step: Callable[..., _Result],
        jobs: Iterable[Any],
        decks_in: Callable[[Any], int] | None = None,
        **shared: Any,
    ) -> Iterator[_Result]:
        """Yield `step(job, **shared)` for each job, running only those that the cache lacks.

        `decks_in` counts a job's decks. If it is given, small jobs go to a worker together.
        """
        function = partial(step, **shared)

        def run(jobs: Iterable[Any]) -> Iterable[_Result]:
            if decks_in:
                return in_groups(self._mapper, function, decks_in, jobs)
            return self._mapper(function, jobs)

        if self._cache is None:
            yield from run(jobs)
            return
        common = digest([code_versions(), step.__module__, shared])
        keyed = ((f"{step.__name__}.{digest([common, job]).hex()}", job) for job in jobs)
        result_type = get_type_hints(step)["return"]
        waiting: _Waiting = deque()

        def from_cache() -> Iterator[_Result]:
            while waiting and (content := waiting[0][1]):
                waiting.popleft()
                yield decode(content, result_type)

        while True:
            for result in run(self._new_jobs(self._cache, keyed, waiting)):
                yield from from_cache()
                self._cache.write(waiting.popleft()[0], encode(result))
                yield result
            if not waiting:
                break
            yield from from_cache()
        self.finished_steps.add(step.__name__)

    def _new_jobs(
        self, cache: Cache, keyed: Iterator[tuple[str, Any]], waiting: _Waiting
    ) -> Iterator[Any]:
        """Add each job to `waiting`, and yield those that the cache lacks.

        A mapper reads ahead, so this stops early once the cached results take much memory.
        """
        room = _MOST_WAITING_BYTES
        for key, job in keyed:
            self.used_keys.add(key)
            waiting.append((key, content := cache.read(key)))
            if content is None:
                yield job
            elif (room := room - len(content)) < 0:
                return


@contextmanager
def cached_runner(mapper: Mapper, folder: DataFolder) -> Iterator[StepRunner]:
    """Yield the runner for one build, and afterwards delete the results that it did not use.

    If the build fails or skips steps, the results of the steps that it did not finish stay too.
    """
    cache = Cache(folder, "build")
    runner, has_failed = StepRunner(mapper, cache), True
    try:
        yield runner
        has_failed = False
    finally:
        unused = cache.stored_keys() - runner.used_keys
        if has_failed or runner.skips_steps:
            unused = {key for key in unused if key.partition(".")[0] in runner.finished_steps}
        cache.delete(unused)


def digest(value: object) -> bytes:
    """Hash a value that a step could be given."""
    return hashlib.sha256(msgpack.encode(value, enc_hook=_identity)).digest()


def _identity(value: object) -> object:
    """Reduce an array or a frame to hashes of its values, whatever its layout in memory."""
    match value:
        case np.ndarray() if not value.dtype.hasobject:
            content = np.ascontiguousarray(value).reshape(-1).view(np.uint8)
            return value.dtype.str, value.shape, hashlib.sha256(content.data).digest()
        case pl.DataFrame():
            parts = value.iter_slices(_ROWS_HASHED_AT_ONCE) if value.width else ()
            return str(value.schema), [_identity(part.hash_rows().to_numpy()) for part in parts]
        case pl.Series():
            return value.to_frame()
    return to_plain(value)
