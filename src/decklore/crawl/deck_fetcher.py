"""Fetches the decks that a listing links to, and retries those that failed in earlier runs."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from decklore.crawl.adapter import DeckPages
from decklore.crawl.errors import CrawlError, GoneError, PageError, RefusedError
from decklore.crawl.session import CrawlSession
from decklore.crawl.state import DeferredDeck, Lead, after, seconds_until
from decklore.decks.record import RawDeck

_DAY = 86_400.0
_LONGEST_DEFERRAL_DAYS = 64
_GONE_TRIES = 3
_GONE_IN_A_ROW = 10
_FAILED_RETRIES = 3


class DeckFetcher:
    """Fetches the decks of listing entries, and defers those that fail to a later run."""

    def __init__(self, session: CrawlSession, pages: DeckPages) -> None:
        self.stored = session.store.stored(session.source)
        self.gone: list[str] = []
        self._session, self._pages = session, pages
        self._deferred = session.state.deferred
        self._tried: set[str] = set()
        self._gone_in_a_row = 0

    def is_settled(self, entry: Lead | RawDeck) -> bool:
        """Return whether an entry's deck is up to date, deferred or already tried in this run."""
        if entry.source_id in self._tried:
            return True
        known = self.stored.get(entry.source_id)
        if isinstance(entry, RawDeck):
            return known is not None
        if deferred := self._deferred.get(entry.source_id):
            return not _is_newer(entry, deferred.lead.revision)
        return known is not None and not _is_newer(entry, known.revision)

    def settle(self, entries: Sequence[Lead | RawDeck]) -> Iterator[None]:
        """Store or defer every entry's deck, yielding after each request."""
        self._session.add_listed_decks([entry for entry in entries if isinstance(entry, RawDeck)])
        for entry in entries:
            if isinstance(entry, Lead) and not self.is_settled(entry):
                if error := self._fetch(entry):
                    self._count(error)
                yield
        self._session.flush()

    def retry_deferred(self) -> None:
        """Retry the decks that are due. Their failures are reported, but never end the run."""
        due = [entry for entry in self._deferred.values() if seconds_until(entry.due) <= 0]
        failed = 0
        for entry in sorted(due, key=lambda entry: entry.due):
            try:
                error = self._fetch(entry.lead)
            except RefusedError:
                # Were it first again after the cool-down, one private deck would end every run.
                self._defer(entry.lead, gone=False)
                raise
            if error and not isinstance(error, GoneError):
                self._session.failures.append(str(error))
                failed += 1
                if failed == _FAILED_RETRIES:
                    return

    def _fetch(self, lead: Lead) -> PageError | None:
        request = self._pages.deck_request(lead)
        try:
            deck = self._session.fetch(request, lambda reply: self._pages.read_deck(reply, lead))
        except PageError as error:
            self._defer(lead, gone=isinstance(error, GoneError))
            self._tried.add(lead.source_id)
            return error
        self._tried.add(lead.source_id)
        self._gone_in_a_row = 0
        self._session.add_deck(replace(deck, revision=lead.revision))
        if lead.source_id in self._deferred:
            self._session.flush()
            del self._deferred[lead.source_id]
        return None

    def _defer(self, lead: Lead, *, gone: bool) -> None:
        earlier = self._deferred.pop(lead.source_id, None)
        tries = earlier.tries + 1 if earlier else 1
        if gone and tries >= _GONE_TRIES:
            return
        # A failure is tried again by the very next run, and after that ever more rarely.
        days = min(2 ** (tries - 1), _LONGEST_DEFERRAL_DAYS) if gone or earlier else 0
        self._deferred[lead.source_id] = DeferredDeck(lead, after(days * _DAY), tries)

    def _count(self, error: PageError) -> None:
        if not isinstance(error, GoneError):
            self._session.fail(error)
            return
        self.gone.append(str(error))
        self._gone_in_a_row += 1
        if self._gone_in_a_row == _GONE_IN_A_ROW:
            raise CrawlError(f"{_GONE_IN_A_ROW} listed decks in a row could not be had. {error}")


def _is_newer(lead: Lead, revision: str | None) -> bool:
    if lead.changed_after and revision:
        return lead.changed_after >= revision
    return lead.revision not in (None, revision)
