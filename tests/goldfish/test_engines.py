"""Single games with ramp and draw that build up, untap, or depend on other cards."""

import numpy as np
import pytest

from decklore.cards.text.play_reader import read_play
from decklore.goldfish.playbook import Playbook, Setup
from decklore.goldfish.simulate import Options, simulate
from tests.cards.written import FILLER, FOREST, ISLAND, SWAMP, card, deck, leader, spell
from tests.goldfish.playing import RING, TAPPED, stacked

UNAFFORDABLE = leader("G", cost="{30}")
BEAR = card("Creature — Bear", "", "{G}", name="Bear", power="2")
SEARCH = "Search your library for a basic land card, put it onto the battlefield tapped."
QUEST = (
    "Whenever a land you control enters, you may put a quest counter on this enchantment.\n"
    f"Remove two quest counters from this enchantment and sacrifice it: {SEARCH}"
)
TWO_USES = (
    "This creature enters with two +1/+1 counters on it.\n"
    f"{{1}}, Remove a +1/+1 counter from this creature: {SEARCH}"
)
GROWING = (
    "At the beginning of your upkeep, put a charge counter on this artifact.\n"
    "{T}: Add {G} for each charge counter on this artifact."
)
DOUBLING = (
    "Search your library for up to X basic land cards, where X is the number of lands you "
    "control, put them onto the battlefield tapped, then shuffle."
)
DOMAIN = "{T}: Add {G} for each basic land type among lands you control."
DRYADS = "Create X 1/1 green Forest Dryad land creature tokens."
BURDEN = (
    "{T}: Put a burden counter on this artifact, then draw a card for each burden counter on "
    "this artifact."
)
DRUID = 'Create a 1/1 green Elf Druid creature token with "{T}: Add {G}."'


def draws_by_turn(game):
    return [sum(move.startswith("Draws") for move in moves) for moves in game.moves]


@pytest.mark.parametrize(
    ("type_line", "cost", "text", "mana"),
    [
        ("Enchantment", "{G}", QUEST, [1, 2, 3, 5, 5, 5]),
        ("Creature", "{G}", TWO_USES, [1, 2, 4, 6, 6, 6]),
        ("Artifact", "{1}", GROWING, [1, 3, 5, 7, 8, 9]),
        ("Sorcery", "{2}{G}", DOUBLING, [1, 2, 3, 7, 7, 7]),
        ("Artifact", "{1}", DOMAIN, [1, 3, 4, 5, 5, 5]),
        ("Sorcery", "{G}", DRUID, [1, 3, 4, 5, 5, 5]),
        ("Sorcery", "{X}{G}", DRYADS, [1, 2, 3, 6, 6, 6]),
        ("Planeswalker", "{2}{G}", f"[+1]: Draw a card.\n[+2]: {DRUID}", [1, 2, 3, 5, 6, 7]),
        ("Planeswalker", "{2}{G}", "[+1]: Untap two target lands.", [1, 2, 3, 6, 6, 6]),
        ("Planeswalker", "{1}{G}", "[−1]: Untap target permanent.", [1, 2, 4, 5, 4, 4]),
    ],
)  # fmt: skip
def test_mana_by_turn_with_four_lands_and_one_ramp_card(type_line, cost, text, mana):
    hand = [*[FOREST] * 4, card(type_line, text, cost)]
    assert stacked(UNAFFORDABLE, hand, below=[FOREST] * 5, turns=6).mana == mana


@pytest.mark.parametrize(
    ("type_line", "text"),
    [
        ("Creature", "{T}: Add {G} for each +1/+1 counter on this creature."),
        ("Artifact — Equipment", "Whenever equipped creature dies, draw two cards.\nEquip {1}"),
        ("Planeswalker", "[+1]: Add {R}{R}. Spend this mana only to cast Dragon spells."),
        ("Sorcery", "Create a Treasure token for each card put into your graveyard this way."),
        ("Creature", "{T}: Add {C}{C}. Activate only during an opponent's turn."),
    ],
)
def test_a_card_that_the_game_cannot_play_does_not_count_as_modelled(type_line, text):
    play = read_play(card(type_line, text, "{1}"))
    assert (play.ramps, play.draws) == (False, False)


def test_untapping_takes_the_source_that_makes_the_most():
    walker = card("Planeswalker", "[+1]: Untap target permanent.", "{2}{G}")
    assert stacked(UNAFFORDABLE, [FOREST, RING, walker], turns=3).mana[2] == 5


def test_lands_that_untap_in_combat_pay_for_a_second_spell_but_not_for_a_larger_one():
    text = (
        "Whenever equipped creature deals combat damage to a player, untap all lands you control."
    )
    sword = card("Artifact — Equipment", f"{text}\nEquip {{1}}", "{1}")
    hand = [*[FOREST] * 3, BEAR, sword, *(spell("{3}", "Artifact", name=name) for name in "AB")]
    game = stacked(leader("G", cost="{4}"), hand)
    assert (game.turn_of("Casts A."), game.turn_of("Casts B."), game.cast_on) == (3, 3, 0)


def test_an_aura_waits_for_a_creature_and_triggers_when_it_attacks():
    text = (
        'Enchant creature\nEnchanted creature has "Whenever this creature attacks, '
        'create a Treasure token."'
    )
    aura = card("Enchantment — Aura", text, "{G}", name="Aura")
    game = stacked(UNAFFORDABLE, [FOREST, FOREST, aura], [FILLER, BEAR])
    assert (game.turn_of("Casts Aura."), game.turn_of("Makes 1 Treasure.")) == (3, 4)


