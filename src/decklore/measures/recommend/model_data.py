"""What a fitted recommender knows of cards, decks and commanders, as plain arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from decklore.cards import card
from decklore.colours import IDENTITIES
from decklore.measures.recommend.arrays import Flags, FloatArray, Ints

TYPES = ("Land", "Creature", "Instant", "Sorcery", "Artifact", "Enchantment", "Planeswalker")
ROLES = tuple(role for role in card.ROLES if role != "land")
COSTS = (0, 1, 2, 3, 4, 5, 6)
"""The mana values by which spells are grouped. The last also stands for all higher ones."""

_MASKS = np.arange(len(IDENTITIES))
ALLOWS = _MASKS & ~_MASKS[:, None] == 0
"""`ALLOWS[deck, card]` says whether a deck's colour mask allows a card's."""
BREADTH = np.array([0, 0, 1, 2, 3, 3])[np.bitwise_count(_MASKS)]
"""The group of each colour mask: 0 for one colour or none, 1 for two, 2 for three, 3 for more."""
IN_BREADTH = np.unique(BREADTH)[:, None] == BREADTH
"""`IN_BREADTH[breadth, mask]` says whether a colour mask is in that group of `BREADTH`."""


@dataclass(frozen=True)
class CardFacts:
    """What the recommender knows of each card. Row i of each array is for `card_id` i."""

    identity: NDArray[np.uint8]
    produces: NDArray[np.uint8]
    """The mask of the colours of mana that the card makes or fetches."""
    only_fixes: Flags
    """Whether the card is a land whose only use is to give a choice of colours."""
    is_basic: Flags
    released: NDArray[np.int32]
    """The day on which the card came out, counted from 1970."""
    groups: Flags
    """Whether the card belongs to each of `TYPES`, `ROLES` and `COSTS`, in that order."""
    phrases: csr_array
    """A unit vector over the most informative phrases of the card's rules."""
    has_words: csr_array
    """Which of `words` are the card's types or keywords, each weighted by its rarity."""
    names_words: csr_array
    """Which of `words` the card's rules refer to, each weighted by its rarity."""
    words: NDArray[np.str_]
    stored_vectors: NDArray[np.float16]
    """The `card_vectors` in half precision, as they are stored."""
    stored_styles: NDArray[np.float16]
    """Vectors for the ways in which one commander's decks differ, in half precision."""
    text_share: FloatArray
    """The share of decks that a card which reads like this one can expect when it is new."""
    pair_exposure: FloatArray
    """The share of the lists behind `pairs` that are new enough to have played the card."""
    pairs: csr_array
    """EASE's weights: how much playing the row's card adds to the chance of the column's."""
    causes: NDArray[np.uint32]
    """A bit for each game event that the card causes, as in `Mechanics`."""
    uses: NDArray[np.uint32]
    """A bit for each game event that the card benefits from."""

    def __len__(self) -> int:
        return len(self.identity)

    def playable(self, colours: int) -> Flags:
        """Return, for each card, whether it is within these colours and is not a basic land."""
        return np.asarray(ALLOWS[colours, self.identity] & ~self.is_basic)

    def eligible_weight(self, days: NDArray[np.int32], weights: FloatArray) -> FloatArray:
        """Return, for each card, the total weight of the `days` on which it was already out."""
        releases, release_of_card = self._releases
        totals = weights.astype(np.float32) @ (days[:, None] >= releases)
        return np.asarray(totals.take(release_of_card))

    def total_by_release(self, values: FloatArray, cards: Ints) -> FloatArray:
        """Return, for each of `cards`, the sum of `values` over all cards of its release day."""
        release_of_card = self._releases[1]
        return np.asarray(np.bincount(release_of_card, values)[release_of_card[cards]])

    @cached_property
    def type_members(self) -> csr_array:
        """A matrix of `TYPES` by cards, which is 1 where the card has the type."""
        return csr_array(self.groups[:, : len(TYPES)].T, dtype=np.float32)

    @cached_property
    def phrase_holders(self) -> csr_array:
        """The transpose of `phrases`, in which the cards that share a phrase are found quickly."""
        return csr_array(self.phrases.T)

    @cached_property
    def _releases(self) -> tuple[NDArray[np.int32], Ints]:
        return np.unique(self.released, return_inverse=True)

    @cached_property
    def card_vectors(self) -> FloatArray:
        """Short embeddings that lie close together for cards that the same commanders favour."""
        return self.stored_vectors.astype(np.float32)


