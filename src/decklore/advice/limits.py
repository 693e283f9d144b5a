"""What a player may, can and wants to play."""

from collections.abc import Mapping
from dataclasses import dataclass

from decklore.cards.card import Card
from decklore.decks.price import Currency, card_price, money


@dataclass(frozen=True, kw_only=True)
class Limits:
    format: str = "commander"
    """Whose rules the deck must meet."""
    budget: float | None = None
    currency: Currency = "usd"
    owned: Mapping[Card, int] | None = None
    """The copies that are free to add. With a collection and no budget, nothing is bought."""
    bracket: int | None = None
    keep: frozenset[Card] = frozenset()
    exclude: frozenset[Card] = frozenset()

    def price(self, card: Card, copies: int = 1) -> float | None:
        """What it costs this player to add so many. None if one must be bought and has no price."""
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
