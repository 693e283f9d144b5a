"""Card results, against the plain regression, on shuffled results and with planted effects."""

from datetime import date, timedelta

import duckdb
import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from decklore.cli.results_output import show_card_results
from decklore.corpus.questions.results import commander_card_results
from decklore.measures.metagame.card_results import CardResultSettings, card_results
from decklore.store.folder import DataFolder
from decklore.store.published.database import last_build

PLAYERS, CARDS = 20, 40


def season(events=40, seed=0, effect=0.0, returns=1):
    """Two commanders play an event every third day. Card 0 adds `effect` to A's strength.

    Each player enters `returns` events in a row with one list.
    """
    random, size = np.random.default_rng(seed), events * PLAYERS
    event, seat = np.divmod(np.arange(size), PLAYERS)
    player = event // returns * PLAYERS + seat
    plays = (random.random((size, CARDS)) < np.linspace(0.5, 0.05, CARDS))[player]
    strength = random.normal(size=size) + random.normal(0, 0.33, size)[player]
    entries = pl.DataFrame(
        {
            "event_id": event,
            "deck_id": player,
            "source_id": np.arange(size),
            "commander": np.where(seat % 2, "A", "B"),
            "played": [date(2025, 1, 1) + timedelta(3 * int(number)) for number in event],
            "strength": strength + effect * plays[:, 0] * (seat % 2),
        }
    ).with_columns(source=pl.lit("club"), top_quarter=0.0, wins=0, draws=0, matches=None)
    return placed(entries), plays


def placed(entries):
    return entries.with_columns(standing=pl.col("strength").rank(descending=True).over("event_id"))


def measure(entries, plays, **settings):
    return card_results(entries, csr_array(plays.astype(np.uint8)), CardResultSettings(**settings))


def test_effects_and_errors_are_those_of_a_regression_with_an_intercept_a_month():
    entries, plays = season(effect=1, returns=4)
    own = (entries["commander"] == "A").to_numpy()
    finish = (PLAYERS - entries["standing"].to_numpy()[own]) / (PLAYERS - 1)
    months = entries.filter(own)["played"].dt.month().to_dummies().to_numpy()
    residuals = finish - months @ np.linalg.lstsq(months, finish)[0]
    variance = max(residuals @ residuals / (len(finish) - months.shape[1]), 1 / 12) * (1 + 3 * 0.1)
    rows = measure(entries, plays, usual_pairs=10**12).filter(commander="A")
    assert rows.height > CARDS - 5
    for card, raw, error in rows.select("card_id", "raw_effect", "standard_error").rows():
        slope = np.linalg.pinv(np.column_stack([plays[own, card], months]))[0]
        assert (raw, error) == pytest.approx((slope @ finish, np.sqrt(variance * slope @ slope)))


def test_no_effect_is_invented_although_skilled_players_return():
    found = [measure(*season(seed=seed, returns=8)) for seed in range(20)]
    # One season in twenty may have a false find. More than three would happen once in 60 runs.
    assert sum(rows["is_sure"].any() for rows in found) <= 3
    rows = pl.concat(found)
    assert (rows["raw_effect"] / rows["standard_error"]).std() == pytest.approx(1, abs=0.07)
    assert rows["effect"].abs().mean() < rows["raw_effect"].abs().mean() / 4
    assert rows.select(pl.col("effect").is_between("effect_low", "effect_high").all()).item()


@pytest.mark.parametrize("effect", [0.9, -0.9])
def test_one_planted_effect_is_found_and_shuffling_takes_it_away(effect):
    entries, plays = season(effect=effect)
    [found] = measure(entries, plays).filter("is_sure").to_dicts()
    assert (found["commander"], found["card_id"]) == ("A", 0)
    assert found["effect"] * effect > 0
    assert 0.7 < found["effect"] / found["raw_effect"] < 1
    assert not measure(entries, np.random.default_rng(1).permutation(plays))["is_sure"].any()


def test_a_card_gets_no_credit_for_its_commander_or_its_month():
    entries, plays = season(events=80)
    is_strong = ((entries["commander"] == "A") & (entries["played"] >= date(2025, 5, 1))).to_numpy()
    plays[:, 0] = np.random.default_rng(1).random(len(plays)) < np.where(is_strong, 0.9, 0.1)
    plays[:, 1] = is_strong
    rows = measure(placed(entries.with_columns(pl.col("strength") + 2 * is_strong)), plays)
    assert not rows["is_sure"].any()
    assert {0, 1} & set(rows["card_id"]) == {0}


def test_records_stand_in_for_places_that_are_unknown():
    entries, plays = season()
    by_record = entries.with_columns(
        wins=PLAYERS - pl.col("standing"), matches=PLAYERS, standing=None, top_quarter=None
    ).cast({"standing": pl.Int32})
    assert measure(by_record, plays).equals(measure(entries, plays))


def test_too_few_entries_give_no_rows():
    entries, plays = season(events=1)
    assert measure(entries[:8], plays[:8]).is_empty()


def test_the_profile_has_only_the_sure_cards(built, tmp_path, capsys):
    folder = DataFolder(tmp_path)
    folder.database.write_bytes(DataFolder(built).database.read_bytes())
    with duckdb.connect(folder.database) as connection:
        first = "select commander, card from card_results where format = 'duel' order by all"
        commander, card = connection.execute(first).fetchone()
        connection.execute(
            "update card_results set is_sure = (commander = ? and card = ?)", [commander, card]
        )
    with last_build(folder) as database:
        results = commander_card_results(database, "duel", None, 20)[commander]
    assert ([one.card for one in results.sure], results.tested > 1) == ([card], True)
    show_card_results(results)
    assert card in capsys.readouterr().out
