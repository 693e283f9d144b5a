"""Choosing a whole deck: the one chooser behind `advise`, `brew` and `mana`.

A card is worth the recommender's chance that a deck like this plays it. The solver takes the cards
that are worth most together, the recommender scores the result, and the solver chooses again.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from math import inf

from decklore.advice.candidates import Candidates
from decklore.advice.choose import targets
from decklore.advice.choose.coherence import coherence_bounds
from decklore.advice.choose.conflicts import possible_conflicts
from decklore.advice.choose.goal import DeckGoal
from decklore.advice.choose.polish import polish_lands
from decklore.advice.choose.pool import make_pool
from decklore.advice.choose.solver import Option, Programme, Target, solve
from decklore.advice.choose.values import Values
from decklore.cards.card import Card
from decklore.decks.rules import Deck

_COMBO_PENALTY = 100
"""The penalty for a basic land that would stop a combo, which is added only as a last resort."""

_COPY_VALUE = 2
"""The value of each of a spell's several copies, which are the deck's plan and so come first."""

_RESCORE_WEIGHT = 0.2
"""The weight of the chosen deck's scores in the next round.

It is low because a deck's own scores tend to confirm the cards that it already has.
"""


@dataclass(frozen=True)
class Choice:
    deck: Deck
    values: Values
    shortfalls: list[tuple[Target, int]]
    """The targets that the deck falls short of, each with the count that the deck has."""


def choose(candidates: Candidates, goal: DeckGoal) -> Choice | None:
    """Return the best deck that can be made from `candidates.deck`, or None if none is allowed."""
    start, first = candidates.deck, candidates.scores
    pool, deck = make_pool(candidates, goal), None
    for _ in range(goal.rounds):
        if deck:
            again = candidates.evidence.upgrade_scores(deck).chances
            chances = first.chances + _RESCORE_WEIGHT * (again - first.chances)
            candidates = replace(candidates, scores=replace(first, chances=chances))
        values = Values.of(candidates, goal)
        programme = make_programme(candidates, goal, pool, values, deck)
        if (library := solve(programme)) is None:
            if deck is None:
                return None
            # The solver ran out of nodes, and the earlier round's deck is still within the limits.
            break
        last, deck = deck or start, replace(start, cards=Counter(start.commanders) + library)
        if deck.cards == last.cards:
            break
    assert deck
    if goal.polishes:
        deck = polish_lands(deck, programme, goal.colour_weight)
    counts = (
        (one, sum(deck.library.get(card, 0) for card in one.cards)) for one in programme.targets
    )
    return Choice(deck, values, [(one, count) for one, count in counts if count < one.low])


def make_programme(
    candidates: Candidates, goal: DeckGoal, pool: list[Card], values: Values, last: Deck | None
) -> Programme:
    deck, limits = candidates.deck, candidates.limits
    options = [
        *_held_options(deck.library, goal, values),
        *_new_options(pool, candidates, goal, values),
    ]
    cards = {option.card for option in options}
    # Cards that may be cut count as staying, so that the bracket holds after each swap.
    held = set(deck.with_companion)
    conflicts = [
        one._replace(cards=one.cards - held, most=max(0, one.most - len(one.cards & held)))
        for one in possible_conflicts(deck, {*pool} - held, candidates.evidence, limits)
    ]
    likely = last or _likely_deck(deck, pool, goal)
    return Programme(
        options=options,
        size=goal.size,
        budget=inf if limits.budget is None else limits.budget,
        most_new=goal.most_new,
        targets=list(_targets(candidates, goal, cards, values)),
        colours=list(targets.colour_sources(likely, cards, goal.colour_weight)),
        conflicts=conflicts,
        bounds=coherence_bounds(candidates, pool),
        partners=[
            (add, held)
            for add in pool
            if add not in limits.keep
            for held in goal.partners.get(add.name, ())
        ],
    )


def _held_options(library: Mapping[Card, int], goal: DeckGoal, values: Values) -> Iterator[Option]:
    for card, copies in library.items():
        fewest = 0 if card in goal.cuttable else copies
        value = values.worth(card) + goal.cuttable.get(card, 0)
        yield Option(card, value, is_new=False, fewest=fewest, most=copies)


def _new_options(
    pool: list[Card], candidates: Candidates, goal: DeckGoal, values: Values
) -> Iterator[Option]:
    limits = candidates.limits
    for card in pool:
        bundle = goal.copies.get(card, 1)
        value = _COPY_VALUE if bundle > 1 else values.net_worth(card)
        yield Option(
            card,
            value - (_COMBO_PENALTY if candidates.breaks_combo(card) else 0),
            is_new=True,
            price=limits.price(card, bundle) or 0,
            fewest=int(card in limits.keep and card not in candidates.deck.cards),
            most=goal.size if card.is_basic and goal.repeats_basics else 1,
            bundle=bundle,
        )


def _targets(
    candidates: Candidates, goal: DeckGoal, cards: set[Card], values: Values
) -> Iterator[Target]:
    if goal.lands is None:
        return
    yield targets.land_target(cards, goal.lands)
    if goal.repeats_basics:
        yield targets.basics_target(cards, min(goal.fewest_basics, values.usual_basics))
    yield from targets.role_targets(cards, goal.roles)
    for quota in goal.quotas:
        members = {card for card in cards if quota.includes(card)}
        yield Target(quota.kind, members, quota.fewest, quota.most, quota.penalty)
    if goal.shapes_curve:
        yield from targets.curve_targets(cards, values.likely, goal.size - goal.lands)


def _likely_deck(deck: Deck, pool: list[Card], goal: DeckGoal) -> Deck:
    """Fill a deck with the likeliest spells and basic lands, to estimate the colours it needs."""
    cards = Counter(deck.cards)
    lands = sum(copies for card, copies in deck.library.items() if card.is_land)
    basic = next((card for card in pool if card.is_basic), None)
    if basic and goal.lands:
        cards[basic] += max(0, goal.lands - lands)
    spells = [card for card in pool if not card.is_land]
    cards.update(spells[: max(0, goal.size + len(deck.commanders) - cards.total())])
    return replace(deck, cards=+cards)
