"""Indexes the known combos by card, and finds those that a deck holds or nearly holds."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

import msgspec
from msgspec import Raw, Struct

from decklore.cards.card import Card
from decklore.cards.catalog import Catalog
from decklore.cards.search import card_filter
from decklore.decks.prerequisites import is_ruled_out, is_testable, needs_several_opponents
from decklore.decks.rules import Deck


class Template(Struct, frozen=True, array_like=True, gc=False):
    """A template is a place in a combo that any card of some kind can fill."""

    name: str | None
    query: str | None
    """This describes the kind of card in Scryfall's search syntax."""
    quantity: int = 1


class Combo(Struct, frozen=True, array_like=True, gc=False):
    id: str
    """This is the combo's id at Commander Spellbook."""
    cards: dict[int, int]
    """This maps each `card_id` to the number of copies needed."""
    commanders: tuple[int, ...] = ()
    """These cards of the combo must be in the command zone."""
    templates: tuple[Template, ...] = ()
    prerequisites: tuple[str, ...] = ()
    results: tuple[str, ...] = ()
    bracket: int | None = None
    """This is the lowest bracket that allows the combo, if Spellbook gives one."""
    commander_bracket: int | None = None
    """This is a higher bracket that applies if one of the combo's cards is the commander."""

    def __hash__(self) -> int:
        return hash(self.id)

    def rated_for(self, commanders: Iterable[Card]) -> "Combo":
        """Return the combo with the `bracket` that it has in a deck with these commanders."""
        if self.commander_bracket and any(card.card_id in self.cards for card in commanders):
            return msgspec.structs.replace(self, bracket=self.commander_bracket)
        return self

    def is_barred(self, bracket: int | None) -> bool:
        return bracket is not None and (self.bracket or 1) > bracket


_Entry = tuple[int, list[int]]
_decode_combo = msgspec.msgpack.Decoder(Combo).decode
_decode_entries = msgspec.msgpack.Decoder(list[_Entry]).decode


@lru_cache(maxsize=1024)
def _entries(content: bytes) -> list[tuple[int, frozenset[int]]]:
    return msgspec.msgpack.decode(content, type=list[tuple[int, frozenset[int]]])


class ComboIndex(Struct, frozen=True):
    """Holds all known combos. Each stays encoded until needed, as a deck is near only a few."""

    combos: list[Raw]
    """Each `Combo` is encoded as MessagePack, and the smallest come first."""
    by_card: dict[int, Raw]
    """This maps a `card_id` to the position and cards of some of the combos that need it.

    A combo is listed under its two rarest cards. A deck that lacks at most one card of a combo has
    one of those two.
    """
    format: str = "commander"
    """This is the format whose decks are asked about. Some combos need several opponents."""

    @classmethod
    def of(cls, combos: Iterable[Combo]) -> "ComboIndex":
        ordered = sorted(combos, key=lambda combo: (len(combo.cards), combo.id))
        uses = Counter(card_id for combo in ordered for card_id in combo.cards)
        entries: dict[int, list[_Entry]] = defaultdict(list)
        for position, combo in enumerate(ordered):
            card_ids = sorted(combo.cards, key=uses.__getitem__)
            for card_id in card_ids[:2]:
                entries[card_id].append((position, card_ids))
        by_card = {key: Raw(msgspec.msgpack.encode(entries[key])) for key in sorted(entries)}
        return cls([Raw(msgspec.msgpack.encode(combo)) for combo in ordered], by_card)

    def in_format(self, format: str) -> "ComboIndex":
        return msgspec.structs.replace(self, format=format)

    def __bool__(self) -> bool:
        return bool(self.combos)

    def __iter__(self) -> Iterator[Combo]:
        return map(_decode_combo, self.combos)

    def among(self, card_ids: Collection[int], commanders: Collection[Card] = ()) -> list[Combo]:
        """Return the combos of only these cards, smallest first, and rated for `commanders`."""
        return self._lacking(set(card_ids), 0, commanders)

    def held(self, deck: Deck) -> list[Combo]:
        """Return the combos that a deck has every card of and can run."""
        named = self.among([card.card_id for card in deck.with_companion], deck.commanders)
        return [combo for combo in named if not obstacle(combo, deck, self.format)]

    def one_away(self, deck: Deck, catalog: Catalog) -> list[tuple[Card, Combo]]:
        """Return each combo that one more card would let a deck run, with that card.

        The card may be of any colour or legality. A combo of one card is near no deck in
        particular, and is left out.
        """
        card_ids = {card.card_id for card in deck.with_companion}
        found = []
        for combo in self._lacking(card_ids, 1, deck.commanders):
            [missing] = combo.cards.keys() - card_ids
            card = catalog.cards[missing]
            if not obstacle(combo, replace(deck, cards={**deck.cards, card: 1}), self.format):
                found.append((card, combo))
        return found

    def other_halves(self, card_id: int) -> list[int]:
        """Return the cards that make a combo of two with a card."""
        entries = _decode_entries(self.by_card[card_id]) if card_id in self.by_card else []
        return sorted(
            {one for _, needed in entries if len(needed) == 2 for one in needed} - {card_id}
        )

    def _lacking(
        self, card_ids: set[int], missing: int, commanders: Collection[Card]
    ) -> list[Combo]:
        positions = {
            position
            for card_id in card_ids & self.by_card.keys()
            for position, needed in _entries(bytes(self.by_card[card_id]))
            if (len(needed - card_ids) == 1 if missing else needed <= card_ids)
        }
        found = (_decode_combo(self.combos[position]) for position in sorted(positions))
        return [combo.rated_for(commanders) for combo in found]


def may_have_obstacle(combo: Combo) -> bool:
    """Return whether a combo needs more of a deck than one copy of each of its cards."""
    is_picky = combo.commanders or combo.templates or max(combo.cards.values()) > 1
    return bool(is_picky) or any(map(is_testable, combo.prerequisites))


def obstacle(combo: Combo, deck: Deck, format: str = "commander") -> str | None:
    """Return why a deck with a combo's cards cannot be shown to run it, or None if it can."""
    pieces = [card for card in deck.with_companion if card.card_id in combo.cards]
    for card in pieces:
        if card.card_id in combo.commanders and card not in deck.commanders:
            return f"{card.name} must be the commander."
        if deck.cards.get(card, 1) < combo.cards[card.card_id]:
            return f"It needs {combo.cards[card.card_id]} copies of {card.name}."
    for template in combo.templates:
        fits = card_filter(template.query) if template.query else None
        if fits is None:
            return f"It also needs {template.name or 'a card of some kind'}: check that yourself."
        spare = (copies for card, copies in deck.cards.items() if card not in pieces and fits(card))
        if sum(spare) < template.quantity:
            return f"It also needs {template.name or template.query}, which the deck lacks."
    for prerequisite in combo.prerequisites:
        if format == "duel" and needs_several_opponents(prerequisite):
            return f"A duel has one opponent, which rules out a prerequisite: {prerequisite}"
        if is_ruled_out(prerequisite, deck, pieces):
            return f"The list rules out a prerequisite: {prerequisite}"
    return None
