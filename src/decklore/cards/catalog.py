"""The card list, looked up by names as people and sites spell them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import overload

from msgspec import Raw, Struct, field, msgpack
from msgspec.structs import replace

from decklore.cards.card import Card
from decklore.cards.names import (
    has_words,
    index_names,
    name_key,
    unambiguous,
    unescaped,
    with_aliases,
)
from decklore.errors import InputError

_REBALANCED = re.compile(r"(?:^|(?<=/)|(?<=/ ))\s*A-", re.IGNORECASE)
_BETWEEN_FACES = re.compile(r"\s*(?://?|&&)\s*")
_BETWEEN_PARTNERS = re.compile(r"\s*(?://?|&&?|\+|\||;)\s*")
_PAIRING = re.compile(r"Partner|Friends forever|Background|Doctor|Companion")
_LONGEST_NAME = 400
_NEAR_MISS_SCORE, _TYPO_SCORE = 80, 90
_MOST_LISTED = 60

Ranking = Callable[[list[str], bool], list[str]]
"""A function that sorts card names, most played first. Its flag asks for play as a commander."""


_decode_card = msgpack.Decoder(Card).decode


class _Cards(Sequence[Card]):
    """Cards that are each decoded when first used, since a question needs few of them."""

    def __init__(self, encoded: Sequence[Raw]) -> None:
        self._encoded = encoded
        self._cards: list[Card | None] = [None] * len(encoded)

    def __len__(self) -> int:
        return len(self._cards)

    @overload
    def __getitem__(self, card_id: int) -> Card: ...

    @overload
    def __getitem__(self, card_id: slice) -> list[Card]: ...

    def __getitem__(self, card_id: int | slice) -> Card | list[Card]:
        if isinstance(card_id, slice):
            return [self[each] for each in range(len(self))[card_id]]
        if (card := self._cards[card_id]) is None:
            card = self._cards[card_id] = _decode_card(self._encoded[card_id])
        return card

    def __iter__(self) -> Iterator[Card]:
        return map(self.__getitem__, range(len(self)))


class Catalog(Struct, frozen=True, dict=True):
    encoded_cards: Sequence[Raw] = field(name="cards")
    """Each `Card` as MessagePack."""
    index: Mapping[str, int]
    """The `card_id` for the `name_key` of each English name and alias."""
    translations: Mapping[str, int] = {}
    """The same for foreign names, which are consulted only when `index` lacks a name."""
    ranking: Ranking | None = None

    @cached_property
    def cards(self) -> Sequence[Card]:
        """The cards, each at the position of its `card_id`."""
        return _Cards(self.encoded_cards)

    def with_cards(self, cards: Iterable[Card]) -> "Catalog":
        """Return the catalog with other facts for the same cards, such as new prices."""
        return replace(self, encoded_cards=_encoded(cards))

    @classmethod
    def of(
        cls,
        cards: Sequence[Card],
        aliases: Mapping[str, str] | None = None,
        *,
        printed_names: Iterable[tuple[str, str]] = (),
        translations: Iterable[tuple[str, str]] = (),
    ) -> "Catalog":
        """Index some cards by their own names, then by the other names in the order given.

        Each of these leads to a card's name. One whose card is not here waits for a newer list.
        """
        plain = cls(_encoded(cards), index_names(cards))
        find = cache(plain.find)

        def with_ids(names: Iterable[tuple[str, str]]) -> list[tuple[str, int]]:
            return [(other, card.card_id) for other, name in names if (card := find(name))]

        index = with_aliases(plain.index, dict(with_ids((aliases or {}).items())))
        printed, foreign = (unambiguous(with_ids(names)) for names in (printed_names, translations))
        return cls(plain.encoded_cards, printed | index, foreign)

    def find(self, name: str) -> Card | None:
        """Return the card that a name stands for, or None. For a near miss, see `suggest`."""
        if len(name) > _LONGEST_NAME:
            return None
        name = unescaped(name)
        if card := self._lookup(name) or self._lookup(_REBALANCED.sub("", name)):
            return card
        # Reversible printings repeat a name, and reskins rename each face on its own.
        parts = _BETWEEN_FACES.split(name)
        match [self._lookup(part) for part in parts]:
            case [None, Card() as card] if _follows_a_flavour_name(card, *parts):
                return card
            case [first, *others] if all(other is first for other in others):
                return first
        return None

    def find_commanders(self, name: str) -> list[Card]:
        """Return the one card, or the two partners joined in one string, that a name stands for."""
        if card := self.find(name):
            return [card]
        name = unescaped(name)
        for joint in _BETWEEN_PARTNERS.finditer(name[:_LONGEST_NAME]):
            first, second = self.find(name[: joint.start()]), self.find(name[joint.end() :])
            if first and second:
                return [first, second]
        return []

    def require(self, name: str) -> Card:
        if card := self.find(name):
            return card
        raise InputError(f"no card is named {name!r}. {_advice(self.matches(name))}")

    def require_commanders(self, name: str) -> list[Card]:
        found = self.find_commanders(name)
        # "Urza" and "Karn" are Vanguard cards, which nobody means by a commander's name.
        if any(card.can_lead or card.commander_legality != "not_legal" for card in found):
            return found
        meant = self.matches(name, leading=True)
        if found and meant in ([], [found[0].name]):
            return found
        raise InputError(
            f"no {'commander' if found else 'card'} is named {name!r}. {_advice(meant)}"
        )

    def matches(self, name: str, *, leading: bool = False) -> list[str]:
        """List what an unknown name may mean: the names that hold its words, or else a near miss.

        The most played come first. With `leading`, only commanders are listed, if any is one.
        """
        found = dict.fromkeys([*self._near(name, _TYPO_SCORE), *self._with_words(name)])
        cards = list(found) or self._near(name, _NEAR_MISS_SCORE)
        if leading:
            cards = [card for card in cards if card.can_lead] or cards
        cards.sort(key=lambda card: (not _is_titled(card, name), card.is_banned("commander")))
        names = [card.name for card in cards]
        return self.ranking(names, leading) if self.ranking and names[1:] else names

    def suggest(self, name: str) -> str | None:
        """Return the name of the card closest to an unknown name, or None if none is close."""
        titled = (card for card in self._with_words(name) if _is_titled(card, name))
        cards = (
            self._near(name, _TYPO_SCORE)
            or sorted(titled, key=lambda card: card.is_banned("commander"))
            or self._near(name, _NEAR_MISS_SCORE)
        )
        return cards[0].name if cards else None

    def _near(self, name: str, score: int) -> list[Card]:
        from rapidfuzz import fuzz, process

        key, keys = name_key(name[:_LONGEST_NAME]), iter(self.index)
        nearest = process.extractOne(key, keys, scorer=fuzz.ratio, score_cutoff=score)
        return [self.cards[self.index[nearest[0]]]] if nearest else []

    def _with_words(self, name: str) -> list[Card]:
        if not (key := name_key(name)):
            return []
        card_ids = sorted({self.index[other] for other in self.index if key in other})
        cards = map(self.cards.__getitem__, card_ids)
        return [card for card in cards if has_words(card.name, key)]

    def _lookup(self, name: str) -> Card | None:
        card_id = self.index.get(name)
        if card_id is None:
            key = name_key(name)
            card_id = self.index[key] if key in self.index else self.translations.get(key)
        return None if card_id is None else self.cards[card_id]


def _encoded(cards: Iterable[Card]) -> list[Raw]:
    return [Raw(msgpack.encode(card)) for card in cards]


def did_you_mean(names: Sequence[str]) -> str:
    """Return a sentence that suggests these names, or an empty string if there are none."""
    if len(names) < 2:
        return f"Did you mean {names[0]}?" if names else ""
    more = [f"and {len(names) - _MOST_LISTED:,} more"] if names[_MOST_LISTED:] else []
    return f"Did you mean one of these? {'; '.join([*names[:_MOST_LISTED], *more])}."


def _advice(meant: Sequence[str]) -> str:
    if len(meant) == 1:
        return f"Did you mean {meant[0]!r}?"
    return did_you_mean(meant) or "Check its spelling."


def _is_titled(card: Card, name: str) -> bool:
    """Return whether `name` is the card's name up to its comma, as people often shorten it."""
    return name_key(card.name.partition(",")[0]) == name_key(name)


def _follows_a_flavour_name(card: Card, unknown: str, known: str) -> bool:
    """Return whether `unknown // known` can only be a reskin's name followed by its card's name.

    Otherwise it may be a misspelt partner, or a new card whose second face is an old spell.
    """
    is_whole_name = name_key(known) == name_key(card.name)
    may_be_paired = _PAIRING.search(f"{card.type_line}\n{card.rules_text}")
    return bool(name_key(unknown)) and is_whole_name and card.is_permanent and not may_be_paired
