"""Decides when the next request to a host may be sent."""

import math
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx

from decklore.crawl.errors import OfflineError, OutOfBudgetError, RefusedError, StoppedError
from decklore.crawl.state import CrawlState, after, seconds_until

MAX_WAIT = 300.0

_MAX_BACKOFF = 60.0
_NOTICEABLE_WAIT = 10.0
# The delay is multiplied by one of these after each success, failure or status 429.
_RECOVERY = 0.9
_SLOWDOWN = 1.1
_TOO_FAST_SLOWDOWN = 2
_MAX_JITTER = 1.5


@dataclass
class RunControl:
    """A run's stop signal, deadline and progress callback."""

    stop: threading.Event = field(default_factory=threading.Event)
    deadline: float = math.inf
    report: Callable[[str], None] = lambda _: None

    def check(self, wait: float = 0) -> None:
        self.check_stop()
        if time.monotonic() + wait > self.deadline:
            raise OutOfBudgetError

    def check_stop(self) -> None:
        if self.stop.is_set():
            raise StoppedError


@dataclass
class _HostTiming:
    lock: threading.Lock = field(default_factory=threading.Lock)
    answered: float = -math.inf
    held_until: float = -math.inf


# Shared, so that sources which are pointed at one host take turns.
_hosts: dict[bytes, _HostTiming] = {}


class Pace:
    """Allows one request to a host at a time, with a delay after the start of each response.

    Counting from the answer, not from sending, means that no delay on the way can make two
    requests arrive closer together than that.
    """

    def __init__(
        self,
        url: httpx.URL,
        floor: float,
        state: CrawlState,
        save: Callable[[], None],
        control: RunControl,
    ) -> None:
        self.control = control
        self._host = _hosts.setdefault(url.netloc, _HostTiming())
        self._chosen = floor
        # The last run's Crawl-delay holds until robots.txt has been read again.
        self._floor = self._delay = max(floor, min(state.crawl_delay, MAX_WAIT))
        self._state, self._save = state, save
        # A run that was killed may have sent a request a moment ago.
        owed = max(seconds_until(state.not_before), state.delay if state.running else 0)
        self._first = time.monotonic() + min(owed, MAX_WAIT)
        state.delay = max(state.delay, self._floor)

    def for_other_host(self, url: httpx.URL) -> "Pace":
        state = self._state.other_hosts.setdefault(url.host, CrawlState())
        return Pace(url, self._chosen, state, self._save, self.control)

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._host.lock:
            while (wait := self._wait()) > 0:
                self.control.check(wait)
                if wait > self._floor + _NOTICEABLE_WAIT:
                    self.control.report(f"waiting {wait:.0f} seconds for the site")
                self.control.stop.wait(wait)
            self.control.check()
            before = self._host.answered
            try:
                yield
            except BaseException as error:
                if self._host.answered == before and not isinstance(error, OfflineError):
                    self.answered()
                raise

    def answered(self) -> None:
        self._host.answered = time.monotonic()
        self._state.not_before = after(self._wait())

    def obey_crawl_delay(self, seconds: float) -> None:
        self._state.crawl_delay = min(seconds, MAX_WAIT)
        if seconds > MAX_WAIT:
            raise RefusedError(f"robots.txt asks for {seconds:.0f} seconds between requests.")
        self._floor = max(self._chosen, seconds)
        self._delay = max(self._delay, seconds)
        self._remember()

    def succeeded(self) -> None:
        self._delay = max(self._floor, self._delay * _RECOVERY)

    def failed(self, attempt: int, *, too_fast: bool) -> None:
        """Slow down, and back off before the next attempt."""
        slowdown = _TOO_FAST_SLOWDOWN if too_fast else _SLOWDOWN
        self._delay = max(self._delay, min(self._delay * slowdown, _MAX_BACKOFF))
        self.hold(min(self._floor * 2**attempt, _MAX_BACKOFF) * random.uniform(1, _MAX_JITTER))

    def hold(self, seconds: float) -> None:
        if seconds > MAX_WAIT:
            raise RefusedError(f"The site asks for a wait of {seconds / 60:,.0f} minutes.", seconds)
        self._host.held_until = max(self._host.held_until, time.monotonic() + seconds)
        self._remember()

    def _wait(self) -> float:
        ready = max(self._first, self._host.answered + self._delay, self._host.held_until)
        return ready - time.monotonic()

    def _remember(self) -> None:
        self._state.delay = self._delay
        self._state.not_before = after(self._wait())
        self._save()
