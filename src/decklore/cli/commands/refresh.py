"""`decklore refresh` and `decklore schedule`."""

import os
from contextlib import closing
from typing import Annotated

from cyclopts import Parameter, validators

from decklore.cli.options import DEFAULT_DATA, Data
from decklore.flows.server_process import ServerProcess
from decklore.settings import load_settings
from decklore.store.folder import DataFolder

_POSITIVE = validators.Number(gt=0)

MaxDecks = Annotated[
    int | None, Parameter(validator=_POSITIVE, help="Stop each source after this many decks.")
]
Minutes = Annotated[
    float | None,
    Parameter(validator=_POSITIVE, help="Stop each deck site after this many minutes."),
]


def refresh(
    *, data: Data = DEFAULT_DATA, max_decks: MaxDecks = None, minutes: Minutes = None
) -> None:
    """Fetch cards and decks from every source that is on, then build and report.

    It takes about ten minutes, and the next run goes on where this one stopped. If a source fails
    or cannot be reached, the rest is still done and the exit status is 1. It is also 1 for any
    other problem that `decklore status` would show.

    Example: `decklore refresh --minutes 30`
    """
    folder = _checked(DataFolder(data))
    with folder.writing(), closing(ServerProcess(folder)) as private:
        # Prefect takes seconds to import, so a bad or locked folder is refused first, and the
        # server that will probably be needed starts meanwhile.
        if not os.environ.get("PREFECT_API_URL"):
            private.start()
        from decklore.flows.refresh import refresh as refresh_flow
        from decklore.flows.server import prefect_server

        with prefect_server(private):
            refresh_flow(data, max_decks, minutes)


def schedule(
    *,
    cron: str,
    timezone: str = "UTC",
    data: Data = DEFAULT_DATA,
    max_decks: MaxDecks = None,
    minutes: Minutes = None,
) -> None:
    """Run refresh on a cron schedule, until it is stopped.

    A run that falls due while another is going is skipped. Set PREFECT_API_URL to use your own
    Prefect server; otherwise none needs to be set up.

    Example: `decklore schedule --cron "17 3 * * *" --timezone Europe/Berlin`

    Parameters
    ----------
    cron
        Minute, hour, day, month and weekday, in quotes.
    timezone
        The time zone in which the schedule is read.
    """
    folder = _checked(DataFolder(data))
    from decklore.flows.schedule import serve

    serve(folder, cron, timezone, max_decks, minutes)


def _checked(folder: DataFolder) -> DataFolder:
    """Check the folder and its settings now, before Prefect starts or a scheduled run fails."""
    folder.check_version()
    folder.refuse_demo()
    load_settings(folder)
    return folder
