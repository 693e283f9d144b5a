"""Builds and trends, on decks small enough to work out by hand."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from decklore.measures.commanders.builds import find_builds
from decklore.measures.matrix import DeckMatrix
from decklore.measures.metagame.card_history import card_history, quarter_counts
from decklore.measures.metagame.card_trends import card_trends, trend_periods, trend_sums
from decklore.measures.metagame.commander_trends import (
    CommanderTrendSettings,
    commander_trends,
    recent_entries,
)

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


def trends_of(*groups):
    """Each group is a commander's card id, a month, a number of decks, and their cards."""
    rows = [(leader, month, held) for leader, month, decks, held in groups for _ in range(decks)]
    plays, leads = np.zeros((2, len(rows), 6), np.uint8)
    for row, (leader, _, held) in enumerate(rows):
        plays[row, [leader, *held]] = leads[row, leader] = 1
    days = [date(2024, month, 5) for _, month, _ in rows]
    decks = pl.DataFrame(
        {"commander": [str(row[0]) for row in rows], "updated": days, "as_of": days}
    )
    decks = decks.with_columns(identity=pl.lit("B"), precon=None)
    cards = pl.DataFrame({"card_id": pl.int_range(6, dtype=pl.Int32, eager=True)})
    cards = cards.with_columns(identity=pl.lit("B"), released=date(2000, 1, 1))
    matrix, periods = DeckMatrix(decks, csr_array(plays), csr_array(leads)), trend_periods(decks)
    history = card_history(decks, quarter_counts(matrix), cards)
    trends = card_trends(history, trend_sums(matrix, cards, periods), periods, max(days))
    return {row["card_id"]: row for row in trends.to_dicts()}


def test_a_card_rises_within_commanders_and_not_with_a_new_one():
    old, new, adopted, pet, steady = range(5)
    trends = trends_of(
        (old, 1, 100, [adopted, pet, steady]),
        (old, 1, 900, [steady]),
        (old, 4, 200, [adopted, steady]),
        (old, 4, 800, [steady]),
        (new, 4, 1000, [pet]),
    )
    assert {card: row["direction"] for card, row in trends.items()} == {
        adopted: "rising",
        pet: "falling",
        steady: "steady",
    }
    # The old commander's 1,000 and 1,000 decks weigh 500, of periods with 1,000 and 2,000.
    split = [trends[pet][key] for key in ("change", "within_commanders", "commander_mix")]
    assert split == pytest.approx([0.4, -0.075, 0.475])
    assert (trends[pet]["earlier_since"], trends[pet]["until"]) == (START, date(2024, 4, 5))


def test_a_trend_needs_two_quarters_and_more_than_a_few_decks():
    assert trends_of((0, 1, 50, [1])) == {}
    few = trends_of((0, 1, 10, [1]), (0, 1, 10, []), (0, 4, 14, [1]), (0, 4, 6, []))
    assert (few[1]["within_commanders"], few[1]["direction"]) == (pytest.approx(0.2), "steady")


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


def test_the_recent_period_is_the_last_three_months():
    months = [("Any", date(2024, month, 10), 20) for month in range(1, 6)]
    played = entries(*months, ("Stray", date(2024, 12, 1), 1))
    assert sorted(set(recent_entries(played)["played"].dt.month())) == [3, 4, 5]
    assert recent_entries(entries(("Any", date(2024, 2, 11), 1), months[-1])).height == 21
    for thin in (played.head(19), entries(*months, ("Undated", None, 100))):
        assert recent_entries(thin).equals(thin)


def test_one_month_is_cut_in_half_and_one_day_has_no_trend():
    played = entries(("Old", date(2024, 1, 5), 30), ("New", date(2024, 1, 25), 30))
    assert commander_trends(played)["direction"].to_list() == ["rising", "falling"]
    assert commander_trends(played.head(30)).is_empty()
