"""The words that head the parts of a deck, in text, table cells, XML and JSON alike."""

import re

from decklore.decks.files.listing import Zone
from decklore.decks.record import Format

_ZONE_NAMES: dict[Zone, str] = {
    "commander": "commander commanders cmdr general generals commandzone partner partners "
    "partnercommander partnercommanders background comandante commandant kommandeur",
    "companion": "companion companions cmpn compañero compagnon gefährte compagno companheiro",
    "main": "main mainboard maindeck md deck decklist mazo mazzo",
    "sideboard": "sideboard sideboards side sidedeck sb outsidegame réserve banquillo reserva",
    "maybeboard": "maybeboard maybe maybes mb considering considerations wishlist wishboard "
    "acquire acquireboard cuts scratchpad",
    "tokens": "token tokens emblems tokensextras tokensandextras",
    "extras": "attractions attractiondeck stickers stickersheets contraptions planes schemes "
    "avatar conspiracy dungeon dungeons",
}
_ZONES = {name: zone for zone, names in _ZONE_NAMES.items() for name in names.split()}

_FORMAT_NAMES: dict[Format, str] = {
    "commander": "commander edh commanderedh edhcommander commanderprecons",
    "cedh": "cedh competitiveedh competitivecommander",
    "duel": "duel duelcommander commanderduel dueledh frenchcommander frenchedh",
}
_FORMATS = {name: format for format, names in _FORMAT_NAMES.items() for name in names.split()}

_DOUBTFUL = frozenset({"maybe", "maybes", "token", "tokens"})

_GROUP_WORDS = re.compile(
    r"(?:creature|land|instant|sorc(?:ery|erie)?|artifact|enchantment|planeswalker|battle|spell"
    r"|other|basic|nonbasic|card|total|unique|and|mana|base|rock|dork|ramp|draw|advantage|removal"
    r"|board|wipe|tutor|protection|recursion|interaction|utility|wincon|finisher|combo|equipment"
    r"|aura|misc|about|metadata|name|main|deck|sideboard)s?"
)
_BOARD_FIRST = re.compile(r"(?i)\W*(?:\w+\) )?(sideboard|maybeboard)\b")
_WORD = re.compile(r"[^\W\d_]+")


def _words(heading: str) -> list[str]:
    return _WORD.findall(heading.lower().replace("(s)", ""))


def _key(heading: str) -> str:
    return "".join(word for word in _words(heading) if word not in ("card", "cards", "the", "my"))


def zone_of(heading: str) -> Zone | None:
    """The zone that a heading names, whatever its case, punctuation and count."""
    return _ZONES.get(_key(heading))


def format_named(text: str) -> Format | None:
    """The format that `Duel Commander`, `duelCommander` or `EDH (bracket 3)` names."""
    return _FORMATS.get(_key(text.partition("(")[0]))


def heading_zone(heading: str) -> Zone | None:
    """As `zone_of`, but a board's name may be followed by a comment: `Maybeboard (too dear)`."""
    board = _BOARD_FIRST.match(heading)
    return zone_of(board[1] if board else heading)


def is_doubtful(heading: str) -> bool:
    """Players also give these names to groups of cards within the deck."""
    return _key(heading) in _DOUBTFUL


def is_usual_heading(text: str) -> bool:
    """A zone, card type or common role, such as `Sideboard`, `39 LANDS` or `Card draw (10)`."""
    words = _words(text)
    return zone_of(text) is not None or (bool(words) and all(map(_GROUP_WORDS.fullmatch, words)))
