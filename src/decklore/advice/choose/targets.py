"""The solver's targets for a deck's numbers of lands, roles, mana values and colour sources."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from math import ceil, inf

import numpy as np
from numpy.typing import NDArray

from decklore.advice.castable.chance import OPENING_HAND
from decklore.advice.castable.payments import chance_of_at_least
from decklore.advice.choose.solver import ColourSources, Target
from decklore.advice.context import Norm
from decklore.advice.limits import Limits
from decklore.cards.card import DECK_SIZE, Card
from decklore.cards.mana.costs import costs, mana_mask
from decklore.decks.rules import Deck
from decklore.measures import USUAL_LANDS


@dataclass(frozen=True)
class TargetSettings:
    """Settings for the targets. A penalty is charged for each card too few or too many."""

    fewest_casual_lands: int = 35
    """The fewest lands advised for a casual deck. Decks with fewer rely on expensive fast mana."""
    fast_mana_margin: int = 2
    """With no limit on price or bracket, a new deck has at most this many lands more than usual."""
    most_lands: int = 40
    """The most lands in a new deck. Higher averages come from decks that are nearly all lands."""
    land_penalty: float = 3
    role_penalty: float = 0.6
    curve_penalty: float = 0.2
    curve_tolerance: float = 0.2
    """The fraction by which a count on the curve may differ from that of the likely cards."""
    cheap_mana_value: int = 2
    expensive_mana_value: int = 6
    commander_weight: float = 0.3
    """The weight of a commander's `castable`, beside that of the mean over all the spells."""


SETTINGS = TargetSettings()


def role_counts(deck: Deck) -> Counter[str]:
    """Count a deck's cards by role. Lands count by copy and spells by name, as in the norms."""
    counts: Counter[str] = Counter()
    for card, copies in deck.library.items():
        for role in (*card.roles, *card.other_roles):
            counts[role] += copies if card.is_land else 1
    return counts


def new_deck_lands(norms: Mapping[str, Norm], limits: Limits) -> int:
    usual = round(norms["land"].mean) if "land" in norms else USUAL_LANDS
    fewest = _fewest_lands(limits.format)
    if limits.budget is None and limits.owned is None and (limits.bracket or 4) >= 4:
        fewest = min(fewest, usual + SETTINGS.fast_mana_margin)
    return min(max(usual, fewest), SETTINGS.most_lands)


def usual_land_count(count: int, usual: Norm, format: str) -> int:
    """Move a deck's number of lands to the nearest number in the usual range."""
    return min(max(count, usual.low), max(usual.high, _fewest_lands(format)))


def _fewest_lands(format: str) -> int:
    return SETTINGS.fewest_casual_lands if format == "commander" else 0


def role_targets(cards: Collection[Card], fewest: Mapping[str, int]) -> Iterator[Target]:
    for role, count in fewest.items():
        with_role = {card for card in cards if role in card.roles}
        yield Target(role, with_role, count, inf, SETTINGS.role_penalty)


def land_target(cards: Collection[Card], lands: int) -> Target:
    return Target("land", {c for c in cards if c.is_land}, lands, lands, SETTINGS.land_penalty)


def basics_target(cards: Collection[Card], fewest: int) -> Target:
    basics = {card for card in cards if card.is_basic}
    return Target("basic land", basics, fewest, inf, SETTINGS.role_penalty)


def curve_targets(
    cards: Collection[Card], chances: Mapping[Card, float], spells: int
) -> Iterator[Target]:
    """Yield targets for cheap spells, expensive spells and creatures, in the mix that is likely."""
    likely = {card: chance for card, chance in chances.items() if not card.is_land}
    kinds: dict[str, Callable[[Card], bool]] = {
        "cheap spell": lambda card: card.mana_value <= SETTINGS.cheap_mana_value,
        "expensive spell": lambda card: card.mana_value >= SETTINGS.expensive_mana_value,
        "creature": lambda card: "Creature" in card.types,
    }
    for kind, is_of_kind in kinds.items():
        share = sum(likely[card] for card in likely if is_of_kind(card)) / (
            sum(likely.values()) or 1
        )
        low, high = (spells * share * (1 + side * SETTINGS.curve_tolerance) for side in (-1, 1))
        members = {card for card in cards if not card.is_land and is_of_kind(card)}
        yield Target(kind, members, int(low), ceil(high), SETTINGS.curve_penalty)


def colour_sources(deck: Deck, cards: Collection[Card], weight: float) -> Iterator[ColourSources]:
    """Yield, by colour, what each further source adds to the mean `castable`, times `weight`.

    A commander counts for more than its share of the mean. It takes the colours one at a time,
    which a linear solver needs, and so is an estimate.
    """
    sources = deck.sources
    lands = sum(sources.lands.values())
    gives = {
        card: sources.source_of(card) for card in cards if card.is_land or card in sources.lands
    }
    shares = dict.fromkeys(sources.spells, 1 / max(1, len(sources.spells)))
    for commander in shares.keys() & deck.commanders:
        shares[commander] += SETTINGS.commander_weight
    for colour in sources.needed:
        needs: dict[tuple[int, int], float] = defaultdict(float)
        mana = mana_mask(colour)
        for spell, share in shares.items():
            cost = costs(spell)[0]
            needs[cost.symbols.count(mana), max(1, cost.mana_value)] += share
        payable = sum(
            (share * _can_pay(symbols, turn, lands) for (symbols, turn), share in needs.items()),
            np.zeros(lands + 1),
        ).tolist()
        gains = [weight * (b - a) for a, b in pairwise(payable)]
        # The first sources do little for double symbols, but they are the way to the later ones.
        values = list(accumulate(reversed(gains), max))[::-1]
        yield ColourSources({card for card in gives if colour in gives[card]}, values)


@lru_cache(maxsize=2048)
def _can_pay(symbols: int, turn: int, lands: int) -> NDArray[np.float64]:
    """Return, by number of sources, the chance of enough in the lands usually seen by a turn."""
    seen = min(lands, max(turn, round((OPENING_HAND + turn) * lands / DECK_SIZE)))
    return np.array([chance_of_at_least(symbols, n, lands, seen) for n in range(lands + 1)])
