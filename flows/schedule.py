"""The refresh flow, served on a cron schedule."""

import asyncio
import hashlib
import socket
from contextlib import suppress
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

import httpx
from prefect import State, get_client
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Cron, Schedule
from prefect.server.schemas.schedules import CronSchedule

from decklore.errors import DeckloreError, InputError
from decklore.flows.progress import say
from decklore.flows.refresh import refresh
from decklore.flows.server import prefect_server
from decklore.store.folder import DataFolder

# Skipping beats queueing: after a long run or a sleeping laptop, a queue would crawl back to back.
_ONE_AT_A_TIME = ConcurrencyLimitConfig(
    limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW
)


def serve(
    folder: DataFolder, cron: str, timezone: str, max_decks: int | None, minutes: float | None
) -> None:
    """Returns after Ctrl-C or SIGTERM, with the schedule paused."""
    schedule, first_run = _schedule(cron, timezone)
    data = folder.root.resolve()
    # Schedules of different folders may share a server, and must not replace each other.
    place = hashlib.sha256(f"{socket.gethostname()}:{data}".encode()).hexdigest()[:8]
    name = f"folder-{place}"
    with prefect_server(folder):
        say(f"Refreshing {data} on {cron!r}, from {first_run:%Y-%m-%d %H:%M %Z}. Ctrl-C stops it.")
        try:
            _free_slot(name)
            refresh.with_options(on_failure=[_say_why], on_crashed=[_say_why]).serve(
                name=name,
                description=f"Refreshes {data}.",
                schedule=schedule,
                parameters={"data": str(data), "max_decks": max_decks, "minutes": minutes},
                global_limit=_ONE_AT_A_TIME,
                print_starting_message=False,
            )
        except (httpx.HTTPError, RuntimeError, ExceptionGroup) as error:
            raise DeckloreError(
                f"the schedule has stopped, since its Prefect server failed ({error!r}). "
                "Check the server, then run this again."
            ) from error


def _free_slot(name: str) -> None:
    """Take back the slot of a run that died with its server, or every later run is skipped.

    By default Prefect keeps taken slots in its database, but their expiry only in memory. Should
    the run be alive after all, the folder's lock still keeps the next one out.
    """
    with suppress(ObjectNotFound), get_client(sync_client=True) as client:
        limit = client.read_deployment_by_name(f"{refresh.name}/{name}").global_concurrency_limit
        if limit and limit.active_slots:
            freed = GlobalConcurrencyLimitUpdate(active_slots=0)
            client.update_global_concurrency_limit(limit.name, freed)


def _schedule(cron: str, timezone: str) -> tuple[Schedule, datetime]:
    try:
        ZoneInfo(timezone)
    except (KeyError, ValueError, OSError) as error:
        raise InputError(
            f"{timezone!r} is not a time zone. Write it like Europe/Berlin or UTC."
        ) from error
    try:
        [first_run] = asyncio.run(CronSchedule(cron=cron, timezone=timezone).get_dates(n=1))
    except ValueError as error:
        raise InputError(
            f"{cron!r} is not a cron schedule that ever fires. Give minute, hour, day, month and "
            'weekday in quotes: "17 3 * * *" is every night at 03:17.'
        ) from error
    return Cron(cron, timezone=timezone), first_run


def _say_why(flow: Any, flow_run: Any, state: State[Any]) -> None:
    say(f"This run failed; the schedule goes on. {state.message}")
