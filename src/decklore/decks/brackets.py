"""Says what each of Commander's brackets forbids, and finds the lowest that a deck fits."""

from collections.abc import Iterable, Iterator, Sequence
from math import inf

from msgspec import Struct

from decklore.cards.card import Card
from decklore.cards.text.bracket_effects import denies_lands, gives_extra_turns
from decklore.decks.combos import Combo
from decklore.errors import InputError
from decklore.words import counted

GAME_CHANGERS_ALLOWED = {1: 0, 2: 0, 3: 3, 4: inf, 5: inf}
BRACKETS = tuple(GAME_CHANGERS_ALLOWED)

# Each limited effect, with the lowest bracket that allows it. The strictest comes first.
_EFFECTS = (("mass land denial", denies_lands, 4), ("extra turns", gives_extra_turns, 2))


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


def bracket_for_effects(card: Card) -> int:
    """Return the lowest bracket that allows what a card does."""
    return next((lowest for _, does, lowest in _EFFECTS if does(card)), 1)


def barred_effect(card: Card, bracket: int | None) -> str | None:
    """Name an effect of the card that the bracket forbids, or return None if there is none."""
    barred = (effect for effect, does, lowest in _EFFECTS if (bracket or 5) < lowest and does(card))
    return next(barred, None)


def bracket_for_game_changers(count: int) -> int:
    return min(bracket for bracket, allowed in GAME_CHANGERS_ALLOWED.items() if count <= allowed)


def lowest_bracket(cards: Iterable[Card], combos: Iterable[Combo] = ()) -> Floor:
    """Return the lowest bracket that a deck's cards and combos allow, with the reasons.

    `cards` must include the command zone.
    """
    reasons = _reasons(sorted(cards, key=lambda card: card.name), combos)
    ordered = sorted(reasons, key=lambda reason: -reason.bracket)
    return Floor(ordered[0].bracket if ordered else 1, ordered)


def _reasons(cards: Sequence[Card], combos: Iterable[Combo]) -> Iterator[BracketReason]:
    if names := [card.name for card in cards if card.is_game_changer]:
        message = f"{counted(len(names), 'Game Changer')}: {'; '.join(names)}."
        yield BracketReason(bracket_for_game_changers(len(names)), "game changers", names, message)
    for effect, does, lowest in _EFFECTS:
        if names := [card.name for card in cards if does(card)]:
            message = f"{effect.capitalize()}: {'; '.join(names)}."
            yield BracketReason(lowest, effect, names, message)
    for combo in combos:
        if combo.bracket and combo.bracket > 1:
            names = [card.name for card in cards if card.card_id in combo.cards]
            yield BracketReason(combo.bracket, "combo", names, f"Combo: {' + '.join(names)}.")
