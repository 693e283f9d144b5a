"""Pages through one listing: new decks first, then onwards from where earlier runs stopped.

Page numbers mean little, since a listing slides as decks are added, changed and deleted. So a
position is a list of stretches, each known by the decks at its top. Every walk starts a new
stretch at the first page. Once it has passed the top of an older one and finds a page with nothing
to do, the two are one, and it jumps to where the older one stopped.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from decklore.crawl.adapter import Adapter, Page, Reply
from decklore.crawl.deck_fetcher import DeckFetcher
from decklore.crawl.errors import CrawlError
from decklore.crawl.session import CrawlSession
from decklore.crawl.state import ListingPosition, Stretch, now, seconds_until

_TOP_DECKS = 20
_KEPT_STRETCHES = 8
_REPEATS_THAT_END = 3
_SWEEP_SECONDS = 30 * 86_400.0


@dataclass
class Walk:
    """One pass through one listing, which updates the listing's saved position as it goes."""

    session: CrawlSession
    fetcher: DeckFetcher
    adapter: Adapter
    listing: str
    first_page: list[str] = field(default_factory=list)
    """The ids of the decks on the first page. The list is empty until that page is read."""

    def __post_init__(self) -> None:
        self._position = self.session.state.positions.setdefault(self.listing, ListingPosition())
        # A finished listing is read through again now and then, for what was added far down.
        self._older = [
            stretch
            for stretch in self._position.stretches
            if seconds_until(stretch.ended) > -_SWEEP_SECONDS
        ]
        self._stretch = Stretch()
        self._passed: set[int] = set()

    def steps(self) -> Iterator[None]:
        """Page to the end of the listing, yielding after each request so that others get a turn."""
        cursor: str | None = None
        seen: set[str] = set()
        repeats, at_cap = 0, False
        while repeats < _REPEATS_THAT_END:
            page, *before = self._read_back_to_known(cursor)
            ids = [entry.source_id for entry in page.entries]
            self.session.notes += page.notes
            self.first_page = self.first_page or ids
            yield
            taken, settled = self.session.taken, all(map(self.fetcher.is_settled, page.entries))
            for part in reversed([page, *before]):
                yield from self.fetcher.settle(part.entries)
            if ids and seen.issuperset(ids):
                repeats += 1
            elif ids or page.next:
                repeats, at_cap = 0, page.at_cap
                self._extend(cursor, ids)
            seen.update(ids)
            quiet = ids and settled and taken == self.session.taken and not page.recent
            if quiet and self._join(cursor, page):
                cursor, seen = self._stretch.cursor, set(self.first_page)
            elif page.next is None:
                break
            else:
                cursor = page.next
            self._save()
        self._finish(capped=at_cap or repeats == _REPEATS_THAT_END)

    @property
    def is_capped(self) -> bool:
        return any(stretch.capped for stretch in self._position.stretches)

    @property
    def shown(self) -> int:
        """The number of decks that a numbered listing showed.

        It is valid once the walk has ended.
        """
        return len(self.first_page) * int(self._stretch.cursor or 1)

    def _read_back_to_known(self, cursor: str | None) -> list[Page]:
        """Read a page, then earlier pages, nearest first, until one starts with a known deck.

        This is needed because deleting a deck moves another back onto a page already read.
        """
        page, reply = self._read(cursor)
        pages = [page]
        while pages[-1].previous and not self._starts_with_known_deck(pages[-1]):
            pages.append(self._read(pages[-1].previous)[0])
        filled = next((earlier for earlier in pages if earlier.entries), None)
        is_whole_site = self.listing in self.adapter.LISTINGS
        if page.blank and not (filled.may_be_last if filled else not is_whole_site):
            raise CrawlError(f"{reply.url}: the page no longer parses: it lists no decks.")
        return pages

    def _read(self, cursor: str | None) -> tuple[Page, Reply]:
        self.session.report("reading the listing")
        return self.session.fetch(
            self.adapter.listing_request(self.listing, cursor),
            lambda reply: (self.adapter.read_listing(reply, self.listing, cursor), reply),
        )

    def _starts_with_known_deck(self, page: Page) -> bool:
        return bool(page.entries) and self.fetcher.is_settled(page.entries[0])

    def _extend(self, cursor: str | None, ids: list[str]) -> None:
        # A digest changes with its deck, so one that was edited and moved up marks nothing.
        digests = [known.digest for known in map(self.fetcher.stored.get, ids) if known]
        self._passed.update(digests)
        self._stretch.top = self._stretch.top or digests[:_TOP_DECKS]
        self._stretch.cursor = cursor

    def _join(self, cursor: str | None, page: Page) -> bool:
        """Merge the current stretch with the deepest older stretch that it has reached.

        Return True if that moves the cursor further down the listing.
        """
        for depth, older in reversed(list(enumerate(self._older))):
            if 2 * len(self._passed.intersection(older.top)) > len(older.top):
                del self._older[: depth + 1]
                self._stretch.ended, self._stretch.capped = older.ended, older.capped
                further = _is_further(older.cursor, cursor, numbered=page.previous is not None)
                if further:
                    self._stretch.cursor = older.cursor
                return further
        return False

    def _finish(self, *, capped: bool) -> None:
        self._position.finished = now()
        if capped and not self._stretch.capped:
            self._position.overflowed = now()
        self._stretch.capped = capped
        self._stretch.ended = self._stretch.ended or now()
        # Older stretches stay if the listing ended early; otherwise they were all passed.
        self._older = [older for older in self._older if not self._passed.intersection(older.top)]
        self._save()

    def _save(self) -> None:
        current = [self._stretch] if self._stretch.top else []
        self._position.stretches = current + self._older[1 - _KEPT_STRETCHES :]
        self.session.save()


def _is_further(cursor: str | None, than: str | None, *, numbered: bool) -> bool:
    if cursor is None or cursor == than:
        return False
    return int(cursor) > int(than or 1) if numbered else True
