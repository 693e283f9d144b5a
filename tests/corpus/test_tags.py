"""Scryfall's tags in questions: substitutes, `advise --tag` and `tag:` in `odds --deck`."""

import shutil
from pathlib import Path

import pytest

from decklore import InputError
from tests.corpus.decks import MORWEN

EXAMPLE = Path(__file__).parents[2] / "data" / "examples" / "demo-deck.txt"


def tagged(corpus, tag):
    return set(corpus.sql("select card from card_tags where tag = ?", [tag])["card"])


def test_substitutes_do_the_card_s_job_in_the_model_s_order(corpus):
    answer = corpus.card("Swift Demise", limit=999)
    scores = {one["card"]: one["score"] for one in answer["substitutes"]}
    assert answer["job"] == "removes a creature at once"
    assert scores.keys() <= tagged(corpus, "removal")
    assert list(scores) == corpus.similar("Swift Demise", limit=999)["card"].to_list()
    table = corpus.sql(
        "select other, score from similar_cards "
        "where format = 'commander' and card = 'Swift Demise' order by rank"
    )
    shared = {other: score for other, score in table.rows() if other in scores}
    assert len(scores) > table.height >= len(shared) > 1
    assert list(scores)[: len(shared)] == list(shared)
    assert [scores[other] for other in shared] == pytest.approx(list(shared.values()), abs=2e-4)


def test_colours_apply_before_the_list_is_cut_short(corpus):
    every = corpus.card("Swift Demise", limit=999)["substitutes"]
    last = every[-1]
    fitting = [one for one in every if set(one["identity"]) <= {*last["identity"], "C"}]
    assert (
        corpus.card("Swift Demise", identity=last["identity"], limit=2)["substitutes"]
        == (fitting[:2])
    )
    assert fitting[:2] != every[:2]


def test_advice_adds_only_cards_with_the_tag(ask, corpus):
    def incoming(advice):
        offers = advice["swaps"] + advice["one_card_short"] + advice["near_combos"]
        return {row["card"] for row in advice["adds"]} | {row["add"] for row in offers}

    removal = tagged(corpus, "removal")
    answer = ask("advise", EXAMPLE, "--tag", "Removal", "--json").json
    assert answer == corpus.advise(EXAMPLE, tag="removal", goldfish=True)
    assert set() < incoming(answer) <= removal
    assert not incoming(corpus.advise(EXAMPLE)) <= removal
    with pytest.raises(InputError, match="Did you mean removal"):
        corpus.advise(MORWEN, tag="remval")


def test_counts_show_the_other_roles(corpus, facts):
    counts = {row["role"]: row["count"] for row in corpus.advise(EXAMPLE)["counts"]}
    library = corpus.check(EXAMPLE)["cards"].keys() - {MORWEN}
    others = ("tutor", "counterspell", "protection", "recursion")
    assert tuple(counts)[-4:] == others
    for role in others:
        assert counts[role] == sum(role in facts[name]["other_roles"] for name in library)
    assert any(counts[role] for role in others)


def test_a_tag_is_a_group_in_odds(cli, built, corpus, tmp_path):
    names = corpus.check(EXAMPLE)["cards"].keys() & tagged(corpus, "removal")
    by_name = "-g", f"own={';'.join(names)}", "own by 3"
    expected = cli("odds", "--deck", EXAMPLE, *by_name, "--json", "--data", built).json
    for data in (built, shutil.copy(built / "decklore.duckdb", tmp_path)):
        found = cli("odds", "--deck", EXAMPLE, "tag:removal by 3", "--json", "--data", data).json
        assert 0 < found["probability"] == expected["probability"]
    unknown = cli("odds", "--deck", EXAMPLE, "tag:remval by 3", "--data", built)
    assert (unknown.status, "Did you mean removal" in unknown.err) == (2, True)


def test_a_basic_land_replaces_a_required_cut_if_no_tagged_card_can_be_had(corpus):
    [swap] = corpus.advise(EXAMPLE, tag="counterspell", budget=0, exclude="Sunstone Ring")["swaps"]
    assert (swap["cut"], swap["add"]) == ("Sunstone Ring", "Swamp")
