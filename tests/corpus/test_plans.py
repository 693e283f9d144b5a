"""The plan of `advise`: it can be taken whole or from the top, and keeps every limit."""

import re
from collections import Counter

import pytest

from decklore import DeckloreError
from tests.corpus.decks import MORWEN, as_file, changed

COMBO = ["Crimson Covenant", "Leech King's Chalice"]


def after(cards, swaps):
    added, cut = (Counter(swap[side] for swap in swaps) for side in ("add", "cut"))
    return dict(Counter(cards) + added - cut)


def touched(advice, side):
    return {swap[side] for swap in advice["swaps"]}


@pytest.fixture(scope="module")
def weak(deck, world):
    """With spells of other themes in the place of four of its own."""
    own = [name for name in world.archetypes["sacrifice"] if name in deck][:4]
    themes = (
        world.archetypes[theme] for theme in ("discard", "artifacts", "reanimator", "discard")
    )
    strays = [[name for name in names if name not in deck][n] for n, names in enumerate(themes)]
    return {name: n for name, n in deck.items() if name not in own} | dict.fromkeys(strays, 1)


@pytest.mark.parametrize("limits", [{}, {"budget": 4, "bracket": 2}, {"swaps": 2, "bracket": 3}])
def test_every_first_part_of_a_plan_keeps_the_limits(corpus, weak, facts, limits):
    advice = corpus.advise(MORWEN, weak, **limits)
    swaps = advice["swaps"]
    assert 2 <= len(swaps) <= limits.get("swaps", 10)
    assert advice["cards"] == after(weak, swaps)
    cost = sum(facts[s["add"]]["price_usd"] for s in swaps if not facts[s["add"]]["is_basic"])
    assert advice["price"] == pytest.approx(cost)
    assert cost <= limits.get("budget", cost)
    for count in range(1, len(swaps) + 1):
        verdict = corpus.check(MORWEN, after(weak, swaps[:count]))
        assert verdict["problems"] == []
        assert verdict["lowest_bracket"] <= limits.get("bracket", 5)


def test_a_plan_brings_back_the_commanders_theme(corpus, weak, deck, world):
    advice = corpus.advise(MORWEN, weak)
    assert len(touched(advice, "add") & set(world.archetypes["sacrifice"])) >= 3
    assert len(touched(advice, "cut") - deck.keys()) >= 3


def test_a_combo_stays_unless_the_bracket_bars_it(corpus, deck):
    cards = changed(deck, COMBO)
    assert not touched(corpus.advise(MORWEN, cards, swaps=40), "cut") & {*COMBO}
    advice = corpus.advise(MORWEN, cards, bracket=2)
    assert advice["swaps"][0]["cut"] in COMBO
    assert "combo for bracket 3" in advice["swaps"][0]["reason"]
    assert len(touched(advice, "cut") & {*COMBO}) == 1


def test_no_card_comes_while_its_partner_goes(corpus, deck):
    cards = changed(deck, COMBO[:1])
    advice = corpus.advise(MORWEN, cards, swaps=40, limit=60)
    offered = touched(advice, "add") | {add["card"] for add in advice["adds"]}
    assert COMBO[1] in offered
    assert COMBO[0] not in touched(advice, "cut") | {cut["card"] for cut in advice["cuts"]}
    for limits in ({"bracket": 2}, {"exclude": COMBO[0]}):
        advice = corpus.advise(MORWEN, cards, **limits)
        assert COMBO[1] not in touched(advice, "add") | {c["add"] for c in advice["near_combos"]}


def test_too_many_lands_make_way_for_spells(corpus, deck, facts):
    spells = [name for name in deck if name != MORWEN and not facts[name]["is_land"]][-8:]
    cards = {n: c for n, c in deck.items() if n not in spells} | {"Swamp": deck["Swamp"] + 8}
    advice = corpus.advise(MORWEN, cards)
    lands = sum(copies for name, copies in advice["cards"].items() if facts[name]["is_land"])
    assert advice["counts"][0]["count"] > advice["counts"][0]["high"] == lands
    assert not any(facts[add["card"]]["is_land"] for add in advice["adds"])


