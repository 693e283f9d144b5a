"""Looks up Scryfall's tags in the raw store, for questions that need no build."""

from decklore.cards.card import Card
from decklore.cards.catalog import Catalog
from decklore.cards.tags import find_tag
from decklore.errors import InputError
from decklore.store.downloads.download import read_download
from decklore.store.downloads.scryfall import TAGS
from decklore.store.folder import DataFolder


def load_tagged(folder: DataFolder, catalog: Catalog, name: str) -> frozenset[Card]:
    """Return the cards that have the tag with this name, or a tag below it."""
    if not (stored := read_download(folder, TAGS)):
        raise InputError("there are no tags yet. Run `decklore crawl scryfall` to fetch them.")
    tag = find_tag(name, stored.tables["tags"].iter_rows())
    oracle_ids = set(stored.tables["taggings"].filter(tag=tag)["oracle_id"])
    return frozenset(card for card in catalog.cards if card.oracle_id in oracle_ids)
