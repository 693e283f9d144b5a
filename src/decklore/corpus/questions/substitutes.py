"""Lists a card's substitutes, within some colours and a price."""

from math import isnan
from typing import NamedTuple

from msgspec import Struct

from decklore.cards.card import Card
from decklore.colours import MASKS
from decklore.decks.price import Currency, card_price
from decklore.resources import query
from decklore.store.published.database import Database


class Substitute(Struct):
    """A card that does the same job as this one."""

    card: str
    score: float
    quality: float | None
    decks: int
    edhrec_decks: int
    identity: str
    price: float | None


class SubstituteFilter(NamedTuple):
    """The colours and price to which a list of substitutes is limited."""

    identity: str | None = None
    """If given, only cards that a deck of these colours may play are listed."""
    budget: float | None = None
    currency: Currency = "usd"

    def allows(self, card: Card) -> bool:
        price = card_price(card, self.currency)
        fits = self.identity is None or not MASKS[card.identity] & ~MASKS[self.identity]
        return fits and (self.budget is None or (price is not None and price <= self.budget))


class Substitutes(NamedTuple):
    job: str | None
    """The card's main job, which all of `cards` do, or None if none is known."""
    cards: list[Substitute]


def find_substitutes(
    database: Database, format: str, card: Card, limit: int, wanted: SubstituteFilter
) -> Substitutes:
    """Return the best substitutes of a card, among those that `wanted` allows."""
    # This loads numpy, which most questions do without.
    from decklore.corpus.questions.substitute_ranking import SubstituteRanker

    ranker = SubstituteRanker(database, [format], wanted)
    [job], [[card_ids]], [[scores]] = ranker.rank([card], limit)
    ranked = zip(card_ids.tolist(), scores.tolist(), strict=True)
    listed = {card_id: score for card_id, score in ranked if not isnan(score)}
    rows = database.rows(query("card_substitutes"), {"format": format, "ids": list(listed)})
    figures = {card_id: shown for card_id, *shown in rows}

    def substitute(card_id: int) -> Substitute:
        other, (quality, decks, edhrec_decks) = database.catalog.cards[card_id], figures[card_id]
        price = card_price(other, wanted.currency)
        return Substitute(
            other.name, listed[card_id], quality, decks, edhrec_decks, other.identity, price
        )

    return Substitutes(job, list(map(substitute, listed)))
