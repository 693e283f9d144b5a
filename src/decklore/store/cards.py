"""Card snapshots and aliases in the raw store, and the catalog made from them."""

import gzip
import hashlib
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from decklore.cards import mtgjson
from decklore.cards.aliases import read_aliases
from decklore.cards.catalog import Catalog
from decklore.cards.reskins import GODZILLA_SERIES
from decklore.errors import DeckloreError, InputError
from decklore.files import write_whole
from decklore.store.folder import DataFolder

SnapshotKind = Literal["AtomicCards", "SetList"]

_KEPT_SNAPSHOTS = 2
_Content = TypeVar("_Content")

logger = logging.getLogger(__name__)


def snapshots(folder: DataFolder, kind: SnapshotKind) -> list[Path]:
    """Newest first. Each is named `KIND.NUMBER.SHA256`, after the file as it came."""
    return sorted((folder.raw / "cards").glob(f"{kind}.[0-9]*.*"), reverse=True)


def snapshot_checksum(folder: DataFolder, kind: SnapshotKind) -> str | None:
    return next((path.name.split(".")[2] for path in snapshots(folder, kind)), None)


def add_snapshot(folder: DataFolder, kind: SnapshotKind, path: Path) -> bool:
    """Keep a card or set list, unless it does not parse. False if it is the newest already."""
    content = path.read_bytes()
    checksum = hashlib.sha256(content).hexdigest()
    with folder.writing():
        kept = snapshots(folder, kind)
        if snapshot_checksum(folder, kind) == checksum and _is_whole(kept[0], checksum):
            return False
        (mtgjson.read_atomic_cards if kind == "AtomicCards" else mtgjson.read_set_list)(path)
        number = int(kept[0].name.split(".")[1]) + 1 if kept else 1
        name = f"{kind}.{number:06}.{checksum}"
        if content.lstrip().startswith(b"{"):
            name, content = f"{name}.gz", gzip.compress(content, compresslevel=3, mtime=0)
        write_whole(folder.raw / "cards" / name, content)
        for old in kept[_KEPT_SNAPSHOTS - 1 :]:
            old.unlink()
    return True


def _is_whole(snapshot: Path, checksum: str) -> bool:
    try:
        with (gzip.open if snapshot.suffix == ".gz" else open)(snapshot, "rb") as stream:
            return hashlib.sha256(stream.read()).hexdigest() == checksum
    except Exception:
        return False


def add_aliases(folder: DataFolder, aliases: Mapping[str, str]) -> int:
    """Keep other names of cards, and return how many were new or changed."""
    with folder.writing():
        stored = _stored_aliases(folder)
        changed = sum(stored.get(alias) != name for alias, name in aliases.items())
        if changed:
            content = msgspec.json.encode(stored | dict(aliases), order="sorted")
            write_whole(_alias_files(folder)[0], msgspec.json.format(content))
    return changed


def _alias_files(folder: DataFolder) -> tuple[Path, Path]:
    """Those imported or fetched, then the user's own."""
    return folder.raw / "aliases.json", folder.root / "aliases.tsv"


def _stored_aliases(folder: DataFolder) -> dict[str, str]:
    path = _alias_files(folder)[0]
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, str]) if path.exists() else {}
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is damaged. Delete it and import the aliases again.") from error


def catalog_fingerprint(folder: DataFolder) -> str:
    """Changes whenever `load_catalog` could give another result."""
    digest = hashlib.sha256()
    for kind in ("AtomicCards", "SetList"):
        digest.update(str(snapshot_checksum(folder, kind)).encode())
    # The code that makes a catalog counts too, so that an upgrade never reads a stale one.
    for path in (*_alias_files(folder), *sorted(Path(mtgjson.__file__).parent.glob("*.py"))):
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
    own_file = _alias_files(folder)[1]
    own_aliases = read_aliases(own_file) if own_file.exists() else {}
    aliases = GODZILLA_SERIES | _stored_aliases(folder) | own_aliases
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
