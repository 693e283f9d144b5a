"""The evidence that advice works from, which `corpus/adviser.py` reads from the database."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from msgspec import Struct

from decklore.advice.explain.links import Link
from decklore.cards.card import Card
from decklore.cards.catalog import Catalog
from decklore.decks.combos import Combo, ComboIndex
from decklore.decks.rules import Deck

if TYPE_CHECKING:
    from decklore.measures.recommend import Scores

DEFAULT_LIMIT = 12
"""The number of spells that `advise` suggests unless it is asked for another number."""

ENOUGH_DECKS = 20
"""An answer about a commander with fewer decks than this carries a caution."""


class Basis(Struct, frozen=True):
    """The numbers of decks that the advice rests on."""

    decks: int = 0
    identity_decks: int = 0
    commander_decks: int = 0
    near_precons: int = 0
    """The number of the commander's decks that are close to a precon, and so count for less."""
    edhrec_decks: int = 0
    """The number of the commander's decks in EDHREC's counts."""


class Norm(Struct):
    role: str
    decks: int
    mean: float
    low: int
    """`low` and `high` lie one standard deviation from the mean, and span two decks in three."""
    high: int


@dataclass(frozen=True)
class Themes:
    """The corpus's themes. The default is for a corpus that has none."""

    weights: Callable[[str], Mapping[Card, float]] = lambda _: {}
    """Returns the weight of each card in a theme."""
    of_commander: Mapping[str, float] = field(default_factory=dict)
    """The share of each of the commander's themes, largest first. `of_deck` gives a deck's."""
    of_deck: Callable[[Deck], Mapping[str, float]] = lambda _: {}


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """What the corpus knows that bears on one deck.

    The fields with defaults are for changing a deck. `recommend` only scores cards, and so they
    are not gathered for it.
    """

    catalog: Catalog
    score: Callable[[Deck], "Scores"]
    """Runs the recommender on any deck that has these commanders."""
    combos: ComboIndex | None
    weight: float = 1
    """How far the deck's cards show its player's choices: 1, or less if it is near a precon."""
    basis: Basis = field(default_factory=Basis)
    norms: Mapping[str, Norm] = field(default_factory=dict)
    """The usual count of each role in such decks. It is empty in a corpus without decks."""
    other_norms: Mapping[str, Norm] = field(default_factory=dict)
    """The same for `OTHER_ROLES`, which are shown but not aimed at."""
    links: Sequence[Link] = ()
    """The cards that are often played with one of the deck's cards, best first, for a plan."""
    substitutes: Callable[[list[str]], Collection[tuple[str, str]]] = lambda _: ()
    """Returns pairs of names: one of those given, and another card that does the same job."""
    other_halves: Callable[[Card], Sequence[Card]] = lambda _: ()
    """For a card that is played for the sake of a combo, returns those that would complete one."""
    themes: Themes = field(default_factory=Themes)
    adjust: Callable[["Scores"], "Scores"] = lambda scores: scores
    """Shifts the recommender's scores towards the bracket and the themes that are aimed at."""
    basics: Sequence[Card] = ()
    has_prices: bool = False
    has_edhrec: bool = False

    def upgrade_scores(self, deck: Deck) -> "Scores":
        """Score cards to swap in. The nearer a deck is to a precon, the less its cards count."""
        return self.adjust(self.score(deck).weighted(self.weight))

    def held_combos(self, deck: Deck) -> list[Combo]:
        return self.combos.held(deck) if self.combos else []

    def pieces(self, combo: Combo) -> list[Card]:
        return [self.catalog.cards[card_id] for card_id in combo.cards]
