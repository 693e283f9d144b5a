"""A deck's chances of having its lands and colours on time."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from decklore.advice.castable.chance import OPENING_HAND, LandMana
from decklore.advice.castable.payments import chance_of_at_least, chance_to_pay, draw_weights
from decklore.cards.card import Card
from decklore.cards.mana.costs import ANY_MANA, mana_mask, spell_turn
from decklore.decks.rules import Deck

_SIZES = range(90, 121)
_LAND_DROP_TURNS = (2, 3, 4, 5)
_EARLY_TURN = 2
_LAST_TURN = 20


class _Game(NamedTuple):
    size: int
    first_draw: bool

    def seen(self, turn: int) -> int:
        return OPENING_HAND + (turn if self.first_draw else turn - 1)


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
    game = _Game(size=deck.size - len(deck.commanders), first_draw=format != "duel")
    lands = sum(deck.sources.lands.values())
    sources = deck.sources.counts()

    def chance(needed: int, copies: int, turn: int) -> float:
        return chance_of_at_least(needed, copies, game.size, game.seen(turn))

    def colour_odds(colour: str) -> ColourOdds:
        least, hardest = min(_demands(deck, colour, game), default=(None, None))
        early = chance(1, sources[colour], _EARLY_TURN)
        return ColourOdds(colour, sources[colour], early, hardest, least)

    enough, too_many = (chance_of_at_least(n, lands, game.size, OPENING_HAND) for n in (2, 6))
    turn = min(map(_turn, deck.commanders))
    return ManaOdds(
        game.size,
        lands,
        sum(copies for card, copies in deck.sources.lands.items() if not card.is_land),
        enough - too_many,
        [LandDrop(turn, chance(turn, lands, turn)) for turn in _LAND_DROP_TURNS],
        chance(turn, lands, turn),
        list(map(colour_odds, deck.sources.needed)),
    )


def _demands(deck: Deck, colour: str, game: _Game) -> Iterator[tuple[float, str]]:
    """Yield, for each spell of a colour, the chance of lands for those symbols, and its name."""
    mana, paid = LandMana(deck.sources.land_supplies.elements()), mana_mask(colour)
    for faces, spells in deck.sources.spending.alike(mana.restrictions).items():
        symbols = tuple(
            tuple(symbol for symbol in face.symbols if symbol & paid and symbol != ANY_MANA)
            for face in faces
        )
        if all(symbols):
            weights = draw_weights(len(mana.lands), game.size, game.seen(_turn(spells[0])))
            chance = chance_to_pay(symbols, mana.kinds(faces, symbols), weights)
            yield from ((chance, spell.name) for spell in spells)


def _turn(card: Card) -> int:
    return min(spell_turn(card) or 1, _LAST_TURN)
