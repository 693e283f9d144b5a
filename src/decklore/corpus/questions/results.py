"""Reads commanders' matchups, and the cards that surely go with their results."""

from datetime import date

from msgspec import Struct

from decklore.corpus.questions.cards import top_rows
from decklore.store.published.database import Database


class Matchup(Struct):
    """A commander's record against one other, from the table `matchups`."""

    opponent: str
    wins: int
    losses: int
    draws: int
    win_rate: float
    win_rate_low: float
    win_rate_high: float


class Matchups(Struct):
    """A commander's matches against other commanders, and what they rest on."""

    matches: int
    events: int
    first_played: date | None
    last_played: date | None
    sources: list[str]
    opponents: list[Matchup] = []
    """The opponents that it met most often."""


class CardResult(Struct):
    """How one card goes with a commander's finishes, from the table `card_results`."""

    card: str
    effect: float
    effect_low: float
    effect_high: float
    entries_with: int
    entries_without: int


class CardResults(Struct):
    """The number of a commander's cards that were tested, and those whose effect is sure."""

    tested: int
    first_month: date | None
    last_month: date | None
    sure: list[CardResult] = []
    """The largest effects, good or bad, listed from best to worst."""


_ASKED = "format = $format and ($commander is null or commander = $commander)"

_MATCHES = f"""
    with opponents as (select deck_id as opponent_deck_id, commander as opponent from decks)

    select
        commander, count(*), count(distinct event_id), min(played), max(played),
        list(distinct source order by source)
    from matches
    join metagame using (event_id, source, source_id)
    join opponents using (opponent_deck_id)
    where {_ASKED} and commander <> opponent
    group by commander
"""
_OPPONENTS = f"""
    select commander, {", ".join(Matchup.__struct_fields__)} from matchups where {_ASKED}
    qualify row_number() over (
        partition by commander order by wins + losses + draws desc, opponent
    ) <= $limit
    order by wins + losses + draws desc, opponent
"""
_TESTED = f"""
    select commander, count(*), min(first_month), max(last_month) from card_results where {_ASKED}
    group by commander
"""
_SURE = f"""
    select commander, {", ".join(CardResult.__struct_fields__)} from card_results
    where {_ASKED} and is_sure
    qualify row_number() over (partition by commander order by abs(effect) desc, card) <= $limit
    order by effect desc, card
"""


def commander_matchups(
    database: Database, format: str, commander: str | None, limit: int
) -> dict[str, Matchups]:
    """Return the matchups of `commander`, or of every commander that has any if it is None."""
    asked = {"format": format, "commander": commander}
    opponents = database.grouped(Matchup, _OPPONENTS, asked | {"limit": top_rows(database, limit)})
    found = {label: Matchups(*row) for label, *row in database.rows(_MATCHES, asked)}
    for label, matchups in found.items():
        matchups.opponents = opponents[label][:limit]
    return found


def commander_card_results(
    database: Database, format: str, commander: str | None, limit: int
) -> dict[str, CardResults]:
    """Return the card results of `commander`, or of every commander that has any if it is None."""
    asked = {"format": format, "commander": commander}
    sure = database.grouped(CardResult, _SURE, asked | {"limit": top_rows(database, limit)})
    found = {label: CardResults(*row) for label, *row in database.rows(_TESTED, asked)}
    for label, results in found.items():
        results.sure = sure[label]
    return found
