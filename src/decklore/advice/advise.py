"""Advice for one deck: a plan of swaps, further adds and cuts, combos to complete, and counts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from math import ceil

from msgspec import Struct

from decklore.advice.aims.bracket import bracket_tilt, with_own_bracket
from decklore.advice.aims.money import plan_price_penalty
from decklore.advice.aims.theme import ThemeAim
from decklore.advice.aims.tilt import tilted
from decklore.advice.candidates import Candidates
from decklore.advice.castable.mana_odds import ManaOdds, mana_odds
from decklore.advice.choose.chooser import choose
from decklore.advice.choose.coherence import fits_alone
from decklore.advice.choose.goal import DeckGoal, Partners
from decklore.advice.choose.plan import Step, Swap, after_steps, as_swaps, plan_steps, total_price
from decklore.advice.choose.targets import role_counts, usual_land_count
from decklore.advice.context import Basis, Evidence
from decklore.advice.cuts import Cuts, find_cuts
from decklore.advice.explain import notes
from decklore.advice.explain.near_combos import (
    NearCombo,
    ShortPair,
    missing_pieces,
    near_combos,
    partners,
    short_pairs,
)
from decklore.advice.explain.notes import Note
from decklore.advice.explain.raises import BracketRaises, raise_warning
from decklore.advice.explain.reasons import Explainer, sentence
from decklore.advice.kept import check_kept, refuse_kept
from decklore.advice.limits import Limits
from decklore.advice.margins import Margins
from decklore.cards.card import DECK_SIZE, Card
from decklore.decks.price import Currency
from decklore.decks.rules import Deck
from decklore.goldfish.compare import PlanGain


@dataclass(frozen=True)
class AdviceSettings:
    swaps: int = 10
    """The most swaps in a plan, unless the deck needs more to be legal or the player sets it."""
    cuts_per_swap: int = 2
    """For each swap allowed, this many of the worst-fitting cards are considered as cuts."""
    fewest_spells: int = 50
    """A deck under 100 cards with fewer spells than this is unfinished, and gets no optional cuts.
    """
    spells_per_land: int = 3
    """The list of adds has at most one land for this many spells."""
    least_land_chance: float = 0.15
    """A land with a lower chance than this is not suggested, since a basic land is as good."""


SETTINGS = AdviceSettings()


class Add(Struct):
    card: str
    score: float
    roles: list[str]
    commander_decks: int
    because: list[str]
    reason: str
    price: float | None
    raises_bracket_to: int | None


class Cut(Struct):
    card: str
    score: float
    required: bool
    reason: str


class RoleCount(Struct):
    role: str
    count: int
    mean: float
    low: int
    high: int
    decks: int


class Advice(Struct, kw_only=True):
    format: str
    commanders: list[str]
    companion: str | None
    identity: str
    size: int
    bracket: int | None
    themes: list[str]
    """The theme that was asked for, or else the deck's own, which the plan stays with."""
    basis: Basis
    notes: list[Note]
    swaps: list[Swap]
    cards: dict[str, int]
    """The copies of each card in the deck after the swaps."""
    price: float
    currency: Currency
    adds: list[Add]
    cuts: list[Cut]
    near_combos: list[NearCombo]
    one_card_short: list[ShortPair]
    counts: list[RoleCount]
    odds: ManaOdds | None
    unjudged: list[str]
    goldfish: PlanGain | None = None
    """What the swaps buy in goldfish games, if that was asked for."""


