"""Single games from a chosen hand, in which a player can tell what should happen."""

import pytest

from tests.cards.written import FILLER, FOREST, ISLAND, SWAMP, card, leader, spell
from tests.goldfish.playing import ELF, RING, RITUAL, ROCK, TAPPED, TUTOR, combo_of, stacked

SEARCH = (
    "Search your library for a basic land card, put it onto the battlefield tapped, then shuffle."
)
CULTIVATE = (
    "Search your library for up to two basic land cards, reveal those cards, put one onto the "
    "battlefield tapped and the other into your hand, then shuffle."
)
HARROW = (
    "As an additional cost to cast this spell, sacrifice a land.\nSearch your library for up to "
    "two basic land cards, put them onto the battlefield, then shuffle."
)
CHALICE = (
    "Multikicker {2}\nThis artifact enters with a charge counter on it for each time it was "
    "kicked.\n{T}: Add {C} for each charge counter on this artifact."
)
GROWTH = (
    "Enchant land\nWhenever enchanted land is tapped for mana, its controller adds an "
    "additional {G}."
)
EXTRA_LAND = "You may play an additional land on each of your turns."
LANDFALL = "Landfall — Whenever a land you control enters, add {G}."
METALCRAFT = "{T}: Add {G}. Activate only if you control two or more artifacts."
ON_CAST = "Whenever you cast a spell, create a Treasure token."
UNAFFORDABLE = leader("G", cost="{20}")


@pytest.mark.parametrize(
    ("type_line", "cost", "text", "mana"),
    [
        ("Artifact", "{1}", "{T}: Add {C}{C}.", [2, 4, 5, 6, 6]),
        ("Artifact", "{2}", "{1}, {T}: Add {G}{U}.", [1, 2, 4, 5, 5]),
        ("Artifact", "{0}", CHALICE, [1, 2, 4, 5, 5]),
        ("Creature — Elf", "{G}", "{T}: Add {G}.", [1, 3, 4, 5, 5]),
        ("Creature — Elf", "{G}", "{T}: Untap target Forest.", [1, 3, 4, 5, 5]),
        ("Creature — Elf", "{G}", "{T}: Add {G} for each Forest you control.", [1, 4, 6, 8, 8]),
        ("Enchantment — Aura", "{G}", GROWTH, [1, 3, 4, 5, 5]),
        ("Sorcery", "{1}{G}", SEARCH, [1, 2, 4, 5, 5]),
        ("Sorcery", "{2}{G}", CULTIVATE, [1, 2, 3, 5, 6]),
        ("Instant", "{2}{G}", HARROW, [1, 2, 3, 5, 5]),
        ("Creature", "{1}{G}", f"Sacrifice this creature: {SEARCH}", [1, 2, 4, 5, 5]),
        ("Artifact", "{1}", f"{{2}}, {{T}}, Sacrifice this artifact: {SEARCH}", [1, 2, 4, 5, 5]),
        ("Enchantment — Saga", "{G}", f"I — You gain 1 life.\nIII — {SEARCH}", [1, 2, 3, 5, 5]),
        ("Creature", "{1}{G}", f"Whenever this creature attacks, {SEARCH}", [1, 2, 3, 5, 6]),
        ("Enchantment", "{G}", EXTRA_LAND, [2, 4, 4, 4, 4]),
        ("Creature", "{1}{G}", LANDFALL, [1, 2, 4, 5, 4]),
        ("Creature", "{1}{G}", f"When this creature dies, {SEARCH}", [1, 2, 3, 4, 4]),
        ("Artifact", "{0}", METALCRAFT, [1, 2, 3, 4, 4]),
    ],
)  # fmt: skip
def test_mana_by_turn_with_four_lands_and_one_ramp_card(type_line, cost, text, mana):
    hand = [*[FOREST] * 4, card(type_line, text, cost)]
    assert stacked(UNAFFORDABLE, hand, below=[FOREST] * 5, turns=5).mana == mana


def test_a_rock_does_not_pay_for_itself():
    game = stacked(UNAFFORDABLE, [FOREST, RING, ELF])
    assert (game.turn_of("Casts Ring."), game.turn_of("Casts Elf.")) == (1, 2)


def test_the_commander_comes_before_ramp_unless_both_fit():
    commander = leader("G", cost="{2}{G}")
    game = stacked(commander, [FOREST] * 3, [FILLER, FILLER, ROCK])
    assert (game.cast_on, game.turn_of("Casts Rock.")) == (3, 4)
    game = stacked(commander, [FOREST, FOREST, FOREST, ELF], [FILLER, FILLER, ROCK])
    assert game.cast_on == 2
    game = stacked(leader("G", cost="{3}{G}"), [*[FOREST] * 3, RING], [FILLER, ROCK])
    assert game.cast_on == 2


