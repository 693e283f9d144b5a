"""A deck as Archidekt's API gives it."""

from typing import Any

import msgspec
from msgspec import Struct

from decklore.decks.formats.headings import zone_of
from decklore.decks.formats.listing import Entry, FormatError, Listing, Zone, parse_quantity

_TOKEN_LAYOUTS = frozenset({"token", "double_faced_token", "emblem"})


class _Category(Struct, rename="camel"):
    name: str
    is_premier: bool = False
    included_in_deck: bool = True


class _OracleCard(Struct):
    name: str
    layout: str | None = None


class _Printing(Struct, rename="camel"):
    oracle_card: _OracleCard


class _Row(Struct, rename="camel"):
    card: _Printing
    quantity: int
    categories: list[str] | None = None
    companion: bool | None = None
    deleted_at: str | None = None


class _Deck(Struct):
    cards: list[_Row]
    name: str | None = None
    categories: list[_Category] | None = None


def parse_archidekt(document: Any) -> Listing:
    """Read the decoded JSON of `/api/decks/ID/`."""
    try:
        deck = msgspec.convert(document, _Deck, strict=False)
    except msgspec.ValidationError as error:
        raise FormatError(f"not a whole Archidekt deck ({error}). Save it again.") from error
    zones = _category_zones(deck.categories or [])
    entries = [
        Entry(row.card.oracle_card.name, parse_quantity(row.quantity), _zone(row, zones))
        for row in deck.cards
        if not row.deleted_at
    ]
    return Listing(entries, deck.name or "")


def category_zone(name: str, *, premier: bool, included: bool) -> Zone:
    """Where a category puts its cards. Owners rename them, so the flags count as well."""
    named = zone_of(name)
    if named in ("companion", "sideboard") or name.lower() == "maybeboard":
        return named or "maybeboard"
    if not included:
        return "tokens" if named == "tokens" else "maybeboard"
    return "commander" if premier or name.lower() in ("commander", "commanders") else "main"


def _category_zones(categories: list[_Category]) -> dict[str, Zone]:
    renamed = not any(one.name == "Commander" for one in categories)
    return {
        one.name: category_zone(
            one.name, premier=one.is_premier and renamed, included=one.included_in_deck
        )
        for one in categories
    }


def _zone(row: _Row, zones: dict[str, Zone]) -> Zone:
    if row.card.oracle_card.layout in _TOKEN_LAYOUTS:
        return "tokens"
    if row.companion:
        return "companion"
    first, *others = [
        zones.get(name) or category_zone(name, premier=False, included=True)
        for name in row.categories or [""]
    ]
    return "commander" if first == "main" and "commander" in others else first
