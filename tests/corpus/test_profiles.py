"""`card` and `commander`, against what was planted in the world."""

import subprocess
import sys
from collections import Counter
from statistics import mean

import pytest

from decklore import InputError

MORWEN = "Morwen, Queen of Feasts"


def test_a_card(ask, corpus, casual):
    answer = ask("card", "swift demise", "--json").json
    black = [deck for deck in casual if "B" in deck.identity]
    assert answer == corpus.card("Swift Demise")
    assert (answer["format"], answer["roles"]) == ("commander", ["removal"])
    assert answer["decks"] == sum("Swift Demise" in deck.cards for deck in black)
    assert answer["share"] == answer["decks"] / len(black)
    assert answer["substitutes"][0]["card"] == "Quiet Demise"
    assert answer["quality"] > answer["substitutes"][0]["quality"]
    for quarter in answer["history"]:
        assert 0 <= quarter["decks"] <= quarter["eligible_decks"]
    assert sum(quarter["decks"] for quarter in answer["history"]) == answer["decks"]


def test_a_card_as_text(ask, world):
    text = ask("card", world.banned).out
    assert "eligible commander decks" in text
    assert "Banned today." in text
    assert "Rising: " in ask("card", world.rising).out


def test_an_unplayed_card_still_has_eligible_decks(corpus, listed):
    [(name,)] = corpus.sql(
        "select min(name) from cards where identity = 'R' and year(released) < 2022 "
        "and name not in (select card from card_shares where format = 'duel')"
    ).rows()
    answer = corpus.card(name, format="duel")
    eligible = sum(deck.format == "duel" and "R" in deck.identity for deck in listed)
    assert (answer["decks"], answer["eligible_decks"]) == (0, eligible)


def test_the_planted_trends_lead(corpus, world):
    trends = corpus.sql("from card_trends where format = 'commander' order by sure_change")
    assert (trends["card"][0], trends["card"][-1]) == (world.falling, world.rising)
    assert (trends["direction"] == "steady").mean() > 0.9


def test_a_commander(ask, world, casual):
    answer = ask("commander", MORWEN.lower(), "--json").json
    decks = [deck.cards for deck in casual if deck.commander == MORWEN]
    assert (answer["decks"], answer["identity"]) == (len(decks), "B")
    assert answer["cards"][0]["card"] == "Sunstone Ring"
    assert answer["cards"][0]["inclusion"] == mean("Sunstone Ring" in cards for cards in decks)
    assert {pick["card"] for pick in answer["synergy_cards"][:10]} <= {
        *world.archetypes["sacrifice"]
    }
    lands = mean(sum(n for name, n in d.items() if world.cards[name].is_land) for d in decks)
    assert answer["norms"][0]["mean"] == pytest.approx(lands, abs=0.05)


def test_a_commander_without_decks_rests_on_edhrecs_counts(ask, corpus, world):
    [name] = world.deckless_leaders[0].names
    answer = ask("commander", name, "--json").json
    assert (answer["decks"], answer["edhrec_decks"], answer["rests_on"]) == (0, 200, "edhrec")
    assert answer["cards"][0]["card"] == "Sunstone Ring"
    table = "select card, inclusion, synergy from edhrec_cards where commander = ?"
    shown = {(pick["card"], pick["inclusion"], pick["synergy"]) for pick in answer["cards"]}
    assert shown <= {*corpus.sql(table, [name]).rows()}
    best = {pick["card"] for pick in answer["synergy_cards"][:10]}
    assert len(best.intersection(world.archetypes["reanimator"])) >= 6
    assert "https://edhrec.com" in ask("commander", name).out


@pytest.mark.parametrize("name", [MORWEN, "Ysolde, Keeper of Graves"])
def test_an_average_deck_reads_back_pasted_or_written(ask, tmp_path, name):
    written, pasted = tmp_path / "written.txt", tmp_path / "pasted.txt"
    pasted.write_text(ask("commander", name, "--output", written).out.split("Average deck")[1])
    slots = ask("commander", name, "--json").json["average_deck"]
    for path in (written, pasted):
        checked = ask("check", path, "--json")
        assert (checked.status, checked.json["commanders"]) == (0, [name])
        assert checked.json["cards"] == {slot["card"]: slot["quantity"] for slot in slots}


