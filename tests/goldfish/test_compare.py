import pytest

from decklore.goldfish.compare import plan_gain, tweaks
from decklore.goldfish.playbook import Playbook, Setup
from decklore.goldfish.report import unmodelled_roles
from decklore.goldfish.simulate import Options, simulate
from tests.cards.written import FILLER, FOREST, ISLAND, card, deck, land, leader, spell

COMMANDER = leader("UG", cost="{2}{G}{U}")


def test_a_swap_for_a_twin_changes_hardly_a_game():
    twin = land("", "Basic Land — Forest", name="A twin of the Forest")
    before = deck(COMMANDER, {FOREST: 20, ISLAND: 16}, FILLER)
    after = deck(COMMANDER, {FOREST: 15, twin: 5, ISLAND: 16}, FILLER)
    [gain] = plan_gain(before, after, "commander").commanders
    # On other shuffles the standard error would be 0.006.
    assert gain.after == pytest.approx(gain.before, abs=0.001)
    assert gain.standard_error < 0.001


def test_a_better_mana_base_gains_more_than_luck():
    before = deck(COMMANDER, {FOREST: 33, ISLAND: 3}, FILLER)
    after = deck(COMMANDER, {FOREST: 25, ISLAND: 11}, FILLER)
    [gain] = plan_gain(before, after, "commander").commanders
    assert gain.turn == 4
    assert gain.after[3] - gain.before[3] > 0.2 > 10 * gain.standard_error


def test_an_unfinished_deck_is_not_played():
    start = deck(COMMANDER, {FOREST: 10})
    assert plan_gain(start, start, "commander") is None


@pytest.mark.parametrize(
    ("lands", "more", "fewer"), [(22, "helps", "hurts"), (70, "hurts", "helps")]
)
def test_a_land_more_helps_only_a_deck_that_is_short(lands, more, fewer):
    cards = deck(leader("G", cost="{G}"), {FOREST: lands}, spell("{3}", "Creature"))
    book, options = Playbook(Setup.of(cards)), Options(games=5000)
    verdicts = {one.change: one.verdict for one in tweaks(book, simulate(book, options), options)}
    assert (verdicts["one land more"], verdicts["one land fewer"]) == (more, fewer)


@pytest.mark.parametrize(
    ("text", "unmodelled"),
    [
        ("When this creature enters, create a Treasure token. Draw two cards.", []),
        ("When this creature enters, create a Treasure token.", ["draw"]),
        ("Whenever an opponent casts a spell, draw a card and add {G}.", ["ramp", "draw"]),
        ("When this creature enters, draw a card. If it is night, add {G}.", ["ramp"]),
    ],
)
def test_a_role_that_is_not_played_is_named(text, unmodelled):
    assert unmodelled_roles(card("Creature", text, "{1}", roles=("ramp", "draw"))) == unmodelled
