"""A deck's chances of having its lands and colours on time."""

from collections.abc import Iterator
from functools import cache

from msgspec import Struct

from decklore.advice.castable.chance import OPENING_HAND, land_kinds
from decklore.advice.castable.payments import Kind, Payments, Symbols
from decklore.cards.card import Card
from decklore.cards.mana.costs import ANY_MANA, costs, mana_mask, spell_turn
from decklore.decks.rules import Deck
from decklore.odds import Game, probability

_SIZES = range(90, 121)
_LAND_DROP_TURNS = (2, 3, 4, 5)
_EARLY_TURN = 2
_LAST_TURN = 20


class LandDrop(Struct):
    turn: int
    probability: float


class ColourOdds(Struct):
    colour: str
    """A letter of `WUBRG`, or `C` if a spell needs colourless mana."""
    sources: int
    """The number of lands that make the colour or fetch a land that does."""
    by_turn_2: float
    hardest_card: str | None
    hardest_probability: float | None
    """The chance of drawing, by its turn, lands for the hardest card's symbols of this colour."""


class ManaOdds(Struct):
    library_size: int
    lands: int
    lands_on_backs: int
    """How many of `lands` are on the backs of spells."""
    two_to_five_lands: float
    land_drops: list[LandDrop]
    commander_on_curve: float
    colours: list[ColourOdds]


def mana_odds(deck: Deck, format: str) -> ManaOdds | None:
    """Compute exact odds from lands alone, without mulligans.

    A deck far from 100 cards has none.
    """
    if deck.size not in _SIZES:
        return None
    # Duel has two players, so the first skips a draw.
    game = Game(size=deck.size - len(deck.commanders), first_draw=format != "duel")
    lands = sum(deck.sources.lands.values())
    sources = deck.sources.counts()

    @cache
    def chance(needed: int, copies: int, turn: int) -> float:
        return probability(f"hit >= {needed} by {turn}", {"hit": copies}, game).probability

    def colour_odds(colour: str) -> ColourOdds:
        least, hardest = min(_demands(deck, colour, game), default=(None, None))
        early = chance(1, sources[colour], _EARLY_TURN)
        return ColourOdds(colour, sources[colour], early, hardest, least)

    keepable = probability("(land >= 2 and land <= 5) in hand", {"land": lands}, game)
    turn = min(map(_turn, deck.commanders))
    return ManaOdds(
        game.size,
        lands,
        sum(copies for card, copies in deck.sources.lands.items() if not card.is_land),
        keepable.probability,
        [LandDrop(turn, chance(turn, lands, turn)) for turn in _LAND_DROP_TURNS],
        chance(turn, lands, turn),
        list(map(colour_odds, deck.sources.needed)),
    )


def _demands(deck: Deck, colour: str, game: Game) -> Iterator[tuple[float, str]]:
    """Yield, for each spell of a colour, the chance of lands for those symbols, and its name."""
    sources, mana = deck.sources, mana_mask(colour)
    lands = list(sources.land_supplies.elements())

    @cache
    def chance(symbols: Symbols, kinds: tuple[Kind, ...], turn: int) -> float:
        seen = OPENING_HAND + (turn if game.first_draw else turn - 1)
        return Payments(symbols, kinds, library=game.size, seen=seen).chance()

    for spell in sources.spells:
        symbols = tuple(
            tuple(symbol for symbol in cost.symbols if symbol & mana and symbol != ANY_MANA)
            for cost in costs(spell)
        )
        if all(symbols):
            kinds = land_kinds(sources, lands, spell, symbols)
            yield chance(symbols, kinds, _turn(spell)), spell.name


def _turn(card: Card) -> int:
    return min(spell_turn(card) or 1, _LAST_TURN)
