"""The Prefect server that a flow runs against: the user's, or a private one for this command."""

import os
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile

import httpx
from prefect import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import get_current_settings, temporary_settings

from decklore.errors import DeckloreError
from decklore.flows.progress import say

_START_SECONDS = 300


@contextmanager
def prefect_server() -> Iterator[None]:
    """Use the server that Prefect's settings name or, if they name none, a private one."""
    if url := get_current_settings().api.url:
        _check(url)
        yield
    else:
        with private_server():
            yield


def _check(url: str) -> None:
    try:
        with (
            temporary_settings({"client.max_retries": 0, "api.request_timeout": 15}),
            get_client(sync_client=True) as client,
        ):
            client.read_flows(limit=1)
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise DeckloreError(
            f"cannot use the Prefect server at {url}: {str(error).splitlines()[0]}. Start it or "
            "correct PREFECT_API_URL; with that unset, decklore runs a server of its own."
        ) from error


@contextmanager
def private_server() -> Iterator[None]:
    """A whole server on loopback, behind a password, that ends when this process does."""
    say("Starting Prefect")
    os.environ["no_proxy"] = f"{os.getenv('no_proxy') or os.getenv('NO_PROXY', '')},127.0.0.1"
    password = f"decklore:{secrets.token_hex()}"
    with (
        _server_process(password) as url,
        temporary_settings({"api.url": url, "api.auth_string": password, "api.key": None}),
    ):
        try:
            yield
        finally:
            # Left to the end of the process, these would keep calling a server that is gone.
            APILogWorker.drain_all()
            EventsWorker.drain_all()


@contextmanager
def _server_process(password: str) -> Iterator[str]:
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("PREFECT")}
    with (
        TemporaryFile("w+") as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "decklore.flows.private_server"],
            env=inherited | {"PREFECT_SERVER_API_AUTH_STRING": password},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
        ) as server,
    ):
        assert server.stdout
        try:
            url = f"http://127.0.0.1:{int(server.stdout.readline())}/api"
            httpx.get(f"{url}/health", timeout=_START_SECONDS).raise_for_status()
        except (ValueError, httpx.HTTPError) as error:
            log.seek(0)
            cause = (log.read().strip() or repr(error)).splitlines()[-1]
            raise DeckloreError(
                f"Prefect's server did not start ({cause}). Run it again, or use the commands "
                "`crawl`, `build` and `report`, which need no server."
            ) from error
        yield url
