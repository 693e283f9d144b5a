"""One import: sort the files by kind, then store cards before the decks that need them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from decklore.cards.aliases import read_aliases
from decklore.decks.corpus import read_corpus
from decklore.decks.record import Format
from decklore.errors import InputError
from decklore.importing.kinds import Kind, kind_of
from decklore.importing.summary import Summary
from decklore.store.cards import add_aliases, add_snapshot
from decklore.store.folder import DataFolder
from decklore.store.raw import RawStore


def import_paths(
    folder: DataFolder, paths: Sequence[Path], format: Format = "commander"
) -> Summary:
    """Store what these files and folders hold. `format` is that of the deck files among them."""
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder. Nothing was imported.")
    folder.refuse_demo()
    summary = Summary()
    with folder.writing():
        files: dict[Kind, list[Path]] = defaultdict(list)
        for path in paths:
            with summary.reading(path):
                files[kind_of(path)].append(path)
        for kind in ("AtomicCards", "SetList"):
            for path in files[kind]:
                add_snapshot(folder, kind, path)
                summary.stored.append(f"{path}: {kind}")
        for path in files["aliases"]:
            summary.stored.append(f"{path}: {add_aliases(folder, read_aliases(path))} aliases")
        store = RawStore(folder)
        for path in files["corpus"]:
            summary.stored.append(
                f"{path}: {store.add(read_corpus(path, summary.add_problem, set()))}"
            )
        store.compact()
    return summary
