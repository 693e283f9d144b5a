"""The process of a private Prefect server: it prints its port and serves until stdin closes.

Prefect's own temporary server runs no schedules, outlives a killed parent and works on the
user's own Prefect database.
"""

import gc
import os
import shutil
import signal
import socket
import sys
import threading


def _end_with_the_parent() -> None:
    sys.stdin.read()
    shutil.rmtree(os.environ["PREFECT_HOME"], ignore_errors=True)
    os._exit(0)


def _main() -> None:
    # Requests wait in the socket's queue until the server is ready.
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(listener.getsockname()[1], flush=True)
    # A service manager signals every process at once, and the parent needs this one to the end.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_parent, daemon=True).start()

    # Start-up makes millions of objects that all stay, so collecting would only slow it down.
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    server = uvicorn.Server(uvicorn.Config(create_app(final=True), log_level="error"))
    gc.freeze()
    gc.enable()
    # In the main thread, uvicorn would take over SIGTERM.
    serving = threading.Thread(target=server.run, args=[[listener]])
    serving.start()
    serving.join()


if __name__ == "__main__":
    _main()
