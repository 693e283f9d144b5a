"""Where each deck file was last seen, so that one which has moved is still the same deck.

A folder's name may be a person's, so none is stored. A place is kept as the digest of its whole
path, and a trail of one byte for each folder on the way. That is too little to tell a name, and
enough to find the way back through the folders that exist.
"""

import hashlib
import os
from collections.abc import Container
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

import msgspec
from msgspec import Struct

from decklore.files import write_whole
from decklore.store.folder import DataFolder
from decklore.store.raw.log import imports_folder

_DRIVE_LENGTH = len("C:\\")


class _Place(Struct, frozen=True, array_like=True):
    digest: str
    root: str
    """The path's root: `/` or a drive. A network share's name is cut short, so cannot be opened."""
    trail: bytes

    @classmethod
    def of(cls, path: Path) -> "_Place":
        trail = bytes(map(_mark, path.parts[1:-1]))
        return cls(_digest(path), path.anchor[:_DRIVE_LENGTH], trail)


def file_name(path: Path) -> str:
    """Return the part of a deck file's id that comes before the digest of its place."""
    return path.resolve().name.encode(errors="replace").decode()


class Places:
    """Remembers where imported deck files are, so that a file keeps its id when it is moved.

    A file's id is its name and a digest of where it was first seen, joined by `#`.
    """

    def __init__(self, folder: DataFolder) -> None:
        self._folder, self._path = folder, imports_folder(folder) / "places.json"
        self._places: dict[str, _Place] = {}
        """Each file's latest place, by the digest in its id."""
        # Without it, files still have their ids. Only their moves are forgotten.
        with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            self._places = msgspec.json.decode(self._path.read_bytes(), type=dict[str, _Place])
        self._keys = {place.digest: key for key, place in self._places.items()}
        self._subfolders: dict[Path, list[tuple[int, Path]]] = {}
        self._is_gone: dict[_Place, bool] = {}

    def knows(self, file_id: str) -> bool:
        """Return whether the file's place is recorded. Store formats 1 and 2 recorded none."""
        return _key_of(file_id) in self._places

    def identify(self, path: Path, stored: Container[str], alike: list[str]) -> tuple[str, bool]:
        """Return the file's id, and whether it took that id over from a file that is gone.

        `stored` are the ids of all the stored files. `alike` are those with this file's name and
        commander, oldest first.
        """
        path, name = path.resolve(), file_name(path)
        place = _Place.of(path)
        key, gone = self._keys.get(place.digest), []
        is_where_it_began = place.digest not in self._places and f"{name}#{place.digest}" in stored
        if key is None and not is_where_it_began:
            gone = [one for one in map(_key_of, alike) if self._has_gone(one, path.name)]
        if gone:
            # Of `club/ann/deck.txt` and `club/bo/deck.txt`, each follows its own folder.
            key = max(reversed(gone), key=lambda one: _likeness(self._places[one], place))
            del self._keys[self._places[key].digest]
        elif key is None:
            key = place.digest
            # The file that began here has moved on, and has taken this id with it.
            while key in self._places:
                key = _digest(Path(key))
        self._places[key], self._keys[place.digest] = place, key
        return f"{name}#{key}", bool(gone)

    def save(self) -> None:
        write_whole(self._folder.to_write(self._path), msgspec.json.encode(self._places))

    def _has_gone(self, key: str, name: str) -> bool:
        """Return whether a file is certainly gone. A file taken for gone loses its deck."""
        if (place := self._places.get(key)) is None:
            return False
        if place not in self._is_gone:
            try:
                self._is_gone[place] = not self._exists(place, name)
            except OSError:
                self._is_gone[place] = False
        return self._is_gone[place]

    def _exists(self, place: _Place, name: str) -> bool:
        folders = [Path(place.root)]
        for step in place.trail:
            folders = [path for one in folders for mark, path in self._list(one) if mark == step]
        files = (folder / name for folder in folders)
        return any(_digest(file) == place.digest and file.is_file() for file in files)

    def _list(self, folder: Path) -> list[tuple[int, Path]]:
        """List a folder without its links. A recorded path has none, so a link means a move."""
        if folder not in self._subfolders:
            with os.scandir(folder) as entries:
                found = [Path(one.path) for one in entries if one.is_dir(follow_symlinks=False)]
            self._subfolders[folder] = [(_mark(path.name), path) for path in found]
        return self._subfolders[folder]


def _key_of(file_id: str) -> str:
    return file_id.rpartition("#")[2]


def _digest(path: Path) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:12]


def _mark(folder_name: str) -> int:
    return hashlib.sha256(os.fsencode(folder_name.casefold())).digest()[0]


def _likeness(old: _Place, new: _Place) -> int:
    """Count the folders that two paths share, going upwards from the file."""
    steps = zip(reversed(old.trail), reversed(new.trail), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], steps)))
