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
import sys
import tempfile
import threading
import traceback
from pathlib import Path


def _create_tables(database: Path) -> None:
    """From Prefect's models, since replaying its migrations takes longer than all the rest."""
    from prefect.server.database.orm_models import Base
    from sqlalchemy import URL, NullPool, create_engine
    from sqlalchemy.schema import CreateIndex, CreateTable

    engine = create_engine(URL.create("sqlite", database=str(database)), poolclass=NullPool)
    with engine.begin() as connection:
        for table in Base.metadata.tables.values():
            connection.execute(CreateTable(table))
            # Some are declared twice, which `create_all` stumbles on.
            for index in table.indexes:
                connection.execute(CreateIndex(index, if_not_exists=True))


def _needs_migrations(database: Path) -> bool:
    """The models are private to Prefect, so with a later release the quick way may fail."""
    try:
        _create_tables(database)
    except Exception:
        database.unlink(missing_ok=True)
    return not database.exists()


def _serve(home: Path, listener: socket.socket) -> None:
    # Start-up makes millions of objects that all stay, so collecting would only slow it down.
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app
    from prefect.settings import temporary_settings

    migrate = _needs_migrations(home / "prefect.db")
    with temporary_settings({"server.database.migrate_on_start": migrate}):
        server = uvicorn.Server(uvicorn.Config(create_app(final=True), log_level="error"))
        gc.freeze()
        gc.enable()
        asyncio.run(server.serve([listener]))


def _main() -> None:
    # Requests wait in the socket's queue until the server is ready.
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(listener.getsockname()[1], flush=True)
    home = Path(tempfile.mkdtemp(prefix="decklore-prefect-"))
    # Prefect reads settings from the working folder too.
    os.chdir(home)
    os.environ.update(
        PREFECT_HOME=str(home),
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
            _serve(home, listener)
        except BaseException:
            traceback.print_exc()
        over.set()

    for work in (until_stdin_closes, until_it_fails):
        threading.Thread(target=work, daemon=True).start()
    over.wait()
    shutil.rmtree(home, ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    _main()
