"""`brew` and `mana`, on the invented world."""

import re

import pytest

from decklore import DeckloreError
from decklore.site.serve.card_caches import clear_card_caches
from tests.corpus.decks import MORWEN, as_file

NERISSA = "Nerissa, Voice of the Deep"
PAIR = ("Corvin, Night Courier", "Ilsabet, Tide Reader")


@pytest.mark.parametrize("commanders", [[MORWEN], PAIR, ["Ysolde, Keeper of Graves"]])
@pytest.mark.parametrize("limits", [{}, {"budget": 60, "bracket": 1}])
def test_a_brew_is_a_sound_deck_within_its_limits(corpus, commanders, limits):
    brew = corpus.brew(*commanders, **limits)
    verdict = corpus.check(commanders, brew["cards"])
    assert (verdict["problems"], sum(brew["cards"].values())) == ([], 100)
    assert brew["lowest_bracket"] == verdict["lowest_bracket"] <= limits.get("bracket", 5)
    assert brew["price"] == verdict["price"] <= limits.get("budget", 1e9)
    assert 35 <= brew["counts"]["land"] <= 40
    assert min(brew["counts"][role] for role in ("ramp", "draw", "removal")) >= 3
    assert brew["castable"] > 0.88


def test_a_brew_follows_its_commanders_theme(corpus, world):
    cards = corpus.brew(MORWEN)["cards"]
    counts = {theme: len(cards.keys() & {*names}) for theme, names in world.archetypes.items()}
    assert counts.pop("sacrifice") > 2 * max(counts.values())
    assert "Sunstone Ring" in cards


def test_the_least_budget_that_is_named_suffices(corpus):
    with pytest.raises(DeckloreError, match="not enough") as refusal:
        corpus.brew(MORWEN, budget=5)
    least = float(re.search(r"at least \$([0-9.]+[0-9])", str(refusal.value))[1])
    assert corpus.brew(MORWEN, budget=least)["price"] <= least
    with pytest.raises(DeckloreError):
        corpus.brew(MORWEN, budget=least - 1.01)


def test_a_part_is_kept_and_costs_nothing(ask, tmp_path, world):
    part = {"Vault of Sparks": 1, "Millstone Ring": 1, world.banned: 1}
    path = as_file(tmp_path / "part.txt", MORWEN, part)
    brew = ask("brew", "--from", path, "--budget", 50, "--currency", "eur", "--json").json
    assert part.keys() - brew["cards"].keys() == {world.banned}
    assert (sum(brew["cards"].values()), brew["currency"]) == (100, "eur")
    assert brew["price"] <= 50
    assert world.banned in brew["notes"][0]


def test_all_of_standard_output_is_the_deck(ask, corpus, tmp_path):
    pasted, written = tmp_path / "pasted.txt", tmp_path / "written.dek"
    pasted.write_text(ask("brew", *PAIR, "--output", written).out)
    for path in (pasted, written):
        read = ask("check", path, "--json").json
        assert (sorted(read["commanders"]), read["cards"]) == ([*PAIR], corpus.brew(*PAIR)["cards"])


@pytest.fixture(scope="module")
def one_island(casual, facts):
    cards = next(deck.cards for deck in casual if deck.commander == NERISSA)
    spells = {name: n for name, n in cards.items() if "Land" not in facts[name]["type_line"]}
    return spells | {"Island": 1, "Swamp": 99 - sum(spells.values())}


def test_mana_mends_a_short_colour(corpus, one_island, facts):
    mana = corpus.mana(NERISSA, one_island, budget=0)
    assert mana["sources"] == {"U": 1, "B": one_island["Swamp"]}
    assert mana["notes"][0].startswith("Blue is short")
    chances = [spell["castable"] for spell in mana["spells"]]
    assert chances == sorted(chances)
    assert {(swap["cut"], swap["add"]) for swap in mana["swaps"]} == {("Swamp", "Island")}
    assert corpus.advise(NERISSA, one_island)["swaps"][0]["cut"] == "Swamp"


def test_mana_stops_where_no_swap_helps(corpus, one_island):
    def mean(cards):
        return corpus.mana(NERISSA, cards, budget=0)["castable"]

    mana = corpus.mana(NERISSA, one_island, budget=0)
    cards, best = mana["cards"], mana["after"]["castable"]
    assert best == pytest.approx(mean(cards))
    for more in (-1, 1):
        moved = {"Island": cards["Island"] + more, "Swamp": cards["Swamp"] - more}
        assert mean(cards | moved) < best + 0.001
    assert corpus.mana(NERISSA, cards, budget=0)["swaps"] == []


def test_with_money_mana_adds_lands_of_both_colours(ask, one_island, tmp_path, facts):
    path = as_file(tmp_path / "deck.txt", NERISSA, one_island)
    free, bought = (ask("mana", path, *budget, "--json").json for budget in (["--budget", 0], []))
    assert bought["after"]["castable"] > free["after"]["castable"]
    assert all(facts[swap["add"]]["is_land"] for swap in bought["swaps"])
    assert "After the swaps" in ask("mana", path).out


def test_a_larger_budget_never_gives_worse_mana(corpus, one_island):
    answers = [corpus.mana(NERISSA, one_island, budget=budget) for budget in (0, 1, 4, 20, None)]
    for measure in (lambda one: one["castable"], lambda one: one["commander_castable"][NERISSA]):
        chances = [measure(answer["after"]) for answer in answers]
        assert chances == sorted(chances)
        assert chances[0] < chances[-1]
    assert all(one["price"] <= most for one, most in zip(answers, (0, 1, 4, 20), strict=False))


def test_an_answer_does_not_depend_on_the_limits_asked_for_before(corpus, one_island):
    bought = corpus.mana(NERISSA, one_island)["swaps"][0]["add"]
    asked = [{}, {"budget": 4}, {"exclude": bought}, {"currency": "eur", "budget": 4}]
    in_a_row = [corpus.mana(NERISSA, one_island, **limits) for limits in asked]
    for limits, answer in zip(asked[1:], in_a_row[1:], strict=True):
        clear_card_caches()
        assert corpus.mana(NERISSA, one_island, **limits) == answer


def test_mana_finds_a_colour_that_only_the_commander_needs(corpus, one_island, facts):
    black = {name: n for name, n in one_island.items() if "U" not in facts[name]["identity"]}
    black["Swamp"] += 99 - sum(black.values())
    mana = corpus.mana(NERISSA, black, budget=0)
    assert mana["commander_castable"] == {NERISSA: 0}
    assert mana["after"]["commander_castable"][NERISSA] >= 0.8
    assert not any("hard to cast" in note for note in mana["notes"])

    notes = corpus.mana(NERISSA, black, budget=0, exclude="Island")["notes"]
    assert any(note.startswith(f"{NERISSA} is hard to cast") for note in notes)


def test_mana_says_that_an_excluded_spell_stays(corpus, one_island):
    spell = next(name for name in one_island if name not in ("Island", "Swamp"))
    notes = corpus.mana(NERISSA, one_island, budget=0, exclude=spell)["notes"]
    assert any(f"still has {spell}, which you excluded" in note for note in notes)
