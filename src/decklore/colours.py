"""Colour identities, as text in WUBRG order (`C` for none) and as five-bit masks."""

from collections.abc import Iterable

from decklore.errors import InputError

COLOURS = "WUBRG"
COLOUR_NAMES = {"W": "white", "U": "blue", "B": "black", "R": "red", "G": "green"}

IDENTITIES = tuple(
    "".join(colour for bit, colour in enumerate(COLOURS) if mask >> bit & 1) or "C"
    for mask in range(32)
)
"""All 32 identities; an identity's position is its mask."""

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

_BY_NAME = {name.casefold(): identity for identity, name in IDENTITY_NAMES.items()}
_BY_NAME |= {name: colour for colour, name in COLOUR_NAMES.items()} | {"colorless": "C"}


def identity_of(colours: Iterable[str]) -> str:
    """The identity made of these colour letters, in any order and with repeats."""
    present = set(colours)
    return "".join(colour for colour in COLOURS if colour in present) or "C"


def parse_identity(text: str) -> str:
    """An identity as a person types it: `bu`, `UB` or `Dimir`."""
    text = text.strip()
    if named := _BY_NAME.get(text.casefold()):
        return named
    if text.upper() == "C" or (text and set(text.upper()) <= set(COLOURS)):
        return identity_of(text.upper())
    raise InputError(
        f"{text!r} is not a colour identity. Use letters of WUBRG (UB), a name (Dimir), "
        "or C for colourless."
    )
