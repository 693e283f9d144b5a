"""Pairs of cards that decks play together, and which of them are close enough to complete."""

from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

from decklore.cards.card import Card


@dataclass(frozen=True)
class LinkSettings:
    worst_rank: int = 10
    """Two cards are partners if either has this rank or better among the other's synergies."""
    close_rank: int = 3
    """Two cards are close partners only if each has this rank or better among the other's."""
    close_score: float = 0.25
    """The lowest synergy score of two close partners."""
    close_pull: float = 0.6
    """The least pull of two close partners.

    Pull is how far one card raises the other's share of decks, as a fraction of the way from its
    usual share to 100%.
    """
    close_lift: float = 4
    close_lift_pull: float = 0.15
    """A pair with a lift of `close_lift` needs only this much pull."""
    standard_errors: float = 2
    """This many standard errors are subtracted from a share, so that a few decks prove nothing."""
    package_share: float = 0.6
    """A card is half of a package if this share of its decks play a card that it combos with."""
    package_decks: int = 15
    """That is judged only for a card with this many decks."""


SETTINGS = LinkSettings()


class Link(NamedTuple):
    """A card of the deck and one of its partners, which the deck lacks."""

    card: Card
    other: str
    score: float
    together: int
    mutual_rank: int
    decks: int
    share: float
    other_decks: int
    other_share: float

    @property
    def is_close(self) -> bool:
        if self.mutual_rank > SETTINGS.close_rank or self.score < SETTINGS.close_score:
            return False
        shares = [
            (self._least_share(self.decks), self.other_share),
            (self._least_share(self.other_decks), self.share),
        ]
        pull = max((beside - usual) / (1.001 - usual) for beside, usual in shares)
        lift = max(beside / usual for beside, usual in shares)
        is_lifted = lift >= SETTINGS.close_lift and pull >= SETTINGS.close_lift_pull
        return pull >= SETTINGS.close_pull or is_lifted

    def _least_share(self, decks: int) -> float:
        """Return a lower bound on the share of one card's `decks` that play the other card too."""
        share = self.together / decks
        return share - SETTINGS.standard_errors * sqrt(share * (1 - share) / decks)
