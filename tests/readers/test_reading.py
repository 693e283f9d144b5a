import bz2
import gzip
import io
import json
import lzma
import zipfile

import pytest
from msgspec.structs import replace

from decklore.decks.files.inference import CardRow, infer_commander
from decklore.decks.files.reading import read_collection
from decklore.errors import InputError
from tests.readers.pool import (
    BLUE_PARTNER,
    COMPANION,
    NINETY_NINE,
    OTHER_RED,
    PLAIN,
    RED,
    RED_PARTNER,
    names,
    quantities,
)

REST = NINETY_NINE
WHOLE = {RED: 1} | dict.fromkeys(PLAIN, 1) | {"Mountain": 92}
RIVALS = f"1 {OTHER_RED}\n" + REST.replace("92", "91")
"""Ninety-nine cards that include another possible commander."""


def rows(shape):
    return "".join(f"{shape}\n".format(n, name) for name, n in WHOLE.items() if name != RED)


@pytest.mark.parametrize(
    "line",
    [
        "3X Bolt", "3 x Bolt", "3xBolt", "3Bolt", "x3 Bolt", "3× Bolt", "Bolt x3", "Bolt (3)",
        "Bolt, 3", "Bolt\t3", "3\tBolt", '"3","Bolt"', '"3 Bolt"', "3.0 Bolt", "- 3 Bolt",
        "12. 3 Bolt", "3\xa0bolt", "3 **Bolt**", "3 [Bolt](https://example.org/a_b)",
        "3 (ABC) Bolt", "3 Bolt (2)", "3 Bolt*F*", "3 Bolt foil", "3 Bolt (CMD) 2 #Commander 2019",
        "3 Bolt [Commander Staples]", "Bolt x3 (ABC) 12", "3 Bolt - cheap", "3 Bolt // cheap",
    ],
)  # fmt: skip
def test_counts_and_marks(read, line):
    assert quantities(read(f"1 Fuse\n1 Dust Idol\n{line}\n")) == {
        "Fuse": 1,
        "Dust Idol": 1,
        "Bolt": 3,
    }


@pytest.mark.parametrize(
    "text",
    [
        f"Commander: {RED}\n{REST}",
        f"Commander: {RED}\nCompanion: none\n{REST}",
        f"Commander - {RED}\n{REST}",
        f"// Commander: {RED}\n1 {RED}\n{REST}",
        f"Commander\n1 {RED}\n{REST}",
        f"Commander\n1 {RED}\nDeck\n{REST}".replace("\n", "\n\n"),
        f"Commander\n1 {RED}\n\nDeck\n{REST}\n1 Ripple\n1 Foil",
        f"{RED}\n\n1 {RED}\n{REST}",
        f"2025 league\n1 {RED}\n{REST}Total: 100",
        f"1 COMMANDER\n1 {RED}\n99 OTHER SPELLS (99)\n{REST}100 cards",
        f"Sideboard\n1 Ripple\n\n{REST}\nCommander\n1 {RED}",
        f"{REST}1 {RED} (Commander)\n1 Ferris Wheel\n0 Ripple",
        f"1 {RED} *CMDR*\n{REST}Maybeboard (too dear)\nCreatures\n1 Ripple\n\nLands\n1 Island",
        f"1 {RED} *CMDR*\n{REST}Sideboard\n1 Ripple\n// against control\n1 Foil",
        f"1 {RED} *CMDR*\n{REST}\nTokens\n1 Imp\n1 Foil",
        f"1 {RED} *CMDR*\n\nTokens\n{REST}",
        f"1 {RED} *CMDR*\n\n//Maybe\n{REST}",
        f"1 {RED} *CMDR*\n{REST}\n//Maybe\n1 Ripple",
        f"Commander\n1 {RED}\n\nBurn\n" + REST.replace("92", "\nLands\n92"),
        f"My deck\n\n{RED}\n" + "\n".join(PLAIN) + "\nMountain" * 92,
        f"Pit deck\nsep=,\nQTY,card name\n\n1,{RED}\n{rows('{},{}')}100,Total",
        f'1,"{RED}",AB,Commander\n{rows("{},{},AB,Tokens")}',
        f'Anzahl;Karte;Set\n1E+00;"{RED}";AB\n{rows("{};{};AB")}',
        f'```json\n{{"commander": "{RED}", "cards": {json.dumps(REST.splitlines())}}}\n```',
        f"\x1b[1mCommander\x1b[0m\n1 {RED}\n\n{REST}",
        f"| Qty | Card |\n|---|---|\n| 1 | {RED} |\n{rows('| {} | {} |')}",
    ],
)  # fmt: skip
def test_layouts_typed_by_hand(read, text):
    file = read(text)
    assert (names(file.deck.commanders), quantities(file), file.unknown) == ([RED], WHOLE, [])


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (f"1 {RED}\n{RIVALS}", "first in the list"),
        (f"{RIVALS}1 {RED}", "last in the list"),
        (f"{RIVALS}\n1 {RED}", "set apart"),
        (f"{RIVALS}SB: 1 {RED}", "alone in the sideboard"),
        (f"{RIVALS}\n1 Ripple\n1 {RED}\n1 Foil\n1 Burn", "the only choice in the sideboard"),
        ("Name: Grik's pals\n" + RIVALS.replace("91 M", f"1 {RED}\n91 M"), "title"),
        (REST.replace("92 M", f"1 {RED}\n92 M"), "the only choice that covers"),
    ],
)  # fmt: skip
def test_an_unmarked_commander_is_inferred_and_it_is_said(read, text, why):
    file = read(text)
    assert (names(file.deck.commanders), file.deck.size) == ([RED], 100)
    assert any(f"inferred {RED}" in note and why in note for note in file.notes)


