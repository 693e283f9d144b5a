"""Runs a private Prefect server, which prints its port and serves until standard input closes.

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


def _take_stdin() -> int:
    """Move the parent's pipe to another descriptor, and return that.

    On Windows, loading a compiled module hangs while another thread waits on standard input.
    """
    pipe = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    return pipe


def _end_with_the_parent(pipe: int) -> None:
    os.read(pipe, 1)
    shutil.rmtree(os.environ["PREFECT_HOME"], ignore_errors=True)
    os._exit(0)


def _main() -> None:
    # Requests wait in the socket's queue until the server is ready.
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(listener.getsockname()[1], flush=True)
    # A service manager signals every process at once, and the parent needs this one to the end.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # So does Ctrl-C on Windows, where this process has no session of its own.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_the_parent, args=[_take_stdin()], daemon=True).start()

    # Start-up makes millions of objects that all stay, so collecting would only slow it down.
    gc.disable()
    import uvicorn
    from prefect.server.api.server import create_app

    app = create_app(ephemeral="--schedules" not in sys.argv, final=True)
    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    gc.freeze()
    gc.enable()
    # In the main thread, uvicorn would take over SIGTERM.
    serving = threading.Thread(target=server.run, args=[[listener]])
    serving.start()
    serving.join()


if __name__ == "__main__":
    _main()
