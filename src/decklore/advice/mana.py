"""Judging a deck's mana: its sources, how castable each spell is, and the land swaps that help."""

from collections import Counter
from dataclasses import dataclass, replace
from statistics import fmean

from msgspec import Struct
from msgspec.structs import astuple

from decklore.advice.candidates import Candidates
from decklore.advice.castable.chance import castable, mean_castable
from decklore.advice.choose.chooser import choose
from decklore.advice.choose.goal import DeckGoal
from decklore.advice.choose.plan import Step, Swap, after_steps, as_swaps, plan_steps, total_price
from decklore.advice.choose.targets import role_counts
from decklore.advice.context import Evidence
from decklore.advice.cuts import Cuts, find_cuts, is_utility_land
from decklore.advice.explain import notes
from decklore.advice.explain.notes import Note
from decklore.advice.explain.reasons import Explainer
from decklore.advice.kept import check_kept, refuse_kept
from decklore.advice.limits import Limits
from decklore.cards.card import Card
from decklore.cards.mana.costs import spell_turn
from decklore.cards.mana.lands import enters_tapped
from decklore.decks.price import Currency
from decklore.decks.rules import Deck
from decklore.goldfish.compare import PlanGain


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


SETTINGS = ManaSettings()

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
    steps = _land_swaps(deck, candidates, cuts)
    after, chances = after_steps(deck, steps), castable(deck)
    explainer = Explainer(candidates, [card for step in steps for card in (step.cut, step.add)])
    price, unpriced = total_price([step.add for step in steps], limits)
    before = _summary(deck, fmean(chances.values() or [1]), limits.format)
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
        after=_summary(after, mean_castable(after), limits.format) if steps else before,
        price=price,
        currency=limits.currency,
        notes=[
            *notes.short_colours(deck),
            *_land_count(deck, evidence),
            *(
                Note(note.text, _ONLY_LANDS)
                for note in notes.broken_limits(after, limits, evidence)
            ),
            *notes.not_kept(after, limits),
            *notes.prices(unpriced, limits, evidence),
        ],
    )


def _land_swaps(deck: Deck, candidates: Candidates, cuts: Cuts) -> list[Step]:
    lands = {card: copies for card, copies in cuts.rest.library.items() if card.is_land}
    if not (count := role_counts(deck)["land"]):
        return []
    goal = DeckGoal(
        size=sum(deck.library.values()),
        cuttable={
            card: _least_gain(card, candidates) for card in lands if card not in cuts.protected
        },
        lands=count,
        fewest_basics=min(
            DeckGoal.fewest_basics, sum(lands[card] for card in lands if card.is_basic)
        ),
        colour_weight=SETTINGS.colour_weight,
        tapped_penalty=SETTINGS.tapped_penalty,
        lands_only=True,
        rounds=1,
        polishes=True,
    )
    steps = plan_steps(deck, choose(candidates, goal) or refuse_kept(candidates), cuts)
    if mean_castable(after_steps(deck, steps)) >= mean_castable(deck):
        return steps
    # Quicker lands may cost some of the colours that other swaps gain, but no more than that.
    keep = candidates.limits.keep
    return [s for s in steps if s.castable_gain >= 0 or s.cut in cuts.required or s.add in keep]


def _least_gain(land: Card, candidates: Candidates) -> float:
    least, most = SETTINGS.utility_gains
    utility = least + (most - least) * candidates.chance(land)
    return utility if is_utility_land(land, candidates.deck) else SETTINGS.least_gain


def _summary(deck: Deck, mean: float, format: str) -> ManaSummary:
    tapped = [enters_tapped(land, format) for land in Counter(deck.sources.lands).elements()]
    return ManaSummary(
        deck.sources.counts(), tapped.count("always"), tapped.count("sometimes"), mean
    )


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
