"""A few cards written out in MTGJSON's shape, one for each rule, and decks made of them."""

import json

from decklore.cards.card_list import make_cards
from decklore.cards.catalog import Catalog
from decklore.cards.mtgjson import read_atomic_cards, read_set_list
from decklore.decks.record import RawDeck
from decklore.importing import import_paths


def face(name, type_line="Creature — Human", colours="", text="", cost="{1}", **more):
    kinds, _, subtypes = type_line.partition(" — ")
    supertypes = [word for word in kinds.split() if word in ("Legendary", "Basic", "Snow")]
    return {
        "name": name,
        "type": type_line,
        "supertypes": supertypes,
        "types": [word for word in kinds.split() if word not in supertypes],
        "subtypes": subtypes.split(),
        "colorIdentity": list(colours),
        "text": text,
        "manaCost": cost,
        "manaValue": float(cost.count("{")),
        "legalities": {"commander": "Legal", "duel": "Legal"},
        "leadershipSkills": {"commander": "Legendary Creature" in kinds},
        "printings": ["OLD"],
    } | more


def legend(name, colours, text="", subtypes="Human", **more):
    return face(name, f"Legendary Creature — {subtypes}", colours, text, **more)


def two_faced(front, back, layout, type_line="Instant", colours="", **more):
    name = f"{front} // {back}"
    return [face(name, type_line, colours, layout=layout, side=side, **more) for side in "ab"]


FILLER = [f"Trinket {number}" for number in range(100)]
CHOOSES = "If this is your commander, choose a color before the game begins."
COMPANION = "Companion — Your starting deck meets a condition. (Reminder.)"
FACES = [
    *(face(name, "Artifact") for name in FILLER),
    face("Swamp", "Basic Land — Swamp", "B", "({T}: Add {B}.)", ""),
    face("Wastes", "Basic Land", "", "{T}: Add {C}.", ""),
    face("Blue Spell", "Instant", "U"),
    face("Red Spell", "Instant", "R"),
    face("Dear Statue", "Artifact", cost="{1}{1}{1}"),
    face("Rat Swarm", colours="B", text="A deck can have any number of cards named Rat Swarm."),
    face("Wraíth", colours="B", text="A deck can have up to nine cards named Wraíth."),
    face("Outlawed Orb", "Artifact", legalities={"commander": "Banned", "duel": "Legal"}),
    face("Ferris Wheel", "Artifact — Attraction"),
    face("New Toy", "Artifact", printings=["SLD", "NEW"]),
    face("Old Spell", "Instant"),
    face("Old, Spell", "Instant", legalities={}),
    face("SP//dr, Pilot"),
    face('Hunter\'s "Aim"'),
    face("_____ Imp"),
    face("A-Blue Spell", "Instant", "U", legalities={}),
    face("Old Spell // Old Spell", "Instant", layout="reversible_card"),
    face("Melded Horror", "Legendary Creature — Horror", layout="meld", side="b"),
    *two_faced("Hot", "Cold", "split"),
    *two_faced("Scholar", "Old Spell", "prepare"),
    legend("Black Queen", "B"),
    legend("Duel Tyrant", "B", legalities={"commander": "Legal", "duel": "Restricted"}),
    legend("Blue Friend", "U", "Partner (You can have two commanders.)"),
    legend("Black Friend", "B", "Flying\nPartner"),
    legend("Pip, the Elder", "U", "Partner with Pop, the Younger (Reminder.)"),
    legend("Pop, the Younger", "B", "Partner with Pip, the Elder (Reminder.)"),
    legend("First Survivor", "U", "Partner—Survivors"),
    legend("Second Survivor", "B", "Partner—Survivors"),
    legend("Old Pal", "U", "Friends forever"),
    legend("New Pal", "B", "Partner—Friends forever"),
    legend("Orphan", "B", "Choose a Background (Reminder.)"),
    face("Humble Past", "Legendary Enchantment — Background", "U"),
    legend("The Physician", "U", subtypes="Time Lord Doctor"),
    legend("The Impostor", "U", subtypes="Time Lord Doctor Rogue"),
    legend("Assistant", "B", "Doctor's companion (Reminder.)"),
    legend("Chameleon", "", f"{CHOOSES}\nPartner"),
    legend("Anarchist", "B", "Rulebreaker — You may include instants of any color."),
    legend("Lurrus of the Dream-Den", "B", COMPANION, cost="{1}{B}{B}"),
    legend("Umori, the Collector", "B", COMPANION),
    legend("Lutri, the Spellchaser", "", COMPANION),
]
SETS = [
    {"code": "OLD", "releaseDate": "2000-01-01", "type": "core"},
    {"code": "SLD", "releaseDate": "2019-12-02", "type": "box"},
    {"code": "NEW", "releaseDate": "2025-06-01", "type": "expansion"},
]


def write_card_files(directory):
    atomic = {}
    for entry in FACES:
        atomic.setdefault(entry["name"], []).append(entry)
    paths = directory / "AtomicCards.json", directory / "SetList.json"
    for path, data in zip(paths, (atomic, SETS), strict=True):
        path.write_text(json.dumps({"meta": {}, "data": data}))
    return paths


def make_catalog(directory, aliases=None):
    atomic, sets = write_card_files(directory)
    return Catalog.of(make_cards(read_atomic_cards(atomic), read_set_list(sets)), aliases)


def store_cards(folder):
    folder.root.mkdir(parents=True, exist_ok=True)
    for path in write_card_files(folder.root):
        import_paths(folder, [path])


def raw_deck(source_id="1", commanders=("Black Queen",), cards=None, size=100, **more):
    """A deck of these cards, made up to `size` with Wastes."""
    cards = dict(cards or {})
    if size and (missing := size - len(commanders) - sum(cards.values())):
        cards["Wastes"] = missing
    fields = {"source": "test", "format": "commander"} | more
    return RawDeck(source_id=source_id, commanders=list(commanders), cards=cards, **fields)
