"""Card snapshots and aliases in the raw store."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import msgspec

from decklore.cards import mtgjson
from decklore.errors import InputError
from decklore.files import write_whole
from decklore.store.folder import DataFolder

SnapshotKind = Literal["AtomicCards", "SetList"]

_KEPT_SNAPSHOTS = 2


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
        if kept and kept[0].read_bytes() == content:
            return False
        (mtgjson.read_atomic_cards if kind == "AtomicCards" else mtgjson.read_set_list)(path)
        number = int(kept[0].name.split(".")[1]) + 1 if kept else 1
        write_whole(folder.raw / "cards" / f"{kind}.{number:06}.{checksum}", content)
        for old in kept[_KEPT_SNAPSHOTS - 1 :]:
            old.unlink()
    return True


def add_aliases(folder: DataFolder, aliases: Mapping[str, str]) -> int:
    """Keep other names of cards, and return how many were new or changed."""
    with folder.writing():
        stored = stored_aliases(folder)
        changed = sum(stored.get(alias) != name for alias, name in aliases.items())
        if changed:
            content = msgspec.json.encode(stored | dict(aliases), order="sorted")
            write_whole(alias_files(folder)[0], msgspec.json.format(content))
    return changed


def alias_files(folder: DataFolder) -> tuple[Path, Path]:
    """Those imported or fetched, then the user's own."""
    return folder.raw / "aliases.json", folder.root / "aliases.tsv"


def stored_aliases(folder: DataFolder) -> dict[str, str]:
    path = alias_files(folder)[0]
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, str]) if path.exists() else {}
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is damaged. Delete it and import the aliases again.") from error
