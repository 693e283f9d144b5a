"""Reads a deck from Archidekt's API, and the categories that its exported files also carry."""

from typing import Any

import msgspec
from msgspec import Struct

from decklore.decks.files.formats.headings import zone_of
from decklore.decks.files.formats.tokens import is_token_kind
from decklore.decks.files.listing import Entry, FormatError, Listing, Zone, parse_quantity
from decklore.decks.record import Format

_FORMATS: dict[int | None, Format] = {3: "commander", 12: "duel"}


class _Category(Struct, rename="camel"):
    name: str
    is_premier: bool = False
    included_in_deck: bool = True


class _OracleCard(Struct):
    name: str
    layout: str | None = None


class _Printing(Struct, rename="camel"):
    oracle_card: _OracleCard


class _DeckRow(Struct, rename="camel"):
    card: _Printing
    quantity: int
    categories: list[str] | None = None
    companion: bool | None = None
    deleted_at: str | None = None


class _ApiDeck(Struct, rename="camel"):
    cards: list[_DeckRow]
    name: str | None = None
    categories: list[_Category] | None = None
    deck_format: int | None = None


def parse_archidekt(document: Any) -> Listing:
    """Read the decoded JSON of `/api/decks/ID/`."""
    try:
        deck = msgspec.convert(document, _ApiDeck, strict=False)
    except msgspec.ValidationError as error:
        raise FormatError(f"not a whole Archidekt deck ({error}). Save it again.") from error
    zones = _category_zones(deck.categories or [])
    entries = [
        Entry(row.card.oracle_card.name, parse_quantity(row.quantity), _zone(row, zones))
        for row in deck.cards
        if not row.deleted_at
    ]
    return Listing(entries, deck.name or "", format=_FORMATS.get(deck.deck_format))


def _category_zone(name: str, *, premier: bool, included: bool) -> Zone:
    """Return the zone of a category's cards. Owners rename categories, so the flags count too."""
    named = zone_of(name)
    if named in ("companion", "sideboard") or name.lower() == "maybeboard":
        return named or "maybeboard"
    if not included:
        return "tokens" if named == "tokens" else "maybeboard"
    return "commander" if premier or name.lower() in ("commander", "commanders") else "main"


def _category_zones(categories: list[_Category]) -> dict[str, Zone]:
    renamed = not any(one.name == "Commander" for one in categories)
    return {
        one.name: _category_zone(
            one.name, premier=one.is_premier and renamed, included=one.included_in_deck
        )
        for one in categories
    }


def _zone(row: _DeckRow, zones: dict[str, Zone]) -> Zone:
    if is_token_kind(row.card.oracle_card.layout or ""):
        return "tokens"
    if row.companion:
        return "companion"
    return _deciding_zone(
        [
            zones.get(name) or _category_zone(name, premier=False, included=True)
            for name in row.categories or [""]
        ]
    )


def zone_of_categories(text: str) -> Zone | None:
    """Return the zone for categories such as `Ramp,Maybeboard{noDeck}`, or None for the deck."""
    zones = [
        _category_zone(
            category.partition("{")[0].strip(),
            premier="{top}" in category and position == 0,
            included="{noDeck}" not in category,
        )
        for position, category in enumerate(text.split(","))
    ]
    return None if (zone := _deciding_zone(zones)) == "main" else zone


def _deciding_zone(zones: list[Zone]) -> Zone:
    """Return the zone of a card's first category, unless a later one makes it the commander."""
    return "commander" if zones[0] == "main" and "commander" in zones else zones[0]
