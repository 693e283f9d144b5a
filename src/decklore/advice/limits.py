"""The limits that a player sets on a deck: its format, budget, bracket and fixed cards."""

from collections.abc import Mapping
from dataclasses import dataclass

from decklore.cards.card import Card
from decklore.decks.price import Currency, card_price, money


@dataclass(frozen=True, kw_only=True)
class Limits:
    format: str = "commander"
    """The format whose rules the deck must follow."""
    budget: float | None = None
    currency: Currency = "usd"
    owned: Mapping[Card, int] | None = None
    """The player's collection, whose cards are free. With one and no budget, nothing is bought."""
    bracket: int | None = None
    aims_at_bracket: bool = True
    """Whether to resemble the bracket's decks too. One that nobody named is only a ceiling."""
    keep: frozenset[Card] = frozenset()
    exclude: frozenset[Card] = frozenset()
    only: frozenset[Card] | None = None
    """If given, no other cards are added than these and the kept ones."""

    def price(self, card: Card, copies: int = 1) -> float | None:
        """Return the cost of the copies that the player lacks, or None if they have no price."""
        lacking = max(0, copies - (self.owned or {}).get(card, 0))
        each = card_price(card, self.currency) if lacking else 0.0
        return None if each is None else round(each * lacking, 2)

    def can_get(self, card: Card, copies: int = 1) -> bool:
        price = self.price(card, copies)
        if self.budget is None:
            return self.owned is None or price == 0
        return price is not None and price <= self.budget

    def money(self, amount: float) -> str:
        return money(amount, self.currency)
