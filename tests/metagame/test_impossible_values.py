from datetime import date, timedelta

import polars as pl
import pytest
from scipy.sparse import csr_array

from decklore.decks.record import impossible_values
from decklore.measures.dating import date_decks, date_evidence
from tests.handmade import FILLER, raw_deck

DAY = date(2024, 1, 1)


def decks(count, cards=(), first=0, **facts):
    return [
        raw_deck(
            f"{n:03}", cards=dict.fromkeys([FILLER[n % 100], FILLER[n // 100], *cards], 1), **facts
        )
        for n in range(first, first + count)
    ]


@pytest.mark.parametrize(
    ("facts", "field"),
    [
        ({"updated": date(1973, 1, 1)}, "updated"),
        ({"updated": date.today() + timedelta(30)}, "updated"),
        ({"standing": 50, "event_size": 8}, "standing"),
    ],
)
def test_an_impossible_value_is_unknown_and_reported(accept, facts, field):
    deck = raw_deck(**facts)
    accepted = accept([deck])
    assert accepted.matrix.decks[field].to_list() == [None]
    [reason] = impossible_values(deck, date.today())
    assert accepted.impossible_values.rows() == [("test", "1", field, str(facts[field]), reason)]


def test_a_precon_may_be_listed_before_its_release(accept):
    precon = raw_deck(source="precons", updated=date.today() + timedelta(30))
    assert accept([precon]).impossible_values.is_empty()


def test_a_deck_cannot_be_years_older_than_most_of_its_cards():
    released = pl.Series([date(2000, 1, 1)] * 3 + [DAY] * 3)
    plays = csr_array([[1, 1, 1, 1, 0, 0], [1, 0, 0, 1, 1, 1]])
    dated = pl.DataFrame({"source": "a", "updated": [date(2002, 1, 1)] * 2, "newest_card": DAY})
    dating = date_decks(dated, [date_evidence(dated, plays, released)], None, released, DAY)
    assert (dating.is_too_old.tolist(), dating.as_of.to_list()) == ([False, True], [DAY, DAY])


def test_one_new_card_does_not_make_a_source_new(accept):
    accepted = accept(decks(10) + decks(1, ["New Toy"], first=10))
    assert [day.year for day in accepted.matrix.decks["as_of"]] == [2000] * 10 + [2025]
    assert accepted.impossible_values.is_empty()


@pytest.mark.parametrize(("day", "as_of"), [(DAY, DAY), (None, date(2000, 1, 1))])
def test_a_release_date_that_the_decks_contradict_is_unknown(accept, day, as_of):
    accepted = accept(decks(100, ["New Toy"], updated=day))
    assert set(accepted.matrix.decks["as_of"]) == {as_of}
    assert accepted.cards.filter(name="New Toy")["released"].item() is None
    assert accepted.impossible_values.select("source_id", "value").rows() == [
        ("New Toy", "2025-06-01")
    ]
