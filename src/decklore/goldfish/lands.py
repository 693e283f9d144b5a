"""What each of a deck's lands does when it is played, as `cards/mana/` reads it."""

from dataclasses import dataclass, field

from decklore.cards.card import Card
from decklore.cards.mana.deck_sources import Sources
from decklore.cards.mana.lands import enters_tapped
from decklore.cards.text.effects import AddMana, Condition
from decklore.cards.text.play import Play, Source


@dataclass
class LandPlay(Play):
    untapped_if: list[Condition] = field(default_factory=list)
    """A land that is delayed enters untapped if any of these holds."""
    finds: int = 0
    """For a land that is at once exchanged for another, the mask of the mana that it can find."""


def land_play(card: Card, sources: Sources, format: str) -> LandPlay:
    play = LandPlay(is_delayed=enters_tapped(card) == "always")
    for supply in sources.supplies(card):
        condition = Condition("land", supply.fewest_lands) if supply.fewest_lands else None
        play.sources.append(Source(AddMana((supply.mana,)), (), condition, supply.only_for))
    return play
