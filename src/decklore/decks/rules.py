"""Checks one deck at a time against the deck-building rules.

The build applies the same rules to arrays of decks, and is tested against this module.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Literal

from decklore.cards.card import DECK_SIZE, Card
from decklore.cards.text.normalise import normal_text
from decklore.cards.text.patterns import NUMBER_WORDS
from decklore.colours import IDENTITIES, MASKS
from decklore.decks.commanders import commander_mask, commander_problem, spare_colours
from decklore.decks.companions import is_barred, is_companion, offenders
from decklore.decks.rulebreakers import Waiver, waivers
from decklore.words import FORMAT_NAMES, counted

if TYPE_CHECKING:
    from decklore.cards.mana.deck_sources import Sources

ANY_NUMBER = 10_000

_UP_TO = re.compile(r"a deck can have (?:up to (\w+)|any number of) cards named")

Reason = Literal["unknown_card", "commander", "size", "colour", "singleton", "banned"]


@dataclass(frozen=True)
class Problem:
    reason: Reason
    detail: str
    card: Card | None = None
    excused: bool = False
    """This is true if a Rulebreaker commander allows the problem, which makes it only a warning."""


@dataclass(frozen=True)
class Deck:
    commanders: Sequence[Card]
    cards: Mapping[Card, int]
    """This maps each of the hundred cards, commanders included, to its number of copies."""
    companion: Card | None = None
    unknown_copies: int = 0
    """This counts the copies of names that matched no card. They are part of the deck's size."""

    def __hash__(self) -> int:
        return hash(frozenset(self.cards.items()))

    @property
    def size(self) -> int:
        return sum(self.cards.values()) + self.unknown_copies

    @cached_property
    def library(self) -> Counter[Card]:
        """Return the cards that are shuffled, which are all but the commanders."""
        # This is quicker than `-`, which hashes every card again.
        library = Counter(self.cards)
        library.subtract(self.commanders)
        for card in [card for card, copies in library.items() if copies <= 0]:
            del library[card]
        return library

    @cached_property
    def sources(self) -> "Sources":
        from decklore.cards.mana.deck_sources import Sources

        return Sources(self.library, self.commanders, self.identity)

    @property
    def with_companion(self) -> list[Card]:
        return [*self.cards, *filter(None, [self.companion])]

    def allows(self, card: Card) -> bool:
        """Return whether a card's colours suit the deck, or a Rulebreaker excuses them."""
        return not MASKS[card.identity] & ~MASKS[self.identity] or bool(_colour_waiver(card, self))

    @cached_property
    def identity(self) -> str:
        """Return the commanders' colours. If they let the player choose more, add the most used."""
        mask = commander_mask(self.commanders)
        if spare := spare_colours(self.commanders):
            uses = {
                bit: sum(bool(MASKS[card.identity] & bit) for card in self.cards)
                for bit in (1, 2, 4, 8, 16)
                if not mask & bit
            }
            chosen = sorted(filter(uses.get, uses), key=lambda bit: -uses[bit])[:spare]
            mask |= sum(chosen)
        return IDENTITIES[mask]


@cache
def copy_limit(card: Card) -> int:
    if card.is_basic:
        return ANY_NUMBER
    if not (allowance := _UP_TO.search(normal_text(card))):
        return 1
    return NUMBER_WORDS.get(allowance[1], ANY_NUMBER)


def stays_outside(card: Card) -> bool:
    """Return whether a card is an Attraction or sticker sheet, which is not among the hundred."""
    return "Attraction" in card.subtypes or "Stickers" in card.types


def split_command_zone(zone: Sequence[Card]) -> tuple[list[Card], Card | None]:
    """Tell the commanders from the companion, where a source lists them together."""
    cards = [card for card in dict.fromkeys(zone) if not stays_outside(card)]
    if len(cards) < 2 or commander_problem(cards) is None:
        return cards, None
    readings = [
        ([card for card in cards if card != companion], companion)
        for companion in reversed(cards)
        if is_companion(companion)
    ]
    return min(
        readings,
        key=lambda reading: (
            commander_problem(reading[0]) is not None,
            MASKS[reading[1].identity] & ~commander_mask(reading[0]) != 0,
        ),
        default=(cards, None),
    )


