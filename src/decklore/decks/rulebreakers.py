"""Reads from a Rulebreaker commander's text which deck-building rules it relaxes."""

import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from decklore.cards.card import Card
from decklore.cards.text.card_kinds import is_of_kind
from decklore.cards.text.normalise import front_lines
from decklore.colours import COLOUR_NAMES, COLOURS, MASKS

_PREFIX = "rulebreaker —"
_ANY_SIZE = re.compile(r"no maximum deck size")
_ONE_COLOUR = re.compile(r"color identity of (.+?) in your deck can include one color")
_ANY_COLOUR = re.compile(r"(?:can have|may include) (.+?)(?: in your deck|\.|$)")
_KNOWN_WORDING = re.compile(r"of any color|can have any (?!number)|regardless of color identity")
_BETWEEN_KINDS = re.compile(r" of any color(?: identity)?(?:,? and )?")


class Waiver(NamedTuple):
    """A waiver lists the deck-building rules that one commander relaxes."""

    commander: Card
    any_size: bool
    """The deck may have more than a hundred cards."""
    any_colour: tuple[str, ...]
    """These kinds of card may be of any colour identity."""
    one_colour: str | None
    """Cards of this kind may add one colour to the deck, which must be the same for all of them."""
    unread: str
    """This holds the ability's text if its wording is unknown.

    It then excuses whatever it mentions.
    """

    @property
    def excuse(self) -> str:
        if self.unread:
            return f"{self.commander.name} may allow it: read its Rulebreaker ability."
        return f"{self.commander.name} allows it."

    def excuses_size(self, extra_cards: int) -> bool:
        return (self.any_size and extra_cards > 0) or bool(re.search("size|[0-9]{2}", self.unread))

    def excuses_colour(self, card: Card, identity: str, deck: Collection[Card]) -> bool:
        named = {colour for colour, name in COLOUR_NAMES.items() if name in self.unread.split()}
        is_mentioned = "color" in self.unread or set(card.identity) <= {*identity, *named}
        if is_mentioned or self._is_free(card):
            return True
        if not self.one_colour or not is_of_kind(card, self.one_colour):
            return False
        outside = [
            MASKS[other.identity] & ~MASKS[identity]
            for other in dict.fromkeys([*deck, card])
            if is_of_kind(other, self.one_colour) and not self._is_free(other)
        ]
        chosen = max((MASKS[colour] for colour in COLOURS), key=outside.count)
        return MASKS[card.identity] & ~MASKS[identity] == chosen

    def _is_free(self, card: Card) -> bool:
        return any(is_of_kind(card, kind) for kind in self.any_colour)


def waivers(commanders: Sequence[Card]) -> list[Waiver]:
    return [waiver for card in commanders if (waiver := _waiver(card))]


@cache
def _waiver(card: Card) -> Waiver | None:
    text = " ".join(line for line in front_lines(card) if line.startswith(_PREFIX))
    if not text:
        return None
    any_size, one_colour = bool(_ANY_SIZE.search(text)), _ONE_COLOUR.search(text)
    kinds = [
        kind
        for found in _ANY_COLOUR.findall(text)
        if _KNOWN_WORDING.search(text)
        for kind in filter(None, _BETWEEN_KINDS.split(found))
    ]
    unread = "" if any_size or one_colour or kinds else text
    return Waiver(card, any_size, tuple(kinds), one_colour[1] if one_colour else None, unread)
