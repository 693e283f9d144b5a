"""What a Commander bracket keeps out of a deck, as far as a card's facts can tell."""

from collections.abc import Collection
from math import inf

from decklore.cards.card import Card
from decklore.cards.effects import denies_lands, gives_extra_turns
from decklore.errors import InputError

GAME_CHANGERS_ALLOWED = {1: 0, 2: 0, 3: 3, 4: inf, 5: inf}


def check_bracket(bracket: int | None) -> None:
    if bracket is not None and bracket not in GAME_CHANGERS_ALLOWED:
        raise InputError(f"{bracket!r} is not a bracket. Choose one from 1 to 5.")


def barred_effect(card: Card, bracket: int | None) -> str | None:
    """What the card does that the bracket does not allow at all."""
    if bracket in (1, 2, 3) and denies_lands(card):
        return "mass land denial"
    if bracket == 1 and gives_extra_turns(card):
        return "extra turns"
    return None


def lowest_bracket(cards: Collection[Card]) -> int:
    game_changers = sum(card.is_game_changer for card in cards)
    return min(
        bracket
        for bracket, allowed in GAME_CHANGERS_ALLOWED.items()
        if game_changers <= allowed and not any(barred_effect(card, bracket) for card in cards)
    )
