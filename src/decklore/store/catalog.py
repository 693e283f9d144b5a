"""The catalog of a data folder: its newest card list, with all that is known beside it."""

import hashlib
from datetime import date
from pathlib import Path

import msgspec
from msgspec import Struct

from decklore.cards.catalog import Catalog, Ranking
from decklore.cards.pages import lazy_catalog, pack_catalog, whole_catalog
from decklore.errors import InputError
from decklore.store.cached import cached
from decklore.store.cards import ImportedList, alias_files, imported_lists, stored_aliases
from decklore.store.folder import DataFolder
from decklore.store.snapshots import Snapshot, snapshots_fingerprint, stored_snapshots

CardList = Snapshot | ImportedList

_DOWNLOADS = ("mtgjson", "prices", "foreign-names", "scryfall")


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
    return whole_catalog(_load(folder).pages.__getitem__)


def open_catalog(folder: DataFolder, ranking: Ranking | None = None) -> Catalog:
    """For a question, which needs few of the cards."""
    return lazy_catalog(_load(folder).pages.__getitem__, ranking)


def card_list_in_use(folder: DataFolder) -> CardList:
    """The first of `card_lists`, unless that one is damaged or holds few of the cards."""
    checksum = _load(folder).card_list
    return next(each for each in card_lists(folder) if each.sha256 == checksum)


def catalog_fingerprint(folder: DataFolder) -> str:
    """Changes whenever `load_catalog` could give another result."""
    downloads = snapshots_fingerprint(folder, _DOWNLOADS)
    imports = [
        each.sha256 for kind in ("AtomicCards", "SetList") for each in imported_lists(folder, kind)
    ]
    digest = hashlib.sha256(msgspec.json.encode([downloads, imports, stored_aliases(folder)]))
    # The code that makes a catalog counts too, so that an upgrade never reads a stale one.
    store = Path(__file__).parent
    code = [*store.parent.glob("cards/*.py"), *store.glob("digests/*.py")]
    for path in (alias_files(folder)[1], store / "card_data.py", *sorted(code)):
        digest.update(path.read_bytes() if path.exists() else b"-")
    return digest.hexdigest()[:16]


def _load(folder: DataFolder) -> _Made:
    folder.check_version()
    if not card_lists(folder):
        raise InputError(
            f"{folder.root} has no card list yet. Run `decklore crawl mtgjson` to fetch one, or "
            "`decklore import AtomicCards.json.xz SetList.json.xz` if you have MTGJSON's files."
        )

    def make() -> _Made:
        # It imports polars, which a question that finds the cache filled must not wait for.
        from decklore.store.card_data import make_catalog

        catalog, card_list = make_catalog(folder)
        return _Made(list(map(memoryview, pack_catalog(catalog))), card_list)

    return cached(folder, "catalog", catalog_fingerprint(folder), _Made, make)
