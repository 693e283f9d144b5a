"""Lists the ways in which each of a deck's lands can give mana, with the lands that each needs."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from decklore.cards.card import Card
from decklore.cards.mana.costs import MANA, mana_mask
from decklore.cards.mana.deck_sources import Sources, Supply, could_produce, snow_mana
from decklore.cards.mana.production import Ability, mana_abilities

_NO_MANA = Supply(0, 0, None)


class Mode(NamedTuple):
    """A mode is one way to use a land."""

    supply: Supply
    in_play: Card
    """This is the land that is then on the battlefield: the land itself, or one that it found."""
    beside: frozenset[Card] = frozenset()
    """One of these lands must be on the battlefield too, unless there are none."""


def land_modes(sources: Sources) -> dict[Card, set[Mode]]:
    """Return the modes of each land in a deck. They leave out mana at a price or by luck."""
    granted = [
        (sources.supply(land, ability), frozenset([land]))
        for land in sources.lands
        for ability in mana_abilities(land)
        if ability.is_for_all_lands
    ]
    modes = {land: set(_own_modes(sources, land)) for land in sources.lands}
    for land, own in modes.items():
        for in_play in {mode.in_play for mode in own if mode.supply.first_turn == 1} | {land}:
            own.update(Mode(supply, in_play, granter) for supply, granter in granted)
    return modes


@cache
def needs_other_lands(land: Card) -> bool:
    """Return whether some of a land's mana depends on what else is on the battlefield."""
    return any(
        ability.needs or ability.filter or ability.borrows_by == "mirroring"
        for ability in mana_abilities(land)
    )


def _own_modes(sources: Sources, land: Card, *, may_search: bool = True) -> Iterator[Mode]:
    yield Mode(_NO_MANA, land)
    for ability in mana_abilities(land):
        supply = sources.supply(land, ability)
        if not (ability.is_reliable and supply.mana):
            continue
        if ability.borrows_by == "mirroring":
            yield from _mirrored(sources, land, ability, supply)
        elif ability.borrows_by not in ("fetching", "cycling"):
            needed = sources.of_kind(supply.needs) if supply.needs else []
            # A need for a creature or an artifact only delays the supply's first turn.
            beside = needed if all(card.is_land for card in needed) else []
            yield Mode(supply._replace(mana=supply.mana | snow_mana(land)), land, frozenset(beside))
        elif may_search:
            for found in sources.found_by(ability):
                for mode in _own_modes(sources, found, may_search=False):
                    turn = max(supply.first_turn, mode.supply.first_turn)
                    yield mode._replace(supply=mode.supply._replace(first_turn=turn))


def _mirrored(sources: Sources, land: Card, ability: Ability, supply: Supply) -> Iterator[Mode]:
    others = sources.found_by(ability)
    for mana in map(mana_mask, MANA):
        if mana & supply.mana:
            makers = (other for other in others if could_produce(other, sources.identity) & mana)
            yield Mode(supply._replace(mana=mana), land, frozenset(makers))
