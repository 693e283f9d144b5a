"""What a fitted recommender knows of cards, decks and commanders, as plain arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from decklore.cards import card
from decklore.measures.recommend.arrays import Flags, FloatArray, Ints, SparseRows

TYPES = ("Land", "Creature", "Instant", "Sorcery", "Artifact", "Enchantment", "Planeswalker")
ROLES = tuple(role for role in card.ROLES if role != "land")
COSTS = (0, 1, 2, 3, 4, 5, 6)
"""Mana values of cards other than lands. The last stands for all from there up."""

_MASKS = np.arange(32)
ALLOWS = _MASKS & ~_MASKS[:, None] == 0
"""`ALLOWS[deck, card]`, for the masks of two colour identities."""
BREADTH = np.array([0, 0, 1, 2, 3, 3])[np.bitwise_count(_MASKS)]
"""For each mask: 0 for one colour or none, 1 for two, 2 for three, 3 for more."""


@dataclass(frozen=True)
class CardFacts:
    """Row i of each array is `card_id` i."""

    identity: NDArray[np.uint8]
    produces: NDArray[np.uint8]
    """The mask of the colours of mana that it makes or fetches."""
    only_fixes: Flags
    """A land whose one use is to give a choice of colours."""
    is_basic: Flags
    released: NDArray[np.int32]
    """In days since 1970."""
    groups: Flags
    """Whether it is of each of `TYPES`, `ROLES` and `COSTS`, in that order."""
    phrases: SparseRows
    """Unit vectors over the most telling phrases of its rules."""
    has_words: SparseRows
    """The `words` that are its types or keywords, each weighted by its rarity."""
    names_words: SparseRows
    """The `words` that its rules refer to, likewise."""
    words: NDArray[np.str_]
    themes: FloatArray
    """Short vectors, close together for cards that the same commanders favour."""
    pairs: SparseRows
    """How much playing it adds to the chance of each other card, all else being equal."""
    causes: NDArray[np.uint32]
    """As in `Mechanics`, with `uses`."""
    uses: NDArray[np.uint32]

    def __len__(self) -> int:
        return len(self.identity)

    def playable(self, colours: int) -> Flags:
        return np.asarray((self.identity & (31 ^ colours) == 0) & ~self.is_basic)

    def not_before(self, days: NDArray[np.int32], weights: FloatArray) -> FloatArray:
        """For each card, the total weight of the `days` on which it was already out."""
        releases, release_of_card = self._releases
        totals = weights.astype(np.float32) @ (days[:, None] >= releases)
        return np.asarray(totals.take(release_of_card))

    @cached_property
    def _releases(self) -> tuple[NDArray[np.int32], Ints]:
        return np.unique(self.released, return_inverse=True)

    @cached_property
    def card_vectors(self) -> FloatArray:
        return self.themes.astype(np.float32)


@dataclass(frozen=True)
class CardLists:
    """Whole decks, or profiles: the share of one commander's decks that play each card."""

    rates: SparseRows
    """Lists by cards, with the commanders and without basic lands."""
    commanders: Ints
    """Two for each list. A lone commander is there twice."""
    identity: NDArray[np.uint8]
    as_of: NDArray[np.int32]
    """The list could play no card that came out after this day."""
    decks: FloatArray
    """The weight of the decks that it stands for."""
    format: NDArray[np.bytes_]
    from_edhrec: Flags
    length: FloatArray
    """The Euclidean length of its rates."""
    least_rate: FloatArray
    """No card that it leaves out is played more than this."""

    def __len__(self) -> int:
        return len(self.identity)

    def are_of(self, format: str) -> Flags:
        return np.asarray(self.format == format.encode())

    def led_by_any(self, commanders: Ints) -> Flags:
        found = np.zeros(len(self), bool)
        for commander in commanders:
            found |= (self.commanders[:, 0] == commander) | (self.commanders[:, 1] == commander)
        return found

    def led_by(self, commanders: Ints) -> Flags:
        """The lists of exactly these commanders, who must be in order."""
        if not len(commanders):
            return np.zeros(len(self), bool)
        first, last = self.commanders.T
        return np.asarray((first == commanders[0]) & (last == commanders[-1]))

    def eligible(self, rows: Ints, facts: CardFacts, cards: Ints) -> Flags:
        """Lists by cards: whether the list's colours and date allow the card."""
        in_colours = facts.identity[cards] & ~self.identity[rows, None] == 0
        return np.asarray(in_colours & (facts.released[cards] <= self.as_of[rows, None]))


@dataclass(frozen=True)
class Popularity:
    """One format's weighted sum of the profiles. Each array has a row for each `BREADTH`."""

    weights: FloatArray
    """Of each profile."""
    played: FloatArray
    eligible: FloatArray
    decks: FloatArray
    """For each card, the format's own decks that could play it, EDHREC's among them."""


@dataclass(frozen=True)
class ModelData:
    """All that is known when a deck of one format is scored."""

    format: str
    facts: CardFacts
    profiles: CardLists
    """Of every format."""
    decks: CardLists
    popularity: Popularity


@dataclass(frozen=True)
class Query:
    """A deck to score, and what of the corpus may speak about it."""

    commanders: Ints
    """In order."""
    cards: Ints
    """The others, distinct, within the colours and without basic lands."""
    colours: int
    usable_decks: Flags
    usable_profiles: Flags