def test_a_legend_that_the_alphabet_puts_first_is_only_a_candidate(read):
    text = RIVALS.replace("91 M", f"1 {RED}\n91 M")
    file = read(text)
    assert (file.deck.commanders, file.candidates) == ([], [OTHER_RED, RED])
    assert "--commander" in file.commander_advice
    chosen = read(text, "grik pit boss")
    assert (names(chosen.deck.commanders), chosen.deck.size) == ([RED], 100)


def test_a_legend_that_may_be_first_by_chance_is_only_a_candidate(read):
    rest = f"1 Fuse\n1 Bolt\n1 {OTHER_RED}\n1 Dust Idol\n95 Mountain"
    file = read(f"1 {RED}\n{rest}")
    assert (file.deck.commanders, file.candidates) == ([], [RED, OTHER_RED])


def test_a_legend_ahead_of_a_list_by_mana_value_is_the_commander(catalog):
    cheap = [replace(catalog.require(name), mana_value=1) for name in [*PLAIN[::-1], *PLAIN]]
    body = [replace(card, types=("Creature",)) for card in cheap]
    cards = [catalog.require(RED), *body[::2], *body[1::2], catalog.require(OTHER_RED)]
    listed = [CardRow(card.name, card=card) for card in [*cards, *cheap[:1]]]
    assert infer_commander(listed, [], "").rows == listed[:1]


def test_no_commander_is_inferred_when_it_may_be_the_missing_card(read):
    text = REST.replace("92 M", f"1 {RED}\n91 M")
    assert read(text).deck.commanders == []
    file = read(text, OTHER_RED)
    assert (names(file.deck.commanders), file.deck.size) == ([OTHER_RED], 100)
    assert "was added" in file.notes[0]


def test_a_lone_sideboard_legend_does_not_displace_the_commander(read):
    file = read(f"1 {RED}\n{REST}SB: 1 {OTHER_RED}")
    assert (names(file.deck.commanders), file.deck.size) == ([RED], 100)


def test_a_chosen_commander_sends_the_marked_one_to_the_deck(read):
    file = read(f"Commander\n1 {RED}\n\n{RIVALS}", OTHER_RED)
    assert (names(file.deck.commanders), file.deck.size) == ([OTHER_RED], 100)


@pytest.mark.parametrize(
    "text",
    [
        "98 Mountain\n\n1 {}\n1 {}",
        "1 {}\n1 {}\n1 Bolt\n1 Fuse\n96 Mountain",
        "Commanders: {} and {}\n98 Mountain",
        "Commander\n1 {} / {}\n\n98 Mountain",
        "Commander\n1 {}\n\n1 {}\n\nDeck\n1 Bolt\n97 Mountain",
    ],
)
def test_partners(read, text):
    deck = read(text.format(BLUE_PARTNER, RED_PARTNER)).deck
    assert (names(deck.commanders), deck.size) == ([BLUE_PARTNER, RED_PARTNER], 100)


@pytest.mark.parametrize(
    "text",
    [
        f"{REST}\n1 {COMPANION}\n1 {RED}",
        f"{REST}Sideboard\n1 {RED}\n1 {COMPANION}",
        f"Commander\n1 {RED}\n1 {COMPANION}\n\n{REST}",
        f"Companion\n1 {COMPANION}\n\nCommander\n1 {RED}\n\n{REST}\nSideboard\n1 {COMPANION}",
    ],
)
def test_a_companion_stays_outside(read, text):
    file = read(text)
    assert (file.deck.companion.name, quantities(file)) == (COMPANION, WHOLE)


def test_a_doctors_companion_is_a_commander(read):
    deck = read("Commander\n1 The Last Doctor\nCompanion\n1 Rosa Tiler\nDeck\n98 Island").deck
    assert (len(deck.commanders), deck.companion, deck.size) == (2, None, 100)


