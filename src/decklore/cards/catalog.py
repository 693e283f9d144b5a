"""The card list, looked up by names as people and sites spell them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property

import msgspec
from msgspec import Struct

from decklore.cards.card import Card
from decklore.cards.names import index_names, name_key, unambiguous, unescaped, with_aliases
from decklore.errors import InputError

_REBALANCED = re.compile(r"(?:^|(?<=/)|(?<=/ ))\s*A-", re.IGNORECASE)
_BETWEEN_FACES = re.compile(r"\s*(?://?|&&)\s*")
_BETWEEN_PARTNERS = re.compile(r"\s*(?://?|&&?|\+|\||;)\s*")
_PAIRING = re.compile(r"Partner|Friends forever|Background|Doctor|Companion")
_LONGEST_NAME = 400
_NEAR_MISS_SCORE = 80


class Catalog(Struct, frozen=True, dict=True):
    cards: list[Card]
    """Each card at the position of its `card_id`."""
    index: dict[str, int]
    packed_translations: bytes = b""
    """Foreign names outnumber all others, so they are unpacked only when a name is not found."""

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
        plain = cls(list(cards), index_names(cards))
        find = cache(plain.find)

        def with_ids(names: Iterable[tuple[str, str]]) -> list[tuple[str, int]]:
            return [(other, card.card_id) for other, name in names if (card := find(name))]

        index = with_aliases(plain.index, dict(with_ids((aliases or {}).items())))
        foreign = unambiguous(with_ids(translations))
        packed = msgspec.msgpack.encode(foreign, order="sorted") if foreign else b""
        return cls(plain.cards, unambiguous(with_ids(printed_names)) | index, packed)

    @cached_property
    def _translations(self) -> dict[str, int]:
        packed = self.packed_translations
        return msgspec.msgpack.decode(packed, type=dict[str, int]) if packed else {}

    def find(self, name: str) -> Card | None:
        """The card that a name stands for. A near miss is not a match: see `suggest`."""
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
        """The one card, or the two partners joined in one string, that a name stands for."""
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
        suggestion = self.suggest(name)
        advice = f"Did you mean {suggestion!r}?" if suggestion else "Check its spelling."
        raise InputError(f"no card is named {name!r}. {advice}")

    def suggest(self, name: str) -> str | None:
        """The name of the card closest to a name that matched none, if any is close."""
        from rapidfuzz import fuzz, process

        key = name_key(name[:_LONGEST_NAME])
        nearest = process.extractOne(
            key, self.index.keys(), scorer=fuzz.ratio, score_cutoff=_NEAR_MISS_SCORE
        )
        if nearest and nearest[1] >= 90:
            return self.cards[self.index[nearest[0]]].name
        # People shorten "Krenko, Mob Boss" to "Krenko".
        start = f"{name.strip().casefold()},"
        if titled := [card for card in self.cards if card.name.casefold().startswith(start)]:
            return min(titled, key=lambda card: card.commander_legality != "legal").name
        return self.cards[self.index[nearest[0]]].name if nearest else None

    def _lookup(self, name: str) -> Card | None:
        card_id = self.index.get(name)
        if card_id is None:
            key = name_key(name)
            card_id = self.index[key] if key in self.index else self._translations.get(key)
        return None if card_id is None else self.cards[card_id]


def _follows_a_flavour_name(card: Card, unknown: str, known: str) -> bool:
    """Whether `unknown // known` can only be a reskin, which sites write with its card's name.

    Otherwise it may be a misspelt partner, or a new card whose second face is an old spell.
    """
    is_whole_name = name_key(known) == name_key(card.name)
    may_be_paired = _PAIRING.search(f"{card.type_line}\n{card.rules_text}")
    return bool(name_key(unknown)) and is_whole_name and card.is_permanent and not may_be_paired
