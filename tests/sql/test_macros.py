from collections import Counter
from itertools import groupby

import duckdb
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

# From everywhere to nowhere: a colourless staple, basics, a combo, and a card with an apostrophe.
NAMES = ["Sunstone Ring", "Swamp", "Island", "Forest", "Crimson Covenant", "Leech King's Chalice"]
names = st.lists(st.sampled_from(NAMES), max_size=3)


@pytest.fixture(scope="module")
def decks(database):
    rows = database.sql("""
        select deck_id, format, identity, list(card)
        from decks join deck_cards using (deck_id)
        group by all
    """).fetchall()
    return {(deck_id, format, identity): set(cards) for deck_id, format, identity, cards in rows}


def ask(database, macro, wanted, unwanted, columns="*"):
    query = f"select {columns} from {macro}($1, without := $2)"
    return database.execute(query, [wanted, unwanted]).fetchall()


@settings(max_examples=2)
@given(wanted=names, unwanted=names)
@example([], [])
@example([], ["Swamp"])
@example(["Swamp", "Swamp"], [])
@example(["Swamp"], ["Swamp"])
@example(["Crimson Covenant", "Sunstone Ring"], ["Forest", "Leech King's Chalice"])
def test_macros_agree_with_brute_force(database, decks, wanted, unwanted):
    chosen = {
        key: cards
        for key, cards in decks.items()
        if cards.issuperset(wanted) and cards.isdisjoint(unwanted)
    }
    assert sorted(ask(database, "decks_with", wanted, unwanted)) == sorted(chosen)

    counted = ask(database, "bits_with", wanted, unwanted, "(format, identity), decks")
    assert dict(counted) == Counter(key[1:] for key in chosen)

    totals = Counter(format for _, format, _ in chosen)
    others = Counter((key[1], card) for key, cards in chosen.items() for card in cards - {*wanted})
    expected = [(format, card, n, n / totals[format]) for (format, card), n in others.items()]
    expected.sort(key=lambda row: (row[0], -row[2], row[1]))
    assert ask(database, "played_with", wanted, unwanted) == expected


def test_a_card_that_nobody_plays(database, decks):
    [(unplayed,)] = database.sql(
        "select min(name) from cards where name not in (select card from popularity)"
    ).fetchall()
    assert unplayed
    assert ask(database, "decks_with", [unplayed, "Swamp"], []) == []
    assert len(ask(database, "decks_with", [], [unplayed])) == len(decks)


@pytest.mark.parametrize("macro", ["bits_with", "decks_with", "played_with"])
@pytest.mark.parametrize("lists", [(["Swamp", "swmp"], []), (["Swamp"], ["swmp"])])
def test_a_misspelling_is_an_error(database, macro, lists):
    with pytest.raises(duckdb.Error, match='no card is named "swmp"'):
        ask(database, macro, *lists)


@pytest.mark.parametrize("column", ["card", "name"])
def test_an_argument_may_be_the_callers_column(database, decks, column):
    query = f"select count(*) from (select 'Swamp' as {column}), decks_with([{column}])"
    assert database.sql(query).fetchall() == [(sum("Swamp" in deck for deck in decks.values()),)]


def test_a_cards_bitsets_lie_together_and_uncompressed(database):
    stored = database.sql("select card from card_bitsets order by rowid").fetchall()
    assert len(list(groupby(stored))) == len(set(stored)) < len(stored)
    methods = database.sql("""
        select distinct compression from pragma_storage_info('card_bitsets')
        where segment_type = 'BIT'
    """)
    assert methods.fetchall() == [("Uncompressed",)]
