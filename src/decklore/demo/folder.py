"""Chooses and resets the demo's data folder, which never holds a real deck."""

import shutil
from pathlib import Path

from decklore.demo.site import PATHS
from decklore.errors import InputError
from decklore.files import write_whole
from decklore.sources import SOURCES
from decklore.store.folder import DataFolder
from decklore.store.raw.manifest import read_manifest, update_manifest


def claim_folder(data: Path, *, named: bool) -> DataFolder:
    """Choose the demo's folder and mark it as invented.

    It is `demo` inside the data folder, or the data folder itself if the user `named` it and it is
    empty.

    A folder that is only the default, or comes from the environment, is meant for real decks.
    """
    folder = DataFolder(data)
    if not (folder.is_demo or (named and _is_unused(data))):
        folder = DataFolder(data / "demo")
    if not folder.is_demo:
        if not _is_unused(folder.root) or data.is_file():
            raise InputError(
                f"the demo cannot use {folder.root}: something else is there. "
                "Give it a new folder with --data."
            )
        folder.mark_as_demo()
    return folder


def _is_unused(path: Path) -> bool:
    return not path.exists() or (path.is_dir() and not any(path.iterdir()))


def start_over(folder: DataFolder, site_url: str, pace: float) -> None:
    """Forget the decks of an earlier demo, and make the site the only source."""
    for part in folder.raw.iterdir():
        if part.is_dir():
            shutil.rmtree(part)
    # Otherwise the batches that were just deleted would count as lost.
    update_manifest(folder, present=set(), leaving=set(read_manifest(folder).batches))
    write_whole(folder.settings, settings_for(site_url, pace).encode())


def settings_for(site_url: str, pace: float) -> str:
    served = {name: site_url + path for name, path in PATHS.items()}
    return "\n".join(
        f'[sources.{name}]\nbase_url = "{served[name]}"\npace = {pace}\n'
        if name in served
        else f"[sources.{name}]\nenabled = false\n"
        for name in SOURCES
    )
