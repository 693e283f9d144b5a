"""`castable`: the chance that a deck's lands can pay for a spell on its turn.

It counts the lands among the cards seen by then, given that there are as many as the turn. There
is no mulligan and no ramp, and tapped lands count.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import prod
from statistics import fmean

from decklore.advice.castable.linked_lands import LinkedLands
from decklore.advice.castable.payments import Kind, Payments, Symbols, land_kind
from decklore.cards.card import Card
from decklore.cards.mana.costs import ANY_MANA, Cost, costs, spell_turn
from decklore.cards.mana.deck_sources import Land, Sources
from decklore.decks.rules import Deck

OPENING_HAND = 7

# The ways to pay a part of a cost's colours: 32 for WUBRG, 243 for twice that.
_MOST_PART_PAYMENTS = 200


def castable(deck: Deck) -> dict[Card, float]:
    """Return the chance for each spell and commander. It is 0 if the deck has too few lands."""
    linked = LinkedLands(deck.sources, deck.size - len(deck.commanders))
    chances, plain = {}, []
    for spell in deck.sources.spells:
        turn = spell_turn(spell) or 1
        if (chance := linked.chance(spell, turn, OPENING_HAND + turn)) is None:
            plain.append(spell)
        else:
            chances[spell] = chance
    for group, payments, _ in _spell_groups(deck, plain, set()):
        chances |= dict.fromkeys(group, payments.chance())
    return chances


def mean_castable(deck: Deck) -> float:
    """Return the mean chance over the distinct spells, or 1 for a deck that has none."""
    return fmean(castable(deck).values() or [1.0])


def swap_gains(deck: Deck, swaps: Sequence[tuple[Card, Card]]) -> list[float]:
    """Return how much each swap of one land for another would raise `mean_castable`."""
    return swap_gains_by_group(deck, swaps, [deck.sources.spells])[0]


def swap_gains_by_group(
    deck: Deck, swaps: Sequence[tuple[Card, Card]], groups: Iterable[Sequence[Card]]
) -> list[list[float]]:
    """Return, for each group of spells, how much each land swap would raise its mean `castable`.

    The other lands change with it: a fetch land may find more, or less. The spells stay the same.
    A cost with two symbols of every colour would take seconds, and counts as unchanged. A land that
    needs another beside it is taken to have it, so with such lands the gains are estimates.
    """
    changes = [tuple(map(tuple, deck.sources.swap_effect(cut, add))) for cut, add in swaps]
    new = {land for _, added in changes for land in added}
    answers = []
    for spells in groups:
        gains = dict.fromkeys(changes, 0.0)
        for alike, payments, kinds in _spell_groups(deck, filter(_is_quick, spells), new):
            share, chance = len(alike) / len(spells), cache(payments.chance)
            for change in gains:
                lost, gained = (tuple(sorted(map(kinds.__getitem__, lands))) for lands in change)
                if lost != gained:
                    gains[change] += share * (chance(lost, gained) - chance())
        answers.append([gains[change] for change in changes])
    return answers


def land_kinds(
    sources: Sources, lands: Iterable[Land], spell: Card, symbols: Symbols
) -> tuple[Kind, ...]:
    """Return, for each land, which of a spell's mana symbols it can pay."""
    faces = costs(spell)
    return tuple(
        land_kind(symbols, (sources.mana_for(land, spell, cost) for cost in faces))
        for land in lands
    )


def _is_quick(spell: Card) -> bool:
    coloured = Counter(symbol for symbol in costs(spell)[0].symbols if symbol != ANY_MANA)
    return prod(count + 1 for count in coloured.values()) <= _MOST_PART_PAYMENTS


def _uncertain_symbols(
    sources: Sources, lands: list[Land], spell: Card, cost: Cost
) -> tuple[int, ...]:
    """Return the symbols of a cost that the lands might fail to pay.

    Enough lands are assumed, so generic symbols count only if some land gives no mana for the
    spell.
    """
    if all(sources.mana_for(land, spell, cost) for land in lands):
        return tuple(symbol for symbol in cost.symbols if symbol != ANY_MANA)
    return cost.symbols


def _spell_groups(
    deck: Deck, spells: Iterable[Card], spare: set[Land]
) -> Iterator[tuple[list[Card], Payments, dict[Land, Kind]]]:
    """Group the spells that the lands pay for in the same way, so as to count each group once.

    Each group comes with its count of draws, and with the symbols that each land can pay.
    """
    sources, lands = deck.sources, deck.sources.land_supplies
    every = list(spare.union(lands))
    groups: dict[tuple[Symbols, int, tuple[Kind, ...]], list[Card]] = {}
    for spell in spells:
        symbols = tuple(_uncertain_symbols(sources, every, spell, cost) for cost in costs(spell))
        kinds = land_kinds(sources, every, spell, symbols)
        groups.setdefault((symbols, spell_turn(spell) or 1, kinds), []).append(spell)
    for (symbols, turn, kinds), group in groups.items():
        kind_of = dict(zip(every, kinds, strict=True))
        payments = Payments(
            symbols,
            [kind_of[land] for land in lands.elements()],
            kinds,
            library=deck.size - len(deck.commanders),
            seen=OPENING_HAND + turn,
            fewest_lands=turn,
        )
        yield group, payments, kind_of
