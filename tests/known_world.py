"""Adds to the demo's world the planted facts that tests compare their results with."""

from decklore.demo.lore import LORE
from decklore.demo.world import FAULTS, World, deck_id


class KnownWorld(World):
    banned, rising, falling = LORE.banned, LORE.rising, LORE.falling
    game_changers, partners = LORE.game_changers, LORE.partners
    known_combos = LORE.known_combos

    @property
    def staples(self):
        return {card.name: share for card, share in self.pool.staples.items()}

    @property
    def substitutes(self):
        return [(usual.name, other.name) for usual, other in self.pool.substitutes]

    @property
    def archetypes(self):
        return {name: [card.name for card in cards] for name, cards in self.pool.archetypes.items()}

    @property
    def illegal(self):
        """The reason for rejecting a deck, by `source_id`. Every other deck is accepted."""
        return {deck_id(number): reason for number, reason in FAULTS.items() if number < self.size}
