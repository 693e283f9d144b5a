"""A deck's chances of having its lands and colours on time."""

from functools import cache
from math import ceil

from msgspec import Struct

from decklore.cards.card import Card
from decklore.colours import COLOURS
from decklore.decks.rules import Deck
from decklore.odds import Game, probability

_SIZES = range(90, 121)
_LAND_DROP_TURNS = (2, 3, 4, 5)
_EARLY_TURN = 2
_LAST_TURN = 20


class LandDrop(Struct):
    turn: int
    probability: float


class Colour(Struct):
    colour: str
    sources: int
    """Lands that make or fetch it."""
    by_turn_2: float
    hardest_card: str | None
    hardest_probability: float | None
    """Of enough sources for that card by the turn of its mana value."""


class ManaOdds(Struct):
    library_size: int
    lands: int
    two_to_five_lands: float
    land_drops: list[LandDrop]
    commander_on_curve: float
    colours: list[Colour]


def mana_odds(deck: Deck, format: str) -> ManaOdds | None:
    """Exact, from lands alone and with no mulligan. None for a deck far from a hundred cards."""
    if deck.size not in _SIZES:
        return None
    # Duel has two players, so the first skips a draw.
    game = Game(size=deck.size - len(deck.commanders), first_draw=format != "duel")
    lands = {c: n for c, n in deck.cards.items() if c.is_land and c not in deck.commanders}
    land_count = sum(lands.values())

    @cache
    def chance(needed: int, copies: int, turn: int) -> float:
        return probability(f"hit >= {needed} by {turn}", {"hit": copies}, game).probability

    def colour_odds(colour: str) -> Colour:
        sources = sum(copies for land, copies in lands.items() if colour in land.produces)
        demands = [
            (chance(symbols, sources, _turn(card)), card.name)
            for card in deck.cards
            if (symbols := _front_cost(card).count(f"{{{colour}}}"))
        ]
        least, hardest = min(demands, default=(None, None))
        return Colour(colour, sources, chance(1, sources, _EARLY_TURN), hardest, least)

    keepable = probability("(land >= 2 and land <= 5) in hand", {"land": land_count}, game)
    turn = min(map(_turn, deck.commanders))
    return ManaOdds(
        game.size,
        land_count,
        keepable.probability,
        [LandDrop(turn, chance(turn, land_count, turn)) for turn in _LAND_DROP_TURNS],
        chance(turn, land_count, turn),
        [colour_odds(colour) for colour in deck.identity if colour in COLOURS],
    )


def _front_cost(card: Card) -> str:
    return card.mana_cost.partition("//")[0]


def _turn(card: Card) -> int:
    return min(max(1, ceil(card.mana_value)), _LAST_TURN)
