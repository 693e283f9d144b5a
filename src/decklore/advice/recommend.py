"""Listing the cards that a deck is most likely to play, with no plan of what to cut."""

from dataclasses import replace

from msgspec import Struct

from decklore.advice.candidates import Candidates
from decklore.advice.context import Evidence
from decklore.advice.explain.reasons import Explainer
from decklore.advice.limits import Limits
from decklore.decks.rules import Deck


class Recommendation(Struct):
    card: str
    score: float
    """The chance that a deck like this one plays the card."""
    because: list[str]
    """The cards of the deck that most raise that chance."""


def recommend(deck: Deck, limits: Limits, evidence: Evidence, limit: int) -> list[Recommendation]:
    """Return the likeliest cards that the limits allow, best first."""
    # The rules take a deck's colours from its commanders, so without any, all its cards stand in.
    coloured = deck if deck.commanders else replace(deck, commanders=list(deck.cards))
    candidates = Candidates(coloured, limits, evidence, evidence.score(deck))
    best = candidates.best(limit, lambda card: True)
    explainer = Explainer(candidates, best)
    return [
        Recommendation(card.name, candidates.chance(card), explainer.because(card)) for card in best
    ]
