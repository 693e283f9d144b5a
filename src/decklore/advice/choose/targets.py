"""The shape of a sound deck: its lands, its roles, its curve and its colours."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from math import ceil, comb, inf

from decklore.advice.castable.chance import OPENING_HAND
from decklore.advice.choose.solver import Colour, Target
from decklore.advice.context import Norm
from decklore.advice.limits import Limits
from decklore.cards.card import DECK_SIZE, Card
from decklore.cards.mana.costs import costs, mana_mask
from decklore.decks.rules import Deck
from decklore.measures import USUAL_LANDS


@dataclass(frozen=True)
class TargetSettings:
    """A penalty is for each card too few or too many, in the recommender's chances."""

    fewest_casual_lands: int = 35
    """No casual deck is taken below this. Many have fewer, but lean on dear fast mana."""
    fast_mana_margin: int = 2
    """A new deck that may buy that mana too has at most so many lands more than is usual."""
    most_lands: int = 40
    """An average above this includes trick decks that are nearly all lands."""
    land_penalty: float = 3
    role_penalty: float = 0.6
    curve_penalty: float = 0.2
    curve_tolerance: float = 0.2
    """How far a part of the curve may be from that of the commander's likely cards."""
    cheap_mana_value: int = 2
    dear_mana_value: int = 6


SETTINGS = TargetSettings()


def role_counts(deck: Deck) -> Counter[str]:
    """Lands count by the copy and spells by the name, as they do in the norms."""
    return Counter(
        role
        for card, copies in deck.library.items()
        for role in card.roles * (copies if card.is_land else 1)
    )


def new_deck_lands(norms: Mapping[str, Norm], limits: Limits) -> int:
    usual = round(norms["land"].mean) if "land" in norms else USUAL_LANDS
    fewest = _fewest_lands(limits.format)
    if limits.budget is None and limits.owned is None and (limits.bracket or 4) >= 4:
        fewest = min(fewest, usual + SETTINGS.fast_mana_margin)
    return min(max(usual, fewest), SETTINGS.most_lands)


def mended_lands(count: int, usual: Norm, format: str) -> int:
    """The usual number of lands that is nearest to a deck's own."""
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
    """About as many cheap spells, dear spells and creatures as `chances` would give."""
    likely = {card: chance for card, chance in chances.items() if not card.is_land}
    kinds: dict[str, Callable[[Card], bool]] = {
        "cheap spell": lambda card: card.mana_value <= SETTINGS.cheap_mana_value,
        "dear spell": lambda card: card.mana_value >= SETTINGS.dear_mana_value,
        "creature": lambda card: "Creature" in card.types,
    }
    for kind, is_of_kind in kinds.items():
        share = sum(likely[card] for card in likely if is_of_kind(card)) / (
            sum(likely.values()) or 1
        )
        low, high = (spells * share * (1 + side * SETTINGS.curve_tolerance) for side in (-1, 1))
        members = {card for card in cards if not card.is_land and is_of_kind(card)}
        yield Target(kind, members, int(low), ceil(high), SETTINGS.curve_penalty)


def colour_sources(deck: Deck, cards: Collection[Card], weight: float) -> Iterator[Colour]:
    """What each further source of a colour adds to the deck's mean `castable`, times `weight`.

    It takes the colours one at a time, which a linear solver needs, and so is an estimate.
    """
    sources = deck.sources
    lands = sum(sources.lands.values())
    gives = {
        card: sources.source_of(card) for card in cards if card.is_land or card in sources.lands
    }
    for colour in sources.needed:
        needs = Counter(
            (cost.symbols.count(mana_mask(colour)), max(1, cost.mana_value))
            for spell in sources.spells
            for cost in costs(spell)[:1]
        )
        payable = [
            sum(n * _can_pay(symbols, turn, count, lands) for (symbols, turn), n in needs.items())
            for count in range(lands + 1)
        ]
        gains = [weight * (b - a) / len(sources.spells) for a, b in pairwise(payable)]
        # The first sources do little for double symbols, but they are the way to the later ones.
        values = list(accumulate(reversed(gains), max))[::-1]
        yield Colour({card for card in gives if colour in gives[card]}, values)


def _can_pay(symbols: int, turn: int, sources: int, lands: int) -> float:
    """The chance of so many sources among the lands that are usually seen by a turn."""
    seen = min(lands, max(turn, round((OPENING_HAND + turn) * lands / DECK_SIZE)))
    too_few = sum(
        comb(sources, n) * comb(lands - sources, seen - n) for n in range(min(symbols, seen + 1))
    )
    return 1 - too_few / comb(lands, seen)
