"""Provides the Prefect server for a flow: the user's own, or a private one for this command."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import httpx
from prefect import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import get_current_settings, temporary_settings
from socksio import SOCKSError

from decklore.crawl.http.proxies import keep_libraries_off_proxies, proxy_variables
from decklore.errors import DeckloreError
from decklore.flows.progress import say
from decklore.flows.server_process import ServerProcess
from decklore.settings import is_loopback


@contextmanager
def prefect_server(private: ServerProcess) -> Iterator[None]:
    """Use the server that Prefect's settings name or, if they name none, the private one."""
    if url := get_current_settings().api.url:
        private.close()
        _check(url)
        yield
    else:
        with private_server(private):
            yield


def _check(url: str) -> None:
    try:
        if is_loopback(url):
            keep_libraries_off_proxies()
        with (
            temporary_settings({"client.max_retries": 0, "api.request_timeout": 15}),
            get_client(sync_client=True) as client,
        ):
            client.read_flows(limit=1)
    except (httpx.HTTPError, httpx.InvalidURL, SOCKSError, ValueError) as error:
        suspects = ", ".join(filter(None, ["PREFECT_API_URL", proxy_variables()]))
        raise DeckloreError(
            f"cannot use the Prefect server at {url}: {_first_line(error)}. Start it, or "
            f"correct {suspects}. Without PREFECT_API_URL, decklore runs a server of its own."
        ) from error


def _first_line(error: Exception) -> str:
    """Return the first line of an error's message, without any password in a proxy's address."""
    return re.sub(r"//[^/\s]*@", "//", str(error).partition("\n")[0]) or type(error).__name__


@contextmanager
def private_server(server: ServerProcess) -> Iterator[None]:
    """Start a private server if need be, point Prefect at it, and close it afterwards."""
    keep_libraries_off_proxies()
    with closing(server):
        server.start()
        remark = ", which is slower the first time" if server.is_migrating else ""
        say(f"Starting Prefect{remark}")
        api: dict[Any, str | None] = {
            "api.url": server.wait_for_url(),
            "api.auth_string": server.password,
            "api.key": None,
        }
        with temporary_settings(api):
            try:
                yield
            finally:
                # Left to the end of the process, these would keep calling a server that is gone.
                APILogWorker.drain_all()
                EventsWorker.drain_all()
