"""The strong pairs that a deck holds, or holds half of."""

from collections.abc import Iterator
from dataclasses import dataclass

from decklore.cards.card import Card
from decklore.decks.rules import Deck
from decklore.store.database import Database

# `pull` is how far one card takes the other's share towards every deck, less two standard errors.
# Unlike `lift`, it works for staples too. Both count in whichever direction is stronger.
_SYNERGIES = """
    with links as (
        select
            there.card,
            there.other,
            there.score,
            there.together,
            greatest(there.rank, coalesce(back.rank, 99)) as mutual_rank,
            there.together / mine.decks as card_rate,
            there.together / theirs.decks as other_rate,
            card_rate - 2 * sqrt(card_rate * (1 - card_rate) / mine.decks) as with_card,
            other_rate - 2 * sqrt(other_rate * (1 - other_rate) / theirs.decks) as with_other,
            greatest(
                (with_card - theirs.share) / (1.001 - theirs.share),
                (with_other - mine.share) / (1.001 - mine.share)
            ) as pull,
            greatest(with_card / theirs.share, with_other / mine.share) as lift
        from synergies as there
        join card_shares as mine on mine.format = $format and mine.card = there.card
        join card_shares as theirs on theirs.format = $format and theirs.card = there.other
        left join (from synergies where format = $format and rank <= 3) as back
            on back.card = there.other and back.other = there.card
        where there.format = $format
            and there.card in (select unnest($names))
            and there.relation = 'partners'
            and there.rank <= 10
    )
    select
        card, other, score, together,
        mutual_rank <= 3 and (pull >= 0.6 or (pull >= 0.15 and lift >= 4)) as is_close
    from links
    where (mutual_rank <= 3 or pull >= 0.2 or lift >= 1.5)
        and (is_close or list_contains($names, other))
    order by score desc, card, other
"""
_INFLUENTIAL = """
    select card_a, card_b from strong_pairs
    where format = $format and identity = $identity and not is_land_pair
        and card_a in (select unnest($names)) and card_b in (select unnest($names))
"""


@dataclass(frozen=True)
class Link:
    """A card of the deck and one of its partners, which the deck may lack."""

    card: Card
    other: Card
    score: float
    together: int
    is_close: bool
    """Worth a card to complete. Any link is worth keeping whole."""


def find_links(database: Database, format: str, deck: Deck) -> list[Link]:
    """Strongest first. Twins are no pair, since either does without the other."""
    find = database.catalog.require
    rows = database.rows(_SYNERGIES, {"format": format, "names": [c.name for c in deck.cards]})
    links = (Link(find(card), find(other), *rest) for card, other, *rest in rows)
    # Dual lands go together by their players' budgets.
    return [link for link in links if not (_is_dual(link.card) and _is_dual(link.other))]


def paired_cards(database: Database, format: str, deck: Deck, links: list[Link]) -> Iterator[Card]:
    """Each card that makes a strong pair with another in the deck, by synergy or by influence."""
    for link in links:
        if link.other in deck.cards:
            yield from (link.card, link.other)
    scope = {"format": format, "identity": deck.identity, "names": [c.name for c in deck.cards]}
    for pair in database.rows(_INFLUENTIAL, scope):
        yield from map(database.catalog.require, pair)


def _is_dual(card: Card) -> bool:
    return card.is_land and len(card.produces.replace("C", "")) > 1
