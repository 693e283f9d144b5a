"""Defines the refresh flow, which crawls every enabled source, builds, reports and checks."""

from collections.abc import Iterable
from concurrent.futures import wait
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any, cast

from prefect import State, flow, get_run_logger, task
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectConcurrentFuture, PrefectFuture
from prefect.runtime import deployment
from prefect.states import Completed, Failed

from decklore.corpus.corpus import Corpus
from decklore.corpus.questions.health import check_health
from decklore.crawl.run import CrawlResult, crawl_source, why_off
from decklore.errors import DeckloreError, InputError
from decklore.flows.build import build
from decklore.flows.history import RefreshHistory
from decklore.flows.progress import say
from decklore.flows.runs import as_task, dated
from decklore.flows.summary import RefreshStep, as_markdown, as_text, changes_table
from decklore.pipeline import run as pipeline
from decklore.settings import Settings, load_settings
from decklore.site.report.site import current_report, write_report
from decklore.sources import SOURCES
from decklore.store.catalog import card_lists, load_catalog
from decklore.store.folder import BusyError, DataFolder
from decklore.store.raw.decks import RawStore

_LARGEST_CHANGES = 10
_CATALOG_SOURCES = ("mtgjson", "scryfall")


class _SourceOfflineError(DeckloreError):
    pass


@flow(name="decklore-refresh", flow_run_name=dated("refresh"), persist_result=False, retries=0)
def refresh(
    data: Path, max_decks: int | None = None, minutes: float | None = None
) -> State[Any] | None:
    """Fetch, build, report and check. A step that fails marks the run as failed, after the rest."""
    folder = DataFolder(data)
    if deployment.id:
        _check_deployed(folder, max_decks, minutes)
    settings, history = load_settings(folder), RefreshHistory(folder)
    try:
        with folder.writing():
            steps = _crawl_sources(folder, settings, history, max_decks, minutes)
            steps.append(_step("build", _build(folder, settings, history, return_state=True)))
            if steps[-1].outcome == "ok":
                steps.append(_step("report", _report(folder, history, return_state=True)))
            failed = [step.name for step in steps if step.outcome == "failed"]
            steps.append(_step("status", _status(folder, history, failed, return_state=True)))
    except BusyError as error:
        # Only a scheduled run gets here: the commands take the lock before they start the flow.
        say(f"Skipping this run: {error}")
        return Completed(name="Skipped", message=str(error))
    create_markdown_artifact(as_markdown(steps), key="decklore-refresh")
    print(as_text(steps), flush=True)
    return _failure([step for step in steps if step.outcome == "failed"])


def _check_deployed(folder: DataFolder, max_decks: int | None, minutes: float | None) -> None:
    """Check a deployment's parameters, which no command has seen."""
    if not folder.root.is_absolute():
        raise InputError(
            f"the deployment's `data` is {str(folder.root)!r}, and a worker would look for that in "
            "a temporary folder. Deploy again with the absolute path in DECKLORE_DATA."
        )
    if any(budget is not None and not budget > 0 for budget in (max_decks, minutes)):
        raise InputError("`max_decks` and `minutes` must be above 0, or be left out.")
    folder.refuse_demo()


def _failure(failed: list[RefreshStep]) -> State[Any] | None:
    """Log the failed steps, and return a state that names their problems, for an alert to quote."""
    if not failed:
        return None
    problems = [f"{step.name}: {step.message}" for step in failed]
    for problem in problems:
        get_run_logger().error(problem)
    names = ", ".join(step.name for step in failed)
    error = DeckloreError(f"not every step succeeded: see {names} above.")
    return Failed(message="\n".join(problems), data=error)


def _crawl_sources(
    folder: DataFolder,
    settings: Settings,
    history: RefreshHistory,
    max_decks: int | None,
    minutes: float | None,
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
        name: _crawl.submit(name, folder, store, settings, history, max_decks, minutes, stop)
        for name in on
    }
    try:
        _wait_for(run for name, run in runs.items() if name in _CATALOG_SOURCES)
        # The catalog takes seconds to make, and need not wait for the other sources.
        with suppress(DeckloreError, OSError):
            load_catalog(folder)
        _wait_for(runs.values())
    finally:
        # After Ctrl-C, each source stores what it has before the folder's lock is let go.
        stop.set()
        endings = [run.result(raise_on_failure=False) for run in runs.values()]
    # A download that is not yet due sends no request, and so says nothing about the network.
    tried = [ending for ending in endings if not isinstance(ending, CrawlResult) or ending.requests]
    if tried and all(isinstance(ending, _SourceOfflineError) for ending in tried):
        say("Offline: no source could be reached. Going on with what is stored.")
    return [*(_step(name, run.state) for name, run in runs.items()), *off]


def _wait_for(runs: Iterable[PrefectFuture[CrawlResult]]) -> None:
    threads = [cast(PrefectConcurrentFuture[CrawlResult], run).wrapped_future for run in runs]
    # Once polars is loaded, a wait with no time limit does not notice Ctrl-C.
    while wait(threads, timeout=0.5).not_done:
        pass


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
    history: RefreshHistory,
    max_decks: int | None,
    minutes: float | None,
    stop: Event,
) -> CrawlResult:
    with history.step(name, stop):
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
            error = _SourceOfflineError if result.outcome == "offline" else DeckloreError
            raise error(result.message)
    return result


@task(name="build", task_run_name="build", cache_policy=NO_CACHE, retries=0)
def _build(folder: DataFolder, settings: Settings, history: RefreshHistory) -> str:
    with history.step("build"):
        _require_cards(folder, settings)
        if pipeline.is_current(folder):
            message, changed = "Nothing is new, so nothing was rebuilt.", []
        else:
            if cluster := settings.build.cluster:
                summary = build(folder.root, cluster)
            else:
                summary = pipeline.build(folder, progress=say, track=as_task)
            accepted, rejected = sum(summary.decks.values()), sum(summary.rejections.values())
            message = f"Decks published: {accepted:,}; left out: {rejected:,}."
            with Corpus(folder.root) as corpus:
                changed = changes_table(corpus.build_changes(_LARGEST_CHANGES))
    create_table_artifact(changed, key="decklore-changes", description=message)
    return message


def _require_cards(folder: DataFolder, settings: Settings) -> None:
    if not card_lists(folder):
        # The build's own advice would be to crawl mtgjson, which has just been tried.
        cause = why_off("mtgjson", folder, settings) or "Fix its fault, shown above."
        raise DeckloreError(
            f"There is no card list yet, since mtgjson gave none. {cause} Or get AtomicCards.json "
            "and SetList.json from https://mtgjson.com yourself, and `decklore import` them."
        )


@task(name="report", task_run_name="report", cache_policy=NO_CACHE, retries=0)
def _report(folder: DataFolder, history: RefreshHistory) -> str:
    with history.step("report"):
        if not (index := current_report(folder)):
            say("Writing the report")
            index = write_report(folder)
    return str(index)


@task(name="status", task_run_name="status", cache_policy=NO_CACHE, retries=0)
def _status(folder: DataFolder, history: RefreshHistory, failed: list[str]) -> str:
    """Fail for the problems of `decklore status`, but do not repeat why a crawl has `failed`."""
    with history.step("status"):
        health = check_health(folder)
        told = {f"{one.source}: {one.last_error}" for one in health.sources if one.source in failed}
        problems = [problem for problem in health.problems if problem not in told]
        if problems:
            raise DeckloreError(" ".join(problems))
    return "No other problem." if failed else "No problem."
