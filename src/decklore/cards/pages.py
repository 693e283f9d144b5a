"""A catalog cut into pages of MessagePack, so that a question unpacks only the cards it needs."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

from msgspec import Raw, Struct, msgpack

from decklore.cards.card import Card
from decklore.cards.catalog import Catalog, Ranking

# With more, a deck pays for more queries. With fewer, one card pays for more of the others.
_PAGES = 16

Read = Callable[[int], bytes | memoryview]
"""Gives the content of a page."""


class _Page(Struct):
    cards: list[Raw]
    """Those whose `card_id`, divided by the number of pages, leaves this page's number."""
    index: dict[str, int]


def pack_catalog(catalog: Catalog) -> list[bytes]:
    """The last page holds the translations."""
    pages = [_Page([], {}) for _ in range(_PAGES)]
    for card in catalog.cards:
        pages[card.card_id % _PAGES].cards.append(Raw(msgpack.encode(card)))
    for key, card_id in catalog.index.items():
        pages[_page_of(key)].index[key] = card_id
    return [msgpack.encode(page, order="sorted") for page in (*pages, dict(catalog.translations))]


def lazy_catalog(read: Read, ranking: Ranking | None = None) -> Catalog:
    page = cache(lambda number: msgpack.decode(read(number), type=_Page))
    translations = cache(lambda _: msgpack.decode(read(_PAGES), type=dict[str, int]))
    index = _Names(lambda number: page(number).index, _PAGES)
    return Catalog(_Cards(page), index, _Names(translations, 1), ranking)


def whole_catalog(read: Read) -> Catalog:
    """Plain lists and dictionaries, which are quicker to go through and can be sent to a worker."""
    lazy = lazy_catalog(read)
    return Catalog(list(lazy.cards), dict(lazy.index), dict(lazy.translations))


def _page_of(key: str) -> int:
    """By the first letter, so that a name is on the page of its key."""
    return sum(key[:1].lower().encode(errors="replace")) % _PAGES


class _Cards(Sequence[Card]):
    def __init__(self, page: Callable[[int], _Page]) -> None:
        self._page, self._decode = page, msgpack.Decoder(Card).decode
        self._cards: dict[int, Card] = {}

    def __len__(self) -> int:
        return sum(len(self._page(number).cards) for number in range(_PAGES))

    def __getitem__(self, card_id: Any) -> Any:
        if card_id not in self._cards:
            place, number = divmod(int(card_id) + len(self) if card_id < 0 else card_id, _PAGES)
            self._cards[card_id] = self._decode(self._page(int(number)).cards[place])
        return self._cards[card_id]


class _Names(Mapping[str, int]):
    def __init__(self, page: Callable[[int], dict[str, int]], pages: int) -> None:
        self._page, self._pages = page, pages

    def __len__(self) -> int:
        return sum(len(self._page(number)) for number in range(self._pages))

    def __getitem__(self, key: str) -> int:
        return self._page(_page_of(key) % self._pages)[key]

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(map(self._page, range(self._pages)))
