"""`advise` and `recommend`: what they must always and never say."""

import shutil
from collections import Counter
from pathlib import Path

import pytest
from scipy.stats import hypergeom

import decklore
from decklore import InputError
from tests.corpus.decks import MORWEN, changed

EXAMPLE = Path(__file__).parents[2] / "data" / "examples" / "demo-deck.txt"


def incoming(advice):
    offers = advice["swaps"] + advice["one_card_short"] + advice["near_combos"]
    names = {row["card"] for row in advice["adds"]} | {row["add"] for row in offers}
    return names - {"Plains", "Island", "Swamp", "Mountain", "Forest"}


def outgoing(advice):
    return {row["card"] for row in advice["cuts"]} | {row["cut"] for row in advice["swaps"]}


@pytest.fixture(scope="module")
def advised(corpus, casual):
    return [(deck, corpus.advise(deck.commander, deck.cards)) for deck in casual[::160]]


def test_what_comes_in_is_legal_and_new(advised, world):
    for deck, advice in advised:
        assert len(advice["adds"]) >= 12
        for name in incoming(advice):
            assert world.cards[name].fits(deck.identity)
            assert name not in (*deck.cards, world.banned)
        for add in advice["adds"]:
            assert set(add["because"]) <= deck.cards.keys() - outgoing(advice)


def test_cuts_spare_the_mana_base_and_roles(advised, facts):
    assert sum(len(advice["cuts"]) for _, advice in advised) > 3 * len(advised)
    for deck, advice in advised:
        cuts = [cut["card"] for cut in advice["cuts"] if not cut["required"]]
        assert set(cuts) <= deck.cards.keys() - set(advice["commanders"])
        assert not any("Land" in facts[name]["type_line"] for name in cuts)
        lost = Counter(role for name in cuts for role in facts[name]["roles"])
        for count in advice["counts"]:
            assert count["count"] - lost[count["role"]] >= min(count["low"], count["count"])


def test_a_worse_twin_is_swapped_for_the_better(corpus, deck):
    cards = changed(deck, ["Millstone Ring"])
    del cards["Sunstone Ring"]
    swaps = corpus.advise(MORWEN, cards)["swaps"]
    assert any(swap["add"] == "Sunstone Ring" and "Ring" in swap["cut"] for swap in swaps)


def test_half_of_a_pair_asks_for_the_other(corpus, deck):
    advice = corpus.advise(MORWEN, changed(deck, ["Tireless Ghoul"]))
    [combo] = advice["near_combos"]
    assert (combo["id"], combo["add"]) == ("3-4", "Altar of Echoes")
    assert combo["results"] == ["Infinite death triggers"]
    pairs = [(pair["have"], pair["add"]) for pair in advice["one_card_short"]]
    assert pairs[0] == ("Tireless Ghoul", "Altar of Echoes")
    [add] = [add for add in advice["adds"] if add["card"] == "Altar of Echoes"]
    assert add["because"][0] == "Tireless Ghoul"


def test_no_half_of_a_pair_is_cut_even_from_a_deck_far_too_large(corpus, deck, world):
    pairs = {card for pair in world.combos("B") for card in pair}
    advice = corpus.advise(MORWEN, deck | dict.fromkeys(pairs, 1) | {"Swamp": 90})
    assert len(advice["cuts"]) > len(corpus.advise(MORWEN, deck, limit=3)["cuts"])
    assert pairs.isdisjoint(outgoing(advice))


def test_what_breaks_a_rule_has_to_go(corpus, deck, world):
    advice = corpus.advise(MORWEN, changed(deck, [world.banned, "Idle Musing"]))
    required = {cut["card"]: cut["reason"] for cut in advice["cuts"] if cut["required"]}
    assert required.keys() == {world.banned, "Idle Musing"}
    assert "banned" in required[world.banned]


def test_a_bracket_limits_game_changers(corpus, deck, world):
    changers = set(world.game_changers)
    assert incoming(corpus.advise(MORWEN, deck, limit=200)) & changers
    assert not incoming(corpus.advise(MORWEN, deck, limit=200, bracket=2)) & changers
    advice = corpus.advise(MORWEN, changed(deck, ["Vault of Sparks"]), bracket=1)
    assert [cut["card"] for cut in advice["cuts"] if cut["required"]] == ["Vault of Sparks"]
    held = ["Whispered Bargain", "Tollkeeper's Ledger"]
    for bracket, expected in ((3, 1), (4, 2)):
        found = corpus.recommend(cards=[*held, "Meadow Finch"], limit=999, bracket=bracket)
        assert len(changers.intersection(found["card"])) == expected


