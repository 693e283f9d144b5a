"""Fetches Commander Spellbook's file of known combos."""

from decklore.crawl.downloads.fetching import update
from decklore.crawl.session import CrawlSession
from decklore.store.downloads.spellbook import VARIANTS


def fetch(session: CrawlSession) -> None:
    update(session, VARIANTS)