def advise(
    deck: Deck,
    limits: Limits,
    evidence: Evidence,
    limit: int,
    swaps: int | None,
    theme: str | None = None,
) -> Advice:
    aim = ThemeAim.for_plan(deck, evidence.themes, theme)
    evidence = tilted(evidence, [bracket_tilt(limits), aim.tilt()], deck.cards)
    scores = evidence.upgrade_scores(deck)
    cuts = find_cuts(deck, limits, evidence, scores)
    if limits.only is not None and cuts.required:
        # A card that must go needs a replacement, even if no card with the tag can be had.
        limits = replace(limits, only=limits.only.union(evidence.basics))
    candidates = Candidates(cuts.rest, limits, evidence, scores)
    check_kept(candidates)
    pieces = missing_pieces(candidates)
    pairs = partners(candidates, pieces)

    needed = deck.size - cuts.rest.size
    most = max(SETTINGS.swaps, needed) if swaps is None else swaps
    in_bracket = replace(candidates, limits=with_own_bracket(limits, deck, evidence))
    whole_plan = _plan(deck, in_bracket, cuts, pairs, aim, max(most, needed))
    steps = whole_plan[:most]
    after, planned = after_steps(deck, steps), [step.add for step in steps]

    # Keep the lists consistent with the plan: no card is suggested if its partner is cut.
    staying = {held for add in planned for held in pairs.get(add.name, ())}
    leaving = [*cuts.required, *_weakest(deck, candidates, cuts, staying, limit)]
    gone = {*leaving, *(deck.cards.keys() - after.cards.keys())}
    without_partner = {add for add, held in pairs.items() if gone.intersection(held)}
    adds = _adds(candidates, after, planned, without_partner, limit)
    raises = BracketRaises(deck, after, limits, evidence)
    combos = near_combos(candidates, pieces, [*planned, *adds], gone, ceil(limit / 2), raises)
    coming = [*planned, *adds, *(evidence.catalog.require(combo.add) for combo in combos)]

    explainer = Explainer(
        candidates, [*adds, *planned, *gone, *(s.cut for s in steps)], gone, pieces, aim
    )
    price, unpriced = total_price(planned, limits)
    counts = role_counts(deck)
    return Advice(
        format=limits.format,
        commanders=[card.name for card in deck.commanders],
        companion=deck.companion.name if deck.companion else None,
        identity=deck.identity,
        size=deck.size,
        bracket=limits.bracket,
        themes=list(aim.followed),
        basis=evidence.basis,
        notes=[
            *notes.too_few_swaps(most, needed),
            # A limit that more swaps would meet is not broken: the note above names its obstacle.
            *notes.broken_limits(after_steps(deck, whole_plan), limits, evidence),
            *raises.notes(),
            *(notes.short_theme(after, aim, "`--swaps` allows more swaps.") if steps else ()),
            *notes.not_kept(after, limits),
            *notes.unjudged_combos(limits, evidence),
            *notes.short_colours(deck),
            *notes.size(deck),
            *notes.prices(unpriced, limits, evidence),
            *notes.basis(candidates),
        ],
        swaps=as_swaps(deck, steps, cuts, explainer),
        cards={card.name: copies for card, copies in after.cards.items()},
        price=price,
        currency=limits.currency,
        adds=[_add(card, explainer, raises) for card in adds],
        cuts=[_cut(card, cuts, explainer) for card in leaving],
        near_combos=combos,
        one_card_short=short_pairs(candidates, without_partner, coming, ceil(limit / 2), raises),
        counts=[
            RoleCount(role, counts[role], norm.mean, norm.low, norm.high, norm.decks)
            for role, norm in {**evidence.norms, **evidence.other_norms}.items()
        ],
        odds=mana_odds(deck, limits.format),
        unjudged=sorted(card.name for card in cuts.unjudged),
    )


def _is_unfinished(deck: Deck) -> bool:
    spells = sum(copies for card, copies in deck.cards.items() if not card.is_land)
    return deck.size < DECK_SIZE and spells < SETTINGS.fewest_spells


