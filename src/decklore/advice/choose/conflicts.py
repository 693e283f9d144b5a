"""Finding the groups of cards that a bracket limits: its barred combos and the Game Changers."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from decklore.advice.context import Evidence
from decklore.cards.card import Card
from decklore.decks.brackets import GAME_CHANGERS_ALLOWED
from decklore.decks.combos import Combo
from decklore.decks.rules import Deck


class Conflict(NamedTuple):
    cards: frozenset[Card]
    most: int
    reason: str


def held_conflicts(deck: Deck, evidence: Evidence, bracket: int | None) -> list[Conflict]:
    """List the groups of which a deck holds more cards than its bracket allows."""
    return list(_conflicts(deck.with_companion, evidence.held_combos(deck), evidence, bracket))


def possible_conflicts(
    deck: Deck, adds: Collection[Card], evidence: Evidence, bracket: int | None
) -> list[Conflict]:
    """List the groups whose limit a deck could exceed by adding some of `adds`."""
    cards, leaders = {*deck.with_companion, *adds}, {card.card_id for card in deck.commanders}
    named = evidence.combos.among([c.card_id for c in cards]) if bracket and evidence.combos else []
    combos = [combo for combo in named if leaders.issuperset(combo.commanders)]
    return [one for one in _conflicts(cards, combos, evidence, bracket) if one.cards & {*adds}]


def _conflicts(
    cards: Collection[Card], combos: list[Combo], evidence: Evidence, bracket: int | None
) -> Iterator[Conflict]:
    if bracket is None:
        return
    for combo in combos:
        if combo.is_barred(bracket):
            pieces = evidence.pieces(combo)
            names = " + ".join(card.name for card in pieces)
            reason = f"{names} is a combo for bracket {combo.bracket} and up."
            yield Conflict(frozenset(pieces), len(pieces) - 1, reason)
    changers = frozenset(card for card in cards if card.is_game_changer)
    if len(changers) > (allowed := GAME_CHANGERS_ALLOWED[bracket]):
        reason = f"A Game Changer: bracket {bracket} allows {allowed or 'none'}."
        yield Conflict(changers, int(allowed), reason)
