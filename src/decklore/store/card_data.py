"""Makes a catalog by joining a downloaded or imported card list with names, tags and prices.

The sets and printings come from the same files.
"""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import TypeVar

import polars as pl
from msgspec.structs import replace

from decklore.cards.aliases import GODZILLA_SERIES
from decklore.cards.card_list import make_cards, read_faces, read_sets
from decklore.cards.catalog import Catalog
from decklore.cards.mtgjson import (
    CardSet,
    Face,
    read_atomic_cards,
    read_printed_faces,
    read_set_list,
)
from decklore.cards.printings import SET_CARD_SCHEMA, Printings, atomic_set_cards, make_printings
from decklore.errors import InputError
from decklore.store.cache import cache_key, cached
from decklore.store.catalog import card_list_in_use, catalog_inputs
from decklore.store.downloads.download import StoredDownload, read_download
from decklore.store.downloads.mtgjson import CARDS, FOREIGN_NAMES, PRICES, cheapest_prices
from decklore.store.downloads.scryfall import TAGS
from decklore.store.folder import DataFolder
from decklore.store.raw.card_lists import ImportedList, imported_lists, stored_aliases

_LEAST_SHARE = 0.75
"""An imported list with less than this share of the downloaded cards is taken for an excerpt."""

_Content = TypeVar("_Content")
_Faces = dict[str, list[Face]]

logger = logging.getLogger(__name__)


def make_catalog(folder: DataFolder) -> tuple[Catalog, str | None]:
    """Return the catalog without prices, and the checksum of its card list if that was imported."""
    download = read_download(folder, CARDS)
    imported = _read_newest(imported_lists(folder, "AtomicCards"), read_atomic_cards)
    faces, checksum = _choose(folder, download, imported)
    cards = make_cards(faces, _sets(folder, download), _tags(folder))
    catalog = Catalog.of(
        cards,
        GODZILLA_SERIES | stored_aliases(folder),
        printed_names=_printed_names(download, is_foreign=False),
        translations=[
            *_downloaded_translations(folder, download),
            *_imported_translations(imported[1] if imported else {}),
        ],
    )
    return catalog, checksum


def download_checksums(folder: DataFolder) -> tuple[str, str]:
    """Return the checksum of the downloaded card list's files, and one of what is read in them."""
    if not (download := read_download(folder, CARDS)):
        return "", ""
    rows = [(str(each.schema), each.hash_rows().to_numpy()) for each in download.tables.values()]
    return download.snapshot.sha256, cache_key(rows)


def with_prices(folder: DataFolder, catalog: Catalog) -> Catalog:
    """Give each card the price of its cheapest printing that is legal to play."""
    stored = read_download(folder, PRICES)
    if not stored or (prices := cheapest_prices(folder, stored.tables)) is None:
        return catalog
    cheapest = prices.rows_by_key("name", named=True, unique=True)
    priced = [replace(card, **cheapest.get(card.name, {})) for card in catalog.cards]
    return catalog.with_cards(priced)


def load_printings(folder: DataFolder, catalog: Catalog) -> Printings:
    """Return the sets, and the printings of the card list that the folder's `catalog` is from."""

    def make() -> Printings:
        download, in_use = read_download(folder, CARDS), card_list_in_use(folder)
        set_cards = download.tables["set_cards"] if download else SET_CARD_SCHEMA.to_frame()
        if isinstance(in_use, ImportedList):
            set_cards = atomic_set_cards(read_printed_faces(in_use.path), set_cards)
        return make_printings(set_cards, _sets(folder, download), catalog.cards)

    return cached(folder, "printings", catalog_inputs(folder), Printings, make)


def _choose(
    folder: DataFolder,
    download: StoredDownload | None,
    imported: tuple[ImportedList, _Faces] | None,
) -> tuple[_Faces, str | None]:
    if imported:
        file, faces = imported
        if not download or (
            (file.as_of or date.min) > download.snapshot.as_of
            and len(faces) >= _LEAST_SHARE * download.snapshot.counts["cards"]
        ):
            return faces, file.sha256
    if download:
        return read_faces(download.tables["faces"]), None
    raise InputError(
        f"every card list in {folder.root} is damaged. Run `decklore crawl mtgjson`, or import "
        "MTGJSON's AtomicCards file again."
    )


def _read_newest(
    files: Sequence[ImportedList], read: Callable[[Path], _Content]
) -> tuple[ImportedList, _Content] | None:
    for file in files:
        try:
            return file, read(file.path)
        except InputError as error:
            logger.warning("%s It is passed over.", error)
    return None


def _sets(folder: DataFolder, download: StoredDownload | None) -> list[CardSet]:
    """Return the downloaded and the imported sets, the newer list last so that it wins."""
    lists = [(download.snapshot.as_of, read_sets(download.tables["sets"]))] if download else []
    if imported := _read_newest(imported_lists(folder, "SetList"), read_set_list):
        lists.insert(0, (imported[0].as_of or date.min, imported[1]))
    return [each for _, sets in sorted(lists, key=lambda dated: dated[0]) for each in sets]


def _tags(folder: DataFolder) -> dict[str, frozenset[str]]:
    """Return each card's tags by its Oracle id. Tags get renamed, so their aliases are included."""
    if not (stored := read_download(folder, TAGS)):
        return {}
    names = {tag: (tag, *aliases) for tag, aliases in stored.tables["tags"].iter_rows()}
    tagged = stored.tables["taggings"].group_by("oracle_id").agg("tag")
    return {
        oracle_id: frozenset(name for tag in tags for name in names[tag])
        for oracle_id, tags in tagged.iter_rows()
    }


def _printed_names(download: StoredDownload | None, *, is_foreign: bool) -> list[tuple[str, str]]:
    if not download:
        return []
    return download.tables["aliases"].filter(pl.col("is_foreign") == is_foreign)[:, :2].rows()


def _downloaded_translations(
    folder: DataFolder, download: StoredDownload | None
) -> Iterator[tuple[str, str]]:
    yield from _printed_names(download, is_foreign=True)
    if download and (foreign := read_download(folder, FOREIGN_NAMES)):
        names = foreign.tables["names"].join(download.tables["printings"], on="uuid")
        yield from names.select("alias", "name").unique().iter_rows()


def _imported_translations(atomic: Mapping[str, list[Face]]) -> Iterator[tuple[str, str]]:
    for name, faces in atomic.items():
        for face in faces:
            for translation in face.foreign_data:
                spellings = (translation.name, translation.face_name)
                yield from ((spelling, name) for spelling in spellings if spelling)
