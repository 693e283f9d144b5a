"""Runs the build's jobs as tasks on a Dask cluster, through prefect-dask."""

import socket
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import httpx
from prefect import State, task
from prefect.cache_policies import NO_CACHE
from prefect.context import SettingsContext
from prefect.settings import Profile, get_current_settings
from socksio import SOCKSError
from threadpoolctl import threadpool_limits

from decklore.errors import DeckloreError, InputError
from decklore.flows.credentials import may_travel
from decklore.flows.progress import say
from decklore.pipeline.jobs import Mapper, step_name
from decklore.pipeline.step_cache import code_versions

if TYPE_CHECKING:
    from prefect_dask.task_runners import DaskTaskRunner

CONNECT_SECONDS = 10.0
WORKER_SECONDS = 60.0
"""The number of seconds that a cluster may be without workers before the build gives up."""

_INSTALL = "pip install '.[dask]' in a checkout"
_KEPT = "The published corpus is unchanged."

_Job = Callable[[], Any]


@contextmanager
def connected(address: str) -> Iterator["Cluster"]:
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError as error:
        raise DeckloreError(f"building on a cluster needs the dask extra: {_INSTALL}") from error
    with DaskTaskRunner(address=address, client_kwargs={"timeout": CONNECT_SECONDS}) as runner:
        try:
            # A Dask client that fails to connect prints tracebacks when it is collected.
            socket.create_connection(_host_and_port(address), CONNECT_SECONDS).close()
            cluster = Cluster(runner)
        except (OSError, RuntimeError, TypeError) as error:
            raise DeckloreError(
                f"cannot reach a Dask scheduler at {address} ({error}). Start one with "
                "`dask scheduler`, or build without --cluster and the `[build] cluster` setting."
            ) from error
        yield cluster


def _host_and_port(address: str) -> tuple[str, int]:
    with suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        if parts.scheme in ("tcp", "tls", "ws", "wss") and parts.hostname and parts.port:
            return parts.hostname, parts.port
    raise InputError(f"{address!r} is not a scheduler's address, such as tcp://127.0.0.1:8786.")


class Cluster:
    def __init__(self, runner: "DaskTaskRunner") -> None:
        self._runner, self._address = runner, runner.address
        self._client: Any = runner.client
        self._require_workers()
        self._require_same_release()

    def mapper(self) -> Mapper:
        """Return a function that maps jobs over the cluster.

        Call this inside a flow run, to which the tasks will belong.
        """
        say(f"Building on {self._address}; worker threads: {self._threads()}")
        if obstacle := self._why_untracked():
            say(f"Prefect will not list the workers' tasks, since {obstacle}")
        return partial(self._map, not obstacle)

    def _why_untracked(self) -> str | None:
        settings = get_current_settings()
        addresses = self._client.scheduler.address, self._client.scheduler_info()["address"]
        if not may_travel(settings, addresses):
            return "its key or password would travel unencrypted; a tls:// scheduler allows it"
        if not all(self._client.run(_reaches, settings.api.url).values()):
            return "not every worker reaches its server"
        return None

    def _map(
        self, tracked: bool, function: Callable[[Any], Any], jobs: Iterable[Any]
    ) -> Iterator[Any]:
        """Run `function` on each job on the cluster, and yield the results in order.

        A job is taken only when a worker is about to have room, so that memory stays bounded.
        """
        # Dask is an optional extra, and `connected` explains how to install it.
        from distributed import KilledWorker

        running: deque[Any] = deque()
        shared = None
        try:
            for job in jobs:
                # What the jobs share travels once. As a task, unlike scattered data, it outlives
                # the workers that hold it.
                shared = shared or self._client.submit(_wrapped(function), pure=False)
                running.append(self._submit(shared, _wrapped(job), step_name(function), tracked))
                if len(running) > 2 * self._threads():
                    yield self._result(running.popleft())
            while running:
                yield self._result(running.popleft())
        except KilledWorker as error:
            raise DeckloreError(
                f"one job has killed several workers at {self._address}, which may lack memory: "
                f"see their logs. {_KEPT}"
            ) from error
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CancelledError):
                raise
            raise DeckloreError(
                f"lost the Dask scheduler at {self._address}. Start it and build again. {_KEPT}"
            ) from error

    def _submit(self, function: Any, job: _Job, name: str, tracked: bool) -> Any:
        if not tracked:
            return self._client.submit(_run, function, job, pure=False)
        # The profile would go along too, with any key in it that the settings have overridden.
        with SettingsContext(profile=Profile(name="decklore"), settings=get_current_settings()):
            named = task(name=name, cache_policy=NO_CACHE, persist_result=False)(_run)
            return self._runner.submit(named, {"function": function, "job": job}).wrapped_future

    def _result(self, future: Any) -> Any:
        """Wait for a job's result, and fail if the cluster has no workers left.

        Dask gives a lost worker's jobs to the others, but would wait for ever if there were none.
        """
        while True:
            try:
                result = future.result(timeout=1)
            except TimeoutError:
                self._require_workers()
            else:
                return result.result() if isinstance(result, State) else result

    def _threads(self) -> int:
        return sum(self._client.nthreads().values())

    def _require_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise DeckloreError(
                f"the Dask scheduler at {self._address} has no workers. Start some with "
                f"`dask worker {self._address}` and build again. {_KEPT}"
            ) from error

    def _require_same_release(self) -> None:
        """Fail unless every worker runs the same code and library versions as this process.

        Workers' results are cached under this process's versions.
        """
        wanted = _versions()
        for worker, found in self._client.run(_versions, on_error="return").items():
            for package in wanted:
                if not isinstance(found, dict) or found.get(package) != wanted[package]:
                    raise DeckloreError(
                        f"the worker at {worker} lacks {package} {wanted[package]}. Install the "
                        f"same code there as here ({_INSTALL}) and restart it."
                    )


def _versions() -> dict[str, str]:
    return code_versions() | {"prefect-dask": version("prefect-dask")}


def _wrapped(value: Any) -> _Job:
    """Hide a value inside a function, so that Prefect and Dask do not search it for futures."""
    return partial(_same, value)


def _same(value: Any) -> Any:
    return value


def _run(function: Callable[[Any], Any], job: _Job) -> Any:
    # As on the client, so that the last digits are the same. Restoring it would race other jobs.
    threadpool_limits(1, "blas")
    return function(job())


def _reaches(api_url: str | None) -> bool:
    """Return whether the Prefect server can be reached.

    This runs on a worker, where a Prefect task cannot start without the server.
    """
    with suppress(httpx.HTTPError, httpx.InvalidURL, SOCKSError, ValueError):
        # A proxy's error or login page is an answer too, but not this one.
        return httpx.get(f"{api_url}/health", timeout=5).raise_for_status().json() is True
    return False
