import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decklore.cards.catalog import Catalog
from decklore.cards.search import card_filter
from decklore.decks.combos import Combo, ComboIndex, Template, may_have_obstacle, obstacle
from decklore.decks.rules import Deck
from tests.cards.written import FILLER, ISLAND, SWAMP, deck, leader, spell

KING, ALTAR, GHOUL = leader("UB", name="Osric the Old"), spell("{3}"), spell("{B}", "Creature")
PACT = spell("{1}{B}", "Instant")


def combo(*cards, **more):
    return Combo("1", {card.card_id: 1 for card in cards}, **more)


def holds(one, cards):
    held = ComboIndex.of([one]).held(cards) == [one]
    assert held or may_have_obstacle(one)
    return held


@settings(max_examples=20)
@given(
    st.lists(st.sets(st.integers(0, 11), min_size=1, max_size=4), min_size=1, max_size=80),
    st.sets(st.integers(0, 11)),
)
def test_the_index_finds_what_a_scan_finds(sets, owned):
    cards = [msgspec.structs.replace(FILLER, card_id=number) for number in range(12)]
    combos = [Combo(str(number), dict.fromkeys(ids, 1)) for number, ids in enumerate(sets)]
    index = msgspec.msgpack.decode(msgspec.msgpack.encode(ComboIndex.of(combos)), type=ComboIndex)
    part = Deck([], {cards[number]: 1 for number in owned})

    assert set(index) == set(combos)
    assert set(index.held(part)) == {one for one in combos if one.cards.keys() <= owned}
    assert {(card.card_id, one) for card, one in index.one_away(part, Catalog.of(cards))} == {
        (*lacking, one)
        for one in combos
        if len(lacking := one.cards.keys() - owned) == 1 < len(one.cards)
    }


def test_a_required_commander_must_lead():
    led = combo(KING, ALTAR, commanders=(KING.card_id,))
    assert holds(led, deck(KING, [ALTAR]))
    assert not holds(led, deck(leader("UB"), [KING, ALTAR]))


def test_a_template_takes_a_further_card_that_fits():
    small = combo(ALTAR, GHOUL, templates=(Template("A small creature", "t:creature mv<=1"),))
    assert holds(small, deck(KING, [ALTAR, GHOUL, spell("{U}", "Creature")]))
    without = deck(KING, [ALTAR, GHOUL, spell("{1}{U}", "Creature"), spell("{U}")])
    assert obstacle(small, without) == "It also needs A small creature, which the deck lacks."


def test_a_template_that_cannot_be_judged_is_left_to_the_player():
    tagged = combo(ALTAR, templates=(Template("An untapper", "otag:untapper"),))
    assert "check that yourself" in obstacle(tagged, deck(KING, [ALTAR, GHOUL]))


def test_copies_and_the_companion_count():
    swarm = Combo("1", {GHOUL.card_id: 3})
    assert [holds(swarm, deck(KING, {GHOUL: copies})) for copies in (2, 3)] == [False, True]
    assert holds(combo(ALTAR, GHOUL), Deck([KING], {KING: 1, ALTAR: 1}, companion=GHOUL))


@pytest.mark.parametrize(
    ("prerequisite", "able", "unable"),
    [
        ("No two cards in your library share a name.", {ISLAND: 2}, {ISLAND: 27}),
        ("You have no creature cards in your library.", {GHOUL: 1}, {GHOUL: 5}),
        ("You control at least five Swamps.", {SWAMP: 5, ISLAND: 93}, {SWAMP: 4, ISLAND: 94}),
    ],
)
def test_a_list_can_rule_out_a_prerequisite(prerequisite, able, unable):
    picky = combo(PACT, prerequisites=("You have a card in hand.", prerequisite))
    assert holds(picky, deck(KING, {PACT: 1} | able))
    assert not holds(picky, deck(KING, {PACT: 1} | unable))


def test_a_prerequisite_can_name_the_commander():
    picky = combo(KING, ALTAR, prerequisites=("Osric is your commander.",))
    assert holds(picky, deck(KING, [ALTAR]))
    assert not holds(picky, deck(leader("UB"), [KING, ALTAR]))


@pytest.mark.parametrize(
    ("query", "fits"),
    [
        ("t:creature -t:elf", False),
        ("(t:artifact or kw:persist) pow>=2 c:g", True),
        ('o:"when ~ dies" is:permanent legal:commander', True),
        ("o:/^persist$/ mana={1}{G}", True),
        ("-(mv=2 or mv=3)", False),
        ("otag:ramp", None),
        ("t:elf)", None),
        ("", None),
    ],
)
def test_template_queries(query, fits):
    text = "Persist\nWhen this creature dies, scry 1."
    elf = spell("{1}{G}", "Creature — Elf", text, keywords=("Persist",), power="2")
    matches = card_filter(query)
    assert (matches and matches(elf)) == fits
