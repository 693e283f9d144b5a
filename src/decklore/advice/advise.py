"""Advice for one deck: adds, cuts, swaps, pairs to complete, counts and odds."""

from collections.abc import Collection, Iterator
from itertools import islice

from msgspec import Struct

from decklore.advice.candidates import Candidates
from decklore.advice.cuts import Cuts
from decklore.advice.evidence import ENOUGH_DECKS, FEW_FORMAT_DECKS, Basis, Evidence
from decklore.advice.mana import ManaOdds, mana_odds
from decklore.advice.swaps import Swap, find_swaps
from decklore.cards.card import Card
from decklore.decks.rules import DECK_SIZE, find_problems
from decklore.words import percent

REASONS = 3

_SPELLS_PER_LAND = 3


class Add(Struct):
    card: str
    score: float
    roles: list[str]
    commander_decks: int
    because: list[str]


class Cut(Struct):
    card: str
    score: float
    required: bool
    reason: str


class ShortPair(Struct):
    have: str
    add: str
    score: float
    together: int


class Count(Struct):
    role: str
    count: int
    mean: float
    low: int
    high: int
    decks: int


class Advice(Struct):
    format: str
    commanders: list[str]
    identity: str
    size: int
    bracket: int | None
    basis: Basis
    notes: list[str]
    adds: list[Add]
    cuts: list[Cut]
    swaps: list[Swap]
    one_card_short: list[ShortPair]
    counts: list[Count]
    odds: ManaOdds | None
    unjudged: list[str]
    """Cards too new for the corpus to have a view on."""


def advise(candidates: Candidates, evidence: Evidence, limit: int) -> Advice:
    deck, format = candidates.deck, candidates.format
    spells = list(islice((card for card in candidates if not card.is_land), limit))
    lands = list(islice((card for card in candidates if card.is_land), limit // _SPELLS_PER_LAND))
    cuts = Cuts(candidates, evidence)
    leaving = [*cuts.required, *cuts.weakest([candidates.score(card) for card in spells])]
    swaps = find_swaps(candidates, evidence, cuts, leaving, limit)
    gone = {card.name for card in leaving} | {swap.cut for swap in swaps}
    counts = evidence.role_counts()
    return Advice(
        format=format,
        commanders=[card.name for card in deck.commanders],
        identity=deck.identity,
        size=deck.size,
        bracket=candidates.bracket,
        basis=evidence.basis,
        notes=list(_notes(candidates, evidence.basis)),
        adds=_adds(candidates, evidence, [*spells, *lands], gone),
        cuts=[
            Cut(card.name, cuts.scores[card], card in cuts.required, _why_cut(card, cuts, evidence))
            for card in leaving
        ],
        swaps=swaps,
        one_card_short=list(islice(_short_pairs(candidates, evidence, gone), -(-limit // 2))),
        counts=[
            Count(norm.role, counts[norm.role], norm.mean, norm.low, norm.high, norm.decks)
            for norm in evidence.norms
        ],
        odds=mana_odds(deck, format),
        unjudged=sorted(card.name for card in cuts.unjudged),
    )


def _adds(
    candidates: Candidates, evidence: Evidence, cards: list[Card], gone: Collection[str]
) -> list[Add]:
    cards = sorted(cards, key=candidates.score, reverse=True)
    return [
        Add(
            card.name,
            candidates.score(card),
            evidence.roles(card),
            evidence.commander_decks.get(card.name, 0),
            [reason.name for reason in reasons if reason.name not in gone][:REASONS],
        )
        for card, reasons in zip(cards, candidates.reasons(cards, 2 * REASONS), strict=True)
    ]


def _why_cut(card: Card, cuts: Cuts, evidence: Evidence) -> str:
    if card in cuts.required:
        return cuts.required[card]
    played, decks = evidence.commander_decks.get(card.name, 0), evidence.basis.commander_decks
    if decks >= ENOUGH_DECKS:
        return f"In {played:,} of this commander's {decks:,} decks."
    return f"In {percent(evidence.shares.get(card.name, 0.0))} of the decks that could play it."


def _short_pairs(
    candidates: Candidates, evidence: Evidence, gone: Collection[str]
) -> Iterator[ShortPair]:
    offered = set()
    # A pair that suits the rest of the deck comes before one that is merely strong.
    for link in sorted(evidence.links, key=lambda x: -x.score * candidates.score(x.other) ** 0.5):
        roles = evidence.roles(link.card)
        if (
            link.is_close
            # Two removal spells are popular together, but neither needs the other.
            and (link.card.is_land or not roles or roles != evidence.roles(link.other))
            and link.card.name not in gone
            and link.other not in offered
            and candidates.allows(link.other)
        ):
            offered.add(link.other)
            yield ShortPair(link.card.name, link.other.name, link.score, link.together)


def _notes(candidates: Candidates, basis: Basis) -> Iterator[str]:
    deck, format, bracket = candidates.deck, candidates.format, candidates.bracket
    for problem in find_problems(deck, format):
        if problem.card and problem.card not in candidates.others:
            yield problem.detail
    if not basis.decks:
        yield f"The corpus has no {format} decks, so it has no cards to suggest."
    elif basis.decks < FEW_FORMAT_DECKS:
        yield f"The corpus has few {format} decks. Take this as a rough guide."
    if basis.decks and basis.commander_decks < ENOUGH_DECKS:
        yield (
            f"The corpus has {'few' if basis.commander_decks else 'no'} decks of this commander, "
            "so the advice leans on other decks and may miss what it is about."
        )
    if deck.size != DECK_SIZE and candidates.others:
        gap = DECK_SIZE - deck.size
        yield f"The deck has room for {gap} more." if gap > 0 else f"The deck is {-gap} over."
    if bracket in (1, 2, 3):
        yield f"Bracket {bracket} also limits two-card combos, which you have to judge yourself."
    if bracket in (1, 2):
        for card in deck.commanders:
            if card.is_game_changer:
                yield f"{card.name} is a Game Changer, so this deck is in bracket 3 at least."
