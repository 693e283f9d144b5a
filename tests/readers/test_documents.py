"""Decks amid writing about them, and tables that hold more than the cards that count."""

import json

import pytest

from decklore.decks.files.reading import read_collection
from tests.readers.pool import NINETY_NINE, PLAIN, RED, names, quantities
from tests.readers.test_reading import WHOLE, rows

BEFORE = f"# Pit party\n\n**Commander:** {RED}\n\n## Win conditions\n- Burn\n- Foil (too slow)\n\n"
AFTER = """
## Strategy
Play Bolt early, and keep Fuse for later.
### Key cards
- **Bolt** - cheap
- Ripple

## Pricey
- 1 Mighty Axe

## Mana curve
- 1 CMC: 12

| Out | In |
|---|---|
| Bolt | Mighty Bow |
"""


def assert_whole(file):
    assert (names(file.deck.commanders), quantities(file), file.unknown) == ([RED], WHOLE, [])


@pytest.mark.parametrize(
    "cards",
    [
        rows("- {} {}"),
        rows("* {}x **{}** — good, and cheap"),
        rows("- **{1}** (x{0}) - Good here"),
        rows("- {} {} | ramp | Reliable mana."),
        rows('- {} <a href="https://example.org">{}</a>'),
        "### Spells\n" + "".join(f"- {name}\n" for name in PLAIN) + "### Lands\n- Mountain x92\n",
        f"```text\n1 {RED}\n{NINETY_NINE}```\n",
        "| # | Qty | Card |\n|-|-|-|\n" + rows("| 7 | {} | {} |"),
        "| Card | Why |\n|-|-|\n" + rows("| {1} x{0} | good |"),
    ],
)
def test_markdown_notes_add_no_cards(read, cards):
    file = read(f"{BEFORE}## Decklist\n\n{cards}{AFTER}")
    assert_whole(file)
    assert any("mentioned in the notes" in note for note in file.notes)


def test_notes_do_not_fill_up_a_short_deck(read):
    cards = rows("- {} {}").replace("92", "89")
    assert read(f"{BEFORE}## Decklist\n{cards}{AFTER}").deck.size == 97


@pytest.mark.parametrize(
    "text",
    [
        f"# {RED}\n\n## Spells\n{rows('- {} {}')}{AFTER}",
        f"---\ncommander: {RED}\ntags:\n  - Burn\n---\n## Spells\n{rows('- {} {}')}",
        f"Bolts\n=====\n\nCommander\n-----\n1 {RED}\n\nDeck\n----\n{NINETY_NINE}\nNotes\n* Ripple",
        f"Commander\n1 {RED}\n\n## Upgrades\n{NINETY_NINE}",
        f"Commander\n1 {RED}\n\nHave\n" + NINETY_NINE.replace("92", "\nNeed\n92"),
        f"Commander\n1 {RED}\n\nDeck\n{NINETY_NINE}\nSchemes\n1 Foil\n\nDisplay Commander\n1 {RED}",
        f'name,quantity,boardType,info.name\nBurn,1.0,commanders,"{RED}"\n'
        + rows("Burn,{}.0,mainboard,{}")
        + "Burn,,,Imp\nBurn,,,Foil\n",
        f'section,count,name,set\ncommanders,1,"{RED}",Commander 2021\n'
        + rows("nonlands,{},{},Commander")
        + "outside,1,Ripple,Alpha\nmaybeboard,1,Foil,Alpha",
        json.dumps(
            {
                "sections": {"primary": ["commanders", "columna"], "secondary": ["spare"]},
                "entries": {
                    section: [{"count": WHOLE.get(n, 1), "card_digest": {"name": n}} for n in cards]
                    + [{"count": 1, "raw_text": "", "card_digest": None}]
                    for section, cards in [
                        ("commanders", [RED]),
                        ("columna", [*PLAIN, "Mountain"]),
                        ("spare", ["Ripple"]),
                    ]
                },
            }
        ),
    ],
)
def test_only_the_hundred_are_counted(read, text):
    assert_whole(read(text))


@pytest.mark.parametrize(
    "text",
    [
        "Binder Name,Binder Type,Name,Quantity\nWishlist imps,deck,Bolt,2\nSoon,list,Fuse,1",
        '"sep=,"\nFolder Name,Quantity,Card Name\nRed,2,Bolt\nWishlist,1,Fuse\nRed,1,Imp Token',
        "Name,Set code,Quantity\nBolt,TSP,2\nFuse,TDMU,1\nFoil // Foil,aznr,1",
        "Name,Set,Quantity\nBolt,Apex,2\nFuse,Alpha Art Series,1\nFoil,Extras: Alpha,1",
        "Quantity,Name,Rarity\n2,Bolt (267) - Full Art,C\n1,Fuse,T\n1,Foil Art Card (Signed),S",
        "Card,Regular,Foil\nBolt,,2\nFuse,0,0",
        "Total Qty,Reg Qty,Foil Qty,Card\n2,1,1,Bolt\n0,0,0,Fuse",
        "Name,Quantity,Foil Quantity\nBolt,,2\nFuse,,",
        "Name,Have,Want\nBolt,2,0\nFuse,0,4",
        "Have:\n2 Bolt\n1 Foil (TDMU) 1\n\nCards I want:\n1 Fuse",
        '[{"name": "Bolt", "quantity": 0, "foil_quantity": 2}, {"name": "Fuse", "set": "tdmu"}]',
    ],
)
def test_wishes_and_tokens_are_not_owned_but_foils_are(save, catalog, text):
    collection = read_collection(save(text), catalog)
    assert (collection.cards, collection.unknown) == ({catalog.require("Bolt"): 2}, [])


@pytest.mark.parametrize("inside", [None, "cards"])
def test_json_boards_may_have_the_writers_own_names(read, inside):
    lines = [f"{copies} {name}" for name, copies in WHOLE.items()]
    groups = {"Burn spells": lines[:5], "lands": lines[5:]}
    deck = {"commander": RED, "tags": ["fun"], "stats": {"lands": 36}}
    assert_whole(read(json.dumps(deck | ({inside: groups} if inside else groups))))


def test_json_cards_beside_the_main_board_get_a_note(read, catalog):
    file = read(json.dumps({"commander": RED, "cards": WHOLE, "upgrades": ["Mighty Axe"]}))
    assert_whole(file)
    assert any("'upgrades' are not counted" in note for note in file.warnings(catalog))
