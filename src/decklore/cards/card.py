"""Defines `Card`, the record of all the facts that are kept about one card."""

import re
from datetime import date

from msgspec import Struct

from decklore.colours import COLOURS

DECK_SIZE = 100
"""A deck has this many cards, its commanders included."""

ROLES = ("land", "ramp", "draw", "removal", "wipe")
OTHER_ROLES = ("tutor", "counterspell", "protection", "recursion")
"""These are counted too, but a sound deck may lack them, so advice does not aim at their norms."""


class Card(Struct, frozen=True, array_like=True, gc=False):
    """One row of the `cards` table. A fact that differs by face is the front's, unless noted.

    Published databases hold these by position: add a field last, and with a default.
    """

    card_id: int
    name: str
    identity: str
    mana_value: float
    mana_cost: str
    type_line: str
    """This holds the type line of every face, joined by ` // `."""
    rules_text: str
    """This holds the printed text of every face, joined by a line that holds `//`."""
    released: date | None
    layout: str
    supertypes: tuple[str, ...]
    types: tuple[str, ...]
    subtypes: tuple[str, ...]
    keywords: tuple[str, ...]
    power: str | None
    toughness: str | None
    produces: str
    """These letters of `WUBRGC` are the mana that the card makes or, if it is a land, fetches."""
    commander_legality: str
    """This is `legal`, `banned` or `not_legal`."""
    duel_legality: str
    """This takes the same values, or `restricted` for a card that is legal except as a commander.
    """
    can_lead: bool
    is_game_changer: bool
    oracle_id: str | None
    back_cost: str = ""
    """This is the mana cost of an adventure or of a modal card's back, which can be cast from hand.
    """
    roles: tuple[str, ...] = ()
    """These are the roles that users see. They may come from tags, so models use `card_roles`."""
    price_usd: float | None = None
    price_eur: float | None = None
    scryfall_id: str | None = None
    """This identifies one printing on Scryfall, and is used to show the card's picture."""
    mtgo_id: str | None = None
    """This is Magic Online's catalogue number for one printing, which a `.dek` file needs."""
    other_roles: tuple[str, ...] = ()
    """These are the card's `OTHER_ROLES`. A land has none."""

    def __hash__(self) -> int:
        return self.card_id

    @property
    def is_land(self) -> bool:
        return "Land" in self.types

    @property
    def is_basic(self) -> bool:
        return "Basic" in self.supertypes

    @property
    def is_permanent(self) -> bool:
        return "Instant" not in self.types and "Sorcery" not in self.types

    @property
    def colours(self) -> str:
        """Return the colours of the card's mana cost, as letters of `WUBRG`."""
        devoid = "Devoid" in self.keywords
        return "".join(colour for colour in COLOURS if colour in self.mana_cost and not devoid)

    @property
    def front_name(self) -> str:
        return self.name.partition(" // ")[0]

    def legality(self, format: str) -> str:
        return self.duel_legality if format == "duel" else self.commander_legality

    def is_banned(self, format: str) -> bool:
        """Return whether the card is banned in a format, or has never been legal in it."""
        return self.legality(format) in ("banned", "not_legal")


def fixed_part(printed: str | None) -> int | None:
    """Convert a printed power or toughness to a number, counting `*` as 0."""
    if printed is None:
        return None
    return int(fixed[0]) if (fixed := re.match(r"-?[0-9]+", printed)) else 0
