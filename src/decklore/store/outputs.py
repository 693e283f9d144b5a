"""Where a command may write a file that the user asked for."""

import os
from pathlib import Path

from decklore.errors import InputError
from decklore.store.folder import DataFolder


def check_output(path: Path, folder: DataFolder) -> None:
    """Refuse a path that is, or is inside, what this or any other data folder keeps for itself."""
    target = _real_path(path)
    enclosing = (DataFolder(parent) for parent in {*target.parents, *path.absolute().parents})
    for each in (folder, *filter(_is_data_folder, enclosing)):
        for own in _own_paths(each):
            if _is_within(target, _real_path(own)):
                raise InputError(
                    f"cannot write {path}: {own} is the data folder's own. Choose another place."
                )


def output_folder(folder: DataFolder, name: str) -> Path:
    """Return the default place for an output: in the data folder, or beside a copied database."""
    if folder.is_database_file:
        return folder.root.with_name(f"{folder.root.stem}-{name}")
    return folder.root / name


def _real_path(path: Path) -> Path:
    """Follow the links in a path. Unlike `Path.resolve`, this does not raise at a loop of links."""
    return Path(os.path.realpath(path))


def _is_data_folder(folder: DataFolder) -> bool:
    return any(map(os.path.exists, (folder.raw / "format.json", folder.database)))


def _own_paths(folder: DataFolder) -> tuple[Path, ...]:
    return (
        folder.raw,
        folder.cache,
        folder.parquet,
        folder.models,
        folder.staging,
        folder.database,
        folder.settings,
        folder.aliases,
        folder.root / ".lock",
    )


def _is_within(path: Path, place: Path) -> bool:
    # On macOS and Windows, RAW is raw.
    return Path(str(path).casefold()).is_relative_to(str(place).casefold())
