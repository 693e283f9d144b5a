"""The results of a build's steps, kept for the next build under a digest of their arguments."""

import hashlib
import io
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar, get_origin, get_type_hints

import numpy as np
import polars as pl
import pyarrow as pa
from msgspec import DecodeError, msgpack
from scipy.sparse import csr_array

from decklore.measures.recommend.trees import lightgbm_problem
from decklore.pipeline.jobs import Mapper, in_groups, map_locally
from decklore.resources import code_digest
from decklore.store.folder import DataFolder

_Result = TypeVar("_Result")
_Waiting = deque[tuple[Path, bytes | None]]
"""Jobs in order: where each one's result is kept, and that result if it is there."""

_LIBRARIES = ("lightgbm", "msgspec", "networkx", "numpy", "polars", "pyarrow", "rapidfuzz", "scipy")
# Read now: after a long crawl, the files on disk may no longer be the code that is loaded.
_VERSIONS = {"decklore": code_digest().hex()[:12]} | {name: version(name) for name in _LIBRARIES}
_MOST_WAITING_BYTES = 32 << 20
_ROWS_HASHED_AT_ONCE = 500_000


def code_versions() -> dict[str, str]:
    """All the code that a step's result depends on."""
    if lightgbm_problem():
        return _VERSIONS | {"lightgbm": "(not loadable)"}
    return _VERSIONS


class Workers:
    """Runs a step on each of some jobs, in order.

    A step is a pure function with a return annotation. Its arguments and its result are frames,
    arrays, plain values, and records of those.
    """

    def __init__(self, mapper: Mapper = map_locally, directory: Path | None = None) -> None:
        """Without a directory, nothing is kept."""
        self._mapper, self._directory = mapper, directory
        self._used: set[Path] = set()
        self.finished_steps: set[str] = set()

    def map(
        self, step: Callable[..., _Result], jobs: Iterable[Any], **shared: Any
    ) -> Iterator[_Result]:
        """`step(job, **shared)` for each job."""
        return iter(self._mapper(partial(step, **shared), jobs))

    def once(self, step: Callable[..., _Result], job: Any, **more: Any) -> _Result:
        """`cached`, for one job."""
        [result] = self.cached(step, [job], **more)
        return result

    def cached(
        self,
        step: Callable[..., _Result],
        jobs: Iterable[Any],
        decks_in: Callable[[Any], int] | None = None,
        **shared: Any,
    ) -> Iterator[_Result]:
        """Like `map`, but only new jobs are run. With `decks_in`, small ones are sent together."""
        function = partial(step, **shared)

        def run(jobs: Iterable[Any]) -> Iterable[_Result]:
            if decks_in:
                return in_groups(self._mapper, function, decks_in, jobs)
            return self._mapper(function, jobs)

        if self._directory is None:
            yield from run(jobs)
            return
        common = _digest([code_versions(), step.__module__, shared])
        placed = (
            (self._directory / f"{step.__name__}.{_digest([common, job]).hex()}", job)
            for job in jobs
        )
        decode = msgpack.Decoder(get_type_hints(step)["return"], dec_hook=_from_plain).decode
        waiting: _Waiting = deque()

        def found() -> Iterator[_Result]:
            while waiting and (content := waiting[0][1]):
                waiting.popleft()
                yield decode(content)

        while True:
            for result in run(self._new_jobs(placed, waiting)):
                yield from found()
                _write(waiting.popleft()[0], msgpack.encode(result, enc_hook=_to_plain))
                yield result
            if not waiting:
                break
            yield from found()
        self.finished_steps.add(step.__name__)

    def _new_jobs(self, placed: Iterator[tuple[Path, Any]], waiting: _Waiting) -> Iterator[Any]:
        """Breaks off once it has found many results, since a mapper reads ahead."""
        room = _MOST_WAITING_BYTES
        for path, job in placed:
            self._used.add(path)
            waiting.append((path, content := _read(path)))
            if content is None:
                yield job
            elif (room := room - len(content)) < 0:
                return

    def unused(self) -> set[Path]:
        return set(self._directory.glob("*")) - self._used if self._directory else set()


@contextmanager
def with_cache(mapper: Mapper, folder: DataFolder) -> Iterator[Workers]:
    """Afterwards the cache holds what was used and, after a failure, the steps not yet reached."""
    workers, has_failed = Workers(mapper, folder.cache / "build"), True
    try:
        yield workers
        has_failed = False
    finally:
        for path in workers.unused():
            if not has_failed or path.stem in workers.finished_steps:
                with suppress(OSError):
                    path.unlink()


def _read(path: Path) -> bytes | None:
    with suppress(OSError, ValueError, DecodeError):
        checksum, size, packed = msgpack.decode(path.read_bytes(), type=tuple[int, int, memoryview])
        if checksum == _checksum(path, size, packed):
            return bytes(pa.decompress(packed, size, "lz4", asbytes=True))
    return None


def _write(path: Path, content: bytes) -> None:
    """Neither flushed nor renamed: a file that is cut short fails its checksum."""
    packed = memoryview(pa.compress(content, "lz4"))
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            msgpack.encode((_checksum(path, len(content), packed), len(content), packed))
        )


def _checksum(path: Path, size: int, packed: memoryview) -> int:
    return zlib.crc32(packed, zlib.crc32(f"{path.name} {size}".encode()))


def _digest(value: object) -> bytes:
    return hashlib.sha256(msgpack.encode(value, enc_hook=_identity)).digest()


def _identity(value: object) -> object:
    """What tells an array or a frame from any other, however it lies in memory."""
    match value:
        case np.ndarray() if not value.dtype.hasobject:
            content = np.ascontiguousarray(value).reshape(-1).view(np.uint8)
            return value.dtype.str, value.shape, hashlib.sha256(content.data).digest()
        case pl.DataFrame():
            parts = value.iter_slices(_ROWS_HASHED_AT_ONCE) if value.width else ()
            return str(value.schema), [_identity(part.hash_rows().to_numpy()) for part in parts]
        case pl.Series():
            return value.to_frame()
    return _to_plain(value)


def _to_plain(value: object) -> object:
    content = io.BytesIO()
    match value:
        case np.ndarray():
            np.save(content, value, allow_pickle=False)
        case pl.DataFrame():
            value.write_ipc(content)
        case pl.Series():
            value.to_frame().write_ipc(content)
        case np.generic():
            return value.item()
        case csr_array():
            return value.shape, value.data, value.indices, value.indptr
        case _:
            raise NotImplementedError(f"a step can neither take nor give a {type(value)}")
    return content.getbuffer()


def _from_plain(kind: Any, plain: Any) -> object:
    if kind is csr_array:
        return csr_array(
            tuple(_from_plain(np.ndarray, part) for part in plain[1:]), tuple(plain[0])
        )
    if (get_origin(kind) or kind) is np.ndarray:
        return np.load(io.BytesIO(plain), allow_pickle=False)
    frame = pl.read_ipc(plain)
    return frame.to_series() if kind is pl.Series else frame