def _plan(
    deck: Deck, candidates: Candidates, cuts: Cuts, pairs: Partners, aim: ThemeAim, most: int
) -> list[Step]:
    norms, counts = candidates.evidence.norms, role_counts(deck)
    size, margins = sum(deck.library.values()), Margins(candidates)
    goal = DeckGoal(
        size=size,
        cuttable={},
        lands=None,
        most_new=most,
        partners=pairs,
        quotas=aim.plan_quotas(),
        price_penalty=plan_price_penalty(deck, candidates.limits),
        doubt=margins.doubt,
    )
    if not _is_unfinished(deck):
        weakest = cuts.weakest[: SETTINGS.cuts_per_swap * most]
        lands = [card for card in cuts.rest.library if card.is_land and card not in cuts.protected]
        cuttable = margins.of_spells(weakest) | {land: margins.of_land(land) for land in lands}
        count = counts["land"]
        # A deck under 100 cards may not have all its lands yet, so its count is left alone.
        if "land" in norms and deck.size == DECK_SIZE:
            count = usual_land_count(count, norms["land"], candidates.limits.format)
        goal = replace(
            goal,
            cuttable=cuttable,
            lands=count,
            roles={role: norm.low for role, norm in norms.items() if role != "land"},
            fewest_basics=min(
                goal.fewest_basics, sum(n for c, n in deck.cards.items() if c.is_basic)
            ),
        )
    if not goal.cuttable and not cuts.required:
        return []
    choice = choose(candidates, goal) or refuse_kept(candidates)
    return plan_steps(deck, choice, cuts)


def _weakest(
    deck: Deck, candidates: Candidates, cuts: Cuts, staying: set[Card], limit: int
) -> Iterator[Card]:
    """Yield the spells that are clearly worse than the best adds. No role falls below its norm."""
    if _is_unfinished(deck):
        return
    spare = role_counts(cuts.rest)
    spare.subtract({role: norm.low for role, norm in candidates.evidence.norms.items()})
    over = max(0, cuts.rest.size - DECK_SIZE)
    spells = islice((card for card in candidates if not card.is_land), max(0, limit - over))
    margins = Margins(candidates)
    thresholds = [float("inf")] * over + [
        candidates.chance(card) - margins.doubt(card) for card in spells
    ]
    del thresholds[over : over + len(cuts.required)]
    for card in cuts.weakest:
        is_spare = card not in staying and all(spare[role] > 0 for role in card.roles)
        if thresholds and is_spare and margins.bar(card) < thresholds[0]:
            spare.subtract(card.roles)
            del thresholds[0]
            yield card


def _adds(
    candidates: Candidates, after: Deck, planned: list[Card], without_partner: set[str], limit: int
) -> list[Card]:
    """Return the likeliest spells and lands that fit the bracket together with the planned adds."""
    lands = candidates.evidence.norms.get("land")
    has_room = not lands or role_counts(candidates.deck)["land"] <= lands.high
    after_plan = replace(candidates, deck=after)

    def is_wanted_spell(card: Card) -> bool:
        has_partner = card.name not in without_partner
        return not card.is_land and has_partner and fits_alone(after_plan, card)

    spells = candidates.best(limit, is_wanted_spell, planned)
    room = limit // SETTINGS.spells_per_land if has_room else 0
    more = candidates.best(
        room, lambda card: card.is_land and card.name not in without_partner, planned + spells
    )
    more = [land for land in more if candidates.chance(land) >= SETTINGS.least_land_chance]
    return sorted(spells + more, key=candidates.chance, reverse=True)


def _add(card: Card, explainer: Explainer, raises: BracketRaises) -> Add:
    candidates, raised = explainer.candidates, raises.to(card)
    return Add(
        card.name,
        candidates.chance(card),
        list(card.roles),
        explainer.commander_decks(card),
        explainer.because(card),
        f"{sentence(explainer.why_add(card))} {raise_warning(raised)}".rstrip(),
        candidates.limits.price(card),
        raised,
    )


def _cut(card: Card, cuts: Cuts, explainer: Explainer) -> Cut:
    reason = cuts.required.get(card) or sentence(explainer.why_cut(card))
    return Cut(card.name, explainer.candidates.chance(card), card in cuts.required, reason)
