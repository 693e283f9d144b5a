"""Fetches EDHREC's counts of how many casual decks of each commander play each card."""

from decklore.crawl.downloads.fetching import update
from decklore.crawl.harvest import Harvest
from decklore.store.downloads.edhrec import COUNTS


def fetch(harvest: Harvest) -> None:
    update(harvest, COUNTS, is_weekly=True)
