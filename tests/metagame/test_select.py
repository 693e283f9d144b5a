"""`corpus.select`, against the build's tables and plain SQL."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import decklore
from decklore import InputError


@pytest.fixture(scope="module")
def corpus(built):
    with decklore.open(built) as opened:
        yield opened


@pytest.mark.parametrize(
    ("method", "table", "afresh"),
    [
        ("popularity", "popularity", {"where": "identity = 'B'"}),
        ("influence", "influence", {"where": "identity = 'B'"}),
        ("strongest_pairs", "strong_pairs", {"identity": "B", "neighbours": 5}),
    ],
)
def test_a_partition_measures_as_in_the_build(corpus, method, table, afresh):
    stored = corpus.sql(f"from {table} where format = 'commander' and identity = 'B'")
    assert stored.height
    for filters in ({"identity": "black"}, afresh):
        found = getattr(corpus.select(**filters), method)()
        assert_frame_equal(found, stored, check_row_order=False)


def test_the_floor_and_the_neighbours_can_be_chosen(corpus, cli, built, tmp_path):
    usual, narrow = corpus.select(identity="B"), corpus.select(identity="B", min_share=0.2)
    assert 0 < narrow.influence().height < usual.influence().height
    assert min(share for _, share in narrow.graph().nodes(data="share")) >= 0.2
    assert max(degree for _, degree in corpus.graph("B", neighbours=2).degree) == 2
    refused = cli("graph", "--min-share", "5", "--output", tmp_path, "--data", built)
    assert (refused.status, "0.02" in refused.err) == (2, True)


def test_counts_are_evidence_only_where_colours_are_the_one_condition(corpus):
    counted = corpus.sql("select sum(decks) from edhrec_commanders where identity = 'B'").item()
    assert corpus.select(identity="B").edhrec_decks == counted > 0
    for others in ({"since": "2020"}, {"source": "demo"}, {"format": "duel"}):
        selection = corpus.select(identity="B", **others)
        assert selection.edhrec_decks == 0
        assert set(selection.strongest_pairs()["rests_on"]) <= {"decks"}


def test_every_filter_narrows_the_decks(corpus, world):
    leader, (wanted, _) = world.leaders[0].names[0], world.combos("B")[0]
    selection = corpus.select(
        commanders=leader.lower(),
        cards=[wanted],
        without=world.rising,
        source="DEMO",
        since="2023",
        until="2025-06",
        where="deck_id % 2 = 0 -- a comment",
    )
    expected = corpus.sql(
        """
        from decks
        where format = 'commander' and commander = ? and deck_id % 2 = 0
            and updated between '2023-01-01' and '2025-06-30'
            and deck_id in (select deck_id from decks_with([?], without := [?]))
        order by deck_id
        """,
        [leader, wanted, world.rising],
    )
    assert expected.height
    assert_frame_equal(selection.decks(), expected)


def test_the_matrix_is_labelled_and_its_products_do_not_overflow(corpus, monkeypatch):
    monkeypatch.setattr("decklore.corpus.questions.selection._DECKS_AT_ONCE", 200)
    selection = corpus.select()
    plays, deck_ids, cards = selection.matrix()
    held = corpus.sql("select card from deck_cards where deck_id = ?", [deck_ids[207]])["card"]
    assert {cards[column] for column in plays[[207]].indices} == set(held)
    counts = dict(selection.popularity().select("card", "decks").rows())
    assert max(counts.values()) > 255
    assert np.array_equal((plays.T @ plays).diagonal(), [counts[card] for card in cards])


def test_mixed_colours_show_the_planted_pairs_first(corpus, world):
    selection = corpus.select()
    best = selection.strongest_pairs(lands=False, limit=1)
    assert best.select("card_a", "card_b").row(0) in world.combos()
    assert best["identity"].to_list() == [None]


def test_no_decks_give_empty_answers(corpus):
    selection = corpus.select(where="false")
    for frame in (selection.popularity(), selection.influence(), selection.strongest_pairs()):
        assert frame.is_empty()
        assert frame.schema["format"] == pl.String
    assert (len(selection.graph()), selection.matrix().plays.shape) == (0, (0, 0))


def test_a_condition_may_read_the_other_tables(corpus, world):
    where = f"""
        deck_id in (with placed as (from tournament_results) select deck_id from placed)
        and decks.deck_id in (select deck_id from decks_with(['{world.banned}']))
    """
    assert (
        corpus.select(format="duel", where=where).decks()["has_banned_card"].all(ignore_nulls=False)
    )
    assert len(corpus.select(format="duel", where=where))


def test_a_condition_cannot_widen_the_other_filters(corpus):
    assert set(corpus.select(identity="B", where="false or true").decks()["identity"]) == {"B"}


@pytest.mark.parametrize(
    "where",
    [
        "true; copy decks to '{folder}/out.csv'",
        "true); copy decks to '{folder}/out.csv'; select (true",
        "true) or (true",
        "true union all from decks",
        "true order by 1 limit 1",
        "exists (from read_csv('{folder}/in.csv'))",
        "exists (from '{folder}/in.csv')",
        "exists (from query('select 1'))",
        "no_such_column = 1",
        "commander",
        "count(*) > 1",
    ],
)
def test_anything_but_a_condition_is_refused(corpus, tmp_path, where):
    (tmp_path / "in.csv").write_text("a\n1\n")
    with pytest.raises(InputError, match="one condition"):
        corpus.select(where=where.format(folder=tmp_path))
    assert not (tmp_path / "out.csv").exists()


def test_an_unknown_source_lists_the_known(corpus):
    with pytest.raises(InputError, match="Choose from demo"):
        corpus.select(source="dem")


def test_graph_takes_the_same_filters(cli, corpus, built, world, tmp_path):
    leader = world.leaders[0].names[0]
    arguments = ("--commander", leader, "--source", "demo", "--where", "weight > 0")
    answer = cli("graph", *arguments, "--output", tmp_path, "--json", "--data", built).json
    selection = corpus.select(commanders=leader)
    assert answer["title"] == f"Commander, led by {leader}, from demo, where weight > 0"
    assert (answer["decks"], answer["identity"], answer["caution"]) == (len(selection), None, None)
    assert answer["pairs"][0]["strength"] == selection.strongest_pairs(lands=False)["strength"][0]
