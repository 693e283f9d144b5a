"""Works out what cards and decks cost to buy."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from decklore.cards.card import Card
from decklore.colours import LAND_TYPES
from decklore.errors import InputError

Currency = Literal["usd", "eur"]


class Price(NamedTuple):
    total: float
    """This is the sum over the cards that have a price."""
    unpriced: list[str]


def card_price(card: Card, currency: Currency = "usd") -> float | None:
    """Return a card's price, which is 0 for the five plain basic lands, or None if it has none."""
    if currency not in ("usd", "eur"):
        raise InputError(f"{currency!r} is not a currency. Choose usd or eur.")
    if card.name in LAND_TYPES:
        return 0.0
    return card.price_usd if currency == "usd" else card.price_eur


def deck_price(cards: Mapping[Card, int], currency: Currency = "usd") -> Price:
    prices = {card: card_price(card, currency) for card in cards}
    total = sum((prices[card] or 0.0) * copies for card, copies in cards.items())
    return Price(round(total, 2), sorted(card.name for card in cards if prices[card] is None))


def money(amount: float, currency: Currency) -> str:
    return f"{'$' if currency == 'usd' else '€'}{amount:,.2f}"
