"""Deciding how many copies a new deck plays of a spell that allows several."""

from dataclasses import dataclass
from itertools import islice

from decklore.advice.candidates import Candidates
from decklore.advice.choose.pool import cheapest_spells
from decklore.cards.card import Card
from decklore.decks.rules import copy_limit


@dataclass(frozen=True)
class CopySettings:
    usual: int = 25
    """The copies that decks play of a card that allows any number, such as Relentless Rats."""
    fewest: int = 7
    """Fewer copies than this are not worth building around, unless the player keeps the card."""
    least_chance: float = 0.25
    """A card that the player does not keep needs at least this chance."""
    budget_share: float = 0.85
    """The copies take at most this part of what is left once the cheapest deck is paid for."""
    fillers: int = 600
    """The cheapest deck is sought among this many of the likeliest cards."""


SETTINGS = CopySettings()


def choose_copies(candidates: Candidates, spell_slots: int) -> dict[Card, int]:
    """Return the copies to add of each such spell that is kept, or else of the likeliest one."""
    limits, likeliest = candidates.limits, list(islice(candidates, SETTINGS.fillers))
    lacking = sorted(limits.keep - {*candidates.deck.cards}, key=lambda card: card.name)
    kept = list(filter(_allows_several, lacking))
    likely = [card for card in likeliest if candidates.chance(card) >= SETTINGS.least_chance]
    chosen = kept or list(filter(_allows_several, likely))[:1]
    if not chosen:
        return {}

    others = [card for card in lacking if card not in chosen]
    fillers = cheapest_spells(likeliest, candidates, max(0, spell_slots))
    reserved = sum(limits.price(card) or 0 for card in (*others, *fillers))
    money = SETTINGS.budget_share * max(0, (limits.budget or 0) - reserved) / len(chosen)
    room = min(SETTINGS.usual, spell_slots - len(others)) // len(chosen)

    def is_affordable(card: Card, copies: int) -> bool:
        is_within = limits.budget is None or (limits.price(card, copies) or 0) <= money
        return is_within and limits.can_get(card, copies)

    copies = {}
    for card in chosen:
        counts = range(min(copy_limit(card), room), 1, -1)
        count = next((count for count in counts if is_affordable(card, count)), 1)
        if kept or count >= SETTINGS.fewest:
            copies[card] = count
    return copies


def _allows_several(card: Card) -> bool:
    return copy_limit(card) > 1 and not card.is_land
