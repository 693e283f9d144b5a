"""Which mana a card gives, read from its rules text."""

import re
from collections.abc import Sequence

from decklore.cards.card import without_reminders
from decklore.colours import COLOURS

_LAND_TYPES = {"Plains": "W", "Island": "U", "Swamp": "B", "Mountain": "R", "Forest": "G"}
_GRANTED_ABILITY = re.compile(r'"[^"]*"')
_ADDS = re.compile(r"\b[Aa]dds? ([^.]*)")
_FETCHES = re.compile(r"[Ss]earch your library for ([^.]*?) cards?\b[^.]*onto the battlefield")
_ANY_COLOUR = re.compile(r"mana (of|in) (any|the chosen|that|different)|of the chosen color")


def produced_mana(rules_text: str, types: Sequence[str], subtypes: Sequence[str]) -> str:
    """Letters of `WUBRGC`. Conditions are ignored, so a tribal land counts for every colour."""
    made = {_LAND_TYPES[subtype] for subtype in subtypes if subtype in _LAND_TYPES}
    text = _GRANTED_ABILITY.sub("", without_reminders(rules_text))
    for added in _ADDS.findall(text):
        made.update(COLOURS if _ANY_COLOUR.search(added) else re.findall(r"\{([WUBRGC])\}", added))
    if "Land" in types:
        for wanted in _FETCHES.findall(text):
            named = [colour for land_type, colour in _LAND_TYPES.items() if land_type in wanted]
            made.update(named or (COLOURS if "basic land" in wanted else ""))
    return "".join(letter for letter in f"{COLOURS}C" if letter in made)
