"""The cards that a deck is likeliest to want."""

from dataclasses import replace

from decklore.advice.candidates import Candidates
from decklore.advice.context import Evidence
from decklore.advice.explain.reasons import Explainer
from decklore.advice.limits import Limits
from decklore.decks.rules import Deck


def recommend(
    deck: Deck, limits: Limits, evidence: Evidence, limit: int
) -> list[tuple[str, float, list[str]]]:
    """Each card's name and chance, and the deck's cards that call for it."""
    # The rules take a deck's colours from its commanders, so without any, all its cards stand in.
    coloured = deck if deck.commanders else replace(deck, commanders=list(deck.cards))
    candidates = Candidates(coloured, limits, evidence, evidence.score(deck))
    best = candidates.best(limit, lambda card: True)
    explainer = Explainer(candidates, best)
    return [(card.name, candidates.chance(card), explainer.because(card)) for card in best]