@pytest.mark.parametrize(("cost", "cast_on"), [("{2}{G}{U}", 2), ("{1}{G}{U}{U}", 0), ("{4}", 4)])
def test_a_coloured_discount_removes_only_its_own_symbols(cost, cast_on):
    reducer = card("Artifact", "Noble spells you cast cost {G}{U} less to cast.", "{1}")
    assert stacked(leader("UG", cost=cost), [*[FOREST] * 4, reducer]).cast_on == cast_on


def test_a_creature_convokes_only_one_spell_in_a_turn():
    giver = card("Creature", "Artifact spells you cast have convoke.", "{G}")
    hand = [FOREST, giver, *(spell(cost, "Artifact", name=cost) for cost in ("{2}", "{1}"))]
    game = stacked(UNAFFORDABLE, hand, [FILLER])
    assert (game.turn_of("Casts {1}."), game.turn_of("Casts {2}.")) == (1, 2)
    hand = [FOREST, giver, *(spell("{1}", "Artifact", name=name) for name in "AB")]
    game = stacked(UNAFFORDABLE, hand)
    assert {game.turn_of("Casts A."), game.turn_of("Casts B.")} == {1, 2}


def test_a_food_is_saved_for_the_commander_and_gives_one_mana():
    text = (
        "When this creature enters, create a Food token.\n{T}, Sacrifice a Food: Add one "
        "mana of any color."
    )
    game = stacked(leader("G", cost="{2}{G}"), [FOREST, FOREST, card("Creature", text, "{G}")])
    assert (game.cast_on, game.mana) == (2, [1, 3, 2, 2])


def test_a_ritual_gives_the_mana_value_of_the_creature_that_it_costs():
    text = (
        "As an additional cost to cast this spell, sacrifice a creature.\n"
        "Add an amount of {B} equal to the sacrificed creature's mana value."
    )
    hand = [*[SWAMP] * 3, spell("{B}", "Instant", text), spell("{3}", "Creature")]
    assert stacked(leader("B", cost="{4}{B}"), hand, turns=5).cast_on == 4
    assert stacked(leader("B", cost="{5}{B}"), hand, turns=5).cast_on == 0


@pytest.mark.parametrize(("kind", "cast_on"), [("Noble", 3), ("Demon", 0)])
def test_a_restricted_burst_pays_only_for_its_kind_of_spell(kind, cast_on):
    text = (
        f"{{T}}, Sacrifice another creature: Add {{G}}{{G}}{{G}}. Spend this mana only to "
        f"cast {kind} spells."
    )
    hand = [FOREST, FOREST, card("Creature", text, "{G}"), BEAR]
    assert stacked(leader("G", cost="{4}{G}"), hand).cast_on == cast_on


def test_a_trigger_that_costs_a_creature_needs_another_one():
    text = (
        "At the beginning of your end step, you may sacrifice another creature. When you "
        "do, create three Treasure tokens."
    )
    game = stacked(UNAFFORDABLE, [FOREST, card("Creature", text, "{G}"), BEAR], turns=5)
    assert [moves.count("Makes 3 Treasures.") for moves in game.moves] == [0, 0, 1, 0, 0]


@pytest.mark.parametrize(("milled", "treasures"), [(ISLAND, 1), (BEAR, 0)])
def test_a_treasure_can_depend_on_the_card_that_is_milled(milled, treasures):
    text = (
        "When this creature enters, mill a card. If a land card is milled this way, "
        "create a Treasure token."
    )
    game = stacked(UNAFFORDABLE, [FOREST, card("Creature", text, "{G}")], [FILLER, milled])
    assert game.moves[0].count("Makes 1 Treasure.") == treasures


def test_a_card_turns_into_its_land_once_there_are_enough_creatures():
    text = (
        "At the beginning of your end step, if you control two or more creatures, transform this "
        "enchantment.\n//\n{T}: Add {G} for each creature you control."
    )
    hand = [FOREST, card("Enchantment // Land", text, "{G}"), BEAR, BEAR]
    assert stacked(UNAFFORDABLE, hand).mana == [1, 1, 1, 3]


@pytest.mark.parametrize(
    ("text", "copies", "draws"),
    [
        ("When this artifact enters, you become the monarch.", 2, [1, 2, 2, 2]),
        ("When this artifact enters, investigate.", 1, [1, 2, 1, 1]),
        (BURDEN, 1, [2, 3, 4, 5]),
    ],
)  # fmt: skip
def test_cards_drawn_by_turn(text, copies, draws):
    hand = [FOREST, FOREST, *[card("Artifact", text, "{1}")] * copies]
    assert draws_by_turn(stacked(UNAFFORDABLE, hand)) == draws


def test_a_rock_that_is_tapped_to_draw_makes_no_mana_for_it():
    rock = card("Artifact", "{T}: Add {C}.\n{2}, {T}: Draw a card.", "{1}")
    game = stacked(UNAFFORDABLE, [FOREST, rock], [FILLER, FILLER, FOREST], turns=3)
    assert draws_by_turn(game) == [1, 1, 2]


def test_plain_lands_that_enter_together_give_the_games_that_they_give_one_by_one():
    landfall = card("Creature", "Whenever a land you control enters, add {G}.", "{1}{U}")
    cards = {ISLAND: 12, TAPPED: 12, landfall: 10, spell("{1}{G}", text=SEARCH): 10, FOREST: 12}
    setup = Setup.of(deck(leader("UG", cost="{3}{G}{U}{U}"), cards, FILLER))
    together, one_by_one = Playbook(setup), Playbook(setup)
    assert together.is_plain_land.sum() == 3
    one_by_one.is_plain_land[:] = False
    outcomes = [simulate(book, Options(games=500)) for book in (together, one_by_one)]
    assert all(map(np.array_equal, *outcomes))
