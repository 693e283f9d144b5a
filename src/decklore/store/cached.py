"""Values that take seconds to make, kept in the data folder's cache."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import msgspec

from decklore.errors import DeckloreError
from decklore.files import write_whole
from decklore.store.folder import DataFolder

_Value = TypeVar("_Value")


def cached(
    folder: DataFolder, name: str, key: str, shape: type[_Value], make: Callable[[], _Value]
) -> _Value:
    """What `make` gave for this key. Only a name's latest value is kept."""
    path = folder.cache / f"{name}.{key}"
    with suppress(OSError, ValueError, msgspec.DecodeError):
        # Parts of a value stay packed until they are used, so decoding would not find damage.
        stored = folder.to_read(path).read_bytes()
        checksum, content = msgspec.msgpack.decode(stored, type=tuple[int, msgspec.Raw])
        if checksum == zlib.crc32(content):
            return msgspec.msgpack.decode(content, type=shape)
    value = make()
    # A folder that cannot be written to still answers, only more slowly.
    with suppress(OSError, DeckloreError):
        for stale in folder.to_write(folder.cache).glob(f"{name}.*"):
            stale.unlink()
        content = msgspec.Raw(msgspec.msgpack.encode(value))
        write_whole(folder.to_write(path), msgspec.msgpack.encode((zlib.crc32(content), content)))
    return value
