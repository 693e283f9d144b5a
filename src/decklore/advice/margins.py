"""How much better than a card of the deck another must be, for advice to swap the two."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

from decklore.advice.aims.tilt import scale_odds
from decklore.advice.candidates import Candidates
from decklore.advice.context import ENOUGH_DECKS
from decklore.advice.cuts import is_utility_land, price_allowance
from decklore.cards.card import Card
from decklore.measures import precon_weight


@dataclass(frozen=True)
class MarginSettings:
    least_gain: float = 0.12
    """A swap is made only if the new card's chance is at least this much higher."""
    least_land_gain: float = 0.24
    """Replaces `least_gain` when the card to be cut is a land."""
    clearly_better: float = 2
    """A card is cut only for one whose chance is this many times its own."""
    precon_scale: float = 0.25
    """A spell's margins are scaled by this for a precon, whose cards its player did not choose."""
    standard_errors: float = 1.5
    """Each of the two chances is first moved towards the other by this many standard errors."""
    borrowed_decks: float = 6
    """What similar commanders suggest is as precise as this many of the commander's own decks."""
    chosen_cards_decks: float = 40
    """What the cards that the player chose suggest is as precise as this many more."""


SETTINGS = MarginSettings()


@dataclass(frozen=True)
class Margins:
    candidates: Candidates

    def doubt(self, card: Card) -> float:
        """Return how much of a card's chance may be noise, given the decks behind it."""
        chance = self._chance(card)
        return SETTINGS.standard_errors * sqrt(chance * (1 - chance) / self._decks)

    def bar(self, spell: Card) -> float:
        """Return the chance above which another card is clearly better than a held spell."""
        times = 1 + (SETTINGS.clearly_better - 1) * self._scale
        # Wilson's upper bound for a card that no deck plays: few decks cannot show it to be bad.
        unseen = 1 / (1 + self._decks / SETTINGS.standard_errors**2)
        return times * self._owners_chance(spell) + max(self.doubt(spell), unseen)

    def of_spells(self, weakest: list[Card]) -> dict[Card, float]:
        """Return each spell's margin. One that fits worse has a smaller one, and so goes first."""
        return {
            card: SETTINGS.least_gain * self._scale * (1 + rank / len(weakest))
            + self.bar(card)
            - self.candidates.chance(card)
            for rank, card in enumerate(weakest)
        }

    def of_land(self, land: Card) -> float:
        chance = self._owners_chance(land)
        is_utility = is_utility_land(land, self.candidates.deck)
        utility = SETTINGS.clearly_better * chance if is_utility else 0
        return SETTINGS.least_land_gain + chance - self.candidates.chance(land) + utility

    def _owners_chance(self, card: Card) -> float:
        return scale_odds(self._chance(card), price_allowance(card))

    def _chance(self, card: Card) -> float:
        return min(1, max(self.candidates.chance(card), self._shares_of_few.get(card, 0)))

    @cached_property
    def _shares_of_few(self) -> dict[Card, float]:
        """Map each held card to its share of the commander's decks, where those are few.

        Few decks cannot show that a card which one of them plays is played less than that.
        """
        basis, held = self.candidates.evidence.basis, list(self.candidates.deck.library)
        if not held or basis.commander_decks + basis.edhrec_decks >= ENOUGH_DECKS:
            return {}
        found = self.candidates.scores.reasons([card.card_id for card in held])
        return {card: reasons.share or 0 for card, reasons in zip(held, found, strict=True)}

    @property
    def _scale(self) -> float:
        return max(self.candidates.scores.weight, SETTINGS.precon_scale)

    @property
    def _decks(self) -> float:
        """The number of the commander's decks that would be as precise as all the evidence."""
        evidence, basis = self.candidates.evidence, self.candidates.evidence.basis
        return (
            basis.edhrec_decks
            + basis.commander_decks
            - (1 - precon_weight.SETTINGS.least_weight) * basis.near_precons
            + SETTINGS.borrowed_decks
            + SETTINGS.chosen_cards_decks * evidence.weight
        )
