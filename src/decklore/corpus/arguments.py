"""What a question is asked about, from names and numbers as people give them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from decklore.cards.card import Card
from decklore.cards.catalog import Catalog
from decklore.decks.commanders import commander_problem
from decklore.decks.rules import Deck, split_command_zone
from decklore.errors import InputError

Names = str | Iterable[str]

_MOST_ROWS = 1_000_000


def find_cards(catalog: Catalog, names: Names) -> list[Card]:
    return list(dict.fromkeys(map(catalog.require, _each(names))))


def find_commanders(catalog: Catalog, names: Names) -> list[Card]:
    """In name order. One name may join two partners, as `commander` columns do."""
    found = {card for name in _each(names) for card in catalog.require_commanders(name)}
    return sorted(found, key=lambda card: card.name)


def check_commanders(commanders: Sequence[Card]) -> None:
    """Refuse what could never be in the command zone. An odd pair may be a house rule."""
    if not any(card.can_lead or "Legendary" in card.supertypes for card in commanders):
        raise InputError(str(commander_problem(commanders)))


def find_deck(catalog: Catalog, commanders: Names | Deck, cards: Names | Mapping[str, int]) -> Deck:
    """`cards` may repeat a name or give its copies, and may hold the commanders too."""
    if isinstance(commanders, Deck):
        return commanders
    leaders, companion = split_command_zone(find_commanders(catalog, commanders))
    copies: Counter[Card] = Counter()
    for name, count in Counter([cards] if isinstance(cards, str) else cards).items():
        copies[catalog.require(name)] += count
    return Deck(leaders, +copies | Counter(leaders), companion)


def joined(parts: Sequence[Names | Deck]) -> Names | Deck:
    """Commanders that were given one an argument, or as one list."""
    decks = [part for part in parts if isinstance(part, Deck)]
    names = [name for part in parts if not isinstance(part, Deck) for name in _each(part)]
    return decks[0] if decks else names


def check_limit(limit: int) -> int:
    if limit < 0:
        raise InputError(f"the limit cannot be negative, and is {limit}.")
    return min(limit, _MOST_ROWS)


def _each(names: Names) -> Iterable[str]:
    return [names] if isinstance(names, str) else names