def test_kept_and_excluded_cards(corpus, weak):
    first = corpus.advise(MORWEN, weak)["swaps"][0]
    advice = corpus.advise(
        MORWEN, weak, keep=[first["cut"], "Millstone Ring"], exclude=[first["add"], "Sunstone Ring"]
    )
    assert {first["cut"], "Millstone Ring"} <= advice["cards"].keys()
    assert not {first["add"], "Sunstone Ring"} & advice["cards"].keys()


def test_a_kept_card_comes_first_even_without_its_partner(corpus, deck):
    advice = corpus.advise(MORWEN, changed(deck, COMBO[:1]), exclude=COMBO[0], keep=COMBO[1])
    assert COMBO[1] in [swap["add"] for swap in advice["swaps"][:2]]


def test_a_kept_card_that_no_swap_brings_in_is_named(corpus, deck):
    for answer in (
        corpus.advise(MORWEN, keep="Vault of Sparks"),
        corpus.mana(MORWEN, deck, keep="Vault of Sparks"),
    ):
        assert any("No swap here brings in Vault of Sparks" in note for note in answer["notes"])


@pytest.mark.parametrize("leaders", ["1 Corvin, Night Courier\n1 Ilsabet, Tyde", "1 Morwen, Quen"])
def test_a_misspelt_commander_is_refused(ask, tmp_path, leaders):
    (tmp_path / "deck.txt").write_text(f"Commander\n{leaders}\n\nDeck\n1 Idle Musing\n")
    result = ask("advise", tmp_path / "deck.txt")
    assert (result.status, result.out) == (2, "")
    assert "is no card" in result.err


def test_owned_cards_are_free(corpus, weak):
    wanted = sorted(touched(corpus.advise(MORWEN, weak), "add") - {"Swamp"})[:2]
    advice = corpus.advise(MORWEN, weak, owned=wanted, budget=0)
    assert (touched(advice, "add") - {"Swamp"}, advice["price"]) == ({*wanted}, 0)


def test_limits_that_cannot_be_met_are_named(corpus, deck):
    advice = corpus.advise(MORWEN, changed(deck, COMBO), bracket=2, keep=COMBO)
    assert any("Bracket 2 cannot be met; the nearest is 3" in note for note in advice["notes"])
    with pytest.raises(DeckloreError, match=r"at least \$60\.00"):
        corpus.advise(MORWEN, deck, keep="Vault of Sparks", budget=10)


def test_the_rules_are_the_decks_own(corpus, deck):
    assert corpus.advise(MORWEN, deck)["format"] == "commander"
    assert corpus.advise(MORWEN, deck, format="duel")["format"] == "duel"


def test_the_file_that_was_read_is_replaced_only_when_asked(ask, weak, tmp_path):
    path = as_file(tmp_path / "deck.txt", MORWEN, weak)
    before = path.read_text()
    refused = ask("advise", path, "--output", path)
    assert (refused.status, path.read_text()) == (2, before)
    assert "--overwrite" in refused.err
    advice = ask("advise", path, "--output", path, "--overwrite", "--json").json
    assert ask("check", path, "--json").json["cards"] == advice["cards"] != weak


def test_a_reason_says_why_it_counts_fewer_decks_than_the_answer(corpus, listed):
    stored = next(one for one in listed if one.format == "duel")
    cards = {name: n for name, n in stored.cards.items() if name not in stored.commander}
    advice = corpus.advise(stored.commander, cards, format="duel")
    reasons = " ".join(add["reason"] for add in advice["adds"])
    counts = re.findall(r"this commander's (\d+) (other )?decks", reasons)
    assert counts
    assert all(int(n) < advice["basis"]["commander_decks"] and other for n, other in counts)
