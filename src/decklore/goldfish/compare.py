"""Compares two versions of a deck on the same shuffles, so that luck mostly cancels out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
from msgspec import Struct

from decklore.cards.card import Card
from decklore.cards.mana.lands import plays_as_land
from decklore.decks.rules import Deck
from decklore.goldfish.playbook import MOST_CARDS, Playbook, Setup
from decklore.goldfish.simulate import Options, Outcomes, mean, simulate, standard_error
from decklore.goldfish.stand_ins import BASICS, ROCK

_CLEAR = 2
"""A difference of this many standard errors is not put down to luck."""
_FEWEST_CARDS = 60
"""A plan for a smaller deck is not played out, since the deck is still being built."""


class Tweak(Struct):
    """What one card more or fewer changes. The differences are from the deck as it is."""

    change: str
    cut: str
    add: str
    commander: float
    """In the chance of having cast the cheapest commander on curve."""
    commander_error: float
    mana_spent: float
    """In the mana spent by the last turn on spells other than ramp."""
    mana_spent_error: float
    verdict: Literal["helps", "hurts", "a trade-off", "no clear change"]


class CommanderGain(Struct):
    commander: str
    turn: int
    """The turn of its mana value."""
    before: list[float]
    """The chance of having cast it, by turn."""
    after: list[float]
    standard_error: float
    """Of the difference on `turn`."""


class PlanGain(Struct):
    """What a plan of swaps buys."""

    games: int
    commanders: list[CommanderGain]
    mana_before: list[float]
    mana_after: list[float]


def plan_gain(before: Deck, after: Deck, format: str) -> PlanGain | None:
    """Play a deck before and after a plan. Return None if either is far from a whole deck."""
    if not all(_FEWEST_CARDS <= deck.size <= MOST_CARDS for deck in (before, after)):
        return None
    options, setup = Options(), Setup.of(before, format=format)
    book = Playbook(setup)
    old = simulate(book, options)
    new = old if after.library == before.library else _play_changed(setup, after, options)
    commanders = []
    for position, card in enumerate(before.commanders):
        turn = book.curve_turn(book.commanders[position], options.turns)
        was, now = old.cast[position], new.cast[position]
        error = standard_error(now[turn - 1].astype(np.int8) - was[turn - 1])
        commanders.append(CommanderGain(card.name, turn, mean(was), mean(now), error))
    return PlanGain(options.games, commanders, mean(old.mana), mean(new.mana))


def tweaks(book: Playbook, outcomes: Outcomes, options: Options) -> list[Tweak]:
    """Try a land and a ramp card more and fewer. `outcomes` are the deck's own under `options`."""
    if not book.aims:
        return []
    aim, deck = book.aims[0].card, book.setup.deck
    place = book.commanders.index(aim), book.curve_turn(aim, options.turns) - 1
    found = []
    for change, cut, add in _swaps(book):
        cards = Counter(deck.cards) - Counter([cut]) + Counter([add])
        new = _play_changed(book.setup, replace(deck, cards=cards), options)
        cast = new.cast[place].astype(np.int8) - outcomes.cast[place]
        spent = new.spent[-1] - outcomes.spent[-1]
        measured = [(mean(change), standard_error(change)) for change in (cast, spent)]
        signs = {value > 0 for value, error in measured if abs(value) > _CLEAR * error}
        verdict = _VERDICTS[True in signs, False in signs]
        found.append(Tweak(change, cut.name, add.name, *measured[0], *measured[1], verdict))
    return found


_VERDICTS: dict[tuple[bool, bool], Literal["helps", "hurts", "a trade-off", "no clear change"]] = {
    (True, False): "helps",
    (False, True): "hurts",
    (True, True): "a trade-off",
    (False, False): "no clear change",
}


def _swaps(book: Playbook) -> Iterator[tuple[str, Card, Card]]:
    """Yield each change, with the card that goes out and the one that comes in."""
    deck = book.setup.deck
    spells = [book.cards[spell.card] for spell in book.other_spells]
    if not spells:
        return
    spell = spells[len(spells) // 2]
    sources = deck.sources.counts()
    yield "one land more", spell, BASICS[min(sources, key=sources.__getitem__)]
    if lands := [card for card in deck.library if card.is_land]:
        yield "one land fewer", max(lands, key=lambda n: (n.is_basic, deck.library[n])), spell
    yield "one ramp card more", spell, ROCK
    ramp = [book.cards[action.card] for action in book.ramp if not action.ability]
    if ramp := sorted((card for card in ramp if "ramp" in card.roles), key=lambda n: n.mana_value):
        yield "one ramp card fewer", ramp[len(ramp) // 2], spell


def _play_changed(setup: Setup, after: Deck, options: Options) -> Outcomes:
    """Play a changed deck, with each new card where a cut one was: a land for a land if it can."""
    wanted, slots = Counter(Setup.of(after).slots), list(setup.slots)
    free = []
    for place, card in enumerate(slots):
        wanted[card] -= 1
        if wanted[card] < 0:
            free.append(place)
    free.sort(key=lambda place: plays_as_land(slots[place]))
    added = sorted(wanted.elements(), key=plays_as_land)
    for place, card in zip(free, added, strict=False):
        slots[place] = card
    unfilled = set(free[len(added) :])
    slots = [card for place, card in enumerate(slots) if place not in unfilled] + added[len(free) :]
    combos = [one for one in setup.combos if one.cards.keys() <= {n.card_id for n in after.cards}]
    return simulate(Playbook(Setup(after, slots, combos, setup.format)), options)
