"""Starts the process of a private Prefect server.

This does not import Prefect, so that the server can start while the command is still doing that.
"""

import gzip
import os
import secrets
import sqlite3
import subprocess
import sys
import zlib
from contextlib import ExitStack, closing, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import httpx

from decklore.errors import DeckloreError
from decklore.files import write_whole
from decklore.store.folder import DataFolder

_START_SECONDS = 300


class ServerProcess:
    """A password-protected server on loopback, which ends when it is closed or this process ends.

    Each server works on a copy of an empty database, so that none inherits another's runs. Without
    `schedules`, it leaves out the background services, which only those need.
    """

    def __init__(self, folder: DataFolder, *, schedules: bool = False) -> None:
        self._folder, self._schedules = folder, schedules
        self._stack = ExitStack()
        self._process: subprocess.Popen[bytes] | None = None
        self.password = f"decklore:{secrets.token_hex()}"

    def start(self) -> None:
        """Start the process, unless that has been done, and do not wait for it."""
        if self._process:
            return
        enter = self._stack.enter_context
        home = enter(TemporaryDirectory(prefix="decklore-prefect-", ignore_cleanup_errors=True))
        self._database = Path(home, "prefect.db")
        self._database.write_bytes(migrated := _cached_database(self._folder))
        self.is_migrating = not migrated
        inherited = {key: text for key, text in os.environ.items() if not key.startswith("PREFECT")}
        settings = {
            "PREFECT_HOME": home,
            "PREFECT_SERVER_API_AUTH_STRING": self.password,
            "PREFECT_SERVER_DATABASE_MIGRATE_ON_START": str(self.is_migrating),
            "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
            "PREFECT_SERVER_UI_ENABLED": "false",
        }
        arguments = ["--schedules"] if self._schedules else []
        self._log = enter(TemporaryFile("w+", encoding="utf-8", errors="replace"))  # noqa: SIM115
        self._process = enter(
            subprocess.Popen(
                [sys.executable, "-P", "-m", "decklore.flows.private_server", *arguments],
                env=inherited | settings,
                # Prefect reads settings from the working folder too.
                cwd=home,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                start_new_session=True,
            )
        )

    def wait_for_url(self) -> str:
        """Return the address of the started server, once it answers."""
        assert self._process
        assert self._process.stdout
        try:
            url = f"http://127.0.0.1:{int(self._process.stdout.readline())}/api"
            httpx.get(f"{url}/health", timeout=_START_SECONDS).raise_for_status()
        except (ValueError, httpx.HTTPError) as error:
            self._log.seek(0)
            cause = (self._log.read().strip() or repr(error)).splitlines()[-1]
            raise DeckloreError(
                f"Prefect's server did not start ({cause}). Run it again, or use the commands "
                "`crawl`, `build` and `report`, which need no server."
            ) from error
        if self.is_migrating:
            _cache_database(self._folder, self._database)
        return url

    def close(self) -> None:
        self._stack.close()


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
