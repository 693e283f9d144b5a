from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from decklore.measures.matrix import DeckMatrix
from decklore.measures.pairs.caution import caution
from decklore.measures.pairs.influence import measure_influence
from decklore.measures.pairs.strong_pairs import PairSettings, strong_pairs
from decklore.measures.weighted_decks import WeightedDecks, balanced_weights, fractional_decks

DAY = date(2020, 1, 1)


def stored(x, leads=None, **columns):
    """Unless they are given, each deck has a commander of its own."""
    usual = {"identity": "B", "as_of": DAY, "weight": 1.0}
    decks = pl.DataFrame({"commander": list(map(str, range(len(x))))} | usual | columns)
    plays = csr_array(x.astype(np.uint8))
    return DeckMatrix(decks, plays, plays * 0 if leads is None else csr_array(leads * 1))


def counted(rates, decks=2_500):
    return pl.DataFrame(
        {
            "identity": "B",
            "commander": [f"Counted {number}" for number in range(len(rates))],
            "commander_ids": pl.Series([[]] * len(rates), dtype=pl.List(pl.Int32)),
            "decks": decks,
            "as_of": DAY,
            "card_ids": [np.flatnonzero(row).tolist() for row in rates],
            "rates": [row[row > 0].tolist() for row in rates],
        }
    )


def find(decks, fractional=None, lands=(), **settings):
    is_land = np.isin(np.arange(decks.plays.shape[1]), lands)
    cards = pl.DataFrame({"is_land": is_land, "is_basic": False, "identity": "C"})
    pairs = strong_pairs(decks, fractional, cards, PairSettings(**settings)).pairs
    return {(row["card_a_id"], row["card_b_id"]): row for row in pairs.to_dicts()}


