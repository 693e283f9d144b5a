"""Builds random legal decks for the invented world, with the planted patterns in them."""

from collections.abc import Iterator, Mapping
from datetime import date
from itertools import accumulate, compress, islice
from random import Random

from decklore.cards.card import DECK_SIZE
from decklore.demo.cards import BASIC_LANDS, CardPool, InventedCard, InventedLeader
from decklore.demo.lore import LORE

FIRST_DAY, LAST_DAY = date(2022, 1, 1), date(2025, 12, 31)

_COMBO_SHARE = 0.11
_LONE_COMBO_PIECE_SHARE = 0.005
_ARCHETYPE_CARD_SHARE = 0.75
_STRAY_CARD_SHARE = 0.02
_OFF_THEME_SHARE = 0.1
# One random number picks between two substitutes. The ranges overlap, so a few decks play both.
_USUAL_SUBSTITUTE_BELOW = 0.6
_OTHER_SUBSTITUTE_FROM, _OTHER_SUBSTITUTE_BELOW = 0.57, 0.87


class _WeightedSampler:
    """Draws distinct cards by weight, of those printed by a given day."""

    def __init__(self, weights: Mapping[InventedCard, float], day: date) -> None:
        printed = {card.name: weight for card, weight in weights.items() if card.released <= day}
        self._names = list(printed)
        self._totals = list(accumulate(printed.values()))

    def draw(self, count: int, random: Random) -> list[str]:
        count = min(count, len(self._names))
        drawn: dict[str, None] = {}
        while len(drawn) < count:
            batch = random.choices(self._names, cum_weights=self._totals, k=count - len(drawn))
            drawn |= dict.fromkeys(batch)
        return list(drawn)


class DeckBuilder:
    """Builds the decks of one colour identity."""

    def __init__(self, pool: CardPool, identity: str) -> None:
        self._basics = [BASIC_LANDS[colour] for colour in identity]
        staples = {card: share for card, share in pool.staples.items() if card.fits(identity)}
        self._land_staples = {card.name: share for card, share in staples.items() if card.is_land}
        self._staples = {card.name: share for card, share in staples.items() if not card.is_land}
        self._combos, self._substitutes = (
            [(a.name, b.name) for a, b in pairs if a.fits(identity) and b.fits(identity)]
            for pairs in (pool.combos, pool.substitutes)
        )
        self._archetypes = {
            archetype: [card.name for card in cards]
            for archetype, cards in pool.archetypes.items()
            if cards[0].fits(identity)
        }
        self._archetype_cards = [name for names in self._archetypes.values() for name in names]
        tail = {card: weight for card, weight in pool.tail.items() if card.fits(identity)}
        lands = {card: weight for card, weight in tail.items() if card.is_land}
        spells = {card: weight for card, weight in tail.items() if not card.is_land}
        self._samplers = {
            each.released: (
                _WeightedSampler(lands, each.released),
                _WeightedSampler(spells, each.released),
            )
            for each in LORE.sets.values()
        }

    def build(self, leader: InventedLeader, day: date, random: Random) -> dict[str, int | None]:
        """Return the cards of a random legal deck for `leader`, without the commanders."""
        land_sampler, spell_sampler = self._samplers[
            max(start for start in self._samplers if start <= day)
        ]
        land_count = random.randint(34, 39)
        spell_count = DECK_SIZE - len(leader.cards) - land_count
        planted = dict.fromkeys(self._planted_spells(leader, day, random))
        spells = list(islice(planted, spell_count))
        spells += spell_sampler.draw(spell_count - len(spells), random)
        lands = _each_by_chance(self._land_staples, random)
        lands += land_sampler.draw(random.randint(1, 4) * len(self._basics), random)

        deck: dict[str, int | None] = dict.fromkeys(spells + lands, 1)
        each, extra = divmod(land_count - len(lands), len(self._basics))
        for index, name in enumerate(self._basics):
            deck[name] = each + 1 if index < extra else each
        return deck

    def _planted_spells(self, leader: InventedLeader, day: date, random: Random) -> Iterator[str]:
        for combo in self._combos:
            if (roll := random.random()) < _COMBO_SHARE:
                yield from combo
            elif roll > 1 - 2 * _LONE_COMBO_PIECE_SHARE:
                yield random.choice(combo)

        off_theme = random.random() < _OFF_THEME_SHARE
        archetype = random.choice(list(self._archetypes)) if off_theme else leader.archetype
        names = self._archetypes[archetype]
        yield from compress(names, (random.random() < _ARCHETYPE_CARD_SHARE for _ in names))
        strays = int(len(self._archetype_cards) * _STRAY_CARD_SHARE + random.random())
        yield from random.choices(self._archetype_cards, k=strays)

        for usual, other in self._substitutes:
            roll = random.random()
            if roll < _USUAL_SUBSTITUTE_BELOW:
                yield usual
            if _OTHER_SUBSTITUTE_FROM < roll < _OTHER_SUBSTITUTE_BELOW:
                yield other

        lateness = (day - FIRST_DAY) / (LAST_DAY - FIRST_DAY)
        trends = {
            LORE.rising: self._staples[LORE.rising] * lateness**4,
            LORE.falling: self._staples[LORE.falling] * (1 - lateness**2),
        }
        yield from _each_by_chance(self._staples | trends, random)


def _each_by_chance(shares: Mapping[str, float], random: Random) -> list[str]:
    return [name for name, share in shares.items() if random.random() < share]
