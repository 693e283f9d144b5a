"""Runs the refresh flow on a cron schedule, in this process or in a work pool."""

import asyncio
import hashlib
import socket
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import httpx
from prefect import State, get_client
from prefect.client.schemas import FlowRun
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Cron, Schedule
from prefect.server.schemas.schedules import CronSchedule
from prefect.states import Cancelled

from decklore.crawl.state import now
from decklore.errors import DeckloreError, InputError
from decklore.flows.progress import say
from decklore.flows.refresh import refresh
from decklore.flows.server import prefect_server
from decklore.flows.server_process import ServerProcess
from decklore.store.folder import DataFolder


def serve(
    folder: DataFolder, cron: str, timezone: str, max_decks: int | None, minutes: float | None
) -> None:
    """Refresh the folder on a schedule until Ctrl-C or SIGTERM, then pause the schedule."""
    schedule, first_run = _schedule(cron, timezone)
    data = folder.root.resolve()
    # Schedules of different folders may share a server, and must not replace each other.
    place = hashlib.sha256(f"{socket.gethostname()}:{data}".encode()).hexdigest()[:8]
    name = f"folder-{place}"
    with prefect_server(ServerProcess(folder, schedules=True)):
        say(f"Refreshing {data} on {cron!r}, from {first_run:%Y-%m-%d %H:%M %Z}. Ctrl-C stops it.")
        try:
            with suppress(ObjectNotFound), get_client(sync_client=True) as client:
                _skip_overdue(client.read_deployment_by_name(f"{refresh.name}/{name}").id)
            scheduled_refresh.serve(
                name=name,
                description=f"Refreshes {data}.",
                schedule=schedule,
                parameters={"data": str(data), "max_decks": max_decks, "minutes": minutes},
                # Not `global_limit`: its lease lapses while a laptop sleeps, which ends the run.
                limit=1,
                print_starting_message=False,
            )
        except (httpx.HTTPError, RuntimeError, ExceptionGroup) as error:
            raise DeckloreError(
                f"the schedule has stopped, since its Prefect server failed ({error!r}). "
                "Check the server, then run this again."
            ) from error


def _after_run(flow: Any, flow_run: FlowRun, state: State[Any]) -> None:
    if not state.is_completed():
        say(f"This run failed; the schedule goes on. {state.message}")
    if flow_run.deployment_id:
        _skip_overdue(flow_run.deployment_id)


scheduled_refresh = refresh.with_options(
    on_completion=[_after_run], on_failure=[_after_run], on_crashed=[_after_run]
)
"""The flow that `serve` runs, and that `prefect.yaml` deploys to a work pool."""


def _skip_overdue(deployment_id: UUID) -> None:
    """Cancel the scheduled runs that are already overdue.

    Otherwise the runs missed during a power cut or a long run would crawl back to back.
    """
    with get_client(sync_client=True) as client:
        due = partial(client.get_scheduled_flow_runs_for_deployments, [deployment_id], now())
        while runs := due():
            for run in runs:
                skipped: State[Any] = Cancelled(message="Skipped: it could not start on time.")
                client.set_flow_run_state(run.id, skipped, force=True)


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
