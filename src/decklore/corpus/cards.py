"""What the corpus knows of a card."""

from collections.abc import Callable
from datetime import date
from functools import cache

from msgspec import Struct

from decklore.resources import query
from decklore.store.database import Database

LEAST_DECKS = 5
"""A row that rests on fewer decks is listed after every row that rests on more."""


class Leader(Struct):
    commander: str
    decks: int
    eligible_decks: int
    inclusion: float


class Partner(Struct):
    card: str
    score: float
    together: int
    relation: str
    is_banned: bool


class Substitute(Struct):
    card: str
    score: float
    quality: float | None


class Quarter(Struct):
    quarter: date
    decks: int
    eligible_decks: int
    share: float


class Trend(Struct):
    since: date
    earlier_share: float
    recent_share: float
    change: float
    direction: str


class CardProfile(Struct):
    format: str
    card: str
    identity: str
    mana_cost: str
    type_line: str
    roles: list[str]
    legality: str
    is_game_changer: bool
    decks: int
    eligible_decks: int
    share: float
    quality: float | None
    commanders: list[Leader]
    partners: list[Partner]
    substitutes: list[Substitute]
    history: list[Quarter]
    trend: Trend | None


_ASKED = "format = $format and ($card is null or card = $card)"
_HISTORY = f"""
    select card, quarter, decks, eligible_decks, share
    from card_history where {_ASKED} order by card, quarter
"""
_TRENDS = f"select card, {', '.join(Trend.__struct_fields__)} from card_trends where {_ASKED}"


def card_profiles(
    database: Database,
    format: str,
    card: str | None = None,
    limit: int = 10,
    *,
    unplayed: bool = True,
) -> dict[str, CardProfile]:
    """Of one card, by its full name, or of all; with `unplayed`, also those in no deck."""
    asked = {"format": format, "card": card}
    ranked = asked | {"limit": limit, "least_decks": LEAST_DECKS}
    leaders = database.grouped(Leader, query("card_commanders"), ranked)
    found_partners = partners(database, format, card, limit)
    found_substitutes = substitutes(database, format, card, limit, unplayed)
    history = database.grouped(Quarter, _HISTORY, asked)
    trends = {name: Trend(*trend) for name, *trend in database.rows(_TRENDS, asked)}

    profiles = {}
    for name, roles, decks, eligible_decks, share, quality in database.rows(
        query("card_facts"), asked | {"unplayed": unplayed}
    ):
        found = database.catalog.require(name)
        profiles[name] = CardProfile(
            format, name, found.identity, found.mana_cost, found.type_line, roles,
            found.legality(format), found.is_game_changer, decks, eligible_decks, share, quality,
            leaders[name], found_partners[name], found_substitutes[name], history[name],
            trends.get(name),
        )  # fmt: skip
    return profiles


def partners(
    database: Database, format: str, card: str | None, limit: int
) -> dict[str, list[Partner]]:
    is_banned = ban_list(database, format)
    return database.grouped(
        lambda other, score, together, relation: Partner(
            other, score, together, relation, is_banned(other)
        ),
        query("card_partners"),
        {"format": format, "card": card, "limit": limit},
    )


def substitutes(
    database: Database, format: str, card: str | None, limit: int, unplayed: bool = True
) -> dict[str, list[Substitute]]:
    asked = {"format": format, "card": card, "limit": limit, "unplayed": unplayed}
    return database.grouped(Substitute, query("card_substitutes"), asked)


def ban_list(database: Database, format: str) -> Callable[[str], bool]:
    """Tells by a card's name whether it may not be played today."""
    return cache(lambda name: database.catalog.require(name).is_banned(format))
