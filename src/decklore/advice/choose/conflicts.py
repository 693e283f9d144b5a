"""Finding the groups of cards that a bracket limits: by its rules, or by what is usual in it."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from decklore.advice.aims.bracket import usual_deck
from decklore.advice.context import Evidence
from decklore.advice.limits import Limits
from decklore.cards.card import Card
from decklore.cards.text.bracket_effects import gives_extra_turns
from decklore.cards.text.power import power_kinds
from decklore.decks.brackets import EXTRA_TURNS_ALLOWED, GAME_CHANGERS_ALLOWED
from decklore.decks.combos import Combo
from decklore.decks.rules import Deck

_CHAINS_TURNS_FROM = 4
"""Below this bracket, advice stops at one extra-turn card, so that no turns can be chained."""


class Conflict(NamedTuple):
    cards: frozenset[Card]
    most: int
    reason: str


def held_conflicts(deck: Deck, evidence: Evidence, bracket: int | None) -> list[Conflict]:
    """List the groups of which a deck holds more cards than its bracket allows."""
    return list(_conflicts(deck.with_companion, evidence.held_combos(deck), evidence, bracket))


def possible_conflicts(
    deck: Deck, adds: Collection[Card], evidence: Evidence, limits: Limits
) -> list[Conflict]:
    """List the groups whose limit a deck could exceed by adding some of `adds`."""
    bracket = limits.bracket
    cards, leaders = {*deck.with_companion, *adds}, {card.card_id for card in deck.commanders}
    named = (
        evidence.combos.among([c.card_id for c in cards], deck.commanders)
        if bracket and evidence.combos
        else []
    )
    combos = [combo for combo in named if leaders.issuperset(combo.commanders)]
    conflicts = [*_conflicts(cards, combos, evidence, bracket), *_aims(deck, adds, limits)]
    return [one for one in conflicts if one.cards & {*adds}]


def _aims(deck: Deck, adds: Collection[Card], limits: Limits) -> Iterator[Conflict]:
    """Yield the limits on what is added. They never cut a card or refuse a kept one."""
    given = {*deck.with_companion, *limits.keep}
    cards, usual = {*given, *adds}, usual_deck(limits)
    groups = [
        (kind, {card for card in cards if kind in power_kinds(card)}, most)
        for kind, most in (usual.most.items() if usual else ())
    ]
    if limits.bracket and limits.bracket < _CHAINS_TURNS_FROM:
        groups.append(("extra turns", set(filter(gives_extra_turns, cards)), 1))
    for kind, members, most in groups:
        if len(members) > most:
            room = max(0, int(most) - len(members & given))
            yield Conflict(frozenset(members - given), room, f"The deck has enough {kind}.")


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
    turns = frozenset(filter(gives_extra_turns, cards))
    if len(turns) > (allowed := EXTRA_TURNS_ALLOWED[bracket]):
        reason = f"An extra turn: bracket {bracket} allows {allowed or 'none'}."
        yield Conflict(turns, int(allowed), reason)
