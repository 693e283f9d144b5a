"""Turning the difference between two decks into a list of swaps, the most useful first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import Struct

from decklore.advice.castable.chance import swap_gains
from decklore.advice.choose.chooser import Choice
from decklore.advice.cuts import Cuts
from decklore.advice.explain.reasons import Explainer
from decklore.advice.limits import Limits
from decklore.cards.card import Card
from decklore.cards.mana.lands import enters_tapped
from decklore.colours import MANA_NAMES
from decklore.decks.rules import Deck
from decklore.words import listed


class Swap(Struct):
    cut: str
    add: str
    reason: str
    price: float | None
    """The price of the added card: 0 if it is basic or owned, and None if it has no price."""


class Step(NamedTuple):
    cut: Card
    add: Card
    castable_gain: float = 0
    """The change in mean `castable` from this swap alone. It is 0 unless both cards are lands."""


def plan_steps(deck: Deck, choice: Choice, cuts: Cuts) -> list[Step]:
    """Pair each cut with the add most like it. Required cuts come first, then the best gains."""
    before, after = Counter(deck.cards), Counter(choice.deck.cards)
    leaving, coming = list((before - after).elements()), list((after - before).elements())
    values, steps = choice.values, []
    substitutes = values.candidates.evidence.substitutes([card.name for card in leaving])

    def likeness(cut: Card, add: Card) -> tuple[float, ...]:
        sources = deck.sources
        lost = {*sources.source_of(cut)} - {*sources.source_of(add)} if cut.is_land else ()
        return (
            cut.is_land == add.is_land,
            (cut.name, add.name) in substitutes,
            len({*cut.roles} & {*add.roles}),
            -len(lost),
            cut.roles == add.roles,
            values.worth(add) - values.worth(cut),
        )

    pairs = [(cut, add) for cut in dict.fromkeys(leaving) for add in dict.fromkeys(coming)]
    for cut, add in sorted(pairs, key=lambda pair: likeness(*pair), reverse=True):
        while cut in leaving and add in coming:
            steps.append(Step(cut, add))
            leaving.remove(cut)
            coming.remove(add)

    lands = [(step.cut, step.add) for step in steps if step.cut.is_land and step.add.is_land]
    gains = dict(zip(lands, swap_gains(deck, lands), strict=True)) if lands else {}
    steps = [step._replace(castable_gain=gains.get((step.cut, step.add), 0)) for step in steps]

    def gain(step: Step) -> float:
        colours = values.goal.colour_weight * step.castable_gain
        return colours + values.net_worth(step.add) - values.worth(step.cut)

    kept = values.candidates.limits.keep
    return sorted(steps, key=lambda s: (s.cut not in cuts.required, s.add not in kept, -gain(s)))


def after_steps(deck: Deck, steps: Sequence[Step]) -> Deck:
    cards = Counter(deck.cards) + Counter(step.add for step in steps)
    return replace(deck, cards=cards - Counter(step.cut for step in steps))


def as_swaps(deck: Deck, steps: Sequence[Step], cuts: Cuts, explainer: Explainer) -> list[Swap]:
    limits, after = explainer.candidates.limits, after_steps(deck, steps)
    return [
        Swap(
            step.cut.name,
            step.add.name,
            _reason(step, _land_gains(step, deck, after, limits.format), cuts, explainer),
            limits.price(step.add),
        )
        for step in steps
    ]


def total_price(cards: Sequence[Card], limits: Limits) -> tuple[float, list[str]]:
    """Return the cost of adding the cards, and the names of those that have no price."""
    prices = {card.name: limits.price(card, copies) for card, copies in Counter(cards).items()}
    unpriced = sorted(name for name, price in prices.items() if price is None)
    return round(sum(price or 0 for price in prices.values()), 2), unpriced


def _reason(step: Step, land_gain: str, cuts: Cuts, explainer: Explainer) -> str:
    cut, add = step.cut, step.add
    if land_gain:
        why_add = f"{add.name} {land_gain}."
        return f"{cuts.required[cut]} {why_add}" if cut in cuts.required else why_add
    why_add = f"{add.name} {'fills the place' if add.is_basic else explainer.why_add(add)}."
    if cut in cuts.required:
        return f"{cuts.required[cut]} {why_add}"
    if cut.is_land != add.is_land:
        count = f"The deck has too {'many' if cut.is_land else 'few'} lands."
        return count if add.is_basic else f"{count} {why_add}"
    return why_add if cut.is_basic else f"{why_add} {cut.name} {explainer.why_cut(cut)}."


def _land_gains(step: Step, deck: Deck, after: Deck, format: str) -> str:
    if not (step.cut.is_land and step.add.is_land):
        return ""
    had, has = deck.sources.source_of(step.cut), after.sources.source_of(step.add)
    gained = [MANA_NAMES[mana] for mana in deck.sources.needed if mana in has and mana not in had]
    was_tapped, is_tapped = (
        enters_tapped(card, format) == "always" for card in (step.cut, step.add)
    )
    parts = [
        f"is one more source of {listed(gained)}" if gained else "",
        "can enter untapped" if was_tapped and not is_tapped else "",
    ]
    return " and ".join(filter(None, parts))
