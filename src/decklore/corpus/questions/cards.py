"""Answers `decklore card`: how much a card is played, by whom, with what and instead of what."""

from collections.abc import Callable
from datetime import date
from functools import cache

from msgspec import Struct

from decklore.cards.card import Card
from decklore.corpus.questions.substitutes import Substitute, SubstituteFilter, find_substitutes
from decklore.corpus.sample import Sample, format_sample
from decklore.decks.price import card_price
from decklore.resources import query
from decklore.store.published.database import Database

LEAST_DECKS = 5
"""A commander that plays a card in fewer decks is listed only if none plays it in more."""


class TopCommander(Struct):
    """How often one commander's decks play the card."""

    commander: str
    decks: int
    eligible_decks: int
    """The decks that `inclusion` is a share of. For EDHREC, these are all that it counted."""
    inclusion: float
    inclusion_low: float
    """The lower end of the 95% interval of `inclusion`. The list is in this order."""
    estimated_inclusion: float | None
    """EDHREC's rate corrected for the card's age and colours, or None for stored decks."""
    rests_on: str


class Partner(Struct):
    """A card that decks choose to go with this one, from the table `synergies`."""

    card: str
    score: float
    together: int
    relation: str
    is_banned: bool
    rests_on: str


_ANY = SubstituteFilter()


class Quarter(Struct):
    """The card's share of the eligible decks that are dated in one quarter of a year."""

    quarter: date
    decks: int
    eligible_decks: int
    share: float


class Trend(Struct):
    """The card's share in a recent period, compared with that in the period before."""

    since: date
    earlier_share: float
    recent_share: float
    change: float
    direction: str
    earlier_since: date
    until: date
    earlier_decks: int
    earlier_eligible_decks: int
    recent_decks: int
    recent_eligible_decks: int
    within_commanders: float
    """The part of `change` that is not due to the mix of commanders. It decides `direction`."""


class CardProfile(Struct):
    """Everything that `decklore card` and the card's page show for one format."""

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
    edhrec_decks: int
    edhrec_share: float | None
    """The card's share of EDHREC's decks whose colours allow it, or None if it is not counted."""
    price: float | None
    rests_on: str
    """The evidence behind the rows of `commanders`: `decks`, `edhrec` or `both`."""
    commanders: list[TopCommander]
    partners: list[Partner]
    job: str | None
    """The card's main job, which every substitute does, or None if none is known."""
    substitutes: list[Substitute]
    history: list[Quarter]
    trend: Trend | None
    sample: Sample
    """All the format's stored lists, which its shares are counted among."""


_ASKED = "format = $format and ($card is null or card = $card)"
CARD_HISTORY = f"""
    select card, quarter, decks, eligible_decks, share
    from card_history where {_ASKED} order by card, quarter
"""
CARD_TRENDS = f"select card, {', '.join(Trend.__struct_fields__)} from card_trends where {_ASKED}"


def card_profile(
    database: Database, format: str, card: Card, limit: int = 10, wanted: SubstituteFilter = _ANY
) -> CardProfile:
    asked = {"format": format, "card": card.name}
    ranked = {"rests_on": None, "limit": top_rows(database, limit), "least_decks": LEAST_DECKS}
    leaders = database.rows(top_commanders_query(query("card_rates")), asked | ranked)
    top = [TopCommander(*row[1:]) for row in leaders[:limit]]
    history = [Quarter(*row[1:]) for row in database.rows(CARD_HISTORY, asked)]
    trend = next((Trend(*row[1:]) for row in database.rows(CARD_TRENDS, asked)), None)
    [(_, decks, eligible_decks, share, quality, edhrec_decks, edhrec_share)] = database.rows(
        query("card_facts"), asked | {"unplayed": True}
    )
    return CardProfile(
        format, card.name, card.identity, card.mana_cost, card.type_line, list(card.roles),
        card.legality(format), card.is_game_changer, decks, eligible_decks, share, quality,
        edhrec_decks, edhrec_share, card_price(card, wanted.currency),
        _evidence(top), top, partners(database, format, card.name, limit),
        *find_substitutes(database, format, card, limit, wanted), history, trend,
        format_sample(database, format),
    )  # fmt: skip


def top_commanders_query(rates: str) -> str:
    """Return the query for each card's top commanders among the rows that `rates` selects."""
    return f"with rates as ({rates}),\n{query('card_commanders')}"


def _evidence(commanders: list[TopCommander]) -> str:
    kinds = {commander.rests_on for commander in commanders}
    return "both" if len(kinds) > 1 else next(iter(kinds), "decks")


def top_rows(database: Database, limit: int) -> int:
    """Clamp `limit` for DuckDB's `min(value, n)`, which refuses 0 and reserves `n` rows."""
    return max(1, min(limit, len(database.catalog.cards)))


def partners(database: Database, format: str, card: str, limit: int) -> list[Partner]:
    """Return the best partners of a card."""
    is_banned = ban_list(database, format)
    rows = database.rows(query("card_partners"), {"format": format, "card": card, "limit": limit})
    return [
        Partner(other, score, together, relation, is_banned(other), rests_on)
        for _, other, score, together, relation, rests_on in rows
    ]


def ban_list(database: Database, format: str) -> Callable[[str], bool]:
    """Return a function that tells, given a card's name, whether the format bans it today."""
    return cache(lambda name: database.catalog.require(name).is_banned(format))
