"""Provides the Prefect server for a flow: the user's own, or a private one for this command."""

import gzip
import os
import re
import secrets
import sqlite3
import subprocess
import sys
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import httpx
from prefect import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import get_current_settings, temporary_settings
from socksio import SOCKSError

from decklore.crawl.http.proxies import keep_libraries_off_proxies, proxy_variables
from decklore.errors import DeckloreError
from decklore.files import write_whole
from decklore.flows.progress import say
from decklore.settings import is_loopback
from decklore.store.folder import DataFolder

_START_SECONDS = 300


@contextmanager
def prefect_server(folder: DataFolder) -> Iterator[None]:
    """Use the server that Prefect's settings name or, if they name none, a private one."""
    if url := get_current_settings().api.url:
        _check(url)
        yield
    else:
        with private_server(folder):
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
def private_server(folder: DataFolder) -> Iterator[None]:
    """Run a password-protected Prefect server on loopback, which ends when this process does."""
    keep_libraries_off_proxies()
    password = f"decklore:{secrets.token_hex()}"
    with (
        _server_process(folder, password) as url,
        temporary_settings({"api.url": url, "api.auth_string": password, "api.key": None}),
    ):
        try:
            yield
        finally:
            # Left to the end of the process, these would keep calling a server that is gone.
            APILogWorker.drain_all()
            EventsWorker.drain_all()


@contextmanager
def _server_process(folder: DataFolder, password: str) -> Iterator[str]:
    """Start a server process and yield its URL.

    Each server works on a copy of an empty database, so that none inherits another's runs.
    """
    with TemporaryDirectory(prefix="decklore-prefect-", ignore_cleanup_errors=True) as home:
        database = Path(home, "prefect.db")
        migrated = _cached_database(folder)
        database.write_bytes(migrated)
        say("Starting Prefect" if migrated else "Starting Prefect, which is slower the first time")
        with _serving(home, password, migrate=not migrated) as url:
            if not migrated:
                _cache_database(folder, database)
            yield url


def _cache_file(folder: DataFolder) -> Path:
    # Packed for gzip's checksum, which shows any damage.
    return folder.cache / "prefect" / f"{version('prefect')}.db.gz"


def _cached_database(folder: DataFolder) -> bytes:
    with suppress(OSError, EOFError, zlib.error):
        return gzip.decompress(_cache_file(folder).read_bytes())
    return b""


def _cache_database(folder: DataFolder, database: Path) -> None:
    cached, copy = _cache_file(folder), database.with_name("copy.db")
    # Failing here only costs the next start its time.
    with (
        suppress(DeckloreError, OSError, sqlite3.Error),
        closing(sqlite3.connect(database)) as db,
    ):
        db.execute("vacuum into ?", [str(copy)])
        for outdated in cached.parent.glob("*.db.gz"):
            outdated.unlink()
        write_whole(cached, gzip.compress(copy.read_bytes()))


@contextmanager
def _serving(home: str, password: str, *, migrate: bool) -> Iterator[str]:
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("PREFECT")}
    settings = {
        "PREFECT_HOME": home,
        "PREFECT_SERVER_API_AUTH_STRING": password,
        "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": str(migrate),
        "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
        "PREFECT_SERVER_UI_ENABLED": "false",
    }
    with (
        TemporaryFile("w+", encoding="utf-8", errors="replace") as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "decklore.flows.private_server"],
            env=inherited | settings,
            # Prefect reads settings from the working folder too.
            cwd=home,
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