@pytest.fixture(scope="module")
def shown():
    """Pairs that raw influence cannot tell apart, and only the first of which is a real one."""
    rng, size = np.random.default_rng(1), 3000
    x = rng.random((size, 70)) < 0.3
    x[:, :10] = False
    for first in (0, 2, 4, 6):
        x[rng.random(size) < 0.1, first : first + 2] = True
    x[-size // 12 :, 8:10] = rng.random((size // 12, 2)) < 0.9
    leads = np.zeros_like(x)
    leads[:, 2] = x[:, 2]
    days = [DAY + timedelta(day) for day in range(size)]
    decks = stored(x, leads, as_of=days, weight=np.where(x[:, 4], 0.1, 1))
    raw = measure_influence(decks.plays).filter(pl.col("influence") > 5)
    assert raw["card_a_id"].to_list() == [0, 2, 4, 6, 8]
    return {pair: row for pair, row in find(decks, lands=[6, 7]).items() if pair[0] < 10}


def test_a_real_pair_is_shown_at_its_lower_bound(shown):
    pair = shown[0, 1]
    bound = pair["influence"] * (1 - 2 / pair["together"] ** 0.5)
    assert 0.8 * bound < pair["strength"] <= bound
    assert (pair["in_graph"], pair["rests_on"]) == (True, "decks")


def test_commanders_precon_filler_and_new_sets_make_no_pairs(shown):
    assert set(shown) == {(0, 1), (6, 7)}


def test_land_pairs_are_kept_apart(shown):
    assert (shown[6, 7]["is_land_pair"], shown[6, 7]["in_graph"]) == (True, False)


def test_cards_of_one_colour_are_no_pair_for_that_alone():
    rng, size = np.random.default_rng(2), 3000
    is_red = np.arange(size) < size // 5
    x = rng.random((size, 90)) < 0.4
    x[~is_red, :12] = False
    x[:, 1] = x[:, 0]

    def shown(identity):
        # Of the thousands of pairs of other cards, one or two pass two standard errors by luck.
        return [pair for pair in find(stored(x, identity=identity)) if pair[0] < 12]

    assert len(shown("UR")) >= 12 * 11 / 2
    assert shown(np.where(is_red, "R", "U")) == [(0, 1)]


@pytest.fixture(scope="module")
def both():
    """Cards 0 and 1 go together in the counts, 2 and 3 in the stored decks, and 4 and 5 in both."""
    rng = np.random.default_rng(3)
    rates, x = rng.random((80, 60)) * 0.6, rng.random((400, 60)) < 0.3
    rates[:, :6], x[:, :6] = 0, False
    rates[:8, 0:2] = rates[8:16, 4:6] = 0.8
    x[:60, 2:4] = x[60:100, 4:6] = True
    return stored(x), counted(rates), np.vstack([x, rates])


def test_counts_and_decks_each_add_their_pairs(both):
    decks, fractional, _ = both
    edges = {
        pair: (row["rests_on"], row["together"])
        for pair, row in find(decks, fractional).items()
        if row["in_graph"]
    }
    assert edges == {(0, 1): ("edhrec", 0), (2, 3): ("decks", 60), (4, 5): ("both", 40)}
    alone = find(decks.take(slice(0, 0)), fractional)
    assert {pair for pair, row in alone.items() if row["in_graph"]} == {(0, 1), (4, 5)}


def test_weighted_influence_and_lift_equal_the_dense_formula(both):
    decks, fractional, x = both
    weights = np.r_[np.ones(len(decks)), np.full(fractional.height, 0.6 * 50)]
    c = x.T * weights @ x
    np.fill_diagonal(c, 0)
    p, share = c / c.sum(axis=1, keepdims=True), weights @ x / weights.sum()
    found = find(decks, fractional)
    assert len(found) >= 3
    for (a, b), row in found.items():
        assert row["influence"] == pytest.approx(p[a, b] / (p @ p)[a, b], rel=1e-3)
        assert row["lift"] == pytest.approx(c[a, b] / weights.sum() / share[a] / share[b], rel=1e-3)


def test_a_heavily_sampled_commander_does_not_decide_the_graph():
    rng = np.random.default_rng(4)
    x = rng.random((3_300, 60)) < 0.3
    x[:, :4] = False
    x[:40, 0:2] = x[300:420, 2:4] = True
    commanders = [*map(str, range(300)), *["Popular"] * 3_000]
    for most_decks in (20_000, 500):
        found = find(stored(x, commander=commanders), most_decks=most_decks)
        assert [pair for pair, row in found.items() if row["in_graph"]] == [(0, 1)]
        assert found[0, 1]["together"] == 40


@given(st.lists(st.integers(1, 400), min_size=1, max_size=60))
def test_balancing_holds_each_commander_to_one_ceiling(sizes):
    commanders = np.repeat(np.arange(len(sizes)), sizes)
    rows = pl.DataFrame({"commander": commanders, "weight": 1.0})
    totals = np.bincount(commanders, balanced_weights(rows))
    ceiling = max(100, 0.05 * totals.sum())
    np.testing.assert_allclose(totals, np.minimum(sizes, ceiling))


def test_a_pairs_counts_stand_for_each_identity_less_the_cards_outside_it():
    cards = pl.DataFrame({"identity": ["B", "G", "B", "G"]})
    commanders = pl.DataFrame(
        [("A", [0], "B", 100, 0), ("A + G", [0, 1], "BG", 400, 0), ("G", [1], "G", 0, 1)],
        ["commander", "commander_ids", "identity", "decks", "counts_id"],
        orient="row",
    )
    counts = pl.DataFrame({"counts_id": [0, 1], "as_of": DAY})
    rates = csr_array([[1, 0.75, 0.5, 0.25], [0, 1, 0, 0.5]])
    fractional = fractional_decks(commanders, counts, rates, cards)
    evidence = WeightedDecks.of(stored(np.ones((1, 4))), fractional)
    assert evidence.picks.toarray()[1:].tolist() == [[0, 0, 0.5, 0], [0, 0, 0.5, 0.25]]
    assert evidence.weights.tolist() == [1, 6, 12]


def test_cautions():
    def of(commanders, fractional=None):
        decks = stored(np.ones((len(commanders), 1)), commander=pl.Series(commanders, dtype=str))
        return caution(decks.decks, fractional)

    assert of([]) == "No decks."
    assert "Too few decks (3)" in of(["a"] * 3)
    assert "75% of the evidence" in of(list("abcd") * 30)
    assert of(["a"] * 900 + list(map(str, range(200)))) is None
    assert of(["a"] * 3, counted(np.ones((20, 1)))) is None
