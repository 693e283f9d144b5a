"""The one parser of the arguments that people give to `Corpus` and to the commands.

It turns loosely spelled names into cards, and checks numbers and choices. `None` means that an
optional argument was left out. Anything that it cannot use raises `InputError`.
"""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import isfinite
from numbers import Integral, Real
from pathlib import Path
from typing import TypedDict, Unpack, get_args

from decklore.advice.limits import Limits
from decklore.cards.card import Card
from decklore.cards.catalog import Catalog
from decklore.colours import parse_identity
from decklore.corpus.formats import parse_format
from decklore.decks.brackets import check_bracket
from decklore.decks.commanders import commander_problem
from decklore.decks.files.reading import Collection, read_collection
from decklore.decks.price import Currency
from decklore.decks.rules import Deck, split_command_zone
from decklore.errors import InputError

Names = str | Iterable[str] | None
"""One name, several, or none."""

Copies = Names | Mapping[str, int]
"""Card names, which may be repeated or mapped to their numbers of copies."""

Owned = Copies | os.PathLike[str] | Collection
"""A player's collection: its cards' names, the path of its file, or a file that has been read."""

_MOST_ROWS = 1_000_000

_log = logging.getLogger(__name__)


class LimitArguments(TypedDict, total=False):
    """A player's limits as keyword arguments. `find_limits` turns them into `Limits`."""

    format: str | None
    budget: float | None
    currency: str | None
    owned: Owned
    bracket: int | None
    keep: Names
    exclude: Names


def as_name(name: object) -> str:
    if not isinstance(name, str):
        raise InputError(f"{name!r} is not a name. Give it as text.")
    return name


def as_names(names: object) -> list[str]:
    """Return one name, several or `None` as a list."""
    if names is None:
        return []
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [as_name(names)]
    return [as_name(name) for name in names]


def find_card(catalog: Catalog, name: str) -> Card:
    return catalog.require(as_name(name))


def find_cards(catalog: Catalog, names: Names) -> list[Card]:
    """Return each card once, in the order given."""
    return list(dict.fromkeys(map(catalog.require, as_names(names))))


def find_commanders(catalog: Catalog, names: Names) -> list[Card]:
    """Return the commanders in name order. One name may join two partners with ` + `."""
    found = {card for name in as_names(names) for card in catalog.require_commanders(name)}
    return sorted(found, key=lambda card: card.name)


def could_lead(card: Card) -> bool:
    """Return whether a card can be a commander, by the rules or by a plausible house rule."""
    return card.can_lead or "Legendary" in card.supertypes


def check_commanders(commanders: Sequence[Card]) -> None:
    """Refuse cards of which none could be a commander. An odd pair may be a house rule."""
    if not any(map(could_lead, commanders)):
        raise InputError(str(commander_problem(commanders)))


def count_cards(catalog: Catalog, cards: Copies) -> Counter[Card]:
    """Return the copies of each card, leaving out those with none."""
    copies: Counter[Card] = Counter()
    counts = cards if isinstance(cards, Mapping) else Counter(as_names(cards))
    for name, count in counts.items():
        copies[find_card(catalog, name)] += whole_number(count, f"the number of {name}")
    return +copies


def find_deck(catalog: Catalog, commanders: Names, cards: Copies) -> Deck:
    """Make a deck from names. `cards` may include the commanders or leave them out."""
    leaders, companion = split_command_zone(find_commanders(catalog, commanders))
    return Deck(leaders, count_cards(catalog, cards) | Counter(leaders), companion)


def find_owned(catalog: Catalog, owned: Owned) -> Mapping[Card, int] | None:
    """Return the copies of each card in a collection, or None if no collection was given."""
    if isinstance(owned, os.PathLike):
        path = Path(owned)
        owned = read_collection(path, catalog)
        log_warnings(owned.warnings(catalog), str(path))
    if isinstance(owned, Collection):
        return owned.cards
    return None if owned is None else count_cards(catalog, owned)


def find_limits(
    catalog: Catalog, file_format: str | None = None, /, **given: Unpack[LimitArguments]
) -> Limits:
    """Parse a player's limits. The format defaults to the deck file's, or else to Commander."""
    if unknown := sorted(given.keys() - LimitArguments.__annotations__.keys()):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    check_bracket(given.get("bracket"))
    keep, exclude = (
        find_cards(catalog, given.get("keep")),
        find_cards(catalog, given.get("exclude")),
    )
    if both := sorted(card.name for card in keep if card in exclude):
        raise InputError(f"{both[0]} cannot be both kept and excluded. Drop one of the two.")
    return Limits(
        format=optional_format(given.get("format")) or file_format or "commander",
        budget=parse_budget(given.get("budget")),
        currency=parse_currency(given.get("currency")),
        owned=find_owned(catalog, given.get("owned")),
        bracket=given.get("bracket"),
        keep=frozenset(keep),
        exclude=frozenset(exclude),
    )


def optional_format(format: str | None) -> str | None:
    return None if format is None else parse_format(str(format))


def optional_identity(identity: str | None) -> str | None:
    return parse_identity(str(identity)) if identity else None


def parse_currency(currency: str | None) -> Currency:
    """Accept a currency's code in either case. The default is dollars."""
    if currency is None:
        return "usd"
    known: tuple[Currency, ...] = get_args(Currency)
    for code in known:
        if code == str(currency).lower():
            return code
    raise InputError(f"{currency!r} is not a currency. Choose {' or '.join(known)}.")


def parse_budget(budget: object) -> float | None:
    if budget is None:
        return None
    if not isinstance(budget, Real):
        raise InputError(f"the budget must be a number, and is {budget!r}.")
    if not isfinite(budget) or budget < 0:
        raise InputError(f"the budget must be 0 or more, and is {budget}.")
    return float(budget)


def check_limit(limit: int, what: str = "the limit") -> int:
    """Check a number of rows, and cap it at one that SQL can take."""
    return min(whole_number(limit, what), _MOST_ROWS)


def log_warnings(warnings: Iterable[str], label: str) -> None:
    """Report what was skipped or guessed in a file, for a caller who only gave its path."""
    for warning in warnings:
        _log.warning("%s: %s", label, warning)


def whole_number(number: object, what: str) -> int:
    if not isinstance(number, Integral):
        raise InputError(f"{what} must be a whole number, and is {number!r}.")
    if number < 0:
        raise InputError(f"{what} cannot be negative, and is {number}.")
    return int(number)
