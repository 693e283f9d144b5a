"""The catalog made from the stored card list and aliases."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from decklore.cards import mtgjson
from decklore.cards.aliases import read_aliases
from decklore.cards.catalog import Catalog
from decklore.cards.reskins import GODZILLA_SERIES
from decklore.errors import DeckloreError, InputError
from decklore.files import write_whole
from decklore.store.cards import alias_files, snapshot_checksum, snapshots, stored_aliases
from decklore.store.folder import DataFolder

_Content = TypeVar("_Content")

logger = logging.getLogger(__name__)


def catalog_fingerprint(folder: DataFolder) -> str:
    """Changes whenever `load_catalog` could give another result."""
    digest = hashlib.sha256()
    for kind in ("AtomicCards", "SetList"):
        digest.update(str(snapshot_checksum(folder, kind)).encode())
    # The code that makes a catalog counts too, so that an upgrade never reads a stale one.
    for path in (*alias_files(folder), *sorted(Path(mtgjson.__file__).parent.glob("*.py"))):
        digest.update(path.read_bytes() if path.exists() else b"-")
    return digest.hexdigest()[:16]


def load_catalog(folder: DataFolder) -> Catalog:
    """The newest card list with every alias. It is cached, since unpacking takes seconds."""
    folder.check_version()
    if not snapshots(folder, "AtomicCards"):
        raise InputError(
            f"{folder.root} has no card list yet. Run `decklore crawl mtgjson` to fetch one, or "
            "`decklore import AtomicCards.json.xz SetList.json.xz` if you have MTGJSON's files."
        )
    cached = folder.cache / f"catalog.{catalog_fingerprint(folder)}"
    with suppress(OSError, ValueError, msgspec.DecodeError):
        return msgspec.msgpack.decode(cached.read_bytes(), type=Catalog)

    catalog = _make_catalog(folder)
    # A folder that cannot be written to still answers, only more slowly.
    with suppress(OSError, DeckloreError):
        for stale in folder.cache.glob("catalog.*"):
            stale.unlink()
        write_whole(cached, msgspec.msgpack.encode(catalog))
    return catalog


def _make_catalog(folder: DataFolder) -> Catalog:
    atomic = _read_newest(snapshots(folder, "AtomicCards"), mtgjson.read_atomic_cards)
    set_lists = snapshots(folder, "SetList")
    sets = _read_newest(set_lists, mtgjson.read_set_list) if set_lists else []
    own_file = alias_files(folder)[1]
    own_aliases = read_aliases(own_file) if own_file.exists() else {}
    aliases = GODZILLA_SERIES | stored_aliases(folder) | own_aliases
    catalog = Catalog.of(mtgjson.make_cards(atomic, sets), aliases)
    for alias, name in own_aliases.items():
        if not catalog.find(name):
            logger.warning("%s: the alias %r names %r, which is no card.", own_file, alias, name)
    return catalog


def _read_newest(paths: list[Path], read: Callable[[Path], _Content]) -> _Content:
    for path in paths[:-1]:
        try:
            return read(path)
        except InputError as error:
            logger.warning("%s Using the copy before it.", error)
    return read(paths[-1])
