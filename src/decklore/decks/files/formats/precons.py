"""Reads MTGJSON's deck files as records of preconstructed decks."""

from datetime import date

import msgspec
from msgspec import Struct

from decklore.decks.files.listing import Entry, raw_names
from decklore.decks.record import PRECON_SOURCE, Quantity, RawDeck
from decklore.errors import InputError
from decklore.files import as_utf8


class _ProductCard(Struct):
    name: str
    count: Quantity


class _Product(Struct, rename="camel"):
    code: str
    name: str
    main_board: list[_ProductCard]
    commander: list[_ProductCard] = []
    release_date: date | None = None


class _ProductFile(Struct):
    data: _Product


def parse_precon(content: bytes, label: str) -> RawDeck:
    """Read the product in an MTGJSON deck file. A product for another format has no commanders."""
    try:
        product = msgspec.json.decode(as_utf8(content), type=_ProductFile, strict=False).data
        names = raw_names(Entry(copies.name, copies.count) for copies in product.main_board)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise InputError(
            f"{label}: not a whole MTGJSON deck file ({error}). Download it again."
        ) from error
    return RawDeck(
        source=PRECON_SOURCE,
        source_id=f"{product.code}/{product.name}",
        format="commander",
        commanders=[copies.name for copies in product.commander],
        cards=names.cards,
        updated=product.release_date,
    )
