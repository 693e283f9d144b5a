"""The data folder's cache of values that take a while to make: `cache/NAME/KEY`.

A file is a checksum followed by a value as `codec` encodes it. A file that is damaged, cut short or
still being written fails its checksum and counts as absent, so files are written in place. A folder
that cannot be written to still answers, only more slowly.
"""

import hashlib
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from decklore.codec import decode, encode
from decklore.resources import code_fingerprint
from decklore.store.folder import DataFolder

_CHECKSUM_BYTES = 4

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Cache:
    """The cached values of one kind, such as the results of the build's steps."""

    folder: DataFolder
    name: str

    def read(self, key: str) -> memoryview | None:
        """Return the content stored under a key, or None if it is absent or damaged."""
        with suppress(OSError):
            stored = self.folder.to_read(self.folder.cache / self.name / key).read_bytes()
            content = memoryview(stored)[_CHECKSUM_BYTES:]
            if stored[:_CHECKSUM_BYTES] == _checksum(key, content):
                return content
        return None

    def write(self, key: str, content: bytes) -> None:
        path = self.folder.to_write(self.folder.cache / self.name / key)
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                file.write(_checksum(key, content))
                file.write(content)

    def replace(self, key: str, content: bytes) -> None:
        """Store content under a key, and delete all other values of this kind."""
        self.delete(self.stored_keys())
        self.write(key, content)

    def stored_keys(self) -> set[str]:
        return {path.name for path in self.folder.to_write(self.folder.cache / self.name).glob("*")}

    def delete(self, keys: Iterable[str]) -> None:
        for key in keys:
            with suppress(OSError):
                self.folder.to_write(self.folder.cache / self.name / key).unlink()


def cache_key(inputs: object) -> str:
    """Hash what a value is made from together with the code, so an upgrade reads nothing stale."""
    return hashlib.sha256(encode([code_fingerprint(), inputs])).hexdigest()[:32]


def cached(
    folder: DataFolder, name: str, inputs: object, type: type[_Value], make: Callable[[], _Value]
) -> _Value:
    """Return what `make` gave for these inputs, calling it if need be. One value a name is kept."""
    cache, key = Cache(folder, name), cache_key(inputs)
    if content := cache.read(key):
        return decode(content, type)
    value = make()
    cache.replace(key, encode(value))
    return value


def _checksum(key: str, content: bytes | memoryview) -> bytes:
    return zlib.crc32(content, zlib.crc32(key.encode())).to_bytes(_CHECKSUM_BYTES)
