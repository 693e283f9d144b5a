"""Recognises the words that head the parts of a deck, in text, tables, XML and JSON alike."""

import re
from functools import lru_cache

from decklore.decks.files.listing import Zone
from decklore.decks.record import Format

_ZONE_NAMES: dict[Zone, str] = {
    "commander": "commander commanders cmdr general generals commandzone partner partners "
    "partnercommander partnercommanders background comandante commandant kommandeur",
    "companion": "companion companions cmpn compañero compagnon gefährte compagno companheiro",
    "main": "main mainboard maindeck md deck decklist fulldecklist fulllist completedecklist mazo "
    "mazzo have haves owned collection inventory",
    "sideboard": "sideboard sideboards side sidedeck sb outside outsidegame réserve "
    "banquillo reserva",
    "maybeboard": "maybeboard maybe maybes mb considering considerations wishlist wishboard "
    "acquire acquireboard cuts scratchpad wants wanted wantlist wantslist tobuy buylist "
    "shoppinglist want iwant need needs needed needtobuy",
    "tokens": "token tokens emblems tokensextras tokensandextras tokensandemblems "
    "tokensemblems artseries art",
    "extras": "attractions attractiondeck stickers stickersheets stickerdeck contraptions "
    "contraptiondeck planes planardeck planechase planechasedeck phenomena schemes schemedeck "
    "archenemy archenemydeck avatar vanguard conspiracy dungeon dungeons displaycommander "
    "displaycommanders oversized oversizedcommander oversizedcommanders bonus extra extras",
}
_ZONES = {name: zone for zone, names in _ZONE_NAMES.items() for name in names.split()}

_FORMAT_NAMES: dict[Format, str] = {
    "commander": "commander edh commanderedh edhcommander commanderprecons",
    "cedh": "cedh competitiveedh competitivecommander",
    "duel": "duel duelcommander commanderduel dueledh frenchcommander frenchedh",
}
_FORMATS = {name: format for format, names in _FORMAT_NAMES.items() for name in names.split()}

_DOUBTFUL = re.compile(r"maybes?|tokens?|bonus|extras?|i?want|need\w*")

_GROUP_WORDS = re.compile(
    r"(?:creature|land|instant|sorc(?:ery|erie)?|artifact|enchantment|planeswalker|battle|spell"
    r"|other|basic|nonbasic|card|total|unique|and|mana|base|rock|dork|ramp|draw|advantage|removal"
    r"|board|wipe|tutor|protection|recursion|interaction|utility|wincon|finisher|combo|equipment"
    r"|aura|nonland|misc|about|metadata|name|main|deck|sideboard)s?"
)
_NOTES = re.compile(
    r"(?i)\b(?:notes?|comments|remarks|thoughts|tips|strateg(?:y|ies)|game ?plan|how (?:to|it)|why"
    r"|overview|summary|intro(?:duction)?|description|primer|guide|explanations?|mulligans?|faq"
    r"|opening hands?|match-?ups?|weakness(?:es)?|stat(?:istic)?s|analysis|change ?log|changes"
    r"|history|curve|updates|upgrades?|swaps|replacements|alternatives|ideas|suggestions|candidates"
    r"|consider(?:ed|ations?|ing)?|removed|dropped|cuts?|exclu(?:ded|sions)|rejected|to-?do"
    r"|to (?:try|test|add|buy|get)|honou?rable mentions|not (?:in|included|running|playing))\b"
)
_YEAR = re.compile(r"\b20\d\d\b")
_LONGEST_HEADING = 80
_BOARD_FIRST = re.compile(r"(?i)\W*(?:\w+\) )?(sideboard|maybeboard)\b")
_WORD = re.compile(r"[^\W\d_]+")


def _words(heading: str) -> list[str]:
    return _WORD.findall(heading.lower().replace("(s)", ""))


def _key(heading: str) -> str:
    return "".join(word for word in _words(heading) if word not in ("card", "cards", "the", "my"))


def zone_of(heading: str) -> Zone | None:
    """Return the zone that a heading names, whatever its case, punctuation and count."""
    # Commander 2021 is a set.
    return None if _YEAR.search(heading) else _ZONES.get(_key(heading))


@lru_cache
def format_named(text: str) -> Format | None:
    """Return the format that text such as `duelCommander` or `EDH (bracket 3)` names."""
    return _FORMATS.get(_key(text.partition("(")[0]))


def heading_zone(heading: str) -> Zone | None:
    """Return the zone that a heading names, allowing a comment as in `Maybeboard (too costly)`."""
    board = _BOARD_FIRST.match(heading)
    return zone_of(board[1] if board else heading)


def heads_notes(heading: str) -> bool:
    """Return whether a heading, such as `Strategy` or `Upgrades`, introduces notes on the deck."""
    return len(heading) <= _LONGEST_HEADING and bool(_NOTES.search(heading.partition("(")[0]))


def is_doubtful(heading: str) -> bool:
    """Return whether a heading such as `Tokens` could also name a part of the deck."""
    return bool(_DOUBTFUL.fullmatch(_key(heading)))


def is_usual_heading(text: str) -> bool:
    """Return whether text names a zone, card type or common role, as `39 LANDS` does."""
    words = _words(text)
    return zone_of(text) is not None or (bool(words) and all(map(_GROUP_WORDS.fullmatch, words)))
