"""`decklore serve`."""

import os
import socket
from contextlib import closing, suppress

import uvicorn

from decklore.cli.console import err
from decklore.cli.options import DEFAULT_DATA, Data
from decklore.errors import DeckloreError, InputError
from decklore.site.serve.deck_page import PATH
from decklore.site.serve.server import HOST, LatestBuild, ServedCorpus, make_app
from decklore.store.folder import DataFolder

_LAST_PORT = 65_535


def serve(*, port: int = 8100, data: Data = DEFAULT_DATA) -> None:
    """Serve the site to this machine, with a page that checks, improves and brews your deck.

    Example: `decklore serve`, then open the address that it prints. Ctrl-C stops it.

    Parameters
    ----------
    port
        The port on 127.0.0.1. With 0, any that is free.
    """
    with (
        suppress(KeyboardInterrupt),
        _listening(HOST, port) as listener,
        closing(LatestBuild(DataFolder(data))) as latest,
    ):
        err.print("Loading the corpus…")
        latest.ask(ServedCorpus.warm_up)
        err.print("Open this address in a browser. Ctrl-C stops the server.")
        print(f"http://{HOST}:{listener.getsockname()[1]}/{PATH}", flush=True)
        config = uvicorn.Config(
            make_app(latest), log_level="warning", proxy_headers=False, ws="none"
        )
        uvicorn.Server(config).run([listener])
    err.print("Stopped.")


def _listening(host: str, port: int) -> socket.socket:
    if not 0 <= port <= _LAST_PORT:
        raise InputError(f"{port} is not a port. Choose one from 1 to {_LAST_PORT}.")
    try:
        return socket.create_server((host, port))
    except OSError as error:
        raise DeckloreError(
            f"cannot serve on port {port}: {os.strerror(error.errno or 0)}. If decklore is serving "
            f"there already, open http://{host}:{port}/. Otherwise choose another --port."
        ) from error
