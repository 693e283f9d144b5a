"""Runs the crawl of one source, and reports how it ended."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from importlib import import_module
from typing import Literal, cast

import httpx
from msgspec import Struct

from decklore.crawl.adapter import Adapter
from decklore.crawl.errors import (
    CrawlError,
    OfflineError,
    OutOfBudgetError,
    RefusedError,
    StoppedError,
)
from decklore.crawl.http.client import Client
from decklore.crawl.http.pace import Pace, RunControl
from decklore.crawl.listings import crawl_listings
from decklore.crawl.session import CrawlSession
from decklore.crawl.state import CrawlState, after, as_text, load_state, now, save_state
from decklore.errors import DeckloreError
from decklore.settings import Settings, is_loopback
from decklore.sources import SOURCES
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import RawStore
from decklore.store.raw.log import read_log
from decklore.words import counted

Outcome = Literal["done", "budget", "off", "offline", "refused", "failed", "stopped"]


# The pause between progress reports, in seconds, grows with each report.
_FIRST_PAUSE = 2.0
_LONGEST_PAUSE = 60.0
_PAUSE_GROWTH = 1.25


class CrawlResult(Struct, frozen=True):
    outcome: Outcome
    message: str
    new: int = 0
    changed: int = 0
    failed: int = 0
    requests: int = 0

    @property
    def ok(self) -> bool:
        return self.outcome in ("done", "budget", "off")


def why_off(name: str, folder: DataFolder, settings: Settings) -> str | None:
    """Explain why a source is not fetched into this folder, or return None if it is."""
    if read_log(folder).removes(name):
        return "Removed with `decklore remove`; `decklore undo` takes that back."
    return settings.why_off(name)


def crawl_source(
    name: str,
    folder: DataFolder,
    store: RawStore,
    settings: Settings,
    *,
    max_decks: int | None = None,
    minutes: float | None = None,
    force: bool = False,
    stop: threading.Event | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> CrawlResult:
    """Fetch one source into the raw store. Its failure is a result, not an exception.

    Threads may each run a source with the same `store`. Setting `stop` ends the run with all that
    it fetched stored. With `force`, a download is kept even if it is older or smaller than before.
    """
    if reason := why_off(name, folder, settings):
        return CrawlResult("off", reason)
    source, chosen = SOURCES[name], settings.source(name)
    address = settings.address(name)
    max_decks = max_decks or chosen.max_decks
    # Whoever asks for a number of decks wants them, however long that takes.
    minutes = minutes or chosen.minutes or (math.inf if max_decks else source.minutes)
    # A download cannot be resumed, so on a slow line a budget would stop it every night.
    if source.kind == "download":
        minutes = math.inf
    pause, due = _FIRST_PAUSE, time.monotonic() + _FIRST_PAUSE

    def report(doing: str) -> None:
        """Report progress, often at first and then at most once a minute."""
        nonlocal pause, due
        if time.monotonic() >= due:
            progress(f"{name}: {doing}" + (f", {session.taken:,} so far" if session.taken else ""))
            pause = min(pause * _PAUSE_GROWTH, _LONGEST_PAUSE)
            due = time.monotonic() + pause

    try:
        if not is_loopback(address):
            folder.refuse_demo()
        with folder.writing():
            state = load_state(folder, name)
            if state.is_cooling_down:
                return CrawlResult("refused", _cooling_down(state))
            save = partial(save_state, folder, name, state)
            control = RunControl(stop or threading.Event(), time.monotonic() + 60 * minutes, report)
            pace = Pace(httpx.URL(address), settings.pace(name), state, save, control)
            client = Client(
                address,
                pace,
                chosen.timeout,
                key=source.key(),
                contact=chosen.contact,
                second_host=source.second_host,
            )
            with closing(client):
                session = CrawlSession(
                    name, chosen, folder, store, state, client, report, max_decks or math.inf, force
                )
                return _run(session)
    except Exception as error:
        return CrawlResult("failed", _explain(error))


def _run(session: CrawlSession) -> CrawlResult:
    state = session.state
    state.running = True
    session.save()
    try:
        outcome, problem = _attempt(session)
    finally:
        session.flush()
        state.running = False
        session.save()
    if session.failures and outcome in ("done", "budget"):
        outcome = "failed"
        problem = _describe_failures(session)
    result = _result(session, outcome, problem)
    if outcome == "done" or (result.ok and session.client.requests):
        state.last_success = now()
    elif not result.ok and outcome != "stopped":
        state.last_error, state.last_error_at = _printable(session, problem), now()
    session.save()
    if outcome != "stopped":
        session.store.compact()
    return result


def _describe_failures(session: CrawlSession) -> str:
    # A publisher has few files, and whoever accepts one with --force must know of them all.
    if SOURCES[session.source].kind == "download":
        return " ".join(session.failures)
    return f"{counted(len(session.failures), 'page')} failed. {session.failures[0]}"


def _attempt(session: CrawlSession) -> tuple[Outcome, str]:
    try:
        kind = SOURCES[session.source].kind
        module = import_module(f"decklore.crawl.{kind}s.{session.source}")
        if kind == "download":
            module.fetch(session)
        else:
            crawl_listings(session, cast(Adapter, module))
    except OutOfBudgetError:
        return "budget", "The budget is used; the next run goes on from here."
    except StoppedError:
        return "stopped", "Stopped; the next run goes on from here."
    except OfflineError as error:
        return "offline", str(error)
    except RefusedError as error:
        session.state.cooldown_until = after(error.seconds)
        session.state.cooldown_reason = _printable(session, str(error))
        return "refused", _cooling_down(session.state)
    except Exception as error:
        return "failed", _explain(error)
    return "done", "Up to date."


def _explain(error: Exception) -> str:
    if isinstance(error, CrawlError | DeckloreError | OSError | httpx.InvalidURL):
        return str(error)
    # A bug met by one source must show in its status, and must not stop the others.
    return f"decklore itself failed, which is worth reporting: {error!r}"


def _result(session: CrawlSession, outcome: Outcome, problem: str) -> CrawlResult:
    added = session.added
    decks = f"{counted(added.new, 'new deck')}, {added.changed:,} changed."
    expects_decks = outcome in ("done", "budget") and SOURCES[session.source].kind == "site"
    parts = [decks] if session.taken or expects_decks else []
    message = _printable(session, " ".join([*parts, problem, *dict.fromkeys(session.notes)]))
    return CrawlResult(
        outcome, message, added.new, added.changed, len(session.failures), session.client.requests
    )


def _cooling_down(state: CrawlState) -> str:
    until = as_text(state.cooldown_until or now())
    return f"{state.cooldown_reason} Cooling down: nothing is sent to it before {until}."


def _printable(session: CrawlSession, message: str) -> str:
    """Remove the API key and control characters from a message, which may quote a site's reply."""
    if key := SOURCES[session.source].key():
        message = message.replace(key, "[key]")
    return "".join(letter if letter.isprintable() else " " for letter in message)