def test_substitutes_within_colours_and_a_price(corpus, facts):
    every = corpus.card("Swift Demise", limit=99)["substitutes"]
    found = corpus.card("Swift Demise", limit=99, identity="B", budget=2)["substitutes"]
    assert found == [s for s in every if s["identity"] in "BC" and (s["price"] or 9) <= 2]
    assert 0 < len(found) < len(every)
    assert all(one["price"] == facts[one["card"]]["price_usd"] for one in found)


def test_partners_in_any_spelling(ask, corpus, world):
    first, second = world.partners
    answer = ask("commander", first, second, "--json").json
    assert answer == corpus.commander(f"{second} + {first}") == corpus.commander(second, first)
    alone = ask("commander", first)
    assert alone.status == 0
    assert f"the average deck is that of {answer['commander']}" in " ".join(alone.out.split())


def test_what_cannot_lead_is_bad_input(ask, corpus):
    assert "cannot be a commander" in ask("commander", "Sunstone Ring").err
    assert ask("commander", "Sunstone Ring", "--since", "2024").status == 2
    with pytest.raises(InputError):
        corpus.commander()


def test_every_average_deck_is_legal(corpus, world):
    slots = corpus.sql("from average_decks join cards on card = name")
    for (_, commander), deck in slots.group_by("format", "commander"):
        identity = "".join(world.cards[name].identity for name in commander.split(" + "))
        assert deck["quantity"].sum() == 100
        assert set("".join(deck["identity"])) <= {*identity, "C"}
        assert world.banned not in deck["card"]
        assert deck.filter(is_basic=False)["quantity"].max() == 1
        assert 34 <= deck.filter("is_land")["quantity"].sum() <= 40


def test_the_average_deck_has_the_usual_cards(corpus, casual):
    decks = [deck.cards for deck in casual if deck.commander == MORWEN]
    counts = Counter(card for cards in decks for card in cards)
    usual = {card for card, count in counts.items() if count > 0.6 * len(decks)}
    assert usual <= {slot["card"] for slot in corpus.commander(MORWEN)["average_deck"]}


def test_results_come_from_whole_fields(ask, listed):
    results = ask("commander", MORWEN, "--format", "duel", "--json").json["results"]
    entries = [deck for deck in listed if (deck.format, deck.commander) == ("duel", MORWEN)]
    assert (results["entries"], results["wins"]) == (len(entries), sum(d.wins for d in entries))
    top_quarters = sum(deck.standing <= 6 for deck in entries)
    assert results["top_quarter_rate"] == pytest.approx(top_quarters / len(entries))
    assert (results["format_win_rate"], results["format_top_quarter_rate"]) == (0.5, 0.25)
    text = ask("commander", MORWEN, "--format", "duel").out
    assert f"95% interval {results['win_rate_low']:.1%} to" in text
    assert "Average deck" in text


def test_partners_and_substitutes_from_python(corpus):
    partners = corpus.synergies("tireless ghoul", limit=3)
    assert (partners.height, partners["card"][0]) == (3, "Altar of Echoes")
    assert partners["score"].is_sorted(descending=True)
    assert corpus.similar("Tend the Fields")["card"][0] == "Walk the Hedgerows"


def test_commands_load_no_heavy_library(built):
    """Each would take a good part of the time that a command has."""
    script = f"""
import sys
from decklore.cli.main import run
for command in (["card"], ["commander"], ["card", "--since", "2024"]):
    assert run([*command, {MORWEN!r}, "--data", {str(built)!r}]) == 0
sys.exit(" ".join({{"networkx", "polars", "pyarrow", "scipy"}} & set(sys.modules)) or 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
