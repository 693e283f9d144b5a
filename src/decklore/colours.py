"""Names and parses colour identities, as text in WUBRG order (`C` for none) or five-bit masks."""

import re
from collections.abc import Iterable

from decklore.errors import InputError

COLOURS = "WUBRG"
COLOUR_NAMES = {"W": "white", "U": "blue", "B": "black", "R": "red", "G": "green"}
MANA_NAMES = COLOUR_NAMES | {"C": "colourless"}
LAND_TYPES = {"Plains": "W", "Island": "U", "Swamp": "B", "Mountain": "R", "Forest": "G"}

IDENTITIES = tuple(
    "".join(colour for bit, colour in enumerate(COLOURS) if mask >> bit & 1) or "C"
    for mask in range(32)
)
"""All 32 colour identities. The index of an identity is its bit mask."""

MASKS = {identity: mask for mask, identity in enumerate(IDENTITIES)}

IDENTITY_NAMES = {
    "C": "Colourless",
    **{colour: f"Mono-{name}" for colour, name in COLOUR_NAMES.items()},
    "WU": "Azorius", "UB": "Dimir", "BR": "Rakdos", "RG": "Gruul", "WG": "Selesnya",
    "WB": "Orzhov", "UR": "Izzet", "BG": "Golgari", "WR": "Boros", "UG": "Simic",
    "WUB": "Esper", "UBR": "Grixis", "BRG": "Jund", "WRG": "Naya", "WUG": "Bant",
    "WBG": "Abzan", "WUR": "Jeskai", "UBG": "Sultai", "WBR": "Mardu", "URG": "Temur",
    "WUBR": "Yore-Tiller", "UBRG": "Glint-Eye", "WBRG": "Dune-Brood", "WURG": "Ink-Treader",
    "WUBG": "Witch-Maw", "WUBRG": "Five-colour",
}  # fmt: skip


def _key(text: str) -> str:
    return re.sub(r"[\s/,{}-]", "", text.casefold()).replace("color", "colour").removeprefix("mono")


_BY_NAME = {_key(name): identity for identity, name in IDENTITY_NAMES.items()}


def identity_of(colours: Iterable[str]) -> str:
    """Return the identity made of these colour letters, in any order and with repeats."""
    present = set(colours)
    return "".join(colour for colour in COLOURS if colour in present) or "C"


def parse_identity(text: str) -> str:
    """Parse a colour identity as a person types it: `bu`, `U/B`, `Dimir` or `mono black`."""
    if named := _BY_NAME.get(_key(text)):
        return named
    letters = _key(text).upper()
    if letters == "C" or (letters and set(letters) <= set(COLOURS)):
        return identity_of(letters)
    raise InputError(
        f"{text!r} is not a colour identity. Use letters of WUBRG (UB), a name (Dimir), "
        "or C for colourless."
    )
