"""Fetches EDHREC's counts of how many casual decks of each commander play each card."""

from decklore.crawl.downloads.fetching import update
from decklore.crawl.session import CrawlSession
from decklore.store.downloads.edhrec import COUNTS


def fetch(session: CrawlSession) -> None:
    update(session, COUNTS, is_weekly=True)
