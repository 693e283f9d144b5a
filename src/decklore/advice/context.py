"""What the corpus says of one deck, gathered before any advice is worked out."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msgspec import Struct

from decklore.advice.explain.links import Link
from decklore.cards.card import Card
from decklore.cards.catalog import Catalog
from decklore.decks.combos import Combo, ComboIndex
from decklore.decks.rules import Deck

if TYPE_CHECKING:
    from decklore.measures.recommend import Scores

ENOUGH_DECKS = 20
"""With fewer decks, what is known of a commander comes with a caution."""

FEW_FORMAT_DECKS = 500
"""With fewer decks, a format's statistics are only a rough guide."""


class Basis(Struct):
    """How many decks the advice rests on."""

    decks: int
    identity_decks: int
    commander_decks: int
    near_precons: int
    """Those of the commander's decks that count for less."""
    edhrec_decks: int
    """The commander's decks in EDHREC's counts."""


class Norm(Struct):
    role: str
    decks: int
    mean: float
    low: int
    """With `high`, one standard deviation either side: about two decks in three."""
    high: int


@dataclass(frozen=True, kw_only=True)
class Evidence:
    catalog: Catalog
    score: Callable[[Deck], "Scores"]
    """The recommender, for any deck of these commanders."""
    weight: float
    """1, or less if the deck is close to a precon."""
    basis: Basis
    norms: Mapping[str, Norm]
    """By role. Empty in a corpus without decks."""
    combos: ComboIndex | None
    links: Sequence[Link]
    """The partners of the deck's cards, best first."""
    substitutes: Collection[tuple[str, str]]
    """The name of a card of the deck, with that of one that does the same job."""
    basics: Sequence[Card]
    has_prices: bool
    has_edhrec: bool

    def upgrade_scores(self, deck: Deck) -> "Scores":
        """For changing a deck. The nearer it is to a precon, the more its commander decides."""
        return self.score(deck).weighted(self.weight)

    def held_combos(self, deck: Deck) -> list[Combo]:
        return self.combos.held(deck) if self.combos else []

    def pieces(self, combo: Combo) -> list[Card]:
        return [self.catalog.cards[card_id] for card_id in combo.cards]
