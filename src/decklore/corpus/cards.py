"""What the corpus knows of a card."""

from datetime import date

from msgspec import Struct

from decklore.cards.card import Card
from decklore.colours import MASKS
from decklore.store.database import Database

LEGALITY = "if($format = 'duel', cards.duel_legality, cards.commander_legality)"
IS_BANNED = f"{LEGALITY} in ('banned', 'not_legal')"

ENOUGH_DECKS = 20
"""To know a card or a commander by."""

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
    commanders: list[Leader] = []
    partners: list[Partner] = []
    substitutes: list[Substitute] = []
    history: list[Quarter] = []
    trend: Trend | None = None


_ASKED = "format = $format and ($card is null or card = $card)"

_FACTS = f"""
    select
        cards.name, identity, mana_cost, type_line, roles, {LEGALITY}, is_game_changer,
        coalesce(decks, 0), coalesce(eligible_decks, 0), coalesce(share, 0), quality
    from cards
    left join (from card_shares where {_ASKED}) as shares on shares.card = cards.name
    left join (from card_quality where {_ASKED}) as qualities on qualities.card = cards.name
    where ($card is null or cards.name = $card) and ($unplayed or decks > 0)
    order by cards.name
"""
_LEADERS = f"""
    with ranked as (
        select
            *,
            row_number() over (
                partition by card order by decks < {LEAST_DECKS}, chance desc, commander
            ) as rank
        from commander_cards
        join (select card_id, name as card from cards) using (card)
        join internal.commander_picks using (format, commander, card_id)
        where {_ASKED}
    )
    select card, commander, decks, eligible_decks, inclusion
    from ranked where rank <= $limit order by card, rank
"""
PARTNERS = f"""
    select card as asked, other as card, score, together, relation, {IS_BANNED} as is_banned
    from (from synergies where {_ASKED} and rank <= $limit)
    join cards on cards.name = other
    order by asked, rank
"""
SUBSTITUTES = f"""
    select alike.card as asked, other as card, score, quality
    from (from similar_cards where {_ASKED} and rank <= $limit) as alike
    left join card_quality on card_quality.format = $format and card_quality.card = other
    where $unplayed or alike.card in (select card from card_shares where {_ASKED})
    order by asked, rank
"""
_HISTORY = f"""
    select card, quarter, decks, eligible_decks, share
    from card_history where {_ASKED} order by card, quarter
"""
_TRENDS = f"""
    select card, since, earlier_share, recent_share, change, direction
    from card_trends where {_ASKED}
"""


def card_profile(database: Database, format: str, card: Card, limit: int = 10) -> CardProfile:
    profile = card_profiles(database, format, card.name, limit, unplayed=True)[card.name]
    if not profile.decks:
        profile.eligible_decks = _eligible_decks(database, format, card)
    return profile


def card_profiles(
    database: Database,
    format: str,
    card: str | None = None,
    limit: int = 10,
    *,
    unplayed: bool = False,
) -> dict[str, CardProfile]:
    """Of one card, by its full name, or of all. Cards in no deck are left out unless asked for."""
    asked = {"format": format, "card": card}
    limited = asked | {"limit": limit}
    leaders = database.grouped(Leader, _LEADERS, limited)
    partners = database.grouped(Partner, PARTNERS, limited)
    substitutes = database.grouped(Substitute, SUBSTITUTES, limited | {"unplayed": unplayed})
    history = database.grouped(Quarter, _HISTORY, asked)
    trends = {name: Trend(*trend) for name, *trend in database.rows(_TRENDS, asked)}
    facts = database.rows(_FACTS, asked | {"unplayed": unplayed})
    profiles = {row[0]: CardProfile(format, *row) for row in facts}
    for name, profile in profiles.items():
        profile.commanders, profile.partners = leaders[name], partners[name]
        profile.substitutes = substitutes[name]
        profile.history, profile.trend = history[name], trends.get(name)
    return profiles


def _eligible_decks(database: Database, format: str, card: Card) -> int:
    counts = database.rows(
        "select identity, count(*) from decks "
        "where format = $format and coalesce(as_of >= $released, true) group by identity",
        {"format": format, "released": card.released},
    )
    return sum(decks for identity, decks in counts if not MASKS[card.identity] & ~MASKS[identity])