def test_a_tapped_land_is_played_when_the_mana_is_not_needed():
    game = stacked(leader("G", cost="{3}{G}"), [FOREST, FOREST, TAPPED, ELF])
    assert (game.turn_of("Casts Elf."), game.turn_of("Plays Tapped."), game.cast_on) == (1, 2, 3)


def test_a_search_finds_the_missing_colour():
    hand = [FOREST, FOREST, FOREST, spell("{1}{G}", text=SEARCH)]
    assert stacked(leader("UG", cost="{2}{G}{U}"), hand, below=[FOREST, SWAMP, ISLAND]).cast_on == 3


def test_a_ritual_waits_until_it_casts_the_commander():
    game = stacked(leader("B", cost="{4}{B}"), [SWAMP, SWAMP, SWAMP, RITUAL])
    assert game.cast_on == game.turn_of("Casts Ritual.") == 3


def test_treasures_are_saved_for_the_commander_and_give_any_colour():
    maker = card("Creature", "When this creature enters, create two Treasure tokens.", "{G}")
    hand = [FOREST, FOREST, FOREST, maker, spell("{4}", "Creature")]
    assert stacked(leader("UG", cost="{3}{U}{U}"), hand).cast_on == 3
    assert stacked(leader("UG", cost="{U}{U}{U}"), hand).cast_on == 0


def test_a_rock_that_does_not_untap_is_used_once():
    vault = card(
        "Artifact",
        "This artifact doesn't untap during your untap step.\n{T}: Add {C}{C}{C}.",
        "{1}",
    )
    game = stacked(leader("G", cost="{4}{G}"), [FOREST, FOREST, vault])
    assert (game.cast_on, game.mana) == (2, [1, 5, 2, 2])


@pytest.mark.parametrize(("kind", "cast_on"), [("Noble", 3), ("Dragon", 0)])
def test_a_discount_lowers_only_the_generic_cost_of_its_kind(kind, cast_on):
    reducer = card("Artifact", f"{kind} spells you cast cost {{3}} less to cast.", "{2}")
    assert stacked(leader("G", cost="{2}{G}{G}{G}"), [*[FOREST] * 3, reducer]).cast_on == cast_on


def test_restricted_mana_pays_for_the_commander_alone():
    text = "{T}: Add {U}. Spend this mana only to cast a legendary spell."
    hand = [FOREST, FOREST, card("Creature", text, "{G}"), spell("{U}", "Creature", name="Other")]
    game = stacked(leader("UG", cost="{2}{U}"), hand)
    assert (game.cast_on, game.turn_of("Casts Other.")) == (2, None)


def test_a_land_that_a_spell_draws_is_played():
    cantrip = spell("{G}", text="Draw a card.")
    game = stacked(UNAFFORDABLE, [FOREST], [FILLER, cantrip, ISLAND])
    assert (game.turn_of("Plays Island."), game.mana[1]) == (2, 2)


def test_a_tutor_finds_the_missing_piece_and_a_spell_waits_for_the_rest():
    engine, finisher = spell("{3}", "Artifact", name="Engine"), spell("{1}", name="Finisher")
    hand, combos = [*[FOREST] * 4, TUTOR, finisher], [combo_of(engine, finisher)]
    game = stacked(UNAFFORDABLE, hand, below=[RING, engine], combos=combos)
    assert game.turn_of("Finds Engine, and puts it into the hand.") == 1
    assert (game.turn_of("Casts Engine."), game.turn_of("Casts Finisher.")) == (3, 4)


def test_a_tutor_finds_the_colour_that_the_commander_lacks():
    game = stacked(leader("UG", cost="{2}{U}"), [*[FOREST] * 4, TUTOR], below=[RING, ISLAND])
    assert game.cast_on == 3


@pytest.mark.parametrize(
    ("text", "treasures"),
    [
        (ON_CAST, 3),
        ("Whenever you cast your second spell each turn, create a Treasure token.", 1),
        (f"{ON_CAST} This ability triggers only once each turn.", 1),
    ],
)  # fmt: skip
def test_triggers_are_counted_within_a_turn(text, treasures):
    hand = [FOREST, card("Creature", text, "{G}"), *[card("Artifact", cost="{0}")] * 3]
    [moves] = stacked(UNAFFORDABLE, hand, turns=1).moves
    assert moves.count("Makes 1 Treasure.") == treasures


def test_a_card_that_is_put_on_top_is_the_next_draw():
    text = "Search your library for a card, then shuffle and put that card on top."
    game = stacked(UNAFFORDABLE, [*[FOREST] * 4, spell("{G}", text=text)], below=[RING])
    assert game.turn_of("Draws Ring.") == 2


def test_an_empty_library_ends_no_game():
    flood = spell("{G}", text="Draw ten cards.")
    assert stacked(UNAFFORDABLE, [FOREST, *[flood] * 6], turns=6).mana == [1] * 6