def listed_companion(deck: Deck) -> Card | None:
    """Find the companion in a list of 101 cards that marks none, if the rest meet its condition."""
    if deck.companion or deck.size != DECK_SIZE + 1:
        return None
    for card in filter(is_companion, deck.cards):
        rest = {other: quantity for other, quantity in deck.cards.items() if other != card}
        # Any deck meets the barred companion's condition, so that is no evidence.
        possible = deck.cards[card] == 1 and card not in deck.commanders and not is_barred(card)
        if possible and not any(_companion_problems(card, rest)):
            return card
    return None


def find_problems(deck: Deck, format: str) -> list[Problem]:
    """Return every rule that a deck breaks. Names that matched no card are not reported here."""
    problems = []
    if unfit := commander_problem(deck.commanders):
        problems.append(Problem("commander", unfit, next(iter(deck.commanders), None)))
    if deck.size != DECK_SIZE:
        problems.append(_size_problem(deck))
    if deck.commanders:
        problems += [
            _colour_problem(card, deck)
            for card in deck.with_companion
            if MASKS[card.identity] & ~MASKS[deck.identity]
        ]
    problems += [
        Problem("singleton", singleton_detail(card, quantity), card)
        for card, quantity in deck.cards.items()
        if quantity > copy_limit(card)
    ]
    if deck.companion:
        problems += _companion_problems(deck.companion, deck.cards)
    return [*problems, *find_bans(deck, format)]


def size_waiver(size: int, commanders: Sequence[Card]) -> Waiver | None:
    return next((one for one in waivers(commanders) if one.excuses_size(size - DECK_SIZE)), None)


def _colour_waiver(card: Card, deck: Deck) -> Waiver | None:
    found = waivers(deck.commanders)
    return next((one for one in found if one.excuses_colour(card, deck.identity, deck.cards)), None)


def _size_problem(deck: Deck) -> Problem:
    if waiver := size_waiver(deck.size, deck.commanders):
        detail = f"The deck has {counted(deck.size, 'card')}. {waiver.excuse}"
        return Problem("size", detail, excused=True)
    return Problem("size", size_detail(deck.size))


def _colour_problem(card: Card, deck: Deck) -> Problem:
    detail = colour_detail(card, deck.identity)
    if waiver := _colour_waiver(card, deck):
        return Problem("colour", f"{detail} {waiver.excuse}", card, excused=True)
    return Problem("colour", detail, card)


def size_detail(size: int) -> str:
    fix = f"add {DECK_SIZE - size}" if size < DECK_SIZE else f"cut {size - DECK_SIZE}"
    return f"The deck has {counted(size, 'card')} with its commanders, not {DECK_SIZE}: {fix}."


def colour_detail(card: Card, identity: str) -> str:
    return f"{card.name} ({card.identity}) is outside the deck's colour identity ({identity})."


def singleton_detail(card: Card, quantity: int) -> str:
    return f"{card.name} is there {quantity} times; a deck may hold {copy_limit(card)}."


def _companion_problems(companion: Card, cards: Mapping[Card, int]) -> Iterator[Problem]:
    if not is_companion(companion):
        yield Problem("commander", f"{companion.name} cannot be a companion.", companion)
        return
    if companion in cards:
        detail = f"{companion.name} is both the companion and one of the hundred."
        yield Problem("singleton", detail, companion)
    breaking = offenders(companion, cards)
    if breaking and len(breaking) == len(cards):
        detail = f"The deck does not meet the condition of its companion, {companion.name}."
        yield Problem("commander", detail, companion)
        return
    for card in breaking:
        detail = f"{card.name} breaks the condition of the companion, {companion.name}."
        yield Problem("commander", detail, card)


def game_name(format: str) -> str:
    """Return the name of the game whose ban list a format follows. cEDH follows Commander's."""
    return FORMAT_NAMES["duel" if format == "duel" else "commander"]


def is_banned_commander(commanders: Sequence[Card], format: str) -> bool:
    """Return whether these cards may not lead a deck of the format today."""
    return any(find_bans(Deck(commanders, dict.fromkeys(commanders, 1)), format))


def find_bans(deck: Deck, format: str) -> Iterator[Problem]:
    game = game_name(format)
    for card in deck.with_companion:
        legality = card.legality(format)
        if card.is_banned(format):
            yield Problem("banned", f"{card.name} is {legality.replace('_', ' ')} in {game}.", card)
        elif legality == "restricted" and card in deck.commanders:
            yield Problem("banned", f"{card.name} is banned as a commander in {game}.", card)
    if deck.companion and is_barred(deck.companion):
        detail = f"{deck.companion.name} is banned as a companion."
        yield Problem("banned", detail, deck.companion)
