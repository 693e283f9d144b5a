"""What decks of each bracket are like, and which bracket a deck should stay within."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from math import inf
from typing import NamedTuple

from decklore.advice.aims.tilt import Tilt
from decklore.advice.choose.goal import Quota
from decklore.advice.context import Evidence
from decklore.advice.limits import Limits
from decklore.cards.card import Card
from decklore.cards.text.power import POWER_KINDS, power_kinds
from decklore.decks.brackets import lowest_bracket
from decklore.decks.rules import Deck


class UsualDeck(NamedTuple):
    """The decks of one bracket, measured on the labelled decks that docs/advice.md describes."""

    medians: tuple[int, int, int]
    """The median number of cards of each of `POWER_KINDS`."""
    upper_quartiles: tuple[float, float, float]
    price: float
    """The median price in dollars."""
    price_exponent: float
    """Against bracket 3, a card's odds go with this power of its price."""
    power_odds: float
    """The odds of a card of one of `POWER_KINDS` are multiplied by this besides."""

    @property
    def fewest(self) -> Mapping[str, int]:
        return dict(zip(POWER_KINDS, self.medians, strict=True))

    @property
    def most(self) -> Mapping[str, float]:
        return dict(zip(POWER_KINDS, self.upper_quartiles, strict=True))


_USUAL_DECKS = {
    1: UsualDeck((0, 0, 0), (1, 1, 0), 120, -0.5, 1),
    2: UsualDeck((1, 0, 0), (1, 1, 0), 160, -0.35, 1),
    3: UsualDeck((1, 2, 0), (2, 3, 1), 470, 0, 1),
    4: UsualDeck((3, 4, 1), (6, 7, 3), 1200, 0.3, 1.5),
    5: UsualDeck((11, 10, 6), (inf, inf, inf), 5700, 0.6, 2),
}
_NEUTRAL_PRICE = 2
"""Cards of this price are about as common in every bracket."""
_LOWEST_PRICE = 0.5
"""Differences in price below this say nothing of a card's strength."""
_QUOTA_PENALTY = 0.25
"""The penalty for each card of a kind too few. It is low, so that a weak tutor is not forced in."""
_CASUAL_BRACKET = 2
"""Any casual deck may be raised to this bracket, which is that of a recent precon."""


def usual_deck(limits: Limits) -> UsualDeck | None:
    """Describe the decks of the bracket that the player asked for, if they asked for one."""
    return _USUAL_DECKS[limits.bracket] if limits.bracket and limits.aims_at_bracket else None


def bracket_tilt(limits: Limits) -> Tilt:
    """Favour the cards that the bracket's decks favour. Only the casual format mixes brackets."""
    usual = usual_deck(limits)
    if usual is None or limits.format != "commander":
        return Tilt()

    def odds(card: Card) -> float:
        price = max(card.price_usd or _NEUTRAL_PRICE, _LOWEST_PRICE)
        by_price: float = (price / _NEUTRAL_PRICE) ** usual.price_exponent
        return by_price * (usual.power_odds if power_kinds(card) else 1)

    return Tilt(odds)


def power_quotas(limits: Limits) -> list[Quota]:
    """Ask for the fast mana, tutors and free interaction that the bracket's decks have."""
    usual = usual_deck(limits)
    return [
        Quota(kind, partial(_is_of_kind, kind), fewest, _QUOTA_PENALTY)
        for kind, fewest in (usual.fewest.items() if usual else ())
    ]


def _is_of_kind(kind: str, card: Card) -> bool:
    return kind in power_kinds(card)


def own_bracket(deck: Deck, evidence: Evidence, adds: Iterable[Card] = ()) -> int:
    """Return the lowest bracket of the deck with `adds`, or bracket 2 if that is higher."""
    deck = replace(deck, cards=dict.fromkeys(adds, 1) | dict(deck.cards))
    floor = lowest_bracket(deck.with_companion, evidence.held_combos(deck))
    return max(floor.bracket, _CASUAL_BRACKET)


def with_own_bracket(limits: Limits, deck: Deck, evidence: Evidence) -> Limits:
    """Hold a casual deck to its own bracket, unless the player named one."""
    if limits.bracket or limits.format != "commander":
        return limits
    return replace(limits, bracket=own_bracket(deck, evidence, limits.keep), aims_at_bracket=False)
