"""The measures behind norms, rankings and builds, on decks small enough to work out by hand."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from decklore.measures.average_deck import _apportion
from decklore.measures.builds import find_builds
from decklore.measures.norms import role_norms
from decklore.measures.picks import chosen_counts, pick_chances
from decklore.measures.trends import card_trends

CARDS = 60
NAMES = np.array([f"card {number:02}" for number in range(CARDS)], dtype=object)


def builds(plays, days=None):
    days = np.zeros(len(plays), np.int64) if days is None else days
    return find_builds(csr_array(plays.astype(np.uint8)), days, NAMES, np.zeros(CARDS, bool))


def noise(decks):
    return np.random.default_rng(0).random((decks, CARDS)) < 0.3


def test_planted_builds_are_found():
    plays = noise(300)
    plays[:, :12] = False
    plays[0::2, :6] = plays[1::4, 6:12] = True
    found = [(sorted(cards), decks) for cards, decks in builds(plays)]
    assert found == [(list(NAMES[:6]), 150), (list(NAMES[6:12]), 75)]


@pytest.mark.parametrize("decks", [30, 100, 1000])
def test_chance_makes_no_build(decks):
    assert builds(noise(decks)) == []


def test_a_new_set_makes_no_build():
    plays = noise(400)
    plays[:200, :6], plays[200:, :6] = False, True
    order = np.random.default_rng(1).permutation(400)
    assert builds(plays[order], order) == []


def test_precon_filler_ranks_below_what_players_choose():
    # Twenty unchanged precons hold the first card, and ten built decks the second.
    plays = csr_array(np.array([[1, 0]] * 20 + [[0, 1]] * 10, dtype=np.uint8))
    weights, zeros = np.array([0.1] * 20 + [1] * 10), np.zeros(2, np.int64)
    chosen = chosen_counts(plays, weights)
    chances = pick_chances(chosen, zeros, np.array([0.1, 0.1]), np.zeros(30, np.int64), weights)
    assert chances == pytest.approx([(2 + 1) / 22, (10 + 1) / 22])


def test_a_card_is_ranked_among_the_decks_that_could_play_it():
    as_of, released = np.array([5, 1, 9, 9]), np.array([0, 5, 9])
    chances = pick_chances(np.array([2.0, 2, 2]), released, np.zeros(3), as_of, np.ones(4))
    assert chances == pytest.approx([2 / 14, 2 / 13, 2 / 12])


def test_norms_are_weighted_and_shrunk():
    decks = pl.DataFrame(
        {"identity": "B", "commander": ["a", "a", "a", "b"], "weight": [1.0, 1, 0.1, 1]}
    )
    norms = role_norms(decks, pl.DataFrame({"land": [34.0, None, 44, 36]}))
    overall = (34 + 4.4 + 36) / 2.1
    means = dict(norms.drop_nulls("identity").select("commander", "mean").rows())
    expected = {None: overall, "a": (38.4 + 5 * overall) / 6.1, "b": (36 + 5 * overall) / 6}
    assert means == pytest.approx(expected, abs=1e-4)
    variance = np.cov([34, 44, 36], aweights=[1, 0.1, 1], ddof=0)
    assert norms["deviation"][0] == pytest.approx(variance**0.5, abs=1e-4)


def test_a_trend_needs_more_than_a_few_decks():
    rows = [(0, 0, 20), (0, 3, 20), (1, 100, 1000), (1, 200, 1000), (2, 0, 5), (2, 50, 50)]
    history = pl.DataFrame(rows, ["card_id", "decks", "eligible_decks"], orient="row")
    history = history.with_columns(quarter=pl.Series([date(2024, 1, 1), date(2024, 4, 1)] * 3))
    trends = card_trends(history)
    assert trends.select("card_id", "direction").rows() == [(0, "steady"), (1, "rising")]
    assert trends["sure_change"][1] == pytest.approx(0.1 - 2.576 * (0.25 / 1000) ** 0.5, abs=1e-3)
    assert card_trends(history.head(1)).is_empty()


@given(st.lists(st.floats(0.001, 100), min_size=1, max_size=9), st.integers(0, 100))
def test_slots_are_shared_out_in_proportion(weights, total):
    slots = _apportion(np.array(weights), total)
    assert slots.sum() == total
    assert np.abs(slots - np.array(weights) * total / sum(weights)).max() <= 1 + 1e-9
