"""What a deck is one card short of: known combos, and pairs that other decks play together."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import islice

from msgspec import Struct

from decklore.advice.candidates import Candidates
from decklore.advice.choose.goal import Partners
from decklore.advice.explain.links import Link
from decklore.advice.explain.raises import BracketRaises
from decklore.cards.card import Card
from decklore.decks.combos import Combo


class NearCombo(Struct):
    id: str
    add: str
    cards: list[str]
    results: list[str]
    prerequisites: list[str]
    bracket: int | None
    price: float | None
    keep: list[str]
    """The combo's cards that this answer suggests cutting, and that must stay for it to work."""
    raises_bracket_to: int | None


class ShortPair(Struct):
    have: str
    add: str
    score: float
    together: int
    raises_bracket_to: int | None


def missing_pieces(candidates: Candidates) -> list[tuple[Card, Combo]]:
    """List each allowed card that would complete a combo, with that combo, smallest combo first."""
    evidence = candidates.evidence
    found = evidence.combos.one_away(candidates.deck, evidence.catalog) if evidence.combos else []
    allowed = {card for card in {card for card, _ in found} if candidates.allows(card)}
    return [(card, combo) for card, combo in found if card in allowed]


def partners(candidates: Candidates, pieces: Sequence[tuple[Card, Combo]]) -> Partners:
    """Map the name of each card that the deck lacks to the deck's cards that it goes with."""
    evidence, deck = candidates.evidence, candidates.deck
    pairs = [(card.name, other) for card, combo in pieces for other in evidence.pieces(combo)]
    pairs += [(link.other, link.card) for link in evidence.links]
    found = defaultdict[str, list[Card]](list)
    for add, held in dict.fromkeys(pairs):
        if held.name != add and held not in (*deck.commanders, deck.companion):
            found[add].append(held)
    return dict(found)


def near_combos(
    candidates: Candidates,
    pieces: Sequence[tuple[Card, Combo]],
    beside: list[Card],
    gone: set[Card],
    limit: int,
    raises: BracketRaises,
) -> list[NearCombo]:
    """Pick one combo for each missing card, and return the best of them.

    Small combos come first, then those that lose no card to a cut, then those whose missing card is
    likely.
    """

    def rank(piece: tuple[Card, Combo]) -> tuple[int, bool, float]:
        card, combo = piece
        is_broken = not gone.isdisjoint(candidates.evidence.pieces(combo))
        return len(combo.cards), is_broken, -candidates.chance(card)

    best: dict[Card, Combo] = {}
    for card, combo in sorted(pieces, key=rank):
        best.setdefault(card, combo)

    def describe(card: Card, combo: Combo) -> NearCombo:
        cards = candidates.evidence.pieces(combo)
        return NearCombo(
            id=combo.id,
            add=card.name,
            cards=sorted(piece.name for piece in cards),
            results=list(combo.results),
            prerequisites=list(combo.prerequisites),
            bracket=combo.bracket,
            price=candidates.limits.price(card),
            keep=sorted(piece.name for piece in gone.intersection(cards)),
            raises_bracket_to=raises.to(card),
        )

    offered = islice(candidates.within_bracket(best, beside), limit)
    return [describe(card, best[card]) for card in offered]


def short_pairs(
    candidates: Candidates,
    skipped: Collection[str],
    beside: list[Card],
    limit: int,
    raises: BracketRaises,
) -> list[ShortPair]:
    close = [
        (candidates.evidence.catalog.require(link.other), link)
        for link in candidates.evidence.links
        if link.is_close
        and link.other not in skipped
        and link.card not in candidates.deck.commanders
    ]
    # A pair that suits the rest of the deck comes before one that is merely strong.
    close.sort(key=lambda pair: -(pair[1].score ** 2) * candidates.chance(pair[0]))
    best: dict[Card, Link] = {}
    for add, link in close:
        # Lands, ramp, draw and removal go together by their players' budgets and tastes.
        if not (add.roles and link.card.roles) and candidates.allows(add):
            best.setdefault(add, link)
    offered = {add: best[add] for add in islice(candidates.within_bracket(best, beside), limit)}
    return [
        ShortPair(link.card.name, link.other, link.score, link.together, raises.to(add))
        for add, link in offered.items()
    ]
