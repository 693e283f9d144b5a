"""Tracks one source's crawl: the decks waiting to be stored, the deck limit and the failures."""

import math
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec import DecodeError

from decklore.crawl.adapter import Reply, Request
from decklore.crawl.errors import (
    CrawlError,
    OutOfBudgetError,
    PageError,
    TransientError,
    UnparsableError,
)
from decklore.crawl.http.client import Client
from decklore.crawl.state import CrawlState, save_state
from decklore.decks.record import RawDeck
from decklore.settings import SourceSettings
from decklore.store.folder import DataFolder
from decklore.store.raw.decks import Added, RawStore

DECKS_PER_FLUSH = 10

_SECONDS_PER_FLUSH = 60.0
# The run ends once this many of the most recent pages have failed.
_MAX_RECENT_FAILURES = 5
_RECENT_PAGES = 20

# Whatever a page does to a parser, it is the page that failed and not the run.
_PARSER_FAULTS = (ValueError, AttributeError, TypeError, LookupError, ArithmeticError)

_Parsed = TypeVar("_Parsed")


@dataclass
class CrawlSession:
    source: str
    settings: SourceSettings
    folder: DataFolder
    store: RawStore
    state: CrawlState
    client: Client
    report: Callable[[str], None]
    max_decks: float = math.inf
    force: bool = False
    """Whether to keep a download that is older or smaller than the stored one."""
    added: Added = field(default_factory=Added)
    taken: int = 0
    failures: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _batch: list[RawDeck] = field(default_factory=list)
    _flushed: float = field(default_factory=time.monotonic)
    _recent_errors: deque[PageError | None] = field(
        default_factory=lambda: deque(maxlen=_RECENT_PAGES)
    )

    def fetch(self, request: Request, parse: Callable[[Reply], _Parsed]) -> _Parsed:
        def guarded(reply: Reply) -> _Parsed:
            try:
                return parse(reply)
            except (UnparsableError, DecodeError) as error:
                raise UnparsableError(f"the page no longer parses: {error}") from error
            except _PARSER_FAULTS as error:
                # Their messages quote the page, which may name people.
                fault = type(error).__name__
                raise UnparsableError(f"the page no longer parses: {fault}") from error

        self.check_budget()
        return self.client.fetch(request, guarded)

    def check_budget(self) -> None:
        if self.taken >= self.max_decks:
            raise OutOfBudgetError

    def add_deck(self, deck: RawDeck) -> None:
        """Keep a deck that was fetched with a request of its own."""
        self._recent_errors.append(None)
        self._batch.append(deck)
        self.taken += 1
        if (
            len(self._batch) >= DECKS_PER_FLUSH
            or time.monotonic() > self._flushed + _SECONDS_PER_FLUSH
        ):
            self.flush()
        self.report("fetching decks")

    def add_listed_decks(self, decks: list[RawDeck]) -> None:
        """Store decks that came whole in a listing.

        Only new and changed ones count to the limit.
        """
        while decks:
            self.check_budget()
            room = int(min(len(decks), self.max_decks - self.taken))
            self.taken += self._store(decks[:room])
            decks = decks[room:]
            self.report("fetching decks")

    def fail(self, error: PageError) -> None:
        """Record a page that failed, and end the run if too many recent pages have failed."""
        self.failures.append(str(error))
        self._recent_errors.append(error)
        last_two = list(self._recent_errors)[-2:]
        if len(last_two) == 2 and all(isinstance(fault, TransientError) for fault in last_two):
            raise CrawlError(f"The site seems to be down. {error}")
        if sum(fault is not None for fault in self._recent_errors) >= _MAX_RECENT_FAILURES:
            raise CrawlError(f"Stopped, since failed pages are piling up. The last: {error}")

    def flush(self) -> None:
        self._store(self._batch)
        self._batch = []
        self._flushed = time.monotonic()

    def save(self) -> None:
        save_state(self.folder, self.source, self.state)

    def _store(self, decks: list[RawDeck]) -> int:
        if not decks:
            return 0
        added = self.store.add(decks)
        self.added.new += added.new
        self.added.changed += added.changed
        return added.new + added.changed
