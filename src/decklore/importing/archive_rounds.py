"""Links the matches in an archived event's rounds to its decks, so that no name need be kept."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from decklore.decks.record import Match, MatchResult, RawDeck

_SCORE = re.compile(r"\s*(\d{1,2})\s*[-–:]\s*(\d{1,2})(?:\s*[-–:]\s*\d{1,2})?\s*")
"""The games that the first player won and lost, and perhaps those that were drawn."""
_PLAY_OFF = re.compile(r"(?i)final|\btop\s*\d|\bround of \d")
_OTHER_SIDE: dict[MatchResult, MatchResult] = {"win": "loss", "loss": "win", "draw": "draw"}


class _ArchivedMatch(Struct):
    player_1: str | None = None
    player_2: str | None = None
    result: str | None = None


class ArchivedRound(Struct):
    round_name: str | int | None = None
    matches: list[_ArchivedMatch] | None = None


def link_matches(
    rounds: Sequence[ArchivedRound], decks: Mapping[str, RawDeck]
) -> dict[str, list[Match]]:
    """Return each deck's matches by its `source_id`, given the decks by their players' names.

    A bye, a match against a player without a deck, and one without a known result are left out.
    """
    matches = defaultdict(list)
    for number, listed in enumerate(rounds, start=1):
        name = str(listed.round_name or "").strip() or f"Round {number}"
        for match in listed.matches or []:
            first, second = decks.get(match.player_1 or ""), decks.get(match.player_2 or "")
            if not first or not second or first.source_id == second.source_id:
                continue
            score = _SCORE.fullmatch(match.result or "")
            won, lost = (int(score[1]), int(score[2])) if score else (None, None)
            if result := _result(name, won, lost, first, second):
                ours = Match(number, name, second.source_id, result, won, lost)
                theirs = Match(number, name, first.source_id, _OTHER_SIDE[result], lost, won)
                matches[first.source_id].append(ours)
                matches[second.source_id].append(theirs)
    return matches


def _result(
    round_name: str, won: int | None, lost: int | None, first: RawDeck, second: RawDeck
) -> MatchResult | None:
    """Return the first deck's result, or None if it cannot be told."""
    if won is not None and lost is not None and won != lost:
        return "win" if won > lost else "loss"
    if not _PLAY_OFF.search(round_name):
        return None if won is None else "draw"
    # A play-off has no draws. A player who concedes or times out leaves a level or blank score.
    if first.standing and second.standing and first.standing != second.standing:
        return "win" if first.standing < second.standing else "loss"
    return None
