"""What the corpus says of one deck, gathered before any advice is worked out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from msgspec import Struct

from decklore.advice.links import Link
from decklore.cards.card import Card
from decklore.decks.rules import Deck

ENOUGH_DECKS = 20
"""With fewer decks, what is known of a card or a commander comes with a caution."""

FEW_FORMAT_DECKS = 500
"""With fewer decks, a format's statistics are only a rough guide."""


class Basis(Struct):
    """How many decks the advice rests on."""

    decks: int
    identity_decks: int
    commander_decks: int
    near_precons: int
    """Those of the commander's decks that count for less."""


class Norm(Struct):
    role: str
    decks: int
    mean: float
    low: int
    """With `high`, one standard deviation either side: about two decks in three."""
    high: int


class Substitute(Struct):
    """A card of the deck and one that does the same job."""

    card: Card
    other: Card
    score: float
    is_upgrade: bool
    """The other is of clearly higher quality."""


@dataclass(frozen=True)
class Evidence:
    deck: Deck
    basis: Basis
    median_date: date | None
    norms: Sequence[Norm]
    links: Sequence[Link]
    paired: set[Card]
    """The deck's cards that make a strong pair with another of them."""
    substitutes: Sequence[Substitute]
    cards_by_role: Mapping[str, set[int]]
    decks: Mapping[str, int]
    """For each card of the deck, by name, the format's decks that play it."""
    shares: Mapping[str, float]
    commander_decks: Mapping[str, int]
    """For any card, by name, the commander's decks that play it."""

    def roles(self, card: Card) -> list[str]:
        return [role for role, card_ids in self.cards_by_role.items() if card.card_id in card_ids]

    def role_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for card, copies in self.deck.cards.items():
            if card not in self.deck.commanders:
                counts.update(dict.fromkeys(self.roles(card), copies if card.is_land else 1))
        return counts
