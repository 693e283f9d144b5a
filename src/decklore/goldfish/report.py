"""All that `goldfish` says of a deck."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from decklore.cards.card import Card
from decklore.cards.text.play_reader import read_play
from decklore.goldfish.compare import Tweak, tweaks
from decklore.goldfish.playbook import Playbook, Setup
from decklore.goldfish.simulate import Options, Outcomes, mean, simulate, standard_error

_GRACE = 2
"""A game counts as lost if the commander is this many turns behind its curve."""
_PACE_TURN = 4
_PRECON_GAMES = 1000
"""With this many, a precon's mana has a standard error of about 0.03."""


class Measures(Struct):
    """Lists are by turn, from turn 1."""

    commanders: dict[str, list[float]]
    """The chance of having cast each."""
    lands: list[float]
    mana: list[float]
    """The most that was available at one time in the turn."""
    mana_spent: list[float]
    """So far, on commanders and on spells other than ramp."""
    combo: list[float]
    """The chance of having cast every piece of a known combo."""
    mulligans: float
    """The share of games with a mulligan, the free one included."""
    smaller_hand: float
    """The share of games that start with fewer than seven cards."""
    too_few_lands: float
    """The share of games without a commander on `late_turn`, for lack of mana."""
    missing_colour: float
    """The same, with enough mana of the wrong colours."""


class AmongPrecons(Struct):
    precons: int
    turn: int
    mana: float
    median_mana: float
    faster_than: float
    """The share of the precons that have less mana on that turn."""


class Goldfish(Measures, kw_only=True):
    """The fields are the keys of `goldfish --json`."""

    deck: str
    format: str
    size: int
    games: int
    seed: int
    standard_errors: Measures
    on_curve: dict[str, int]
    """For each commander, the turn of its mana value, or the last turn if that is earlier."""
    late_turn: int
    combos: int
    """The known combos that the deck has."""
    unmodelled: list[str]
    """Ramp and card draw that is played as if it did nothing."""
    tweaks: list[Tweak]
    among_precons: AmongPrecons | None
    notes: list[str]


def goldfish(
    label: str, setup: Setup, options: Options, precon_mana: Sequence[float], notes: list[str]
) -> Goldfish:
    """Play a deck. `precon_mana` has the `pace` of each precon, if any are known."""
    book = Playbook(setup)
    outcomes = simulate(book, options)
    on_curve = {book.cards[n].name: book.curve_turn(n, options.turns) for n in book.commanders}
    late_turn = min(min(on_curve.values(), default=options.turns) + _GRACE, options.turns)
    # Differences on the same shuffles need no more than the usual number of games.
    fewer = options._replace(games=min(options.games, Options().games))
    return Goldfish(
        *_measures(book, outcomes, late_turn, mean),
        deck=label,
        format=setup.format,
        size=setup.deck.size,
        games=options.games,
        seed=options.seed,
        standard_errors=Measures(*_measures(book, outcomes, late_turn, standard_error)),
        on_curve=on_curve,
        late_turn=late_turn,
        combos=len(setup.combos),
        unmodelled=sorted(card.name for card in setup.deck.cards if unmodelled_roles(card)),
        tweaks=tweaks(book, outcomes if fewer == options else simulate(book, fewer), fewer),
        among_precons=_among_precons(setup, precon_mana),
        notes=notes,
    )


def pace(setup: Setup, games: int = _PRECON_GAMES) -> float:
    """Return a deck's mean mana on the turn by which decks are compared, by Commander's rules."""
    book = Playbook(Setup(setup.deck, setup.slots))
    return float(simulate(book, Options(_PACE_TURN, games)).mana[-1].mean())


def unmodelled_roles(card: Card) -> list[str]:
    """Return those of a card's roles, ramp and draw, that it does not perform in these games."""
    if card.is_land:
        return []
    play = read_play(card)
    performs = {"ramp": play.ramps, "draw": play.draws}
    return [role for role in card.roles if not performs.get(role, True)]


def _measures(
    book: Playbook, outcomes: Outcomes, late_turn: int, summary: Callable[[Any], Any]
) -> list[Any]:
    """Summarise the games, in the order of the fields of `Measures`."""
    free = book.setup.free_mulligans
    is_late = ~outcomes.cast[:, late_turn - 1].any(axis=0) & bool(book.aims)
    has_mana = outcomes.has_mana[late_turn - 1]
    names = [card.name for card in book.setup.deck.commanders]
    return [
        dict(zip(names, summary(outcomes.cast), strict=True)),
        *map(summary, (outcomes.lands, outcomes.mana, outcomes.spent, outcomes.combo)),
        *map(summary, (outcomes.mulligans > 0, outcomes.mulligans > free)),
        *map(summary, (is_late & ~has_mana, is_late & has_mana)),
    ]


def _among_precons(setup: Setup, precon_mana: Sequence[float]) -> AmongPrecons | None:
    if not precon_mana:
        return None
    mana, others = pace(setup, Options().games), np.array(precon_mana)
    median = float(np.median(others))
    return AmongPrecons(len(others), _PACE_TURN, mana, median, mean(others < mana))
