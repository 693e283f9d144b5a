"""Comparisons and periods' average decks, against plain SQL, small cases and simulation."""

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

import decklore
from benchmarks.compare import NO_THEMES, outcomes
from decklore import InputError
from decklore.measures.matrix import DeckMatrix
from decklore.measures.metagame.compare import Side, compare


@pytest.fixture(scope="module")
def corpus(built):
    with decklore.open(built) as opened:
        yield opened


@pytest.fixture(scope="module")
def split(corpus):
    middle = "select quantile_disc(played, 0.5) from metagame where format = 'duel'"
    return corpus.sql(middle).item()


def side(*groups, entries_of_each=1):
    """Each group is a commander, its number of lists, and how many of them play card 0."""
    rows = [(name, number < held) for name, lists, held in groups for number in range(lists)]
    lists = pl.DataFrame({"deck_id": range(len(rows)), "commander": [name for name, _ in rows]})
    plays = csr_array(np.array([[holds] for _, holds in rows], np.uint8))
    entries = pl.concat([lists] * entries_of_each).with_columns(played=0, source=0, source_id=0)
    return Side(entries, DeckMatrix(lists, plays, plays * 0), NO_THEMES)


def card_change(before, after):
    return compare(before, after).cards.row(0, named=True)


def test_a_change_of_commanders_alone_is_all_mix():
    card = card_change(side(("A", 300, 270), ("B", 100, 10)), side(("A", 100, 90), ("B", 300, 30)))
    assert (card["change"], card["commander_mix"]) == pytest.approx((-0.4, -0.4))
    assert card["high"] < 0
    assert card["within_low"] < card["within_commanders"] == 0 < card["within_high"]


def test_with_the_same_commanders_a_change_is_all_within_them():
    card = card_change(side(("A", 300, 30), ("B", 100, 0)), side(("A", 600, 300), ("B", 200, 0)))
    assert (card["change"], card["within_commanders"]) == pytest.approx((0.3, 0.3))
    assert 0 < card["within_low"] < 0.3 < card["within_high"]


def test_a_new_commanders_own_card_has_no_change_within():
    card = card_change(side(("A", 100, 0)), side(("A", 100, 0), ("New", 100, 100)))
    assert (card["change"], card["within_commanders"], card["within_low"]) == (0.5, 0, None)


def test_one_list_entered_again_adds_no_certainty():
    once, often = (
        card_change(*(side(("A", 50, held), entries_of_each=times) for held in (10, 20)))
        for times in (1, 5)
    )
    for end in ("low", "high", "within_low", "within_high"):
        assert often[end] == pytest.approx(once[end])


def test_simulated_comparisons_hold_the_truth_and_find_a_planted_card():
    found = outcomes(trials=15, players=(1500, 1500))
    assert min(found.values()) > 0.85, found


@pytest.mark.parametrize(
    ("kind", "rows"),
    [
        ("commanders", "select deck_id, commander as name from decks"),
        ("themes", "select deck_id, theme as name from deck_themes"),
        (
            "cards",
            "select deck_id, name from deck_cards join cards on name = card "
            "where not is_commander and not is_basic",
        ),
    ],
)
def test_shares_are_those_of_the_entries(corpus, split, kind, rows):
    expected = corpus.sql(
        f"""
        with entries as (
            select deck_id, played >= ? as is_after from metagame where format = 'duel'
        )
        select
            name,
            count(*) filter (not is_after) / (select count(*) from entries where not is_after),
            count(*) filter (is_after) / (select count(*) from entries where is_after)
        from entries join ({rows}) using (deck_id)
        group by name
        """,
        [split],
    )
    found = {row["name"]: row for row in corpus.compare(split, format="duel")[kind]}
    assert found.keys() == set(expected["name"]) != set()
    for name, before, after in expected.rows():
        row = found[name]
        assert (row["before"], row["after"]) == pytest.approx((before, after))
        assert row["low"] <= row["change"] == pytest.approx(after - before)
        assert row["change"] <= row["high"]


def test_the_command_the_method_and_two_selections_agree(cli, built, corpus):
    answer = cli("compare", "--split", "2024", "--identity", "B", "--json", "--data", built).json
    assert answer == corpus.compare("2024", identity="B")
    before, after = (
        corpus.select(identity="B", until="2023"),
        corpus.select(identity="B", since="2024"),
    )
    assert before.compare(after).to_dicts() == answer["cards"]
    assert before.compare(after, of="commanders").to_dicts() == answer["commanders"]
    assert answer["before"]["until"] < "2024-01-01" <= answer["after"]["since"]
    assert len(corpus.compare("2024", identity="B", limit=2)["cards"]) == 2


def test_the_planted_trends_are_sure(cli, built, corpus, world):
    since = corpus.sql("select since from card_trends where format = 'commander'")["since"][0]
    shown = cli("compare", "--split", since, "--data", built).out
    rising, falling = shown.split("Rising cards")[1].split("Falling cards")
    for table, card in ((rising, world.rising), (falling, world.falling)):
        [line] = [line for line in table.splitlines() if line.startswith(card)]
        assert line.split()[-1] == "yes"


def test_an_empty_side_and_a_bad_date_say_so(cli, built, corpus):
    empty = cli("compare", "--split", "2001", "--json", "--data", built)
    assert (empty.status, empty.json["cards"], empty.json["commanders"]) == (1, [], [])
    assert "no dated entry before it" in empty.err
    for arguments in (["soon"], ["2024", "--since", "2024"], ["2024", "--where", "nothing = 1"]):
        assert cli("compare", "--split", *arguments, "--data", built).status == 2
    with pytest.raises(InputError, match="commanders, cards, themes"):
        corpus.select(identity="B").compare(corpus.select(identity="U"), of="lands")


@pytest.fixture(scope="module")
def leader(corpus):
    return corpus.commanders(format="duel", all_dates=True)["commander"][0]


def test_all_of_a_commanders_lists_give_the_builds_average_deck(corpus, leader):
    stored = (
        "select card, quantity, type from average_decks where format = 'duel' and commander = ?"
    )
    found = corpus.select(format="duel", commanders=leader).average_deck()
    assert sorted(found.rows()) == sorted(corpus.sql(stored, [leader]).rows())


def test_a_past_periods_average_deck_keeps_what_was_banned_since(
    cli, built, corpus, world, tmp_path
):
    holders = corpus.select(format="duel", cards=world.banned).decks()
    leader, path = holders["commander"].mode().min(), tmp_path / "deck.txt"
    asked = ("commander", leader, "--format", "duel", "--with", world.banned, "--output", path)

    past = cli(*asked, "--until", holders["updated"].max(), "--data", built)
    assert world.banned in path.read_text()
    assert f"Not allowed today: {world.banned}" in past.err

    assert cli(*asked, "--since", "2000", "--data", built).status == 0
    assert cli("check", path, "--format", "duel", "--data", built).status == 0
    assert cli(*asked, "--since", "2099", "--data", built).status == 1
