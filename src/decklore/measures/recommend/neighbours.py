"""The decks most like a given one, and what they play."""

from dataclasses import dataclass

import numpy as np

from decklore.measures.recommend.parts import CardFacts, Flags, Ids, Memory, Numbers

_NEIGHBOURS = 180
_OTHER_CARDS = 600
_COMMANDER_IN_CARDS = 4
_DECKS_OF_A_LIKE_COMMANDER = 3
_LINEAR_PENALTY, _CUBIC_PENALTY = 100, 0.3


@dataclass(frozen=True)
class Deck:
    commanders: Ids
    cards: Ids
    """Distinct, with the commanders and without basic lands."""
    colours: int


@dataclass(frozen=True)
class Neighbours:
    decks: Ids
    """Positions in the memory, nearest first."""
    closeness: Numbers
    kinship: Numbers
    """How like the given deck's commanders each one's are: 1 for the same."""
    cards: Ids
    """The given deck's cards, then the others that the neighbours favour most."""
    columns: Ids
    """Each card's column in `plays`."""
    plays: Numbers
    """0 or 1, for the decks by those cards. A last column of zeros stands for all the rest."""

    def weights(self, sharpness: int) -> Numbers:
        """Shares of a vote, which add up to 1 and favour the nearest more as sharpness rises."""
        votes = (self.closeness / self.closeness[0]) ** sharpness
        return np.asarray(votes / votes.sum(), np.float32)


def find_neighbours(deck: Deck, facts: CardFacts, memory: Memory, usable: Flags) -> Neighbours:
    """The nearest of the `usable` decks, of which there must be one."""
    kinship = _kinship(deck, facts, memory)
    # Colours count as one card, which settles it when nothing else is known.
    closeness = 1 - np.bitwise_count(memory.identity ^ deck.colours) / np.float32(6)
    closeness += _COMMANDER_IN_CARDS * kinship
    closeness += memory.overlaps(deck.cards)
    closeness *= memory.reach * usable / (len(deck.cards) + 5) ** 0.5
    decks = best(closeness, _NEIGHBOURS)

    entries, sizes = memory.cards_of(decks), memory.sizes[decks]
    votes = np.repeat((closeness[decks] / closeness[decks[0]]) ** 6, sizes)
    favour = np.bincount(entries, votes, minlength=len(facts.identity)).astype(np.float32)
    favour[deck.cards] = 0
    cards = np.concatenate([deck.cards, best(favour, _OTHER_CARDS)])
    # Every card without a column of its own shares a last one, which is then emptied.
    columns = np.full(len(favour), len(cards))
    columns[cards] = np.arange(len(cards))
    plays = np.zeros((len(decks), len(cards) + 1), np.float32)
    plays[np.repeat(np.arange(len(decks)), sizes), columns[entries]] = 1
    plays[:, -1] = 0
    return Neighbours(decks, closeness[decks], kinship[decks], cards, columns, plays)


def best(scores: Numbers, limit: int) -> Ids:
    """The positions of the highest scores above 0, best first, and the earlier of equals."""
    found = np.flatnonzero(scores > 0)
    if len(found) > limit:
        found = found[scores[found] >= np.partition(scores[found], -limit)[-limit]]
    return found[np.argsort(-scores[found], kind="stable")[:limit]]


def blends(deck: Deck, near: Neighbours, memory: Memory) -> tuple[Numbers, Numbers]:
    """Two mixes of the neighbours that rebuild the deck: ridge regression, linear and cubic.

    Unlike a vote, a mix counts ten copies of one list once, and can subtract a deck.
    """
    sizes, weight = memory.sizes[near.decks], memory.weight[near.decks]
    between = near.plays @ near.plays.T
    # Cards without a column are seldom shared, so they matter on the diagonal only.
    np.fill_diagonal(between, sizes)
    shared = near.plays[:, : len(deck.cards)].sum(axis=1)
    linear = np.linalg.solve(between + np.diag(_LINEAR_PENALTY / weight), shared)

    lengths = np.sqrt(np.maximum(sizes, 1), dtype=np.float32)
    between /= np.outer(lengths, lengths)
    cosines = shared / lengths / np.sqrt(max(len(deck.cards), 1))
    kernel = between * between * between
    cubic = np.linalg.solve(kernel + np.diag(_CUBIC_PENALTY / weight), cosines**3)
    return linear.astype(np.float32), cubic.astype(np.float32)


def _kinship(deck: Deck, facts: CardFacts, memory: Memory) -> Numbers:
    """Rules text stands in for a commander that no deck has."""
    leaders, positions = memory.leaders
    cosines = (facts.text_of(deck.commanders) @ facts.text_of(leaders).T).max(axis=0, initial=0)
    # A few decks of each like commander are enough. A hundred would impose that one's theme.
    alike = (0.5 * cosines**2).take(positions) * (memory.turn < _DECKS_OF_A_LIKE_COMMANDER)
    each = np.maximum(alike, np.isin(leaders, deck.commanders).take(positions))
    return np.asarray((each[0] + each[1]) / 2)
