"""The measures behind norms, rankings and builds, on decks small enough to work out by hand."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from decklore.measures.builds import find_builds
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


def test_a_trend_needs_more_than_a_few_decks():
    rows = [(0, 0, 20), (0, 3, 20), (1, 100, 1000), (1, 200, 1000), (2, 0, 5), (2, 50, 50)]
    history = pl.DataFrame(rows, ["card_id", "decks", "eligible_decks"], orient="row")
    history = history.with_columns(quarter=pl.Series([date(2024, 1, 1), date(2024, 4, 1)] * 3))
    trends = card_trends(history)
    assert trends.select("card_id", "direction").rows() == [(0, "steady"), (1, "rising")]
    assert trends["sure_change"][1] == pytest.approx(0.1 - 2.576 * (0.25 / 1000) ** 0.5, abs=1e-3)
    assert card_trends(history.head(1)).is_empty()
