"""A small card list in MTGJSON's shape, with the kinds of name that trip readers up."""

RED = "Grik, Pit Boss"
OTHER_RED = "Aldo the Loud"
BLUE_PARTNER = "Nim, Tide Scholar"
RED_PARTNER = "Torva the Bold"
COMPANION = "Keruga, the Macrosage"

PLAIN = ["Bolt", "Brass Ring", "Cinder Hound", "Dust Idol", "Ember Pike", "Fuse", "Gravel Path"]
AWKWARD = [
    "+2 Pike", "Borrowing 100,000 Sparks", "X-9, Loose Cannon", "Xylo Idol", "Pip-Bot 3000",
    "Bolt 2", "Éowa's Jötun", 'Hank "Toolkit" Tor', "SP//ry Scout", "Summon: Cinders",
    "Vault 7: Open Day", "Suit (Used)", "_____ Imp", "Foil", "Burn", "Conspiracy",
    "Smoke // Mirrors",
]  # fmt: skip


def _face(name, colours="R", types="Artifact", text="", legality="Legal", **more):
    words, _, subtypes = types.partition(" — ")
    supertypes = [word for word in words.split() if word in ("Legendary", "Basic")]
    return {
        "name": name,
        "type": types,
        "colorIdentity": list(colours),
        "supertypes": supertypes,
        "types": words.split()[len(supertypes) :],
        "subtypes": subtypes.split(),
        "text": text,
        "manaValue": 3,
        "legalities": {"commander": legality, "duel": "Legal"},
        "leadershipSkills": {"commander": words == "Legendary Creature"},
    } | more


_LEGEND = "Legendary Creature"
_FACES = [
    *map(_face, PLAIN + AWKWARD),
    _face(RED, types=_LEGEND),
    _face(OTHER_RED, types=_LEGEND),
    _face(BLUE_PARTNER, "U", _LEGEND, "Partner"),
    _face(RED_PARTNER, "R", _LEGEND, "Partner"),
    _face(COMPANION, "R", _LEGEND, "Companion — Mana value 3 or greater."),
    _face("The Last Doctor", "U", f"{_LEGEND} — Time Lord Doctor"),
    _face("Rosa Tiler", "R", _LEGEND, "Doctor's companion"),
    _face("Lax, the Lenient", "R", _LEGEND, "Rulebreaker — Your deck can have blue cards."),
    _face("Mountain", types="Basic Land — Mountain"),
    _face("Island", "U", "Basic Land — Island"),
    _face("Ripple", "U"),
    _face("Forbidden Lotus", "", legality="Banned"),
    _face("Ferris Wheel", "", "Artifact — Attraction"),
    *(_face(f"Mighty {thing}", isGameChanger=True) for thing in ("Axe", "Bow", "Cup", "Drum")),
]
ATOMIC_CARDS = {"meta": {"date": "2026-01-01"}, "data": {face["name"]: [face] for face in _FACES}}

NINETY_NINE = "".join(f"1 {name}\n" for name in PLAIN) + "92 Mountain\n"
"""In alphabetical order."""


def names(cards):
    return [card.name for card in cards]


def quantities(file):
    return {card.name: quantity for card, quantity in file.deck.cards.items()}
