"""A player's limits, from names and numbers as people give them."""

from collections.abc import Mapping
from typing import TypedDict, Unpack, cast

from decklore.advice.limits import Limits
from decklore.cards.catalog import Catalog
from decklore.corpus.arguments import Names, find_cards, find_deck
from decklore.corpus.formats import parse_format
from decklore.decks.price import Currency


class LimitArguments(TypedDict, total=False):
    format: str | None
    budget: float | None
    currency: str
    owned: Names | Mapping[str, int] | None
    bracket: int | None
    keep: Names
    exclude: Names


def find_limits(catalog: Catalog, **given: Unpack[LimitArguments]) -> Limits:
    """The rules are Commander's unless `format` says otherwise, whatever the corpus holds."""
    if unknown := sorted(given.keys() - LimitArguments.__annotations__.keys()):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    owned = given.get("owned")
    return Limits(
        format=parse_format(given.get("format") or "commander"),
        budget=given.get("budget"),
        currency=cast(Currency, given.get("currency", "usd").lower()),
        owned=None if owned is None else find_deck(catalog, (), owned).cards,
        bracket=given.get("bracket"),
        keep=frozenset(find_cards(catalog, given.get("keep", ()))),
        exclude=frozenset(find_cards(catalog, given.get("exclude", ()))),
    )
