"""Building a whole deck for a commander, from nothing or around some cards."""

from collections import Counter
from dataclasses import dataclass, replace
from math import ceil
from typing import NoReturn

from msgspec import Struct

from decklore.advice.aims.bracket import bracket_tilt, power_quotas
from decklore.advice.aims.money import brew_price_penalty
from decklore.advice.aims.theme import ThemeAim
from decklore.advice.aims.tilt import tilted
from decklore.advice.candidates import Candidates
from decklore.advice.castable.chance import mean_castable
from decklore.advice.choose.chooser import Choice, choose
from decklore.advice.choose.copies import choose_copies
from decklore.advice.choose.goal import DeckGoal
from decklore.advice.choose.plan import total_price
from decklore.advice.choose.pool import cheapest_spells
from decklore.advice.choose.targets import new_deck_lands, role_counts
from decklore.advice.context import Basis, Evidence
from decklore.advice.cuts import find_cuts
from decklore.advice.explain import notes
from decklore.advice.explain.notes import Note
from decklore.advice.kept import check_kept, lacking_kept, refuse_kept
from decklore.advice.limits import Limits
from decklore.cards.card import DECK_SIZE, Card
from decklore.decks.brackets import has_brackets, lowest_bracket
from decklore.decks.price import Currency
from decklore.decks.rules import Deck, find_problems
from decklore.errors import DeckloreError, InputError
from decklore.words import counted, listed


@dataclass(frozen=True)
class BrewSettings:
    held_margin: float = 10
    """The bonus for a card that the player gave. It is cut only if the deck is over 100 cards."""
    first_weight: float = 0.5
    """The weight of the recommender in the first scores. The rest goes to the commander's rates."""
    colour_weight: float = 40
    """Replaces `DeckGoal.colour_weight`.

    It is higher, since a new deck has no favourite lands to keep.
    """
    castable_for_a_combo: float = 0.02
    """The most mean `castable` to give up for a combo that forbids repeated basic lands."""


SETTINGS = BrewSettings()


class Brew(Struct, kw_only=True):
    format: str
    commanders: list[str]
    companion: str | None
    identity: str
    themes: list[str]
    """The one or two themes that the deck was built towards."""
    cards: dict[str, int]
    price: float
    """The cost of the cards that have to be bought, commanders included."""
    currency: Currency
    lowest_bracket: int | None
    combos: list[list[str]]
    counts: dict[str, int]
    castable: float
    """The mean chance, over the deck's spells, of having the colours to cast one on its turn."""
    basis: Basis
    notes: list[Note]


def brew(start: Deck, limits: Limits, evidence: Evidence, theme: str | None = None) -> Brew:
    """Fill `start` to 100 cards. Its cards are free, but commanders given alone must be bought."""
    start = replace(start, unknown_copies=0)
    _check_command_zone(start, limits)
    aim = ThemeAim.for_brew(start, evidence.themes, theme)
    evidence = tilted(evidence, [bracket_tilt(limits), aim.tilt()], start.cards)
    weight = min(evidence.weight, SETTINGS.first_weight)
    scores = evidence.adjust(evidence.score(start).weighted(weight))
    cuts = find_cuts(start, limits, evidence, scores)
    leaders = [] if start.library else start.with_companion
    spent = total_price(leaders, limits)[0]
    left = None if limits.budget is None else max(0, round(limits.budget - spent, 2))
    candidates = Candidates(cuts.rest, replace(limits, budget=left), evidence, scores)
    check_kept(candidates)
    if unmet := list(notes.broken_limits(cuts.rest, limits, evidence)):
        raise DeckloreError(" ".join(map(str, unmet)))

    held = {card: SETTINGS.held_margin for card in cuts.rest.library if card not in cuts.protected}
    size, lands = DECK_SIZE - len(start.commanders), new_deck_lands(evidence.norms, limits)
    held_spells = sum(copies for card, copies in cuts.rest.library.items() if not card.is_land)
    spell_slots = min(size - lands - held_spells, DECK_SIZE - cuts.rest.size)
    goal = DeckGoal(
        size=size,
        cuttable=held if cuts.rest.size > DECK_SIZE else {},
        lands=lands,
        roles={
            role: round((norm.low + norm.mean) / 2)
            for role, norm in evidence.norms.items()
            if role != "land"
        },
        shapes_curve=True,
        colour_weight=SETTINGS.colour_weight,
        quotas=[*aim.brew_quotas(), *power_quotas(limits)],
        price_penalty=brew_price_penalty(limits),
        copies=choose_copies(candidates, spell_slots),
        polishes=True,
    )
    choice = choose(candidates, goal) or refuse_kept(candidates, spent)
    if _needs_distinct_basics(choice.deck, evidence):
        choice = _with_distinct_basics(choice, candidates, goal)
    deck = choice.deck
    too_many_lands = role_counts(deck)["land"] > max(goal.lands or 0, role_counts(start)["land"])
    if too_many_lands or (limits.budget is not None and spent > limits.budget):
        _refuse_too_few_spells(choice, limits, spent)

    bought = [*leaders, *(Counter(deck.cards) - Counter(start.cards)).elements()]
    price, unpriced = total_price(bought, limits)
    combos = evidence.held_combos(deck)
    left_out = [card for card in start.library if deck.cards.get(card, 0) < start.cards[card]]
    floor = lowest_bracket(deck.with_companion, combos).bracket
    return Brew(
        format=limits.format,
        commanders=[card.name for card in deck.commanders],
        companion=deck.companion.name if deck.companion else None,
        identity=deck.identity,
        themes=aim.realised(deck),
        cards={card.name: copies for card, copies in deck.cards.items()},
        price=price,
        currency=limits.currency,
        lowest_bracket=floor if has_brackets(limits.format) else None,
        combos=[sorted(card.name for card in evidence.pieces(combo)) for combo in combos],
        counts=dict(role_counts(deck)),
        castable=mean_castable(deck),
        basis=evidence.basis,
        notes=[
            *(_why_left_out(card, cuts.required) for card in left_out),
            *(
                Note(
                    f"Within these limits the deck has {count} of the {target.low:.0f} cards of "
                    f"{target.kind} that it should."
                )
                for target, count in choice.shortfalls
                if target.kind in (*goal.roles, "land")
            ),
            *notes.short_theme(deck, aim),
            *notes.hard_commanders(deck),
            *notes.unjudged_combos(limits, evidence),
            *notes.prices(unpriced, limits, evidence),
            *notes.basis(candidates),
        ],
    )


