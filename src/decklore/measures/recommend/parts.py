"""What a fitted recommender knows of cards and decks, as plain arrays."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Numbers = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

WEIGHT_STEP = 0.003
TYPES = ("Land", "Creature", "Instant", "Sorcery", "Artifact", "Enchantment", "Planeswalker")
ROLES = ("ramp", "draw", "removal", "wipe")
COSTS = (0, 1, 2, 3, 4, 5, 6)
"""Mana values of cards other than lands. The last stands for all from there up."""

_SHORTEST_LIST = 70


@dataclass(frozen=True)
class CardFacts:
    """Row i of each array is `card_id` i."""

    identity: NDArray[np.uint8]
    is_basic: Flags
    is_legal: Flags
    released: Numbers
    """In years, from any fixed day."""
    release: NDArray[np.int16]
    """The same small number for the cards that came out on one day."""
    groups: Flags
    """Whether it is of each of `TYPES`, `ROLES` and `COSTS`, in that order."""
    text: NDArray[np.int8]
    """Unit vectors times 127, close together for cards whose rules are alike."""

    def playable(self, colours: int) -> Flags:
        return np.asarray(self._playable[colours])

    def text_of(self, cards: Ids) -> Numbers:
        return self.text[cards] * np.float32(1 / 127)

    @cached_property
    def _playable(self) -> Flags:
        fits = self.identity & ~np.arange(32, dtype=np.uint8)[:, None] == 0
        return np.asarray(fits & self.is_legal & ~self.is_basic)


@dataclass(frozen=True)
class Memory:
    """The decks that a new one is compared with: 65,536 at most."""

    cards: NDArray[np.unsignedinteger[Any]]
    """Each deck's cards in turn, with its commanders and without basic lands."""
    starts: Ids
    """Where each deck begins in `cards`, and where the last one ends."""
    commanders: Ids
    """Two for each deck. A lone commander is there twice."""
    identity: NDArray[np.uint8]
    weight: Numbers
    date: Numbers
    """In years like `CardFacts.released`, and 0 if unknown."""
    newest: Numbers
    """When the deck's newest card came out."""
    make_up: NDArray[np.uint8]
    """How many cards the deck has of each of `CardFacts.groups`."""
    card_counts: Numbers
    """For each card the weight of the corpus's decks that play it, remembered or not."""
    eligible: Numbers
    """For each card the number of the corpus's decks that could."""

    @cached_property
    def sizes(self) -> Ids:
        return np.diff(self.starts)

    @cached_property
    def reach(self) -> Numbers:
        """What turns the cards that a deck shares with another into closeness.

        A precon's copies are pushed away, or its filler would win every close vote.
        """
        # Thirty copies of one card make a short list, which would be close to everything.
        sizes = np.maximum(self.sizes, _SHORTEST_LIST)
        return np.asarray(self.weight**0.2 / np.sqrt(sizes + 5), np.float32)

    @cached_property
    def leaders(self) -> tuple[Ids, Ids]:
        """The distinct commanders, and `commanders` as two rows of positions among them."""
        distinct, positions = np.unique(self.commanders.T, return_inverse=True)
        return distinct, positions.reshape(2, -1)

    @cached_property
    def turn(self) -> Ids:
        """0 for one deck of each first commander, 1 for another, and so on."""
        order = np.argsort(self.commanders[:, 0], kind="stable")
        firsts, turn = self.commanders[order, 0], np.empty_like(order)
        turn[order] = np.arange(len(order)) - np.searchsorted(firsts, firsts)
        return turn

    @cached_property
    def _by_card(self) -> tuple[NDArray[np.uint16], Ids]:
        # Card and deck packed into one number sort several times faster than `argsort` works.
        kind = np.min_scalar_type(len(self.card_counts) << 16)
        keys = self.cards.astype(kind) << 16
        keys |= np.repeat(np.arange(len(self.sizes), dtype=np.uint16), self.sizes)
        keys.sort()
        firsts = np.arange(len(self.card_counts) + 1, dtype=kind) << 16
        return keys.astype(np.uint16), np.searchsorted(keys, firsts)

    def cards_of(self, decks: Ids) -> Ids:
        """The cards of each of the decks in turn."""
        sizes = self.sizes[decks]
        offsets = np.repeat(self.starts[decks] - sizes.cumsum() + sizes, sizes)
        return np.asarray(self.cards[offsets + np.arange(len(offsets))], np.int64)

    def decks_with(self, card: int) -> NDArray[np.uint16]:
        decks, starts = self._by_card
        return decks[starts[card] : starts[card + 1]]

    def overlaps(self, cards: Ids) -> Ids:
        """How many of these cards each deck holds."""
        holders = [np.zeros(0, np.uint16), *map(self.decks_with, cards.tolist())]
        return np.bincount(np.concatenate(holders), minlength=len(self.sizes))


@dataclass(frozen=True)
class PairWeights:
    """EASE's matrix. Rounded to `WEIGHT_STEP` it is mostly zeros, and each row is zipped."""

    vocabulary: Ids
    """The cards that have a row and a column, in order."""
    zipped: NDArray[np.uint8]
    starts: Ids

    @classmethod
    def of(cls, vocabulary: Ids, rows: Iterable[Numbers]) -> "PairWeights":
        zipped = []
        for row in rows:
            steps = np.rint(row / WEIGHT_STEP).clip(-127, 127).astype(np.int8)
            packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
            zipped.append(packer.compress(steps.tobytes()) + packer.flush())
        starts = np.cumsum([0, *map(len, zipped)])
        return cls(vocabulary, np.frombuffer(b"".join(zipped), np.uint8), starts)

    def positions(self, cards: Ids) -> Ids:
        """Each card's place in the vocabulary, or -1."""
        places = np.searchsorted(self.vocabulary, cards)
        return np.where(np.append(self.vocabulary, -1)[places] == cards, places, -1)

    def pulls(self, cards: Ids) -> "StoredPulls":
        steps = np.zeros((len(cards), len(self.vocabulary) + 1), np.int8)
        for row, place in zip(steps, self.positions(cards), strict=True):
            if place >= 0:
                zipped = self.zipped[self.starts[place] : self.starts[place + 1]]
                row[:-1] = np.frombuffer(zlib.decompress(zipped.data), np.int8)
        return StoredPulls(steps)


class Pulls(Protocol):
    """EASE's rows for a deck's cards: how much each calls for each card of the vocabulary."""

    def totals(self) -> Numbers:
        """The sum of the rows."""

    def columns(self, places: Ids) -> Numbers:
        """The columns at these places in the vocabulary, and zeros for a place of -1."""


@dataclass(frozen=True)
class StoredPulls:
    steps: NDArray[np.int8]
    """With a last column of zeros."""

    def totals(self) -> Numbers:
        return np.asarray(self.steps[:, :-1].sum(axis=0, dtype=np.float32) * WEIGHT_STEP)

    def columns(self, places: Ids) -> Numbers:
        return self.steps[:, places] * np.float32(WEIGHT_STEP)
