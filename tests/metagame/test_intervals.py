import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import binomtest

from benchmarks.intervals import coverage, season
from decklore.measures.metagame.intervals import clopper_pearson, wilson
from decklore.measures.metagame.results import commander_results


@given(st.integers(0, 50), st.integers(1, 50))
def test_wilsons_interval_equals_scipys(successes, failures):
    trials = successes + failures
    low, high = wilson(pl.lit(successes / trials), pl.lit(trials), 0.95)
    expected = binomtest(successes, trials).proportion_ci(method="wilson")
    assert pl.select(low=low, high=high).row(0) == pytest.approx(expected, abs=1e-9)


@given(st.integers(0, 50), st.integers(0, 50))
def test_the_exact_interval_equals_scipys(successes, failures):
    assume(trials := successes + failures)
    low, high = clopper_pearson(pl.col("rate"), pl.col("trials"), 0.9999)
    found = pl.DataFrame({"rate": successes / trials, "trials": trials}).select(low=low, high=high)
    assert found.row(0) == pytest.approx(
        binomtest(successes, trials).proportion_ci(0.9999), abs=1e-7
    )


def test_intervals_hold_the_truth_as_often_as_they_say():
    held = coverage(seasons=25, events=50)
    for name in ("win_rate", "top_quarter_rate", "share"):
        assert 0.92 < held[name] < 0.98, name
    assert held["change"] > 0.975
    assert held["win_rate_if_independent"] < held["win_rate"] - 0.02


def test_one_lucky_entry_ranks_below_a_long_good_record():
    entries = season(50, np.random.default_rng(0))
    lucky = entries.filter(wins=5).head(1).with_columns(commander=pl.lit("lucky"))
    results = commander_results(pl.concat([entries, lucky]))
    for rate in ("win_rate", "top_quarter_rate"):
        assert results.sort(rate)["commander"][-1] == "lucky"
        assert results.sort(f"shrunk_{rate}")["placed"][-1] > 20
