"""What one report leaves in the data folder's cache for the next."""

from collections.abc import Callable
from typing import TypeVar

from decklore.codec import decode, encode
from decklore.store.cache import Cache, cache_key
from decklore.store.folder import DataFolder

_Value = TypeVar("_Value")


class ReportCache:
    """Values by their inputs. Without a data folder, as for a copied database, nothing is kept."""

    def __init__(self, folder: DataFolder | None = None) -> None:
        self._cache = Cache(folder, "report") if folder and not folder.is_database_file else None
        self._used_keys: set[str] = set()

    def read(self, inputs: object, type: type[_Value]) -> _Value | None:
        content = self._cache and self._cache.read(self._key(inputs))
        return decode(content, type) if content else None

    def write(self, inputs: object, value: object) -> None:
        if self._cache:
            self._cache.write(self._key(inputs), encode(value))

    def value(self, inputs: object, type: type[_Value], make: Callable[[], _Value]) -> _Value:
        """Return what `make` gave for these inputs, calling it if need be."""
        value = self.read(inputs, type)
        if value is None:
            self.write(inputs, value := make())
        return value

    def delete_unused(self) -> None:
        if self._cache:
            self._cache.delete(self._cache.stored_keys() - self._used_keys)

    def _key(self, inputs: object) -> str:
        self._used_keys.add(key := cache_key(inputs))
        return key
