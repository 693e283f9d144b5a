"""Prepares a real deck for the odds calculator, with the names that select groups of its cards."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from difflib import get_close_matches

from decklore.cards.card import ROLES, Card
from decklore.cards.catalog import Catalog
from decklore.cards.mana.lands import plays_as_land
from decklore.colours import COLOUR_NAMES
from decklore.decks.commanders import commander_label
from decklore.decks.rules import Deck
from decklore.errors import InputError
from decklore.odds import Decklist, OddsError

_MANA_VALUES = re.compile(r"([0-9]{1,7})(?:\.\.([0-9]{1,7}))?")
_MANA = {name: letter for letter, name in COLOUR_NAMES.items()}
_MANA |= {"colourless": "C", "colorless": "C"}
_ROLES = {name: role for role in ROLES for name in (role, f"{role}s")}
_BLANK = ""


def decklist(
    deck: Deck,
    catalog: Catalog,
    groups: Mapping[str, Sequence[str]] | None = None,
    size: int | None = None,
    tagged: Callable[[str], Collection[Card]] | None = None,
) -> Decklist:
    """Return the shuffled part of a deck, filled up to `size` with cards that are in no group.

    A query may then name a card, a role such as `ramp`, `type:elf`, `mv:1..3`, `produces:G`, or one
    of `groups`, each of which is a list of such names. With `tagged`, which finds the cards of a
    tag, it may also name `tag:tutor`.
    """
    library = deck.library
    listed = library.total() + deck.unknown_copies
    if size is not None and size < listed:
        raise OddsError(f"The deck has {listed} cards to shuffle, so its size cannot be {size}.")
    blanks = (size or listed) - library.total()

    def pick(name: str) -> set[str]:
        field, _, tag = name.partition(":")
        if tagged and field.strip().casefold() == "tag":
            try:
                return {card.name for card in library.keys() & tagged(tag.strip())}
            except InputError as error:
                raise OddsError(str(error)) from None
        if wanted := _selector(name, deck, catalog):
            return {card.name for card in library if wanted(card)}
        card = _card(name, catalog)
        if card in deck.commanders and card not in library:
            raise OddsError(f"{card.name} is in the command zone, so it is never drawn.")
        if card not in library:
            raise OddsError(f"{card.name} is not in this deck.")
        return {card.name}

    own = {
        group.casefold(): {card for name in names for card in pick(name.strip())}
        for group, names in (groups or {}).items()
    }
    copies = {card.name: quantity for card, quantity in library.items()} | {_BLANK: blanks}
    return Decklist(
        copies,
        lambda name: own[key] if (key := name.casefold()) in own else pick(name),
        tuple(_assumptions(deck, blanks)),
    )


def _assumptions(deck: Deck, blanks: int) -> Iterator[str]:
    if deck.commanders:
        yield f"In the command zone, and never drawn: {commander_label(deck.commanders)}."
    if blanks:
        yield f"Unknown cards, which are in no group: {blanks}."
    yield "`land` includes lands on the backs of spells."
    yield "A card's type is that of its front. `mv:` leaves out lands."
    yield "`produces:` is what a card can make or fetch in this deck."


def _selector(name: str, deck: Deck, catalog: Catalog) -> Callable[[Card], bool] | None:
    field, _, value = (part.strip() for part in name.casefold().partition(":"))
    if role := _ROLES.get(value if field == "role" else name.casefold()):
        return plays_as_land if role == "land" else lambda card: role in card.roles
    if field == "role":
        raise OddsError(f"{value!r} is no role. The roles are {', '.join(ROLES)}.")
    if field == "type":
        if not any(value in map(str.casefold, _types(card)) for card in catalog.cards):
            close = get_close_matches(value, _known_types(catalog), n=1)
            hint = f"Did you mean 'type:{close[0]}'?" if close else "Try `type:land` or `type:elf`."
            raise OddsError(f"No card has the type {value!r}. {hint}")
        return lambda card: value in map(str.casefold, _types(card))
    if field == "mv":
        span = _MANA_VALUES.fullmatch(value)
        if not span or (low := int(span[1])) > (high := int(span[2] or span[1])):
            raise OddsError("Give a mana value or a rising range, as in `mv:2` or `mv:1..3`.")
        return lambda card: not card.is_land and low <= card.mana_value <= high
    if field == "produces":
        mana = set(_MANA.get(value, value.upper()))
        if not mana or not mana <= set(_MANA.values()):
            raise OddsError("Give letters of WUBRGC or a colour's name, as in `produces:G`.")
        return lambda card: not mana.isdisjoint(deck.sources.gives(card))
    return None


def _card(name: str, catalog: Catalog) -> Card:
    try:
        return catalog.require(name)
    except InputError as error:
        if (kind := name.casefold().removesuffix("s")) in _known_types(catalog):
            raise OddsError(f"No card is named {name!r}. Did you mean 'type:{kind}'?") from None
        if ":" in name:
            raise OddsError(
                f"{name!r} is no card, role, `tag:`, `type:`, `mv:` or `produces:`."
            ) from None
        raise OddsError(str(error)) from None


def _types(card: Card) -> tuple[str, ...]:
    return card.supertypes + card.types + card.subtypes


def _known_types(catalog: Catalog) -> set[str]:
    return {kind.casefold() for kinds in set(map(_types, catalog.cards)) for kind in kinds}
