"""The bracket, price and warnings of a deck."""

import numpy as np
import pytest

from decklore.cards.catalog import Catalog
from decklore.decks.brackets import barred_effect
from decklore.decks.combos import Combo, ComboIndex
from decklore.decks.files.reading import DeckFile
from decklore.decks.rules import Deck
from decklore.decks.verdict import judge
from decklore.pipeline.stages.combo_finder import ComboFinder
from tests.cards.written import ISLAND, card, deck, leader, spell

KING = leader("U")
DENIAL, TURN = "Destroy all lands.", "Take an extra turn after this one."
ALTAR, GHOUL = spell("{3}", price_usd=2.5, price_eur=2), spell("{U}", price_usd=0.1)


def verdict(cards, *combos, **options):
    file = DeckFile("deck", cards, (), (), ())
    return judge(file, Catalog([], {}), combos=ComboIndex.of(combos), **options)


def pair(bracket, **more):
    return Combo(f"in-{bracket}", {ALTAR.card_id: 1, GHOUL.card_id: 1}, bracket=bracket, **more)


@pytest.mark.parametrize(
    ("facts", "bracket", "kind"),
    [
        ({"text": DENIAL}, 4, "mass land denial"),
        ({"text": TURN}, 2, "extra turns"),
        ({"is_game_changer": True}, 3, "game changers"),
    ],
)
def test_a_card_sets_the_bracket_from_any_zone(facts, bracket, kind):
    one = leader("U", **facts)
    for cards in (deck(KING, [one]), deck(one, []), Deck([KING], {KING: 1}, companion=one)):
        found = verdict(cards)
        assert found.lowest_bracket == bracket
        assert [(r.kind, r.cards) for r in found.bracket_reasons] == [(kind, [one.name])]


def test_advice_bars_an_effect_just_where_check_does():
    for text in (DENIAL, TURN, "Destroy target land."):
        one = spell("{1}", text=text)
        lowest = verdict(deck(KING, [one])).lowest_bracket
        assert [b for b in range(1, 6) if barred_effect(one, b)] == list(range(1, lowest))


def test_only_a_combo_that_the_deck_can_run_sets_the_bracket():
    combos = pair(None), pair(3), pair(4, commanders=(ALTAR.card_id,))
    found = verdict(deck(KING, [ALTAR, GHOUL, spell("{1}", text=TURN)]), *combos)
    assert [(r.bracket, r.kind) for r in found.bracket_reasons] == [
        (3, "combo"),
        (2, "extra turns"),
    ]
    assert [combo.id for combo in found.combos] == ["in-3", "in-None"]
    assert [combo.id for combo in found.doubtful_combos] == ["in-4"]


def test_duel_has_combos_but_no_bracket():
    found = verdict(deck(KING, [ALTAR, GHOUL]), pair(4), format="duel")
    assert (found.lowest_bracket, found.bracket_reasons, len(found.combos)) == (None, [], 1)


def test_a_price_counts_copies_and_the_companion_but_no_basic_land():
    dear_island = card("Basic Land — Island", name="Island", price_usd=9.0)
    cards = Deck([KING], {KING: 1, GHOUL: 3, dear_island: 9}, companion=ALTAR)
    dollars, euros = verdict(cards), verdict(cards, currency="eur")
    assert (dollars.price, dollars.unpriced) == (2.8, [KING.name])
    assert (euros.price, set(euros.unpriced)) == (2, {KING.name, GHOUL.name})


def test_what_a_missing_download_leaves_out_is_said():
    found = verdict(deck(KING, [], ISLAND))
    assert found.price is None
    assert [note.split("`")[1] for note in found.not_judged] == [
        "decklore crawl spellbook",
        "decklore crawl mtgjson",
    ]
    assert verdict(deck(KING, [ALTAR]), pair(2)).not_judged == []


ANY_COLOUR = "you may include {} of any color in your deck regardless of color identity."
ONE_COLOUR = (
    "The color identity of instant cards in your deck can include one color of your choice."
)
RED, GREEN, BEAST = (
    spell("{R}", "Instant"),
    spell("{G}", "Instant"),
    spell("{R}", "Creature", power="4"),
)


