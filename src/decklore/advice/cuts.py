"""Finding the cards that a deck must cut, and those that fit it worst."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from math import log

from decklore.advice.choose.conflicts import held_conflicts
from decklore.advice.context import Evidence
from decklore.advice.limits import Limits
from decklore.cards.card import Card
from decklore.cards.mana.lands import plays_as_land
from decklore.cards.search import card_filter
from decklore.decks.brackets import barred_effect
from decklore.decks.rules import Deck, copy_limit, find_problems
from decklore.measures.recommend import Scores

_AFFORDABLE_PRICE = 3
"""Up to this price, a card's cost keeps few players from it."""


@dataclass(frozen=True)
class Cuts:
    required: dict[Card, str]
    """The cards that must be cut, each with the reason.

    A repeated card loses only its extra copies.
    """
    rest: Deck
    """The deck without the required cuts."""
    protected: frozenset[Card]
    """The cards never to cut: commanders, kept cards, and the pieces of the remaining combos."""
    weakest: list[Card]
    """The spells that may be cut, with the worst fit first."""
    unjudged: list[Card]
    """The spells that the recommender knows too little about to suggest cutting them."""


def find_cuts(deck: Deck, limits: Limits, evidence: Evidence, scores: Scores) -> Cuts:
    fixed = {*deck.commanders, *limits.keep}
    required, copies = {}, Counter(deck.cards)
    for problem in find_problems(deck, limits.format):
        card = problem.card
        if card and card in deck.library and not problem.excused:
            is_extra = problem.reason == "singleton" and card != deck.companion
            if is_extra or card not in fixed:
                required[card] = problem.detail
                copies[card] = min(copies[card], copy_limit(card) if is_extra else 0)
    for card in deck.cards:
        effect = barred_effect(card, limits.bracket)
        if card not in fixed and (effect or card in limits.exclude):
            barred = f"Bracket {limits.bracket} allows no {effect}."
            required[card], copies[card] = barred if effect else "You excluded it.", 0

    rest = replace(deck, cards=+copies)
    while found := _worst_conflict(rest, fixed, limits, evidence, scores):
        card, reason = found
        required[card] = reason
        rest = replace(rest, cards={c: n for c, n in rest.cards.items() if c != card})

    protected = frozenset(fixed | _combo_pieces(rest, evidence))
    spells = [
        card
        for card in rest.library
        if card not in protected and not plays_as_land(card) and copy_limit(card) == 1
    ]
    spells.sort(key=lambda card: (scores.fit[card.card_id] + log(price_allowance(card)), card.name))
    weakest = [card for card in spells if scores.is_judged[card.card_id]]
    return Cuts(required, rest, protected, weakest, [c for c in spells if c not in weakest])


def price_allowance(card: Card) -> float:
    """Return the factor by which a card's odds would be higher if players did not have to buy it.

    Most decks lack an expensive card for its price, which says nothing to someone who owns it.
    """
    return max(1, (card.price_usd or card.price_eur or 0) / _AFFORDABLE_PRICE)


def is_utility_land(land: Card, deck: Deck) -> bool:
    """Return whether a nonbasic land gives under two of the deck's colours, so has another use."""
    return not land.is_basic and len({*deck.sources.source_of(land)} & {*deck.identity}) < 2


def _worst_conflict(
    deck: Deck, fixed: set[Card], limits: Limits, evidence: Evidence, scores: Scores
) -> tuple[Card, str] | None:
    """Return the card whose cut ends the most bracket conflicts, and the reason to cut it."""
    conflicts = held_conflicts(deck, evidence, limits.bracket)
    involved = Counter(c for one in conflicts for c in one.cards - fixed if c in deck.library)
    if not involved:
        return None
    pieces = _combo_pieces(deck, evidence, limits.bracket)
    card = min(
        involved, key=lambda c: (-involved[c], c in pieces, scores.chances[c.card_id], c.name)
    )
    return card, next(one.reason for one in conflicts if card in one.cards)


def _combo_pieces(deck: Deck, evidence: Evidence, bracket: int | None = None) -> set[Card]:
    """Return the cards in the deck's allowed combos, with one card for each generic piece."""
    combos = [combo for combo in evidence.held_combos(deck) if not combo.is_barred(bracket)]
    pieces = {card for combo in combos for card in evidence.pieces(combo)}
    queries = (one.query for combo in combos for one in combo.templates if one.query)
    fillers = [fits for fits in map(card_filter, set(queries)) if fits]
    spare = [card for card in deck.library if card not in pieces]
    return pieces.union(*(islice(filter(fits, spare), 1) for fits in fillers))
