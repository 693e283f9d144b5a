"""Loads a data folder's catalog, which is its newest card list with names, tags and prices."""

import logging
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from decklore.cards.aliases import read_aliases, with_own_aliases
from decklore.cards.catalog import Catalog, Ranking
from decklore.codec import encode
from decklore.errors import InputError
from decklore.store.cache import cached
from decklore.store.downloads.snapshots import Snapshot, snapshot_ids, stored_snapshots
from decklore.store.folder import DataFolder
from decklore.store.raw.card_lists import ImportedList, imported_lists, stored_aliases

CardList = Snapshot | ImportedList

logger = logging.getLogger(__name__)


class _MadeCatalog(Struct):
    catalog: Catalog
    imported_list: str | None
    """The checksum of the list that its cards came from, unless that is the download."""


class _DownloadedList(Struct):
    """The snapshot of MTGJSON's card list that is in use."""

    sha256: str
    content: str
    """A hash of its cards and sets. It seldom changes, though each day's files have a new date."""


class StoredCatalog(NamedTuple):
    """The row of `internal.catalog`."""

    content: bytes
    own_aliases: bytes


def card_lists(folder: DataFolder) -> list[CardList]:
    """Return the card lists, newest first by their own dates. On a tie, a download comes first."""
    lists: list[CardList] = [
        *stored_snapshots(folder, "mtgjson"),
        *imported_lists(folder, "AtomicCards"),
    ]
    return sorted(lists, key=lambda each: each.as_of or date.min, reverse=True)


def load_catalog(folder: DataFolder, ranking: Ranking | None = None) -> Catalog:
    """Return the folder's cards with their prices, under all their names and the user's aliases."""
    return with_folder_aliases(replace(_load(folder).catalog, ranking=ranking), folder)


def stored_catalog(folder: DataFolder) -> StoredCatalog:
    return StoredCatalog(encode(_load(folder).catalog), encode(own_aliases(folder)))


def card_list_in_use(folder: DataFolder) -> CardList:
    """Return the newest card list that is not damaged and is not a mere excerpt."""
    lists = card_lists(folder)
    if len(lists) == 1:
        return lists[0]
    checksum = _load(folder).imported_list or _downloaded_list(folder).sha256
    return next(each for each in lists if each.sha256 == checksum)


def catalog_inputs(folder: DataFolder) -> object:
    """Return what the catalog is made from, apart from prices and the user's `aliases.tsv`."""
    lists = [each for kind in ("AtomicCards", "SetList") for each in imported_lists(folder, kind)]
    # A list that is imported again is still the same list.
    imports = list(dict.fromkeys(each.sha256 for each in lists))
    # Against an imported list, the download's date counts too.
    download = _downloaded_list(folder) if imports else _downloaded_list(folder).content
    others = snapshot_ids(folder, ["foreign-names", "scryfall"])
    return download, others, imports, stored_aliases(folder)


def _downloaded_list(folder: DataFolder) -> _DownloadedList:
    def make() -> _DownloadedList:
        from decklore.store.card_data import download_checksums

        return _DownloadedList(*download_checksums(folder))

    if not (snapshots := snapshot_ids(folder, ["mtgjson"])):
        return _DownloadedList("", "")
    return cached(folder, "card-list", snapshots, _DownloadedList, make)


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
    """Warn of an alias for an unknown card. The cache makes each warning appear only once."""
    logger.warning("%s: the alias %r names %r, which is no card.", path, alias, name)


def _load(folder: DataFolder) -> _MadeCatalog:
    folder.check_version()
    if not card_lists(folder):
        raise InputError(
            f"{folder.root} has no card list yet. Run `decklore crawl mtgjson` to fetch one, or "
            "`decklore import AtomicCards.json.xz SetList.json.xz` if you have MTGJSON's files."
        )

    # These import polars, which a question that finds the cache filled must not wait for.
    def unpriced() -> _MadeCatalog:
        from decklore.store.card_data import make_catalog

        return _MadeCatalog(*make_catalog(folder))

    def priced() -> _MadeCatalog:
        from decklore.store.card_data import with_prices

        made = cached(folder, "unpriced-catalog", inputs, _MadeCatalog, unpriced)
        return _MadeCatalog(with_prices(folder, made.catalog), made.imported_list)

    # Prices change every day, and the rest seldom.
    inputs, prices = catalog_inputs(folder), snapshot_ids(folder, ["prices"])
    return cached(folder, "catalog", (inputs, prices), _MadeCatalog, priced if prices else unpriced)