def test_no_line_is_dropped_silently(read):
    file = read(
        "Pit fight\n1 Bolt (AB) 1 1 Fuse (AB) 2\n1 Dust Idol - or a rock\nEmber Pkie\n"
        "// 1 Foil\n0 Ripple\n1 Fuse // Bolt\n9 Mountain\nSideboard\n2 Burn\n35 Lands"
    )
    assert [entry.line for entry in file.unknown] == [2, 4, 7]
    for left_out in ("Pit fight", "or a rock", "// 1 Foil", "Ripple", "(line 10)", "35 Lands"):
        assert left_out in " ".join(file.notes)


def test_an_open_quote_does_not_swallow_the_rows_after_it(read):
    file = read('Name,Qty,Note\nBolt,1,"so good\nFuse,2,\nFoil,3,"two\nlines"\nBurn,4,')
    assert quantities(file) == {"Bolt": 1, "Fuse": 2, "Foil": 3, "Burn": 4}


def zipped(content, *other_names):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in ("deck.txt", *other_names):
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "pack",
    [bytes, gzip.compress, lzma.compress, bz2.compress, lambda text: zipped(text, "__MACOSX/x")],
)
def test_windows_text_plain_or_compressed(read, pack):
    assert quantities(read(pack("2 Éowa’s Jötun".encode("cp1252")))) == {"Éowa's Jötun": 2}


REFUSALS = {
    "no cards": b"Dear diary",
    "is empty": b"\xef\xbb\xbf\r\n",
    "no column holds card names": b"Board,Qty,Set\nmain,1,AB",
    "binary": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    "formatted document": b"%PDF-1.7",
    "office document": zipped(b"", "[Content_Types].xml"),
    "web page": b"<!DOCTYPE html><html></html>",
    "entities": b'<!DOCTYPE d [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><d><card name="&b;"/></d>',
    "line 3: the XML is damaged": b"<deck>\n<card name='Bolt'/>\n</zone>",
    "line 2: the JSON is damaged": b'{"cards":\n{"Bolt" 1}}',
    "line 2: more follows": b'{"cards": ["Bolt"]}\n{"cards": ["Fuse"]}',
    "no cards in it": b"<a>" * 5_000 + b"</a>" * 5_000,
    "nested too deeply": b'{"cards":' * 5_000 + b"[]" + b"}" * 5_000,
    "too deeply for a deck": b"[" * 100_000,
    "limit of 16 MiB": gzip.compress(b" " * (17 << 20), 1),
    "limit of 1 MiB": b"1 Bolt\n" * 160_000,
    "limit of 5,000 lines": b"1 Bolt\n" * 5_001,
    "line 2: longer than": b"1 Bolt\n" + b"a" * 10_001,
    "line 2: '10000' is not a quantity": b"1 Bolt\n10000 Mountain",
    "line 1: '-1' is not a quantity": b"-1 Bolt",
    "line 2: '1.5' is not a quantity": b"Name,Qty\nBolt,1.5",
    "damaged or cut short": gzip.compress(NINETY_NINE.encode())[:-12],
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals_name_the_file_and_the_cause(read, message):
    with pytest.raises(InputError, match=f"deck[:,] .*{message}"):
        read(REFUSALS[message])


def test_remarks_within_remarks_are_not_searched_without_end(read):
    assert quantities(read("1 Bolt" + " - a" * 140)) == {"Bolt": 1}


def test_a_collection_is_larger_than_a_deck_and_counts_all_that_is_owned(save, catalog):
    rows = "main,Bolt,1\n" * 6_000 + f'side,Fuse,2\nmaybe,Foil,1\nmain,"{RED}",1\nmain,Fues,1'
    collection = read_collection(save(f"Board,Name,Count\n{rows}"), catalog)
    assert {c.name: n for c, n in collection.cards.items()} == {"Bolt": 6_000, "Fuse": 2, RED: 1}
    assert collection.warnings(catalog)[-1].startswith("Line 6005: No card is named 'Fues'")


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("1 Bolt", None),
        ("Format: Modern\n1 Bolt", None),
        ("// FORMAT : Duel Commander\n1 Bolt", "duel"),
        ("**Format:** cEDH\n1 Bolt", "cedh"),
        ("name,format\nBolt,commander", "commander"),
        ('{"format": "duelCommander", "boards": {"mainboard": ["Bolt"]}}', "duel"),
        (
            '{"deckFormat":12,"cards":[{"quantity":1,"card":{"oracleCard":{"name":"Bolt"}}}]}',
            "duel",
        ),
        ("<deck><format>duel</format><card name='Bolt'/></deck>", "duel"),
    ],
)
def test_a_file_may_say_its_format(read, text, format):
    file = read(text)
    assert (file.format, quantities(file), file.unknown) == (format, {"Bolt": 1}, [])
