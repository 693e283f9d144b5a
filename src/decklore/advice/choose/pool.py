"""Narrowing the candidates to the few hundred cards that the solver chooses from."""

from dataclasses import dataclass
from heapq import nsmallest

from decklore.advice.candidates import Candidates
from decklore.advice.choose.goal import DeckGoal
from decklore.cards.card import DECK_SIZE, Card
from decklore.decks.rules import copy_limit


@dataclass(frozen=True)
class PoolSettings:
    """How many of the likeliest cards of each kind to take. A budget adds as many cheap ones."""

    spells_per_slot: int = 3
    lands: int = 60
    cards_per_role: int = 12
    least_chance: float = 0.01
    """Once the pool has enough spells, the search for lands and roles stops at this chance."""
    least_cheap_chance: float = 0.001
    """Replaces `least_chance` when there is a budget or a collection."""
    cards_per_quota: int = 2
    """This many cards are taken for each one that a quota asks for."""


SETTINGS = PoolSettings()


def make_pool(candidates: Candidates, goal: DeckGoal) -> list[Card]:
    """Return the basic lands, then the kept cards, then the other candidates, likeliest first."""
    limits, deck = candidates.limits, candidates.deck
    slots = int(min(goal.most_new, goal.size))
    wanted = {"land": SETTINGS.lands}
    if not goal.lands_only:
        wanted |= {"spell": SETTINGS.spells_per_slot * slots} | dict.fromkeys(
            goal.roles, SETTINGS.cards_per_role
        )
        wanted |= {quota.kind: SETTINGS.cards_per_quota * quota.fewest for quota in goal.quotas}
    asked = dict.fromkeys(limits.keep - {*deck.with_companion}, 1) | dict(goal.copies)
    committed = sum(limits.price(card, copies) or 0 for card, copies in asked.items())
    cheap = max(0, (limits.budget or 0) - committed) / max(1, slots)
    room = {(kind, tier): n for kind, n in wanted.items() for tier in (False, True) if n > 0}

    is_free = limits.budget is None and limits.owned is None
    least = SETTINGS.least_chance if is_free else SETTINGS.least_cheap_chance

    def may_add(card: Card) -> bool:
        return candidates.allows(card) and copy_limit(card) == 1

    pool: list[Card] = []
    passed_over: list[Card] = []
    for card in candidates.ranked():
        if not room or (candidates.chance(card) < least and ("spell", True) not in room):
            break
        if goal.lands_only and not card.is_land:
            continue
        is_cheap = limits.budget is None or (limits.price(card) or 0) <= cheap
        quotas = (quota.kind for quota in goal.quotas if quota.includes(card))
        kinds = ["land"] if card.is_land else ["spell", *card.roles, *quotas]
        places = [
            (kind, tier) for kind in kinds for tier in {False, is_cheap} if (kind, tier) in room
        ]
        if not places:
            passed_over.append(card)
        elif may_add(card):
            pool.append(card)
            for place in places:
                room[place] -= 1
                if not room[place]:
                    del room[place]
    if ("spell", True) in room:
        pool += cheapest_spells(list(filter(may_add, passed_over)), candidates, DECK_SIZE)

    asked_for = sorted(limits.keep - {*deck.with_companion, *pool}, key=lambda card: card.name)
    if goal.lands_only:
        asked_for = [card for card in asked_for if card.is_land]
    return list(dict.fromkeys([*_basics(candidates), *asked_for, *goal.copies, *pool]))


def cheapest_spells(cards: list[Card], candidates: Candidates, count: int) -> list[Card]:
    spells = (card for card in cards if not card.is_land)
    return nsmallest(count, spells, key=lambda card: candidates.limits.price(card) or 0)


def _basics(candidates: Candidates) -> list[Card]:
    """Pick a basic land for each needed colour: the deck's own, or else a non-snow one."""
    deck = candidates.deck
    allowed = filter(candidates.allows, candidates.evidence.basics)
    best_last = sorted(allowed, key=lambda c: (deck.cards.get(c, 0), "Snow" not in c.supertypes))
    by_mana = {card.produces: card for card in best_last}
    return [by_mana[mana] for mana in deck.sources.needed or "C" if mana in by_mana]