@pytest.mark.parametrize(
    ("ability", "cards", "excused"),
    [
        (ANY_COLOUR.format("instant and sorcery cards"), [RED, GREEN, BEAST], 2),
        (ANY_COLOUR.format("creature cards of power 4 or greater"), [BEAST, RED], 1),
        (ANY_COLOUR.format("creature cards of power 5 or greater"), [BEAST], 0),
        (ONE_COLOUR, [RED, spell("{R}", "Instant"), GREEN, BEAST], 2),
        ("A deck with this commander has no maximum deck size.", [RED], 0),
    ],
)
def test_a_rulebreaker_excuses_only_the_colours_that_its_text_does(ability, cards, excused):
    found = verdict(deck(leader("U", f"Rulebreaker — {ability}"), cards, ISLAND))
    assert [one.card for one in found.warnings] == [one.name for one in cards[:excused]]
    assert [one.card for one in found.problems] == [one.name for one in cards[excused:]]


@pytest.mark.parametrize(
    ("ability", "islands", "valid"),
    [
        ("A deck with this commander has no maximum deck size.", 150, True),
        ("A deck with this commander has no maximum deck size.", 60, False),
        (ANY_COLOUR.format("artifacts"), 150, False),
    ],
)
def test_a_rulebreaker_excuses_only_the_size_that_its_text_does(ability, islands, valid):
    assert verdict(deck(leader("U", f"Rulebreaker — {ability}"), {ISLAND: islands})).valid == valid


def test_fast_mana_and_tutors_are_counted_but_set_no_bracket():
    ritual = spell("{B}", text="Add {B}{B}{B}.")
    tutor = leader("U", "{T}: Search your library for a card, then shuffle.")
    found = verdict(deck(tutor, [ritual, ALTAR]))
    assert found.power == {
        "fast mana": [ritual.name],
        "tutor": [tutor.name],
        "free interaction": [],
    }
    assert found.lowest_bracket == 1


@pytest.mark.parametrize(("count", "bracket"), [(1, 2), (3, 2), (4, 4)])
def test_more_than_three_extra_turn_cards_are_for_bracket_4(count, bracket):
    turns = [spell("{1}", text=TURN) for _ in range(count)]
    assert verdict(deck(KING, turns)).lowest_bracket == bracket


def test_a_combo_rises_if_the_commander_is_one_of_its_cards():
    combo = Combo("led", {KING.card_id: 1, GHOUL.card_id: 1}, bracket=3, commander_bracket=4)
    index = ComboIndex.of([combo])
    for cards, bracket in ((deck(KING, [GHOUL]), 4), (deck(leader("U"), [KING, GHOUL]), 3)):
        found = verdict(cards, combo)
        assert found.lowest_bracket == found.combos[0].bracket == bracket
        assert [held.bracket for held in index.held(cards)] == [bracket]
    leaders = np.array([[KING.card_id] * 2, [ALTAR.card_id, KING.card_id], [ALTAR.card_id] * 2])
    assert ComboFinder.of([combo]).rated(np.zeros(3, int), leaders).tolist() == [4, 4, 3]


@pytest.mark.parametrize(
    ("prerequisite", "runs_in_a_duel"),
    [
        ("You have at least three opponents.", False),
        ("It is untapped.Two or more opponents have lost life this turn.", False),
        ("You have at least two opponents, or your devotion to black is at least ten.", True),
        ("You have at most three opponents.", True),
        ("You have no more than three opponents.", True),
        ("If you have three opponents, it is untapped.", True),
    ],
)
def test_a_duel_has_one_opponent(prerequisite, runs_in_a_duel):
    combo, cards = pair(3, prerequisites=(prerequisite,)), deck(KING, [ALTAR, GHOUL])
    duel = verdict(cards, combo, format="duel")
    assert (len(duel.combos), len(duel.doubtful_combos)) == (runs_in_a_duel, not runs_in_a_duel)
    assert len(ComboIndex.of([combo]).in_format("duel").held(cards)) == runs_in_a_duel
    assert len(ComboFinder.of([combo]).multiplayer_ids) == (not runs_in_a_duel)
    assert len(verdict(cards, combo).combos) == 1


def test_only_the_five_plain_basic_lands_are_free():
    plain = card("Basic Land — Island", name="Island", price_usd=0.05)
    snow = card("Basic Snow Land — Island", name="Snow-Covered Island", price_usd=1.07)
    wastes = card("Basic Land", name="Wastes", price_usd=0.5)
    assert verdict(deck(KING, {plain: 10, snow: 12, wastes: 2})).price == 13.84
