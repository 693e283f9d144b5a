"""Crawls a site's listings in turn, then narrower listings where the site caps its paging."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import cast

from decklore.crawl.adapter import Adapter, DeckPages, Narrower
from decklore.crawl.deck_fetcher import DeckFetcher
from decklore.crawl.errors import PageError
from decklore.crawl.session import CrawlSession
from decklore.crawl.state import NEVER
from decklore.crawl.walk import Walk
from decklore.errors import InputError
from decklore.store.catalog import load_catalog

_UNFILTERED_PARTS = 2


def crawl_listings(session: CrawlSession, adapter: Adapter) -> None:
    fetcher = DeckFetcher(session, cast(DeckPages, adapter))
    try:
        fetcher.retry_deferred()
        walks = [Walk(session, fetcher, adapter, listing) for listing in adapter.LISTINGS]
        _in_turns(session, [walk.steps() for walk in walks])
        for walk in walks:
            _walk_narrower(walk, getattr(adapter, "narrower", lambda *_: []))
    finally:
        if fetcher.gone:
            session.notes.append(f"{len(fetcher.gone)} passed over, such as {fetcher.gone[0]}")


def _in_turns(session: CrawlSession, walks: list[Iterator[None]]) -> None:
    """Advance the walks one request each in turn, so that all formats share the budget."""
    while walks:
        steps = walks.pop(0)
        try:
            next(steps)
        except StopIteration:
            continue
        except PageError as error:
            session.fail(error)
        else:
            walks.append(steps)


def _walk_narrower(wide: Walk, narrower: Narrower) -> None:
    """Reach the decks beyond a listing's paging cap by walking narrower listings.

    The narrower listing that was finished longest ago goes first.
    """
    session, positions = wide.session, wide.session.state.positions
    overflowed = positions[wide.listing].overflowed
    if overflowed is None:
        return

    def finished(listing: str) -> datetime:
        return (positions[listing].finished if listing in positions else None) or NEVER

    done: set[str] = set()
    unfiltered = 0
    # Each round can bring decks with commanders that were not known before.
    while parts := [
        listing
        for listing in narrower(wide.listing, partial(_commanders, wide))
        if listing not in done
    ]:
        done.update(parts)
        for listing in sorted(parts, key=finished):
            walk = Walk(session, wide.fetcher, wide.adapter, listing)
            try:
                differs = finished(listing) >= overflowed or _walk_if_different(walk, wide)
            except PageError as error:
                # It will be first in line again, and must not keep the others waiting for ever.
                session.fail(error)
                continue
            if differs:
                _walk_narrower(walk, narrower)
                continue
            unfiltered += 1
            if unfiltered == _UNFILTERED_PARTS:
                session.notes.append("The site ignores filters, so a paging cap would hide decks.")
                return
    if not done and wide.is_capped:
        session.notes.append("The site stops paging; older decks may be out of reach.")


def _walk_if_different(walk: Walk, wide: Walk) -> bool:
    """Walk a narrower listing.

    Return False at once if the site ignores its filter, which shows as the same first page as the
    wide listing's.
    """
    return not any(walk.first_page and walk.first_page == wide.first_page for _ in walk.steps())


def _commanders(wide: Walk) -> list[str]:
    """Return the commanders by which to narrow a listing.

    Those of the source's stored decks come first, most played first, then the rest of the card
    list.
    """
    session = wide.session
    decks = session.store.current("commanders").filter(source=session.source)
    played = Counter(name for names in decks["commanders"].to_list() for name in names)
    names = [name for name, _ in played.most_common()]
    # Thousands of searches are only worth it once the cap has proved to hide something.
    if len(decks) > wide.shown:
        with suppress(InputError):
            names += [card.name for card in load_catalog(session.folder).cards if card.can_lead]
    return list(dict.fromkeys(names))
