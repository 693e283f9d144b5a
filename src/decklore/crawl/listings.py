"""Crawls a site's listings in turn, then narrower listings where the site caps its paging."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import cast

from decklore.crawl.adapter import Adapter, DeckPages, Narrower
from decklore.crawl.harvest import Harvest
from decklore.crawl.leads import Leads
from decklore.crawl.problems import PageError
from decklore.crawl.state import NEVER
from decklore.crawl.walk import Walk
from decklore.errors import InputError
from decklore.store.catalog import load_catalog

_UNFILTERED_PARTS = 2


def crawl_listings(harvest: Harvest, adapter: Adapter) -> None:
    leads = Leads(harvest, cast(DeckPages, adapter))
    try:
        leads.retry_deferred()
        walks = [Walk(harvest, leads, adapter, listing) for listing in adapter.LISTINGS]
        _in_turns(harvest, [walk.steps() for walk in walks])
        for walk in walks:
            _divide(walk, getattr(adapter, "narrower", lambda *_: []))
    finally:
        if leads.gone:
            harvest.notes.append(f"{len(leads.gone)} passed over, such as {leads.gone[0]}")


def _in_turns(harvest: Harvest, walks: list[Iterator[None]]) -> None:
    """Advance the walks one request each in turn, so that all formats share the budget."""
    while walks:
        steps = walks.pop(0)
        try:
            next(steps)
        except StopIteration:
            continue
        except PageError as error:
            harvest.fail(error)
        else:
            walks.append(steps)


def _divide(wide: Walk, narrower: Narrower) -> None:
    """Reach the decks beyond a listing's paging cap by walking narrower listings.

    The narrower listing that was finished longest ago goes first.
    """
    harvest, positions = wide.harvest, wide.harvest.state.positions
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
            walk = Walk(harvest, wide.leads, wide.adapter, listing)
            try:
                differs = finished(listing) >= overflowed or _walk_if_different(walk, wide)
            except PageError as error:
                # It will be first in line again, and must not keep the others waiting for ever.
                harvest.fail(error)
                continue
            if differs:
                _divide(walk, narrower)
            elif (unfiltered := unfiltered + 1) == _UNFILTERED_PARTS:
                harvest.notes.append("The site ignores filters, so a paging cap would hide decks.")
                return
    if not done and wide.is_capped:
        harvest.notes.append("The site stops paging; older decks may be out of reach.")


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
    harvest = wide.harvest
    decks = harvest.store.current("commanders").filter(source=harvest.source)
    played = Counter(name for names in decks["commanders"].to_list() for name in names)
    names = [name for name, _ in played.most_common()]
    # Thousands of searches are only worth it once the cap has proved to hide something.
    if len(decks) > wide.shown:
        with suppress(InputError):
            names += [card.name for card in load_catalog(harvest.folder).cards if card.can_lead]
    return list(dict.fromkeys(names))
