"""Decides how a flow's run and the parts of its build appear in Prefect."""

from collections.abc import Callable
from typing import TypeVar

from prefect import task
from prefect.cache_policies import NO_CACHE

from decklore.crawl.state import now

_Result = TypeVar("_Result")


def dated(name: str) -> Callable[[], str]:
    """Return a function that names a run by its start in UTC: `refresh-2026-03-01-0317`."""
    return lambda: f"{name}-{now():%Y-%m-%d-%H%M}"


def as_task(name: str, work: Callable[[], _Result], /) -> _Result:
    """Run a part of the build as a Prefect task, in this thread."""
    # Prefect searches a task's arguments and result, and holds on to them. These can be large.
    pending, results = [work], list[_Result]()
    _stage(name, lambda: results.append(pending.pop()()))
    return results.pop()


@task(name="stage", task_run_name="stage {name}", cache_policy=NO_CACHE, retries=0)
def _stage(name: str, work: Callable[[], None]) -> None:
    work()
