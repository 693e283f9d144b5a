"""Which of a card's partners matter to a deck."""

from dataclasses import dataclass
from math import sqrt

from decklore.cards.card import Card


@dataclass(frozen=True)
class LinkSettings:
    worst_rank: int = 10
    """Partners further down a card's list are not looked at."""
    mutual_rank: int = 3
    """Two cards are best partners if each is this high in the other's list."""
    standard_errors: float = 2
    """Taken off a rate of meeting, so that a few decks prove nothing."""
    strong_pull: float = 0.2
    strong_lift: float = 1.5
    """Either makes a pair worth keeping whole."""
    close_pull: float = 0.6
    """Makes best partners worth a card to complete."""
    close_lift: float = 4
    close_lift_pull: float = 0.15
    """Together, so do these two."""


SETTINGS = LinkSettings()


@dataclass(frozen=True)
class Link:
    """A card of the deck and one of its partners, which the deck may lack."""

    card: Card
    other: Card
    score: float
    together: int
    mutual_rank: int
    decks: int
    share: float
    other_decks: int
    other_share: float

    @property
    def is_strong(self) -> bool:
        # Dual lands go together by their players' budgets.
        return not (_is_dual(self.card) and _is_dual(self.other)) and (
            self.mutual_rank <= SETTINGS.mutual_rank
            or self._pull >= SETTINGS.strong_pull
            or self._lift >= SETTINGS.strong_lift
        )

    @property
    def is_close(self) -> bool:
        lifted = self._pull >= SETTINGS.close_lift_pull and self._lift >= SETTINGS.close_lift
        pulled = self._pull >= SETTINGS.close_pull
        return self.mutual_rank <= SETTINGS.mutual_rank and (pulled or lifted)

    @property
    def _pull(self) -> float:
        """How far one card takes the other's share towards every deck. It works for staples too."""
        return max((rate - share) / (1.001 - share) for rate, share in self._rates())

    @property
    def _lift(self) -> float:
        return max(rate / share for rate, share in self._rates())

    def _rates(self) -> list[tuple[float, float]]:
        """For each card, its share among the other's decks and among all."""
        return [
            (rate - SETTINGS.standard_errors * sqrt(rate * (1 - rate) / decks), share)
            for decks, share in ((self.decks, self.other_share), (self.other_decks, self.share))
            for rate in [self.together / decks]
        ]


def _is_dual(card: Card) -> bool:
    return card.is_land and len(card.produces.replace("C", "")) > 1
