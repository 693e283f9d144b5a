"""Shuffling, London mulligans and the opening hand."""

import numpy as np
from numpy.typing import NDArray

from decklore.goldfish.choices import choose_to_give_up
from decklore.goldfish.games import Flags, Games
from decklore.goldfish.playbook import Numbers, Playbook

HAND_SIZE = 7
_SMALLEST_HAND = 5
"""A hand of this size is kept, whatever it holds."""
_FEWEST_LANDS, _MOST_LANDS = 2, 5
_CHEAP_RAMP = 2
"""Ramp that costs up to this much stands in for the third land of a first hand."""


def deal(
    book: Playbook, size: int, rng: np.random.Generator, *, mulligans: bool, logs: bool = False
) -> tuple[Games, NDArray[np.int16]]:
    """Start games, and return them with the number of mulligans that each took.

    The random numbers that a game uses do not depend on its cards, so two decks of one size get
    the same shuffles from the same seed.
    """
    order = _shuffled(len(book.slots), size, rng)
    state, taken = Games(book, order, logs=logs), np.zeros(size, np.int16)
    free = book.setup.free_mulligans
    games = state.everyone
    for attempt in range(free + HAND_SIZE - _SMALLEST_HAND if mulligans else 0):
        hands = book.slots[order[games, :HAND_SIZE]]
        games = games[~_is_kept(book, hands, is_free=attempt < free)]
        if len(games):
            state.note(f"Mulligans {_names(book, hands[0])}.")
        taken[games] += 1
        _reshuffle(order, games, rng)
    for _ in range(HAND_SIZE):
        state.draw(state.everyone)
    state.note(f"Keeps {_names(book, book.slots[order[0, :HAND_SIZE]])}.")
    for bottomed in range(HAND_SIZE - _SMALLEST_HAND):
        cards, games = choose_to_give_up(
            state, "card", "hand", np.flatnonzero(taken > free + bottomed)
        )
        # A few turns do not reach the bottom, so the card is as good as gone.
        state.move(cards, games, "hand", "exile")
        if len(games):
            state.note("Puts {} on the bottom.", cards[0])
    return state, taken


def _is_kept(book: Playbook, hands: Numbers, *, is_free: bool) -> Flags:
    is_land, is_cheap_ramp = np.zeros((2, len(book.cards)), np.int8)
    is_land[book.drawn_as] = 1
    for action in book.ramp:
        adds_mana = book.plays[action.card].sources or book.plays[action.card].tutors
        if adds_mana and not action.ability and len(action.symbols) <= _CHEAP_RAMP:
            is_cheap_ramp[action.card] = 1
    lands, ramp = is_land[hands].sum(axis=1), is_cheap_ramp[hands].sum(axis=1)
    is_playable: Flags = (lands >= _FEWEST_LANDS) & (lands <= _MOST_LANDS)
    return is_playable & (lands + ramp > _FEWEST_LANDS) if is_free else is_playable


def _shuffled(slots: int, size: int, rng: np.random.Generator) -> NDArray[np.int16]:
    """Sort random keys that carry the slot in their low bits, which is faster than `permuted`."""
    low_bits = np.uint32((1 << slots.bit_length()) - 1)
    keys = rng.integers(1 << 32, size=(size, slots), dtype=np.uint32)
    keys &= ~low_bits
    keys |= np.arange(slots, dtype=np.uint32)
    keys.sort(axis=1)
    keys &= low_bits
    return keys.astype(np.int16)


def _reshuffle(order: NDArray[np.int16], games: Numbers, rng: np.random.Generator) -> None:
    """Deal new hands by Fisher and Yates's method. The cards below are in random order already."""
    size, width = order.shape
    for place in range(min(HAND_SIZE, width)):
        other = np.take(rng.integers(place, width, size, dtype=np.int16), games)
        order[games, place], order[games, other] = order[games, other], order[games, place]


def _names(book: Playbook, cards: Numbers) -> str:
    return "; ".join(map(book.name, sorted(cards)))
