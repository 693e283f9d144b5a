"""The catalog of a data folder: its newest card list, with all that is known beside it."""

import logging
from datetime import date
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct

from decklore.cards.aliases import read_aliases, with_own_aliases
from decklore.cards.catalog import Catalog, Ranking
from decklore.cards.pages import lazy_catalog, pack_catalog, whole_catalog
from decklore.errors import InputError
from decklore.store.cache import cached
from decklore.store.downloads.snapshots import Snapshot, snapshot_ids, stored_snapshots
from decklore.store.folder import DataFolder
from decklore.store.raw.card_lists import ImportedList, imported_lists, stored_aliases

CardList = Snapshot | ImportedList

_DOWNLOADS = ("mtgjson", "foreign-names", "scryfall")

logger = logging.getLogger(__name__)


class _Made(Struct):
    pages: list[memoryview]
    card_list: str
    """The checksum of the list that its cards came from."""


def card_lists(folder: DataFolder) -> list[CardList]:
    """Newest first, by each list's own date. A download says more than an import of its day."""
    lists: list[CardList] = [
        *stored_snapshots(folder, "mtgjson"),
        *imported_lists(folder, "AtomicCards"),
    ]
    return sorted(lists, key=lambda each: each.as_of or date.min, reverse=True)


def load_catalog(folder: DataFolder) -> Catalog:
    return with_folder_aliases(whole_catalog(_load(folder).pages.__getitem__), folder)


def open_catalog(folder: DataFolder, ranking: Ranking | None = None) -> Catalog:
    """For a question, which needs few of the cards."""
    return with_folder_aliases(lazy_catalog(_load(folder).pages.__getitem__, ranking), folder)


def catalog_pages(folder: DataFolder) -> list[bytes]:
    """As `pack_catalog` gives them, and then the user's own aliases, for a copied database."""
    return [*map(bytes, _load(folder).pages), msgspec.msgpack.encode(own_aliases(folder))]


def card_list_in_use(folder: DataFolder) -> CardList:
    """The first of `card_lists`, unless that one is damaged or holds few of the cards."""
    lists = card_lists(folder)
    checksum = lists[0].sha256 if len(lists) == 1 else _load(folder).card_list
    return next(each for each in lists if each.sha256 == checksum)


def catalog_inputs(folder: DataFolder) -> object:
    """Return what the catalog is made from, apart from prices and the user's `aliases.tsv`."""
    lists = [each for kind in ("AtomicCards", "SetList") for each in imported_lists(folder, kind)]
    # A list that is imported again is still the same list.
    imports = list(dict.fromkeys(each.sha256 for each in lists))
    return snapshot_ids(folder, _DOWNLOADS), imports, stored_aliases(folder)


def own_aliases(folder: DataFolder) -> dict[str, str]:
    return read_aliases(folder.aliases) if folder.aliases.exists() else {}


def with_folder_aliases(catalog: Catalog, folder: DataFolder) -> Catalog:
    """Add the user's `aliases.tsv`. It is read each time, so that an edit counts at once."""
    aliases = own_aliases(folder)
    for alias, name in aliases.items():
        if not catalog.find(name):
            _report_unknown(folder.aliases, alias, name)
    return with_own_aliases(catalog, aliases)


@cache
def _report_unknown(path: Path, alias: str, name: str) -> None:
    """Cached, so that each alias is reported once."""
    logger.warning("%s: the alias %r names %r, which is no card.", path, alias, name)


def _load(folder: DataFolder) -> _Made:
    folder.check_version()
    if not card_lists(folder):
        raise InputError(
            f"{folder.root} has no card list yet. Run `decklore crawl mtgjson` to fetch one, or "
            "`decklore import AtomicCards.json.xz SetList.json.xz` if you have MTGJSON's files."
        )

    # These import polars, which a question that finds the cache filled must not wait for.
    def unpriced() -> _Made:
        from decklore.store.card_data import make_catalog

        return _packed(*make_catalog(folder))

    def priced() -> _Made:
        from decklore.store.card_data import with_prices

        made = cached(folder, "unpriced-catalog", inputs, _Made, unpriced)
        return _packed(with_prices(folder, whole_catalog(made.pages.__getitem__)), made.card_list)

    # Prices change every day, and the rest seldom.
    inputs, prices = catalog_inputs(folder), snapshot_ids(folder, ["prices"])
    return cached(folder, "catalog", (inputs, prices), _Made, priced if prices else unpriced)


def _packed(catalog: Catalog, card_list: str) -> _Made:
    return _Made([memoryview(page) for page in pack_catalog(catalog)], card_list)
