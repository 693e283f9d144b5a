"""Eligibility, weights, shrinkage and what rests on them, on decks that can be counted by hand."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from decklore.measures.commanders.average_deck import _apportion
from decklore.measures.commanders.inclusion import (
    commander_counts,
    commander_inclusion,
    format_inclusion,
)
from decklore.measures.commanders.norms import role_norms, role_sums
from decklore.measures.counting import eligible_weights
from decklore.measures.matrix import DeckMatrix

DAYS = st.none() | st.dates(date(2024, 1, 1), date(2024, 1, 5))
ROWS = st.lists(
    st.tuples(st.sampled_from(["C", "U", "B", "UB"]), DAYS, st.integers(0, 2), st.floats(0.1, 1)),
    min_size=1,
)


def frame(rows, day):
    schema = {"identity": pl.String, day: pl.Date, "group": pl.Int64, "weight": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")


@given(ROWS, ROWS)
def test_eligibility_against_brute_force(deck_rows, card_rows):
    decks, cards = frame(deck_rows, "as_of"), frame(card_rows, "released")
    groups = decks["group"].to_numpy(), cards["group"].to_numpy()
    expected = [
        sum(
            weight
            for colours, as_of, own, weight in deck_rows
            if own == group
            and set(identity) <= {*colours, "C"}
            and (as_of or date.min) >= (released or date.min)
        )
        for identity, released, group, _ in card_rows
    ]
    found = eligible_weights(decks, cards, decks["weight"].to_numpy(), groups)
    assert found == pytest.approx(expected)


def matrix(plays, **columns):
    plays = csr_array(np.array(plays, dtype=np.uint8))
    defaults = {"identity": "B", "commander": "a", "as_of": date(2024, 1, 1), "weight": 1.0}
    decks = pl.DataFrame({"deck_id": range(plays.shape[0])} | defaults | columns)
    return DeckMatrix(decks, plays, csr_array(plays.shape, dtype=np.uint8))


def cards(*released):
    return pl.DataFrame({"card_id": range(len(released)), "identity": "C", "released": released})


def inclusion(decks, cards):
    played = commander_counts(decks, cards)
    return commander_inclusion(played, format_inclusion(decks.decks, played, cards))


def test_precon_filler_ranks_below_what_players_choose():
    # Twenty unchanged precons hold the first card, and ten built decks the second.
    decks = matrix([[1, 0]] * 20 + [[0, 1]] * 10, weight=[0.1] * 20 + [1.0] * 10)
    played = inclusion(decks, cards(date(2000, 1, 1), date(2000, 1, 1)))
    assert played["inclusion"].to_list() == pytest.approx([2 / 3, 1 / 3])
    assert played["chance"].to_list() == pytest.approx([(2 + 20 / 40) / 22, (10 + 100 / 40) / 22])


def test_a_card_is_counted_among_the_decks_that_could_play_it():
    days = [date(2024, 1, day) for day in (5, 1, 9, 9)]
    decks = matrix([[0, 0, 0]] * 2 + [[1, 1, 1]] * 2, as_of=days)
    played = inclusion(decks, cards(*sorted(set(days))))
    assert played["eligible_decks"].to_list() == [4, 3, 2]


def test_norms_are_weighted_and_shrunk():
    decks = matrix([[1]] * 4, commander=["a", "a", "a", "b"], weight=[1.0, 1, 0.1, 1])
    roles = pl.Series([["land"]])
    norms = role_norms(role_sums(decks, roles, pl.Series([34.0, None, 44, 36]))).filter(role="land")
    overall = (34 + 4.4 + 36) / 2.1
    means = dict(norms.drop_nulls("identity").select("commander", "mean").rows())
    expected = {None: overall, "a": (38.4 + 5 * overall) / 6.1, "b": (36 + 5 * overall) / 6}
    assert means == pytest.approx(expected, abs=1e-4)
    variance = np.cov([34, 44, 36], aweights=[1, 0.1, 1], ddof=0)
    assert norms["deviation"][0] == pytest.approx(variance**0.5, abs=1e-4)


@given(st.lists(st.floats(0.001, 100), min_size=1, max_size=9), st.integers(0, 100))
def test_slots_are_shared_out_in_proportion(weights, total):
    slots = _apportion(np.array(weights), total)
    assert slots.sum() == total
    assert np.abs(slots - np.array(weights) * total / sum(weights)).max() <= 1 + 1e-9
