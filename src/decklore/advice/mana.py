"""Judging a deck's mana: its sources, how castable each spell is, and the land swaps that help."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain
from math import inf

from msgspec import Struct
from msgspec.structs import astuple

from decklore.advice.aims.bracket import with_own_bracket
from decklore.advice.candidates import Candidates
from decklore.advice.castable.chance import castable
from decklore.advice.castable.priorities import Standing
from decklore.advice.choose.chooser import Choice, make_programme
from decklore.advice.choose.goal import DeckGoal
from decklore.advice.choose.plan import Step, Swap, after_steps, as_swaps, plan_steps, total_price
from decklore.advice.choose.polish import land_upgrades
from decklore.advice.choose.pool import make_pool
from decklore.advice.choose.solver import Programme, solve
from decklore.advice.choose.targets import role_counts
from decklore.advice.choose.values import Values
from decklore.advice.context import Evidence
from decklore.advice.cuts import Cuts, find_cuts, is_utility_land
from decklore.advice.explain import notes
from decklore.advice.explain.notes import Note
from decklore.advice.explain.reasons import Explainer
from decklore.advice.kept import check_kept, lacking_kept, refuse_kept
from decklore.advice.limits import Limits
from decklore.cards.card import Card
from decklore.cards.mana.costs import spell_turn
from decklore.cards.mana.lands import enters_tapped
from decklore.decks.price import Currency, card_price
from decklore.decks.rules import Deck
from decklore.errors import DeckloreError
from decklore.goldfish.compare import PlanGain
from decklore.words import listed


@dataclass(frozen=True)
class ManaSettings:
    """Settings for land swaps, in the unit of a card's chance, as in `DeckGoal`."""

    colour_weight: float = 100
    tapped_penalty: float = 0.3
    """The penalty for entering tapped.

    Such a land must add 0.003 to the mean `castable` to pay it.
    """
    least_gain: float = 0.05
    utility_gains: tuple[float, float] = 0.6, 3
    """The gain needed to cut a utility land: one that no similar deck plays, and one that all do.
    """
    fetched_gain: float = 0.15
    """The further gain needed to cut a nonbasic land, for each fetch land that can find it.

    `castable` lets every fetch land find the same land, so it misses the worth of a second one.
    """
    expensive_usd: float = 10
    expensive_gain: float = 0.35
    """The further gain needed to cut an expensive land, which few decks play only for its price."""
    pool_budgets: tuple[float | None, ...] = None, 0, 40, 200
    """The candidates are those that any of these budgets would consider, whatever the real one."""


SETTINGS = ManaSettings()

_ANY_PRICE = 1e6
"""No card costs this much."""
_CHANGE_PENALTY = 1e3
"""No land is worth this much, so with this penalty one is added only if it must be."""
_ONLY_LANDS = "These swaps are of lands only; `decklore advise` also swaps spells."


class Spell(Struct):
    card: str
    turn: int
    castable: float


class ManaSummary(Struct):
    sources: dict[str, int]
    tapped: int
    """The number of lands that always enter tapped."""
    sometimes_tapped: int
    castable: float
    """The mean chance, over the deck's spells, of having the colours to cast one on its turn."""
    commander_castable: dict[str, float]


class ManaBase(ManaSummary, kw_only=True):
    format: str
    commanders: list[str]
    companion: str | None
    lands: int
    spells: list[Spell]
    """The deck's spells, with the hardest to cast first."""
    swaps: list[Swap]
    cards: dict[str, int]
    """The copies of each card in the deck after the swaps."""
    after: ManaSummary
    price: float
    currency: Currency
    notes: list[Note]
    goldfish: PlanGain | None = None
    """What the swaps buy in goldfish games, if that was asked for."""


def mana_base(deck: Deck, limits: Limits, evidence: Evidence) -> ManaBase:
    scores = evidence.upgrade_scores(deck)
    every_cut = find_cuts(deck, limits, evidence, scores)
    # Spells stay, whatever is wrong with them.
    cuts = replace(
        every_cut,
        required={card: why for card, why in every_cut.required.items() if card.is_land},
        rest=replace(
            deck,
            cards={
                card: copies
                for card in deck.cards
                if (copies := (every_cut.rest if card.is_land else deck).cards.get(card))
            },
        ),
    )
    candidates = Candidates(cuts.rest, limits, evidence, scores)
    check_kept(candidates)
    candidates = replace(candidates, limits=with_own_bracket(limits, deck, evidence))
    steps = _land_swaps(deck, candidates, cuts)
    after, chances = after_steps(deck, steps), castable(deck)
    explainer = Explainer(candidates, [card for step in steps for card in (step.cut, step.add)])
    price, unpriced = total_price([step.add for step in steps], limits)
    before = _summary(deck, limits.format)
    return ManaBase(
        *astuple(before),
        format=limits.format,
        commanders=[card.name for card in deck.commanders],
        companion=deck.companion.name if deck.companion else None,
        lands=sum(deck.sources.lands.values()),
        spells=[
            Spell(card.name, spell_turn(card) or 1, chances[card])
            for card in sorted(chances, key=lambda card: (chances[card], card.name))
        ],
        swaps=as_swaps(deck, steps, cuts, explainer),
        cards={card.name: copies for card, copies in after.cards.items()},
        after=_summary(after, limits.format) if steps else before,
        price=price,
        currency=limits.currency,
        notes=[
            *notes.short_colours(deck),
            *notes.hard_commanders(after),
            *_land_count(deck, evidence),
            *_excluded_spells(after, limits),
            *(
                Note(note.text, _ONLY_LANDS)
                for note in notes.broken_limits(after, limits, evidence)
            ),
            *notes.not_kept(after, limits),
            *notes.prices(unpriced, limits, evidence),
        ],
    )