@dataclass(frozen=True)
class CardLists:
    """A set of card lists, which are either whole decks or profiles.

    A profile gives the share of one commander's decks that play each card.
    """

    rates: csr_array
    """A list-by-card matrix of rates, which includes the commanders but no basic lands."""
    commanders: Ints
    """Each list's two commanders. A lone commander appears twice."""
    identity: NDArray[np.uint8]
    as_of: NDArray[np.int32]
    """The list could play no card that came out after this day."""
    decks: FloatArray
    """The total weight of the decks that each list stands for."""
    format: NDArray[np.bytes_]
    from_edhrec: Flags
    length: FloatArray
    """The Euclidean length of each list's rates."""
    least_rate: FloatArray
    """An upper bound on the rate of any card that the list leaves out."""

    def __len__(self) -> int:
        return len(self.identity)

    def overlaps(self, cards: Ints, weights: FloatArray | None = None) -> FloatArray:
        """Return each list's weighted sum of its rates of these cards."""
        weights = np.ones(len(cards)) if weights is None else weights
        return np.asarray(self._rates_by_card[:, cards] @ weights.astype(np.float32))

    @cached_property
    def _rates_by_card(self) -> csc_array:
        return self.rates.tocsc()

    def in_format(self, format: str) -> Flags:
        return np.asarray(self.format == format.encode())

    def led_by_any(self, commanders: Ints) -> Flags:
        """Return, for each list, whether it has at least one of these commanders."""
        found = np.zeros(len(self), bool)
        for commander in commanders:
            found |= (self.commanders[:, 0] == commander) | (self.commanders[:, 1] == commander)
        return found

    def led_by(self, commanders: Ints) -> Flags:
        """Return, for each list, whether it has exactly these commanders, given in sorted order."""
        if not len(commanders):
            return np.zeros(len(self), bool)
        first, last = self.commanders.T
        return np.asarray((first == commanders[0]) & (last == commanders[-1]))

    def eligible(self, rows: Ints, facts: CardFacts, cards: Ints) -> Flags:
        """Return a list-by-card matrix of whether the list's colours and date allow the card."""
        in_colours = facts.identity[cards] & ~self.identity[rows, None] == 0
        return np.asarray(in_colours & (facts.released[cards] <= self.as_of[rows, None]))


@dataclass(frozen=True)
class Popularity:
    """How much each card is played in one format, as a weighted sum of the profiles."""

    weights: FloatArray
    """The weight that each profile has in the sums."""
    played: FloatArray
    """The weighted rates of each card, with a row for each group of `BREADTH`."""
    eligible: FloatArray
    """The weight of the profiles that could play each card, with the same rows."""
    decks: FloatArray
    """The number of the format's own decks, EDHREC's included, that could play each card."""


@dataclass(frozen=True)
class ModelData:
    """All the data that is used to score a deck of one format."""

    format: str
    facts: CardFacts
    profiles: CardLists
    """The commanders' profiles from every format, since one format borrows from the others."""
    decks: CardLists
    popularity: Popularity


@dataclass(frozen=True)
class DeckQuery:
    """A deck to score, and which stored decks and profiles may be used as evidence for it."""

    commanders: Ints
    """The commanders' ids, sorted."""
    cards: Ints
    """The ids of the deck's other cards, each once, without basic lands or off-colour cards."""
    colours: int
    usable_decks: Flags
    usable_profiles: Flags
