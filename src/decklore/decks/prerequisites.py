"""Tests those prerequisites of combos, given in words, that a decklist alone can rule out.

Most are about the game ("You have a card in hand") and are left to the player.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection
from functools import cache

from decklore.cards.card import DECK_SIZE, Card
from decklore.cards.text.card_kinds import is_of_kind
from decklore.cards.text.patterns import NUMBER_WORDS
from decklore.decks.rules import Deck

_Test = Callable[[Deck, Collection[Card]], bool]

# This many offending cards are tolerated, since they may have left the library before the combo.
_TOLERATED_CARDS = 2

_NO_PAIRS = re.compile(
    r"no two cards in (your )?library (share a|have the same) name"
    r"|(cards in (your )?library (all )?have|library has only cards with) different names"
    r"|no (cards with the same name|duplicate (cards|names)) in (your )?library"
)
_NONE_IN_LIBRARY = re.compile(
    r"(?:you have|there are) no (?:other )?(?P<kind>[a-z -]+?) (?:left )?in (?:your )?library"
    r"(?P<more> with (?:a )?mana value (?:of )?[0-9]+)?$"
    r"|your library (?:has|contains) no (?:other )?(?P<same>[a-z -]+)$"
)
_ONLY_OF_ITS_COST = re.compile(r"is the only ([0-9]+)-cost card in your library$")
_LEADS = re.compile(r"(.+?) (?:is|are) (?:one of )?your commanders?\b")
_DOES_NOT_LEAD = re.compile(r"(.+?) (?:is not|isn't) your commander\b")
_CONTROLS = re.compile(
    rf"you control (?:at least )?(?P<count>{'|'.join(NUMBER_WORDS)}|another) (?:or more )?"
    r"(?:other |additional )?(?P<kind>(?:basic |snow )*"
    r"(?:land|plains|island|swamp|mountain|forest|gate|town|desert|cave)s?)"
    r"(?P<distinct> (?:with|that have) different names)?$"
)
_SEVERAL_OPPONENTS = re.compile(
    r"(?<!most )(?<!no more than )(?<!if you have )\b(?:two|three|four) (?:or more )?opponents"
)
_ALTERNATIVE = re.compile(r", or | or (?:you|your) ")


def needs_several_opponents(prerequisite: str) -> bool:
    """Return whether a prerequisite asks for two or more opponents, and offers no other way."""
    return "opponents" in prerequisite and any(
        _SEVERAL_OPPONENTS.search(sentence) and not _ALTERNATIVE.search(sentence)
        for sentence in _sentences(prerequisite)
    )


def is_ruled_out(prerequisite: str, deck: Deck, pieces: Collection[Card]) -> bool:
    """Return whether a deck can never meet a prerequisite. `pieces` are the combo's own cards."""
    return any(test(deck, pieces) for test in _tests(prerequisite))


def is_testable(prerequisite: str) -> bool:
    return bool(_tests(prerequisite))


@cache
def _tests(prerequisite: str) -> list[_Test]:
    return [test for sentence in _sentences(prerequisite) if (test := _test(sentence))]


def _sentences(prerequisite: str) -> list[str]:
    return [sentence.strip() for sentence in re.split(r"[.\n]", prerequisite.lower())]


def _test(sentence: str) -> _Test | None:
    """Return a test for the decks that make a sentence false, or None for unknown wording."""
    if _NO_PAIRS.search(sentence):
        return lambda deck, _: deck.library.total() - len(deck.library) > _TOLERATED_CARDS
    if found := _NONE_IN_LIBRARY.match(sentence):
        unwanted = (found["kind"] or found["same"]) + (found["more"] or "")
        return lambda deck, pieces: _copies(deck, unwanted, pieces).total() > _TOLERATED_CARDS
    if found := _ONLY_OF_ITS_COST.search(sentence):
        return _test(f"you have no other nonland cards in library with mana value {found[1]}")
    if found := _DOES_NOT_LEAD.match(sentence):
        barred = found[1]
        return lambda deck, _: _leads(barred, deck)
    if found := _LEADS.match(sentence):
        leaders = found[1].split(" and ")
        return lambda deck, pieces: any(
            _is_among(name, pieces) and not _leads(name, deck) for name in leaders
        )
    if found := _CONTROLS.match(sentence):
        wanted, needed = found["kind"], NUMBER_WORDS.get(found["count"], 1)
        count = len if found["distinct"] else Counter.total
        return lambda deck, _: _has_its_lands(deck) and count(_copies(deck, wanted, ())) < needed
    return None


def _copies(deck: Deck, kind: str, but: Collection[Card]) -> Counter[Card]:
    wanted = {card: copies for card, copies in deck.library.items() if is_of_kind(card, kind)}
    return Counter({card: copies for card, copies in wanted.items() if card not in but})


def _has_its_lands(deck: Deck) -> bool:
    """Return whether the deck is complete. An unfinished deck may still get the lands it needs."""
    return deck.size >= DECK_SIZE


def _leads(name: str, deck: Deck) -> bool:
    return _is_among(name, deck.commanders)


def _is_among(name: str, cards: Collection[Card]) -> bool:
    """Return whether a card's name starts with `name`, since prerequisites shorten names."""
    return any(card.name.lower().startswith(name) for card in cards)
