"""Fetches Commander Spellbook's file of known combos."""

from decklore.crawl.downloads.fetching import update
from decklore.crawl.harvest import Harvest
from decklore.store.downloads.spellbook import VARIANTS


def fetch(harvest: Harvest) -> None:
    update(harvest, VARIANTS)