def _check_command_zone(deck: Deck, limits: Limits) -> None:
    zone = Deck(deck.commanders, dict.fromkeys(deck.commanders, 1), deck.companion)
    for problem in find_problems(zone, limits.format):
        if problem.reason != "size" and not problem.excused:
            raise InputError(problem.detail)


def _needs_distinct_basics(deck: Deck, evidence: Evidence) -> bool:
    """Return whether the deck would have another working combo if no basic land were repeated."""
    once = {card: 1 if card.is_basic else copies for card, copies in deck.cards.items()}
    return bool({*evidence.held_combos(replace(deck, cards=once))} - {*evidence.held_combos(deck)})


def _with_distinct_basics(choice: Choice, candidates: Candidates, goal: DeckGoal) -> Choice:
    """Choose again without repeated basic lands, unless that leaves too few lands or colours."""
    other = choose(candidates, replace(goal, repeats_basics=False))
    if other is None or any(target.kind == "land" for target, _ in other.shortfalls):
        return choice
    loss = mean_castable(choice.deck) - mean_castable(other.deck)
    return other if loss <= SETTINGS.castable_for_a_combo else choice


def _why_left_out(card: Card, required: dict[Card, str]) -> Note:
    return Note(f"Left out {card.name}. {required.get(card, 'The deck was over its size.')}")


def _refuse_too_few_spells(choice: Choice, limits: Limits, spent: float) -> NoReturn:
    """Raise an error that names the smallest budget that buys a whole deck."""
    candidates, goal = choice.values.candidates, choice.values.goal
    held = sum(copies for card, copies in candidates.deck.library.items() if not card.is_land)
    kept = lacking_kept(candidates.deck, limits)
    needed = goal.size - (goal.lands or 0) - held - sum(not card.is_land for card in kept)
    any_price = replace(candidates, limits=replace(limits, budget=1e9))
    others = cheapest_spells([card for card in any_price if card not in kept], any_price, DECK_SIZE)
    spells = list(any_price.within_bracket(others, kept))[: max(0, needed)]
    if len(spells) < needed:
        known = "has a price for" if limits.budget is not None or limits.owned else "knows"
        raise DeckloreError(
            f"the deck needs {counted(needed, 'more spell')}, and the corpus {known} only "
            f"{len(spells)} that fit. `decklore refresh` fetches cards, decks and prices."
        )
    least = ceil(spent + total_price([*kept, *spells], limits)[0])
    means = (
        "the collection" if limits.budget is None else f"a budget of {limits.money(limits.budget)}"
    )
    leaders = listed([card.name for card in candidates.deck.commanders])
    raise DeckloreError(
        f"{means} is not enough for a whole deck. It takes at least {limits.money(least)}"
        + (f", with {limits.money(spent)} for {leaders}." if spent else ".")
    )
