"""Where the best play is plain, the games agree with `odds`, or with trying every line of play."""

from collections import Counter
from functools import cache
from itertools import product
from math import comb, prod

import numpy as np
import pytest

from decklore.odds import Game, probability
from tests.cards.written import FILLER, FOREST, ISLAND, WASTES, card, deck, leader
from tests.goldfish.playing import ELF, ROCK, TAPPED, TUTOR, combo_of, play

LIBRARY = 99


def assert_agrees(games, exact):
    """A share of the games is within four standard errors of the exact chance."""
    assert games.mean() == pytest.approx(exact, abs=4 * (exact * (1 - exact) / len(games)) ** 0.5)


def chance(question, game=None, **groups):
    return probability(question, groups, game or Game(size=LIBRARY)).probability


def best_play(copies, turn, moves, start):
    """Return the chance of the commander by a turn, for a player who always makes the best play.

    `copies` has the number of each kind of card, with the blanks last. `moves(hand, board)` yields
    each hand and board that a turn can end with, or None if it can cast the commander.
    """

    @cache
    def value(seen, hand, board, turns):
        total = 0
        for kind, left in enumerate(np.subtract(copies, seen) if turns else ()):
            if left:
                more = [int(kind == other) for other in range(len(copies))]
                drawn, held = (tuple(map(sum, zip(one, more, strict=True))) for one in (seen, hand))
                best = max(
                    1 if after is None else value(drawn, *after, turns - 1)
                    for after in moves(held, board)
                )
                total += best * left / (LIBRARY - sum(seen))
        return total

    hands = [hand for hand in product(range(8), repeat=len(copies)) if sum(hand) == 7]
    return sum(
        prod(map(comb, copies, hand)) / comb(LIBRARY, 7) * value(hand, hand, start, turn)
        for hand in hands
    )


def test_lands_alone():
    games = play(deck(leader("G", cost="{3}{G}"), {FOREST: 36}, FILLER))
    assert not games.cast[0, :3].any()
    assert (games.lands == games.mana).all()
    assert_agrees(games.cast[0, 3], chance("land >= 4 by 4", land=36))
    assert_agrees(games.cast[0, 4], chance("land >= 4 by 5", land=36))


def test_duel_has_no_first_draw():
    games = play(deck(leader("G", cost="{2}{G}"), {FOREST: 36}, FILLER), format="duel")
    on_the_play = Game(size=LIBRARY, first_draw=False)
    assert_agrees(games.cast[0, 2], chance("land >= 3 by 3", on_the_play, land=36))


def test_a_missing_colour():
    games = play(deck(leader("UG", cost="{1}{G}{U}{U}"), {FOREST: 26, ISLAND: 12}, FILLER))

    def moves(hand, board):
        yield hand, board
        for kind in (0, 1):
            if hand[kind]:
                played = (board[0] + (kind == 0), board[1] + (kind == 1))
                can_cast = played[0] >= 1 and played[1] >= 2 and sum(played) >= 4
                rest = tuple(n - (kind == other) for other, n in enumerate(hand))
                yield None if can_cast else (rest, played)

    assert_agrees(games.cast[0, 3], best_play((26, 12, 61), 4, moves, (0, 0)))


def test_tapped_lands():
    games = play(deck(leader("G", cost="{2}{G}"), {FOREST: 18, TAPPED: 20}, FILLER))

    def moves(hand, lands):
        untapped, tapped, blanks = hand
        if lands + bool(untapped) >= 3:
            yield None
        yield hand, lands
        if untapped:
            yield (untapped - 1, tapped, blanks), lands + 1
        if tapped:
            yield (untapped, tapped - 1, blanks), lands + 1

    for turn in (3, 4):
        assert_agrees(games.cast[0, turn - 1], best_play((18, 20, 61), turn, moves, 0))


@pytest.mark.parametrize(
    ("ramp", "cost", "at_once"), [(ELF, 1, 0), (ROCK, 2, 1)], ids=["elf", "rock"]
)
def test_ramp(ramp, cost, at_once):
    games = play(deck(leader("G", cost="{4}{G}"), {FOREST: 35, ramp: 14}, FILLER))

    def moves(hand, board):
        lands, spells, blanks = hand
        board += bool(lands)
        mana, lands = board, max(lands - 1, 0)
        yield None if mana >= 5 else ((lands, spells, blanks), board)
        while spells and mana >= cost:
            mana, spells, board = mana - cost + at_once, spells - 1, board + 1
            yield (lands, spells, blanks), board

    for turn in (3, 4, 5):
        assert_agrees(games.cast[0, turn - 1], best_play((35, 14, 50), turn, moves, 0))


def test_a_tutor():
    first, second = (card("Artifact", cost="{0}") for _ in range(2))
    # With these lands and a free commander, no tutor is needed for mana.
    cards = {WASTES: 88, TUTOR: 8, first: 1, second: 1}
    games = play(deck(leader("C", cost="{0}"), cards, FILLER), [combo_of(first, second)], turns=4)
    # A search takes a card out of the library, so what is drawn after it is counted card by card.

    @cache
    def exact(pieces, tutors, others, draws):
        if pieces == 0:
            return 1
        size, total = pieces + tutors + others, 0
        if draws:
            total += pieces * exact(pieces - 1, tutors, others, draws - 1)
            total += tutors * exact(pieces - 1, tutors - 1, others, draws - 1)
            total += others * exact(pieces, tutors, others - 1, draws - 1)
        return total / size

    opening = Counter()
    for pieces, tutors in product(range(3), range(8)):
        if (others := 7 - pieces - tutors) >= 0:
            share = comb(2, pieces) * comb(8, tutors) * comb(89, others) / comb(99, 7)
            opening[max(2 - pieces - tutors, 0), 8 - tutors, 89 - others] += share
    assert_agrees(games.combo[3], sum(share * exact(*left, 4) for left, share in opening.items()))


def test_mulligans():
    games = play(deck(leader("G"), {FOREST: 30}, FILLER), mulligan=True, turns=1)
    first = 1 - chance("(land >= 3 and land <= 5) in hand", land=30)
    later = 1 - chance("(land >= 2 and land <= 5) in hand", land=30)
    for taken, exact in enumerate([first, first * later, first * later**2], 1):
        assert_agrees(games.mulligans >= taken, exact)
    assert games.mulligans.max() == 3


def test_the_cards_under_a_new_hand_are_shuffled():
    rare = card("Artifact", cost="{0}")
    # With no lands, every game takes all three mulligans, and keeps the one card worth keeping.
    games = play(deck(leader("G"), [rare], FILLER), [combo_of(rare)], mulligan=True)
    assert_agrees(games.combo[4], 12 / LIBRARY)
