"""Long lists kept as compressed pages of MessagePack, so that a question unpacks only its share."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import Any, TypeVar

from msgspec import Raw, Struct, msgpack

from decklore.cards.card import Card
from decklore.cards.catalog import Catalog, Ranking

# Longer pages make the whole smaller to load, and each item slower to reach.
_ITEMS_A_PAGE = 32
_NAMES_A_BUCKET = 2

_Item = TypeVar("_Item")
_split = msgpack.Decoder(list[Raw]).decode

Packed = list[bytes]
Read = Callable[[int], bytes | memoryview]
"""Gives a part of a packed catalog, by its number."""


def pack(items: Sequence[object]) -> Packed:
    runs = (items[start : start + _ITEMS_A_PAGE] for start in range(0, len(items), _ITEMS_A_PAGE))
    return [zlib.compress(msgpack.encode(run)) for run in runs]


class Unpacked(Sequence[_Item]):
    """What `pack` was given, each item decoded when it is first asked for."""

    def __init__(self, pages: Packed, shape: type[_Item]) -> None:
        self._decode = msgpack.Decoder(shape).decode
        self._page = cache(lambda number: _split(zlib.decompress(pages[number])))
        self._length = (len(pages) - 1) * _ITEMS_A_PAGE + len(self._page(-1)) if pages else 0
        self._items: dict[int, _Item] = {}

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, position: Any) -> Any:
        if position not in self._items:
            number, place = divmod(range(self._length)[position], _ITEMS_A_PAGE)
            self._items[position] = self._decode(self._page(number)[place])
        return self._items[position]


class _Packed(Struct):
    cards: Packed
    index: Packed


def pack_catalog(catalog: Catalog) -> list[bytes]:
    """The cards with their names, and then the translations, which few questions need."""
    packed = _Packed(pack(catalog.cards), _pack_names(catalog.index))
    return [msgpack.encode(packed), msgpack.encode(_pack_names(catalog.translations))]


def lazy_catalog(read: Read, ranking: Ranking | None = None) -> Catalog:
    packed = msgpack.decode(read(0), type=_Packed)
    translations = _Names(lambda: msgpack.decode(read(1), type=Packed))
    return Catalog(
        Unpacked(packed.cards, Card), _Names(lambda: packed.index), translations, ranking
    )


def whole_catalog(read: Read) -> Catalog:
    """Plain lists and dictionaries, which are quicker to go through and can be sent to a worker."""
    lazy = lazy_catalog(read)
    return Catalog(list(lazy.cards), dict(lazy.index), dict(lazy.translations))


def _pack_names(names: Mapping[str, int]) -> Packed:
    buckets: list[dict[str, int]] = [{} for _ in range(1 + len(names) // _NAMES_A_BUCKET)]
    for key, card_id in sorted(names.items()):
        buckets[_hash(key) % len(buckets)][key] = card_id
    return pack(buckets)


def _hash(key: str) -> int:
    return zlib.crc32(key.encode(errors="replace"))


class _Names(Mapping[str, int]):
    """A hash table whose buckets are packed."""

    def __init__(self, load: Callable[[], Packed]) -> None:
        self._load = load

    @cached_property
    def _buckets(self) -> Unpacked[dict[str, int]]:
        return Unpacked(self._load(), dict[str, int])

    def __len__(self) -> int:
        return sum(map(len, self._buckets))

    def __getitem__(self, key: str) -> int:
        card_id: int = self._buckets[_hash(key) % len(self._buckets)][key]
        return card_id

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self._buckets)
