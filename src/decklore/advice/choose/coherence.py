"""Keeping out cards that are at odds with the deck, and halves of a package without the other."""

from collections.abc import Collection, Iterator

from decklore.advice.candidates import Candidates
from decklore.advice.choose.solver import Bound
from decklore.cards.card import Card
from decklore.cards.text.hosers import denied_resources, relies_on

_STANDALONE_TIMES = 5
"""A card stands alone in a deck where its chance is this many times that of its other half."""


def coherence_bounds(candidates: Candidates, adds: Collection[Card]) -> list[Bound]:
    """List the bounds on which of `adds` may join the deck together. Kept cards count as held."""
    held = {*candidates.deck.with_companion, *candidates.limits.keep}
    spells = [card for card in adds if card not in held and not card.is_land]
    return [*_at_odds(candidates, held, spells), *_half_packages(candidates, held, spells)]


def fits_alone(candidates: Candidates, card: Card) -> bool:
    """Return whether a card makes sense in the deck with no other card added."""
    return all(one.weights.get(card, 0) <= one.most for one in coherence_bounds(candidates, [card]))


def _at_odds(candidates: Candidates, held: set[Card], adds: list[Card]) -> Iterator[Bound]:
    held_spells = [card for card in held if not card.is_land]
    for hoser in sorted(filter(denied_resources, (*held, *adds)), key=lambda card: card.name):
        for resource in denied_resources(hoser):
            new_users = {card: 1 for card in adds if relies_on(card, resource)}
            room = resource.tolerated - sum(relies_on(card, resource) for card in held_spells)
            if hoser in held:
                yield Bound(new_users, max(0, room))
            elif room < 0 or any(relies_on(card, resource) for card in candidates.deck.commanders):
                yield Bound({hoser: 1}, 0)
            else:
                # The hoser uses up all the slack, so that beside it only `room` users fit.
                slack = len(new_users)
                yield Bound(new_users | {hoser: slack}, room + slack)


def _half_packages(candidates: Candidates, held: set[Card], adds: list[Card]) -> Iterator[Bound]:
    for card in adds:
        halves = candidates.evidence.other_halves(card)
        if not halves or not held.isdisjoint(halves):
            continue
        # The chance of a half outside the colours is 0, which proves nothing about standing alone.
        likeliest = max(map(candidates.chance, halves))
        if not likeliest or candidates.chance(card) < _STANDALONE_TIMES * likeliest:
            yield Bound({card: 1} | {half: -1 for half in halves if half in adds}, 0)
