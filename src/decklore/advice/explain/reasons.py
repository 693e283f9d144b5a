"""Explaining in a player's words why a card should be added or cut."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from decklore.advice.aims.theme import ThemeAim
from decklore.advice.candidates import Candidates
from decklore.cards.card import Card
from decklore.decks.combos import Combo
from decklore.measures.recommend import Reasons
from decklore.words import counted, listed, percent

_CARDS_NAMED = 3


@dataclass(frozen=True)
class Explainer:
    candidates: Candidates
    cards: Sequence[Card]
    """Every card that will be asked about, since the recommender explains them in one batch."""
    gone: Collection[Card] = ()
    """The cards that are being cut, which are never named as the reason to add another."""
    completed: Sequence[tuple[Card, Combo]] = ()
    aim: ThemeAim | None = None

    def because(self, card: Card) -> list[str]:
        """Name the deck's cards that most raise this card's chance, strongest first."""
        supporters = map(
            self.candidates.evidence.catalog.cards.__getitem__, self._reasons[card].cards
        )
        return [supporter.name for supporter in supporters if supporter not in self.gone][
            :_CARDS_NAMED
        ]

    def commander_decks(self, card: Card) -> int:
        """Count the commander's decks that play the card, in the corpus or on EDHREC."""
        reasons = self._reasons[card]
        return round((reasons.share or 0) * reasons.decks)

    def why_add(self, card: Card) -> str:
        reasons, because = self._reasons[card], self.because(card)
        combo = next((combo for missing, combo in self.completed if missing == card), None)
        pieces = self.candidates.evidence.pieces(combo) if combo else []
        parts = [
            f"is of the {self.aim.asked} theme" if self.aim and card in self.aim.spells else "",
            self._share(card) if reasons.share else "",
            f"makes a combo with {listed([c.name for c in pieces if c != card])}" if combo else "",
            f"goes with {listed(because)}" if because and not combo else "",
            f"ties in with the commander ({reasons.shared_type})" if reasons.shared_type else "",
        ]
        return " and ".join([part for part in parts if part][:2]) or self._chance(card)

    def why_cut(self, card: Card) -> str:
        return self._share(card) if self._reasons[card].share else self._chance(card)

    def _share(self, card: Card) -> str:
        reasons = self._reasons[card]
        if not reasons.from_edhrec:
            return f"is in {percent(reasons.share or 0)} of {self._stored_decks(reasons.decks)}"
        # The model allows for a card's being new. A player should see what EDHREC itself shows.
        share = min(1, self.commander_decks(card) / max(1, self.candidates.scores.edhrec_decks))
        return f"is in {percent(share)} of this commander's decks on EDHREC"

    def _stored_decks(self, count: int) -> str:
        """Name the decks behind a share, and say which they are if the commander has more."""
        scores = self.candidates.scores
        if count < scores.commander_decks:
            return f"the {counted(count, 'deck')} of this commander that could play it"
        if count < self.candidates.evidence.basis.commander_decks:
            which = "other" if scores.ignores_a_copy else "newest"
            return f"this commander's {counted(count, f'{which} deck')}"
        return f"this commander's {counted(count, 'deck')}"

    def _chance(self, card: Card) -> str:
        return f"would be in {percent(self.candidates.chance(card))} of decks like this"

    @cached_property
    def _reasons(self) -> dict[Card, Reasons]:
        cards = list(dict.fromkeys(self.cards))
        found = self.candidates.scores.reasons([card.card_id for card in cards], 2 * _CARDS_NAMED)
        return dict(zip(cards, found, strict=True))


def sentence(predicate: str) -> str:
    """Turn a predicate such as `is in 3% of decks` into the sentence `In 3% of decks.`"""
    text = predicate.removeprefix("is ")
    return f"{text[0].upper()}{text[1:]}."