def test_a_collection_limits_what_comes_in(ask, tmp_path):
    owned = tmp_path / "owned.csv"
    owned.write_text("Count,Name\n2,Leech King's Chalice\n1,Idle Musing\n1,No Such Card\n")
    result = ask("advise", EXAMPLE, "--owned", owned, "--json")
    assert incoming(result.json) == {"Leech King's Chalice"}
    assert len(result.json["cuts"]) <= 1
    assert "No Such Card" in result.err


def test_from_a_commander_alone(ask, world, casual):
    advice = ask("advise", "--commander", MORWEN, "--limit", 21, "--json").json
    assert len(incoming(advice) & set(world.archetypes["sacrifice"])) >= 6
    assert (advice["cuts"], advice["odds"]) == ([], None)
    assert advice["basis"]["decks"] == len(casual)
    assert advice["basis"]["commander_decks"] == sum(d.commander == MORWEN for d in casual)


def test_for_a_commander_never_seen(corpus, world, listed):
    seen = {deck.commander for deck in listed if deck.format == "duel"}
    leader = next(one for one in world.leaders if " + ".join(sorted(one.names)) not in seen)
    advice = corpus.advise(leader.names, format="duel")
    assert "Sunstone Ring" in incoming(advice)
    assert all(world.cards[name].fits(leader.identity) for name in incoming(advice))
    assert advice["basis"]["commander_decks"] == 0
    assert any("no decks of this commander" in note for note in advice["notes"])
    assert len(advice["counts"]) == 9


@pytest.mark.parametrize(("format", "seen"), [("commander", 7), ("duel", 6)])
def test_odds_are_hypergeometric(corpus, deck, facts, format, seen):
    odds = corpus.advise(MORWEN, deck, format=format)["odds"]
    lands = {name: copies for name, copies in deck.items() if "Land" in facts[name]["type_line"]}
    for drop in odds["land_drops"]:
        turn = drop["turn"]
        expected = hypergeom.sf(turn - 1, 99, sum(lands.values()), seen + turn)
        assert drop["probability"] == pytest.approx(expected)
    [black] = odds["colours"]
    sources = sum(
        copies
        for name, copies in deck.items()
        if "Land" in facts[name]["type_line"] and "B" in facts[name]["produces"]
    )
    hardest = facts[black["hardest_card"]]
    symbols, turn = hardest["mana_cost"].count("{B}"), int(hardest["mana_value"])
    assert black["sources"] == sources
    assert black["by_turn_2"] == pytest.approx(hypergeom.sf(0, 99, sources, seen + 2))
    assert black["hardest_probability"] == pytest.approx(
        hypergeom.sf(symbols - 1, 99, sources, seen + turn)
    )


def test_the_database_is_all_it_needs(cli, built, tmp_path):
    shutil.copy(built / "decklore.duckdb", tmp_path)
    result = cli("advise", EXAMPLE, "--data", tmp_path)
    for words in ("commander decks", "Plan: ", "Cut", "Counts", "3 lands by turn 3"):
        assert words in result.out
    with decklore.open(tmp_path) as corpus:
        assert corpus.recommend(MORWEN).height == 20


def test_recommend(corpus, deck, facts):
    found = corpus.recommend(commanders=[MORWEN], cards=[*deck, "tireless ghoul"], limit=30)
    assert found.columns == ["card", "score", "because"]
    assert found["score"].is_sorted(descending=True)
    assert "Altar of Echoes" in found["card"]
    assert not any(name in deck or facts[name]["is_basic"] for name in found["card"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a deck file"),
        (["nowhere.txt"], "nowhere.txt"),
        ([EXAMPLE, "--bracket", 6], "not a bracket"),
        ([EXAMPLE, "--budget", -1], "0 or more"),
        ([EXAMPLE, "--keep", "Idle Musing"], "cannot keep Idle Musing"),
        ([EXAMPLE, "--exclude", MORWEN], "is the commander"),
        ([EXAMPLE, "--keep", "Swamp", "--exclude", "swamp"], "both kept and excluded"),
        (["--commander", "Morwen"], f"Did you mean '{MORWEN}'"),
        (["--commander", "Sunstone Ring"], "cannot be a commander"),
    ],
)
def test_bad_input(ask, arguments, message):
    result = ask("advise", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_advice_needs_a_commander(ask, corpus, tmp_path):
    (tmp_path / "deck.txt").write_text("1 Sunstone Ring\n1 Swift Demise\n30 Swamp\n")
    assert "--commander" in ask("advise", tmp_path / "deck.txt").err
    with pytest.raises(InputError, match="no commander"):
        corpus.advise([], ["Sunstone Ring"])
    with pytest.raises(InputError, match="give a commander"):
        corpus.recommend()
