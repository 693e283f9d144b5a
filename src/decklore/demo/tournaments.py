"""Generates tournaments in which every player is listed, over a year with a ban in the middle."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from random import Random

from decklore.decks.record import Format, Match, RawDeck
from decklore.demo.cards import InventedLeader
from decklore.demo.lore import LORE

PLAYERS = 24
FIRST_DAY, BAN_DAY, LAST_DAY = date(2025, 1, 1), date(2025, 7, 1), date(2025, 12, 31)

_ROUNDS = 5
_FAVOURITE_SHARE = 0.25
_FAVOURITE_STRENGTH = 2.0

DeckMaker = Callable[[InventedLeader, date, Random], dict[str, int | None]]


def tournament(
    source: str,
    source_ids: Sequence[str],
    format: Format,
    leaders: Sequence[InventedLeader],
    make_deck: DeckMaker,
    random: Random,
) -> list[RawDeck]:
    """Generate the entries of one tournament.

    Until the ban, the second of `leaders` plays the banned card and is both popular and strong.
    """
    day = FIRST_DAY + timedelta(random.randrange((LAST_DAY - FIRST_DAY).days))
    favourite = leaders[1] if day < BAN_DAY else None
    field = [
        favourite if favourite and random.random() < _FAVOURITE_SHARE else leader
        for leader in random.choices(leaders, [leader.share for leader in leaders], k=PLAYERS)
    ]
    strengths = [_FAVOURITE_STRENGTH if leader == favourite else 1 for leader in field]
    matches = _swiss(strengths, source_ids, random)
    wins = list(map(_wins, matches))
    ranking = sorted(range(PLAYERS), key=lambda player: -wins[player])
    return [
        RawDeck(
            source=source,
            source_id=source_ids[player],
            format=format,
            commanders=leader.names,
            cards=_with_ban(make_deck(leader, day, random), plays_it=leader == favourite),
            updated=day,
            event=f"Invented Open, {day:%Y-%m}",
            event_id=source_ids[0],
            event_size=PLAYERS,
            standing=ranking.index(player) + 1,
            wins=wins[player],
            losses=_ROUNDS - wins[player],
            draws=0,
            swiss_rank=ranking.index(player) + 1,
            rounds=matches[player] if format == "duel" else None,
        )
        for player, leader in enumerate(field)
    ]


def _swiss(
    strengths: Sequence[float], source_ids: Sequence[str], random: Random
) -> list[list[Match]]:
    """Play Swiss rounds, which pair players with similar records, and return each one's matches."""
    matches: list[list[Match]] = [[] for _ in strengths]
    for number in range(1, _ROUNDS + 1):
        wins, name = list(map(_wins, matches)), f"Round {number}"
        order = sorted(range(len(wins)), key=lambda player: (wins[player], random.random()))
        for pair in zip(order[::2], order[1::2], strict=True):
            [winner] = random.choices(pair, [strengths[player] for player in pair])
            [loser] = set(pair) - {winner}
            matches[winner].append(Match(number, name, source_ids[loser], "win"))
            matches[loser].append(Match(number, name, source_ids[winner], "loss"))
    return matches


def _wins(matches: Sequence[Match]) -> int:
    return sum(match.result == "win" for match in matches)


def _with_ban(cards: dict[str, int | None], *, plays_it: bool) -> dict[str, int | None]:
    """Add or remove the banned card, adjusting a basic land so that the deck keeps its size."""
    *_, basic = cards
    basics = cards[basic] or 0
    others = {name: copies for name, copies in cards.items() if name != LORE.banned}
    if LORE.banned in cards:
        basics += 1
    if plays_it:
        return {LORE.banned: 1, **others, basic: basics - 1}
    return {**others, basic: basics}
