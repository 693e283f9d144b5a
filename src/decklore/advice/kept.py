"""Checking that the cards a player wants kept can be in the deck, and saying why not."""

from dataclasses import replace
from typing import NoReturn

from decklore.advice.candidates import Candidates
from decklore.advice.choose.plan import total_price
from decklore.advice.context import Evidence
from decklore.advice.limits import Limits
from decklore.cards.card import Card
from decklore.decks.brackets import lowest_bracket
from decklore.decks.rules import Deck, find_problems
from decklore.errors import DeckloreError, InputError
from decklore.words import listed


def check_kept(candidates: Candidates) -> None:
    """Refuse a card that is to be kept, is not in the deck, and cannot join it."""
    deck, limits = candidates.deck, candidates.limits
    if leading := sorted(card.name for card in limits.exclude & {*deck.commanders}):
        raise InputError(f"{leading[0]} is the commander, so it cannot be excluded.")
    adds = lacking_kept(deck, limits)
    with_all = replace(deck, cards={**deck.cards, **dict.fromkeys(adds, 1)})
    too_high = over_bracket(with_all, limits, candidates.evidence) if adds else []
    for card in adds:
        with_card = replace(deck, cards={**deck.cards, card: 1})
        for problem in find_problems(with_card, limits.format):
            if problem.card == card and not problem.excused:
                raise InputError(f"cannot keep {card.name}: {problem.detail}")
        if limits.budget is not None and limits.price(card) is None:
            raise DeckloreError(
                f"cannot keep {card.name} under a budget: it has no price. List it in --owned."
            )
        if any(card.name in reason for reason in too_high):
            raise DeckloreError(" ".join(too_high))


def refuse_kept(candidates: Candidates, spent: float = 0) -> NoReturn:
    """Raise an error that says why no deck can hold all the kept cards within the limits."""
    limits, adds = candidates.limits, lacking_kept(candidates.deck, candidates.limits)
    names, price = listed([card.name for card in adds]), total_price(adds, limits)[0]
    if not adds:
        raise DeckloreError("too few cards are left to fill the deck. Exclude fewer of them.")
    if limits.budget is not None and price > limits.budget:
        raise DeckloreError(
            f"keeping {names} passes the budget. It takes at least {limits.money(price + spent)}."
        )
    raise DeckloreError(
        f"there is no room to keep {names}. Allow more swaps, or exclude a card for each."
    )


def lacking_kept(deck: Deck, limits: Limits) -> list[Card]:
    missing = limits.keep - {*deck.with_companion}
    return sorted(missing, key=lambda card: card.name)


def over_bracket(deck: Deck, limits: Limits, evidence: Evidence) -> list[str]:
    if limits.bracket is None:
        return []
    floor = lowest_bracket(deck.with_companion, evidence.held_combos(deck))
    return [
        f"Bracket {limits.bracket} cannot be met; the nearest is {floor.bracket}. {reason.message}"
        for reason in floor.reasons
        if reason.bracket > limits.bracket
    ]
