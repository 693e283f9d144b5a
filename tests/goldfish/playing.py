"""Invented cards for goldfish games, and ways to play them in a chosen order or at random."""

import numpy as np

from decklore.decks.combos import Combo
from decklore.decks.rules import Deck
from decklore.goldfish.games import Games
from decklore.goldfish.opening import HAND_SIZE
from decklore.goldfish.playbook import Playbook, Setup
from decklore.goldfish.simulate import Options, simulate
from decklore.goldfish.turn import take_turn
from tests.cards.written import FILLER, card, land, spell

ELF = card("Creature — Elf", "{T}: Add {G}.", "{G}", name="Elf", power="1")
ROCK = card("Artifact", "{T}: Add {C}.", "{2}", name="Rock")
RING = card("Artifact", "{T}: Add {C}{C}.", "{1}", name="Ring")
TAPPED = land("This land enters tapped.\n{T}: Add {G}.", name="Tapped")
RITUAL = spell("{B}", "Instant", "Add {B}{B}{B}.", name="Ritual")
TUTOR = spell(
    "{1}",
    text="Search your library for a card, put that card into your hand, then shuffle.",
    name="Tutor",
)


def combo_of(*cards):
    return Combo("1", {one.card_id: 1 for one in cards})


def play(deck, combos=(), format="commander", **options):
    options = {"games": 20_000, "turns": 5, "mulligan": False} | options
    return simulate(Playbook(Setup.of(deck, combos, format)), Options(**options))


def stacked(commander, hand, draws=(), below=(), turns=4, combos=(), format="commander"):
    """Play one game from this hand and these draws. Return its state after each turn.

    `below` is at the bottom of the library, where only a search finds it.
    """
    slots = [*hand, *[FILLER] * (HAND_SIZE - len(hand)), *draws, *[FILLER] * 30, *below]
    deck = Deck([commander], {commander: 1} | {one: slots.count(one) for one in slots})
    book = Playbook(Setup(deck, slots, combos, format))
    state = Games(book, np.arange(len(slots), dtype=np.int16)[None], logs=True)
    for _ in range(HAND_SIZE):
        state.draw(state.everyone)
    mana, moves = [], []
    for _ in range(turns):
        state.log = []
        take_turn(state)
        mana.append(int(state.mana[0]))
        moves.append([move.strip() for move in state.log])
    return Played(int(state.played_on[book.commanders[0], 0]), mana, moves)


class Played:
    def __init__(self, cast_on, mana, moves):
        self.cast_on, self.mana, self.moves = cast_on, mana, moves

    def turn_of(self, move):
        return next((turn for turn, moves in enumerate(self.moves, 1) if move in moves), None)
