"""Defines the refresh flow, which crawls every enabled source, builds and writes the report."""

from concurrent.futures import wait
from pathlib import Path
from threading import Event
from typing import Any, cast

from prefect import State, flow, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectConcurrentFuture
from prefect.states import Completed

from decklore.crawl.run import CrawlResult, crawl_source, why_off
from decklore.errors import DeckloreError
from decklore.flows.build import build
from decklore.flows.progress import say
from decklore.flows.summary import RefreshStep, as_markdown, as_text
from decklore.pipeline import run as pipeline
from decklore.settings import Settings, load_settings
from decklore.site.report.site import current_report, write_report
from decklore.sources import SOURCES
from decklore.store.catalog import card_lists
from decklore.store.folder import BusyError, DataFolder
from decklore.store.raw.decks import RawStore


class _SourceOfflineError(DeckloreError):
    pass


@flow(name="decklore-refresh", persist_result=False, retries=0)
def refresh(
    data: Path, max_decks: int | None = None, minutes: float | None = None
) -> State[None] | None:
    """Fetch, build and report. A step that fails marks the run as failed, after the rest."""
    folder = DataFolder(data)
    settings = load_settings(folder)
    try:
        with folder.writing():
            steps = _crawl_sources(folder, settings, max_decks, minutes)
            steps += _build_and_report(folder, settings)
    except BusyError as error:
        # Only a scheduled run gets here: the commands take the lock before they start the flow.
        say(f"Skipping this run: {error}")
        return Completed(name="Skipped", message=str(error))
    create_markdown_artifact(as_markdown(steps), key="decklore-refresh")
    print(as_text(steps), flush=True)
    if failed := [step.name for step in steps if step.outcome == "failed"]:
        raise DeckloreError(f"not every step succeeded: see {', '.join(failed)} above.")
    return None


def _build_and_report(folder: DataFolder, settings: Settings) -> list[RefreshStep]:
    if not card_lists(folder):
        # The build's own advice would be to crawl mtgjson, which has just been tried.
        cause = why_off("mtgjson", folder, settings) or "Mend its fault, shown above."
        advice = (
            f"There is no card list yet, since mtgjson gave none. {cause} Or get AtomicCards.json "
            "and SetList.json from https://mtgjson.com yourself, and `decklore import` them."
        )
        return [RefreshStep("build", "failed", advice)]
    built = _step("build", _build(folder, settings.build.cluster, return_state=True))
    if built.outcome != "ok":
        return [built]
    return [built, _step("report", _report(folder, return_state=True))]


def _crawl_sources(
    folder: DataFolder, settings: Settings, max_decks: int | None, minutes: float | None
) -> list[RefreshStep]:
    reasons = {name: why_off(name, folder, settings) for name in SOURCES}
    off = [RefreshStep(name, "off", reason) for name, reason in reasons.items() if reason]
    for step in off:
        # Whoever switched a source off has made the choice already.
        if settings.source(step.name).enabled is not False:
            say(f"{step.name}: {step.message}")
    on = [name for name, reason in reasons.items() if not reason]
    say(f"Fetching from {', '.join(on) or 'no source'}")

    store, stop = RawStore(folder), Event()
    runs = {
        name: _crawl.submit(name, folder, store, settings, max_decks, minutes, stop) for name in on
    }
    threads = [
        cast(PrefectConcurrentFuture[CrawlResult], run).wrapped_future for run in runs.values()
    ]
    try:
        # Once polars is loaded, a wait with no time limit does not notice Ctrl-C.
        while wait(threads, timeout=0.5).not_done:
            pass
    finally:
        # After Ctrl-C, each source stores what it has before the folder's lock is let go.
        stop.set()
        endings = [run.result(raise_on_failure=False) for run in runs.values()]
    # A download that is not yet due sends no request, and so says nothing about the network.
    tried = [ending for ending in endings if not isinstance(ending, CrawlResult) or ending.requests]
    if tried and all(isinstance(ending, _SourceOfflineError) for ending in tried):
        say("Offline: no source could be reached. Going on with what is stored.")
    return [*(_step(name, run.state) for name, run in runs.items()), *off]


def _step(name: str, state: State[Any]) -> RefreshStep:
    ending = state.result(raise_on_failure=False)
    if isinstance(ending, DeckloreError | OSError):
        return RefreshStep(name, "failed", str(ending))
    return RefreshStep(
        name, "ok", ending.message if isinstance(ending, CrawlResult) else state.result()
    )


# Nothing is retried, whatever Prefect's defaults are: the client has already tried again.
@task(name="crawl", task_run_name="crawl {name}", cache_policy=NO_CACHE, retries=0)
def _crawl(
    name: str,
    folder: DataFolder,
    store: RawStore,
    settings: Settings,
    max_decks: int | None,
    minutes: float | None,
    stop: Event,
) -> CrawlResult:
    result = crawl_source(
        name,
        folder,
        store,
        settings,
        max_decks=max_decks,
        minutes=minutes,
        stop=stop,
        progress=say,
    )
    if not result.ok:
        raise (_SourceOfflineError if result.outcome == "offline" else DeckloreError)(
            result.message
        )
    return result


@task(name="build", task_run_name="build", cache_policy=NO_CACHE, retries=0)
def _build(folder: DataFolder, cluster: str | None) -> str:
    if pipeline.is_current(folder):
        return "Nothing is new, so nothing was rebuilt."
    summary = build(folder.root, cluster) if cluster else pipeline.build(folder, progress=say)
    accepted, rejected = sum(summary.decks.values()), sum(summary.rejections.values())
    problems = "".join(f" Warning: {problem}" for problem in summary.model_problems)
    return f"Decks published: {accepted:,}; left out: {rejected:,}.{problems}"


@task(name="report", task_run_name="report", cache_policy=NO_CACHE, retries=0)
def _report(folder: DataFolder) -> str:
    if not (index := current_report(folder)):
        say("Writing the report")
        index = write_report(folder)
    return str(index)