def _land_swaps(deck: Deck, candidates: Candidates, cuts: Cuts) -> list[Step]:
    """Make the swaps that the limits force, then follow `land_upgrades` as far as the budget goes.

    Nothing before that last step may depend on the budget, or a larger one could do worse.
    """
    lands = {card: copies for card, copies in cuts.rest.library.items() if card.is_land}
    if not (count := role_counts(deck)["land"]):
        return []
    limits = candidates.limits
    unlimited = _with_budget(candidates, _ANY_PRICE)
    goal = DeckGoal(
        size=sum(deck.library.values()),
        cuttable={
            card: gain_to_cut(card, cuts.rest, candidates.chance(card))
            for card in lands
            if card not in cuts.protected
        },
        lands=count,
        fewest_basics=min(
            DeckGoal.fewest_basics, sum(lands[card] for card in lands if card.is_basic)
        ),
        colour_weight=SETTINGS.colour_weight,
        tapped_penalty=SETTINGS.tapped_penalty,
        lands_only=True,
    )
    pools = (make_pool(_with_budget(candidates, one), goal) for one in SETTINGS.pool_budgets)
    values = Values.of(unlimited, goal)
    pool = list(dict.fromkeys(chain(*pools)))
    programme = _with_unpriced_last(make_programme(unlimited, goal, pool, values, None), limits)

    kept = [card for card in lacking_kept(cuts.rest, limits) if card.is_land]
    least = total_price(kept, limits)[0]
    is_short = limits.budget is not None and least > limits.budget
    if is_short:
        refuse_kept(candidates)
    # Free lands may not be enough, as when a deck's only basic land is excluded.
    library = solve(_fewest_changes(programme, least)) or solve(_cheapest(programme))
    if library is None:
        refuse_kept(candidates)
    needed = total_price(list((library - Counter(deck.cards)).elements()), limits)[0]
    if limits.budget is not None and needed > limits.budget:
        raise DeckloreError(f"replacing the lands that must go takes {limits.money(needed)}.")
    best = replace(cuts.rest, cards=Counter(deck.commanders) + library)

    budget = least if limits.budget is None and limits.owned is not None else limits.budget
    for upgraded in land_upgrades(best, programme, goal.colour_weight):
        added = Counter(upgraded.cards) - Counter(deck.cards)
        price, unpriced = total_price(list(added.elements()), limits)
        if budget is not None and (price > budget or {*unpriced} - {card.name for card in kept}):
            break
        best = upgraded
    return plan_steps(deck, Choice(best, values, []), cuts)


def _with_budget(candidates: Candidates, budget: float | None) -> Candidates:
    limits = candidates.limits
    # With no budget, a collection would mean that nothing is bought.
    if budget is None and limits.owned is not None:
        budget = _ANY_PRICE
    return replace(candidates, limits=replace(limits, budget=budget))


def _fewest_changes(programme: Programme, budget: float) -> Programme:
    """Make a programme that adds only the lands that it must, and spends no more than `budget`."""
    options = [
        one._replace(value=one.value - _CHANGE_PENALTY) if one.is_new else one
        for one in programme.options
    ]
    return replace(programme, options=options, budget=budget)


def _cheapest(programme: Programme) -> Programme:
    """Make a programme that adds only the lands that it must, at the lowest price."""
    options = [
        one._replace(value=one.value - _CHANGE_PENALTY * (1 + one.price)) if one.is_new else one
        for one in programme.options
    ]
    return replace(programme, options=options)


def _with_unpriced_last(programme: Programme, limits: Limits) -> Programme:
    """Make the lands that have no price cost more than any that has one."""
    options = [
        one._replace(price=_ANY_PRICE)
        if one.is_new and not one.fewest and limits.price(one.card) is None
        else one
        for one in programme.options
    ]
    return replace(programme, options=options, budget=inf)


def gain_to_cut(land: Card, deck: Deck, chance: float) -> float:
    """Return what a swap must gain to cut a land, which such decks play with the given chance."""
    if land.is_basic:
        return SETTINGS.least_gain
    least, most = SETTINGS.utility_gains
    gain = least + (most - least) * chance if is_utility_land(land, deck) else SETTINGS.least_gain
    if (card_price(land) or 0) >= SETTINGS.expensive_usd:
        gain += SETTINGS.expensive_gain
    return gain + SETTINGS.fetched_gain * deck.sources.finders(land)


def _summary(deck: Deck, format: str) -> ManaSummary:
    tapped = [enters_tapped(land, format) for land in Counter(deck.sources.lands).elements()]
    standing = Standing.of(deck)
    return ManaSummary(
        deck.sources.counts(),
        tapped.count("always"),
        tapped.count("sometimes"),
        standing.mean,
        {card.name: chance for card, chance in standing.commanders.items()},
    )


def _excluded_spells(deck: Deck, limits: Limits) -> list[Note]:
    names = sorted(card.name for card in deck.with_companion if card in limits.exclude)
    if not names:
        return []
    return [Note(f"The deck still has {listed(names)}, which you excluded.", _ONLY_LANDS)]


def _land_count(deck: Deck, evidence: Evidence) -> list[Note]:
    count, usual = role_counts(deck)["land"], evidence.norms.get("land")
    backs = sum(deck.sources.lands.values()) - count
    if not usual or (usual.low <= count + backs and count <= usual.high):
        return []
    besides = f" and {backs} on the backs of spells" if backs else ""
    text = (
        f"The deck has {count} lands{besides}, where such decks have {usual.low} to {usual.high}."
    )
    return [Note(text, _ONLY_LANDS)]
