"""Reads the effects that Commander's brackets limit from a card's rules text.

Mass land denial takes, keeps tapped or changes the mana of about four or more of a player's lands,
and does not replace them.
"""

import re
from functools import cache

from decklore.cards.card import Card
from decklore.cards.text.normalise import normal_text
from decklore.cards.text.patterns import OVERLOAD, TAKES_EXTRA_TURN

_TYPES = r"(plains|islands|swamps|mountains|forests)"
_LANDS = rf"((nonbasic |snow )?lands|{_TYPES})"
_EVERYTHING = r"(other |nonartifact |nontoken )?permanents"
_MANY = r"(x|four|five|six|seven|half the)"
_ONE_LAND = r"(a|an untapped|a nonbasic) land"

_REMOVES = (
    rf"(destroy|exile|return|sacrifices?|gain control of) all ([\w ,]*\b)?{_LANDS}\b(?! you)",
    rf"(destroy|exile|return|shuffles[\w ,]* and|shuffles) all {_EVERYTHING}"
    r"(\.| at | to | other than| they own)",
    r"(destroy|exile|return) each land\b(?! you| card)",
    r"destroy target land and all other lands",
    r"destroy (up to )?x target (snow |nonbasic )?lands",
    r"for each land, destroy that land",
    rf"each player[^.]* (sacrifices|returns) {_MANY} lands",
    rf"target player sacrifices {_MANY} (lands|(?<!half the )permanents)",
    r"each player[^.]* sacrifices a land[^.]* for each",
    r"each player chooses[^.]*(\blands?\b|(?<!nonland )permanents they control(,| equal))"
    r"[^.]* sacrifices the rest",
    r"for each land target player controls in excess",
)
_WEARS_DOWN = (
    rf"(at the beginning of each|whenever a (creature|player))[^.]*, [^.]*"
    rf"(player|controller)[^.]* (sacrifices|returns) {_ONE_LAND}",
    r"whenever [^.]*land[^.]* for mana, [^.]*(destroy that land|return it to)",
    r"would put a land onto the battlefield[^.]* sacrifices a land",
)
_KEEPS_TAPPED = (
    rf"(^|\. )({_LANDS}|permanents) don't untap during their",
    r"(players|opponents) can't untap more than \w+ (nonbasic )?(land|permanent)",
    r"players skip their untap steps",
    r"whenever a [\w ]*land becomes tapped, put [\w ]* counter on it",
    r"whenever (a player|an opponent) taps [^.]*land for mana, .*that land doesn't untap",
)
_CHANGES_MANA = (
    rf"(nonbasic lands|all {_LANDS}) are {_TYPES}(?! in addition)",
    r"(if a land is|if) tapped for mana, [^.]*produces? (?!twice|three)[^.]* instead of any other",
    r"lands of the [\w ]*chosen type are",
    r"at the beginning of each player's upkeep, .*that land is an? \w+ for as long as",
)
_LAND_DENIAL = "|".join((*_REMOVES, *_WEARS_DOWN, *_KEEPS_TAPPED, *_CHANGES_MANA))
# Wording that spares the lands, takes only one's own, or gives others for them.
_HARMLESS = (
    r"(except for|other than) [\w ,]*\blands|\bsacrifice all|chooses (six|seven) lands"
    r"|may search their library for a basic land|put(s all| any number of) [^.]*land cards"
)
MAY_DENY_LANDS = rf"land|permanent|untap|{_TYPES}"
"""Every ability that denies lands matches this pattern, which is far quicker to test."""


@cache
def denies_lands(card: Card) -> bool:
    text = normal_text(card)
    if re.search(OVERLOAD, text):
        text = text.replace("target ", "each ")
    return any(map(is_land_denial, text.splitlines()))


def is_land_denial(ability: str) -> bool:
    """Return whether one ability, as normalised text, is mass land denial."""
    return bool(
        re.search(MAY_DENY_LANDS, ability)
        and re.search(_LAND_DENIAL, ability)
        and not re.search(_HARMLESS, ability)
    )


def gives_extra_turns(card: Card) -> bool:
    """Return whether a card gives an extra turn. The gift mechanic's extra turn does not count."""
    text = normal_text(card)
    return "extra turn" in text and bool(re.search(TAKES_EXTRA_TURN, text))
