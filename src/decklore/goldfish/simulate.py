"""Plays games in batches, and keeps what happened in each turn of each game."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from decklore.goldfish.games import Flags, Games
from decklore.goldfish.opening import deal
from decklore.goldfish.playbook import Playbook
from decklore.goldfish.pool import Counts
from decklore.goldfish.turn import has_combo, take_turn
from decklore.words import counted

_DECIMALS = 6
_BATCH = 50_000
"""The games that are played at once. It is fixed, so that a seed gives the same games anywhere."""


class Options(NamedTuple):
    turns: int = 8
    games: int = 10_000
    seed: int = 0
    mulligan: bool = True


class Outcomes(NamedTuple):
    """The last axis of each array is the game, and the one before it is the turn."""

    mulligans: NDArray[np.int16]
    lands: Counts
    mana: Counts
    """The most mana that was available at one time in the turn."""
    spent: Counts
    """The mana spent so far on commanders, and on spells other than ramp."""
    combo: Flags
    cast: Flags
    """Whether each commander has been cast."""
    has_mana: Flags
    """Whether there was enough mana for the cheapest commander, whatever its colours."""


class ShownGame(Struct):
    deck: str
    seed: int
    opening: list[str]
    turns: list[list[str]]
    """The moves of each turn."""


def mean(values: NDArray[Any]) -> Any:
    """Return the mean over the games, as a number or as lists of them."""
    return values.mean(axis=-1).round(_DECIMALS).tolist()


def standard_error(values: NDArray[Any]) -> Any:
    """Return the standard error of `mean`."""
    return (values.std(axis=-1) / values.shape[-1] ** 0.5).round(_DECIMALS).tolist()


def simulate(book: Playbook, options: Options) -> Outcomes:
    rng = np.random.default_rng(options.seed)
    sizes = [min(_BATCH, options.games - start) for start in range(0, options.games, _BATCH)]
    batches = [_play_batch(book, size, rng, options) for size in sizes]
    return Outcomes(*(np.concatenate(parts, axis=-1) for parts in zip(*batches, strict=True)))


def show_game(label: str, book: Playbook, options: Options) -> ShownGame:
    """Play a batch of one game, and keep its moves."""
    rng = np.random.default_rng(options.seed)
    state, _ = deal(book, 1, rng, mulligans=options.mulligan, logs=True)
    opening, turns, had_combo = state.log or [], [], False
    for _ in range(options.turns):
        state.log = []
        take_turn(state)
        if has_combo(state)[0] and not had_combo:
            state.note("Has cast every piece of a combo.")
            had_combo = True
        state.note(
            f"Had {state.mana[0]} mana, and ends with {counted(int(state.lands[0]), 'land')}."
        )
        turns.append(state.log)
    return ShownGame(label, options.seed, opening, turns)


def _play_batch(book: Playbook, size: int, rng: np.random.Generator, options: Options) -> Outcomes:
    state, mulligans = deal(book, size, rng, mulligans=options.mulligan)
    by_turn = zip(*_turns(state, options.turns), strict=True)
    return Outcomes(mulligans, *(np.stack(arrays, axis=-2) for arrays in by_turn))


def _turns(state: Games, turns: int) -> Iterator[tuple[NDArray[np.generic], ...]]:
    book = state.book
    for _ in range(turns):
        take_turn(state)
        has_mana = np.zeros(len(state.everyone), np.bool_)
        for aim in book.aims[:1]:
            has_mana = state.mana >= state.cost(aim, state.everyone)[0]
        yield (
            state.lands.copy(),
            state.mana.copy(),
            state.spent.copy(),
            has_combo(state),
            state.played_on[book.commanders] > 0,
            has_mana,
        )
