"""Says what each of Commander's brackets forbids, and finds the lowest that a deck fits."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import inf
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from decklore.cards.card import Card
from decklore.cards.text.bracket_effects import denies_lands, gives_extra_turns
from decklore.decks.combos import Combo
from decklore.errors import InputError
from decklore.words import counted

GAME_CHANGERS_ALLOWED = {1: 0, 2: 0, 3: 3, 4: inf, 5: inf}
EXTRA_TURNS_ALLOWED = {1: 0, 2: 3, 3: 3, 4: inf, 5: inf}
"""Brackets 2 and 3 allow cards that give extra turns only "in low quantities"."""
BRACKETS = tuple(GAME_CHANGERS_ALLOWED)


class CardLimit(NamedTuple):
    """A kind of card, of which each bracket allows a deck only so many."""

    kind: str
    applies_to: Callable[[Card], bool]
    allowed: Mapping[int, float]

    def lowest_bracket(self, count: int) -> int:
        return min(bracket for bracket, most in self.allowed.items() if count <= most)


_GAME_CHANGERS = CardLimit("game changers", attrgetter("is_game_changer"), GAME_CHANGERS_ALLOWED)
_EFFECTS = (
    CardLimit("mass land denial", denies_lands, {1: 0, 2: 0, 3: 0, 4: inf, 5: inf}),
    CardLimit("extra turns", gives_extra_turns, EXTRA_TURNS_ALLOWED),
)
CARD_LIMITS = (_GAME_CHANGERS, *_EFFECTS)


class BracketReason(Struct, frozen=True):
    bracket: int
    """This is the lowest bracket that allows these cards."""
    kind: str
    """This is `game changers`, `mass land denial`, `extra turns` or `combo`."""
    cards: list[str]
    message: str


class Floor(Struct, frozen=True):
    bracket: int
    reasons: list[BracketReason]
    """These are all the reasons why the deck is not in bracket 1, with the highest bracket first.
    """


def has_brackets(format: str) -> bool:
    """Return whether a format uses brackets. Duel Commander does not."""
    return format != "duel"


def check_bracket(bracket: int | None) -> None:
    if bracket is not None and bracket not in BRACKETS:
        raise InputError(f"{bracket!r} is not a bracket. Choose one from 1 to 5.")


def barred_effect(card: Card, bracket: int | None) -> str | None:
    """Name an effect of the card that the bracket forbids, or return None if there is none."""
    forbidden = (limit for limit in _EFFECTS if not limit.allowed[bracket or 5])
    return next((limit.kind for limit in forbidden if limit.applies_to(card)), None)


def lowest_bracket(cards: Iterable[Card], combos: Iterable[Combo] = ()) -> Floor:
    """Return the lowest bracket that a deck's cards and combos allow, with the reasons.

    `cards` must include the command zone, and `combos` be rated for its commanders.
    """
    reasons = _reasons(sorted(cards, key=lambda card: card.name), combos)
    ordered = sorted(reasons, key=lambda reason: -reason.bracket)
    return Floor(ordered[0].bracket if ordered else 1, ordered)


def _reasons(cards: Sequence[Card], combos: Iterable[Combo]) -> Iterator[BracketReason]:
    for limit in CARD_LIMITS:
        if names := [card.name for card in cards if limit.applies_to(card)]:
            message = f"{_heading(limit, len(names))}: {'; '.join(names)}."
            yield BracketReason(limit.lowest_bracket(len(names)), limit.kind, names, message)
    for combo in combos:
        if combo.bracket and combo.bracket > 1:
            names = [card.name for card in cards if card.card_id in combo.cards]
            yield BracketReason(combo.bracket, "combo", names, f"Combo: {' + '.join(names)}.")


def _heading(limit: CardLimit, count: int) -> str:
    if limit is _GAME_CHANGERS:
        return counted(count, "Game Changer")
    if limit.lowest_bracket(count) > limit.lowest_bracket(1):
        return f"{limit.kind.capitalize()}, on as many as {count} cards"
    return limit.kind.capitalize()
