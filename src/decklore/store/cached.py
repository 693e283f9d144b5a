"""Values that take seconds to make, kept in the data folder's cache."""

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
        return msgspec.msgpack.decode(path.read_bytes(), type=shape)
    value = make()
    # A folder that cannot be written to still answers, only more slowly.
    with suppress(OSError, DeckloreError):
        for stale in folder.cache.glob(f"{name}.*"):
            stale.unlink()
        write_whole(path, msgspec.msgpack.encode(value))
    return value
