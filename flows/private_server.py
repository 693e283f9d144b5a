"""The process of a throwaway Prefect server: it prints its port and serves until stdin closes.

Prefect's own temporary server runs no schedules, outlives a killed parent and works on the
user's own Prefect database.
"""

import asyncio
import gc
import os
import shutil
import signal
import socket
import sqlite3
import sys
import tempfile
import threading
import traceback
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

from decklore.errors import DeckloreError
from decklore.files import replacing


def _prepare_database(database: Path, cache: Path) -> None:
    """Copy an empty database from the cache, since making one takes ten seconds of migrations."""
    from prefect.server.database import provide_database_interface

    empty = cache / f"prefect-{version('prefect')}.db"
    with suppress(sqlite3.Error):
        _copy(empty, database)
        return
    database.unlink(missing_ok=True)
    asyncio.run(provide_database_interface().create_db())
    with suppress(OSError, sqlite3.Error, DeckloreError):
        for stale in cache.glob("prefect-*.db"):
            stale.unlink()
        with replacing(empty) as unfinished:
            _copy(database, unfinished)


def _copy(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(f"{source.as_uri()}?mode=ro", uri=True)) as database:
        database.execute("select version_num from alembic_version")
        database.execute("vacuum into ?", [str(target)])


def _serve(home: Path, cache: Path) -> None:
    # Start-up makes millions of objects that all stay, so collecting would only slow it down.
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    _prepare_database(home / "prefect.db", cache)
    server = uvicorn.Server(uvicorn.Config(create_app(final=True), log_level="error"))
    gc.freeze()
    gc.enable()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        print(listener.getsockname()[1], flush=True)
        asyncio.run(server.serve([listener]))


def _main(cache: Path) -> None:
    home = Path(tempfile.mkdtemp(prefix="decklore-prefect-"))
    # Prefect reads settings from the working folder too.
    os.chdir(home)
    os.environ.update(
        PREFECT_HOME=str(home),
        PREFECT_SERVER_DATABASE_MIGRATE_ON_START="false",
        PREFECT_SERVER_REGISTER_BLOCKS_ON_START="false",
        PREFECT_SERVER_UI_ENABLED="false",
    )
    # A service manager signals every process at once, and the parent needs this one to the end.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    over = threading.Event()

    def until_stdin_closes() -> None:
        sys.stdin.read()
        over.set()

    def until_it_fails() -> None:
        try:
            _serve(home, cache)
        except BaseException:
            traceback.print_exc()
        over.set()

    for work in (until_stdin_closes, until_it_fails):
        threading.Thread(target=work, daemon=True).start()
    over.wait()
    shutil.rmtree(home, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
