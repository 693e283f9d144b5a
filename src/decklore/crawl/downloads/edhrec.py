"""EDHREC: how many casual decks of each commander play each card."""

from decklore.crawl.downloads.fetching import update
from decklore.crawl.harvest import Harvest
from decklore.store.digests.edhrec import COUNTS


def fetch(harvest: Harvest) -> None:
    # One file is of no use without the other, so the budget may not part them.
    with harvest.client.without_deadline():
        update(harvest, COUNTS)
