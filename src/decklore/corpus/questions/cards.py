"""Answers `decklore card`: how much a card is played, by whom, with what and instead of what."""

from collections.abc import Callable
from datetime import date
from functools import cache

from msgspec import Struct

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
    partner_limit: int | None = None,
    *,
    unplayed: bool = True,
    wanted: SubstituteFilter = _ANY,
) -> dict[str, CardProfile]:
    """Return profiles by card name: that of `card`, or of every card if it is None.

    When every card is asked for, `unplayed` says whether to include those that no deck plays.
    `partner_limit` replaces `limit` for the list of partners.
    """
    asked = {"format": format, "card": card}
    ranked = asked | {"limit": top_rows(database, limit), "least_decks": LEAST_DECKS}
    leaders = database.grouped(TopCommander, query("card_commanders"), ranked)
    found_partners = partners(database, format, card, partner_limit or limit)
    history = database.grouped(Quarter, _HISTORY, asked)
    trends = {name: Trend(*trend) for name, *trend in database.rows(_TRENDS, asked)}

    facts = database.rows(query("card_facts"), asked | {"unplayed": unplayed})
    cards = {name: database.catalog.require(name) for name, *_ in facts}
    substitutes = find_substitutes(database, format, cards.values(), limit, wanted)
    profiles, sample = {}, format_sample(database, format)
    for name, decks, eligible_decks, share, quality, edhrec_decks, edhrec_share in facts:
        found = cards[name]
        top = leaders[name][:limit]
        profiles[name] = CardProfile(
            format, name, found.identity, found.mana_cost, found.type_line, list(found.roles),
            found.legality(format), found.is_game_changer, decks, eligible_decks, share, quality,
            edhrec_decks, edhrec_share, card_price(found, wanted.currency),
            _evidence(top), top, found_partners[name],
            *substitutes[found], history[name], trends.get(name), sample,
        )  # fmt: skip
    return profiles


def _evidence(commanders: list[TopCommander]) -> str:
    kinds = {commander.rests_on for commander in commanders}
    return "both" if len(kinds) > 1 else next(iter(kinds), "decks")


def top_rows(database: Database, limit: int) -> int:
    """Clamp `limit` for DuckDB's `min(value, n)`, which refuses 0 and reserves `n` rows."""
    return max(1, min(limit, len(database.catalog.cards)))


def partners(
    database: Database, format: str, card: str | None, limit: int
) -> dict[str, list[Partner]]:
    """Return the best partners of `card`, or of every card if it is None, by card name."""
    is_banned = ban_list(database, format)
    return database.grouped(
        lambda other, score, together, relation, rests_on: Partner(
            other, score, together, relation, is_banned(other), rests_on
        ),
        query("card_partners"),
        {"format": format, "card": card, "limit": limit},
    )


def ban_list(database: Database, format: str) -> Callable[[str], bool]:
    """Return a function that tells, given a card's name, whether the format bans it today."""
    return cache(lambda name: database.catalog.require(name).is_banned(format))
