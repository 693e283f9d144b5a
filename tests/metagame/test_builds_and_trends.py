"""Builds and trends, on decks small enough to work out by hand."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from decklore.measures.commanders.builds import find_builds
from decklore.measures.metagame.card_trends import card_trends
from decklore.measures.metagame.commander_trends import CommanderTrendSettings, commander_trends

CARDS = 60
START = date(2024, 1, 1)
TODAY = 20_000


def found(plays, days=None, new_cards=0):
    days = np.zeros(len(plays), int) if days is None else days
    released = np.array([TODAY] * new_cards + [0] * (CARDS - new_cards))
    matrix = csr_array(plays.astype(np.uint8))
    return find_builds(matrix, TODAY + days, released, np.zeros(CARDS, bool))


def builds(*arguments, **more):
    return [(sorted(cards), len(decks)) for cards, decks in found(*arguments, **more)]


def noise(decks):
    return np.random.default_rng(0).random((decks, CARDS)) < 0.3


def test_planted_builds_are_found():
    plays = noise(300)
    plays[:, :12] = False
    plays[0::2, :6] = plays[1::4, 6:12] = True
    assert builds(plays) == [([*range(6)], 150), ([*range(6, 12)], 75)]
    assert found(plays)[1].followers == list(range(1, 300, 4))


@pytest.mark.parametrize("decks", [30, 100, 1000])
def test_chance_makes_no_build(decks):
    assert builds(noise(decks)) == []


def test_an_era_makes_no_build():
    plays = noise(400)
    plays[:200, :6], plays[200:, :6] = False, True
    order = np.random.default_rng(1).permutation(400)
    assert builds(plays[order], order) == []


def test_taking_up_a_new_set_is_no_build():
    plays = noise(400)
    plays[:, :6] = (np.random.default_rng(1).random(400) < 0.5)[:, None]
    assert len(builds(plays, np.arange(400))) == 1
    assert builds(plays, np.arange(400), new_cards=6) == []


def test_a_trend_needs_more_than_a_few_decks():
    rows = [(0, 0, 20), (0, 3, 20), (1, 100, 1000), (1, 200, 1000), (2, 0, 5), (2, 50, 50)]
    history = pl.DataFrame(rows, ["card_id", "decks", "eligible_decks"], orient="row")
    history = history.with_columns(quarter=pl.Series([date(2024, 1, 1), date(2024, 4, 1)] * 3))
    trends = card_trends(history, date(2024, 7, 2))
    assert trends.select("card_id", "direction").rows() == [(0, "steady"), (1, "rising")]
    assert trends["sure_change"][1] == pytest.approx(0.1 - 2.576 * (0.25 / 1000) ** 0.5, abs=1e-3)
    assert trends.select("earlier_since", "until").row(0) == (START, date(2024, 6, 30))
    assert set(card_trends(history, date(2024, 5, 6))["until"]) == {date(2024, 5, 6)}
    assert card_trends(history.head(1), START).is_empty()


def entries(*counts):
    rows = [(commander, day) for commander, day, count in counts for _ in range(count)]
    frame = pl.DataFrame(rows, ["commander", "played"], orient="row").with_row_index("deck_id")
    return frame.with_columns(source=pl.lit("club"), source_id=pl.col("deck_id").cast(str))


def test_commanders_are_compared_over_the_last_six_full_months():
    months = [date(2024, month, 10) for month in range(1, 9)]
    played = entries(
        *(("Old", day, 40) for day in months[:5]),
        *(("New", day, 40) for day in months[5:]),
        *(("Same", day, 60) for day in months),
        ("Stray", date(2024, 12, 1), 1),
    )
    trends = commander_trends(played)
    assert trends.select("commander", "earlier_entries", "recent_entries", "direction").rows() == [
        ("New", 0, 120, "rising"),
        ("Old", 120, 0, "falling"),
        ("Same", 180, 180, "steady"),
    ]
    dates = trends.select("earlier_since", "since", "until").row(0)
    assert dates == (months[2], date(2024, 6, 1), months[-1])
    assert commander_trends(played, CommanderTrendSettings(months=None))["since"][0].month == 5


def test_one_month_is_cut_in_half_and_one_day_has_no_trend():
    played = entries(("Old", date(2024, 1, 5), 30), ("New", date(2024, 1, 25), 30))
    assert commander_trends(played)["direction"].to_list() == ["rising", "falling"]
    assert commander_trends(played.head(30)).is_empty()
