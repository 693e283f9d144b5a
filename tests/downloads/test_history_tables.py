from datetime import date, timedelta
from unittest.mock import Mock

import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from decklore.cards.frame import card_frame
from decklore.corpus.questions.health import check_health
from decklore.pipeline.run import build
from decklore.pipeline.stages.downloads import load_downloads
from decklore.pipeline.stages.history import (
    DownloadHistory,
    add_earlier_prices,
    add_edhrec_history,
    add_legality_history,
    add_recent_prices,
    changed_rows,
)
from decklore.store.catalog import load_catalog
from decklore.store.downloads.download import read_history
from decklore.store.downloads.edhrec import COUNTS
from decklore.store.downloads.mtgjson import CARDS, PRICES
from decklore.store.published.database import Database
from decklore.store.published.publish import publishing
from decklore.store.raw.decks import RawStore
from decklore.store.raw.history import History, Issue
from tests.downloads.publishing import archive, as_format_2, parquet, store
from tests.downloads.test_card_list import offer, printing, store_printings
from tests.downloads.test_frames import AVERAGES, COUNTED
from tests.handmade import face, raw_deck

TABLES = ("price_history", "legality_history", "edhrec_commander_history", "edhrec_card_history")


def published(folder):
    catalog = load_catalog(folder)
    with publishing(folder) as staging:
        staging.insert("cards", card_frame(catalog.cards))
        add_earlier_prices(staging, DownloadHistory(folder, PRICES), catalog)
        add_recent_prices(staging, DownloadHistory(folder, PRICES), catalog)
        add_legality_history(staging, DownloadHistory(folder, CARDS), catalog)
        add_edhrec_history(staging, DownloadHistory(folder, COUNTS), catalog)
    with Database(folder) as database:
        return {name: database.frame(f"from {name} order by all") for name in TABLES}


def store_prices(folder, day, **prices):
    offers = [offer(uuid, price, date=day) for uuid, price in prices.items()]
    store(folder, PRICES, parquet(offers))


def store_ring(folder, day, legality="Legal"):
    ring = face("Ring", legalities={"commander": legality, "duel": "Legal"})
    rebalanced = face("A-Ring", legalities={})
    more = printing("ring", ring), printing("orb", face("Orb")), printing("a", rebalanced)
    store_printings(folder, *more, day=day)


def store_counts(folder, day, averages=AVERAGES):
    store(folder, COUNTS, archive("averages.csv", averages), archive("edhrec.csv", COUNTED, day))


def test_prices_and_legalities_have_a_row_for_each_change(folder):
    for day, legality, prices in (
        ("2026-01-30", "Legal", {"ring": 1.0, "orb": 0.29}),
        ("2026-01-31", "Legal", {"ring": 2.0, "orb": 0.29}),
        ("2026-02-01", "Banned", {"ring": 2.0}),
        ("2026-02-02", "Banned", {"ring": 99.0, "orb": 0.29}),
        ("2026-02-02", "Banned", {"ring": 3.0, "orb": 0.29}),
    ):
        store_ring(folder, day, legality)
        store_prices(folder, day, **prices)
    tables = published(folder)
    assert tables["price_history"].cast({"day": pl.String}).rows() == [
        ("Orb", "2026-01-30", 0.29, None),
        ("Orb", "2026-02-01", None, None),
        ("Orb", "2026-02-02", 0.29, None),
        ("Ring", "2026-01-30", 1.0, None),
        ("Ring", "2026-01-31", 2.0, None),
        ("Ring", "2026-02-02", 3.0, None),
    ]
    legalities = tables["legality_history"].cast({"day": pl.String})
    assert legalities.filter(card="Ring").drop("card").rows() == [
        ("commander", "2026-01-30", "legal"),
        ("commander", "2026-02-01", "banned"),
        ("duel", "2026-01-30", "legal"),
    ]
    latest = {(card, format): legality for card, format, _, legality in legalities.rows()}
    for card in load_catalog(folder).cards:
        for format in ("commander", "duel"):
            assert latest.get((card.name, format), "not_legal") == card.legality(format)


@given(st.lists(st.dictionaries(st.integers(0, 3), st.integers(1, 2), min_size=1), min_size=1))
def test_changed_rows_give_back_every_issue_and_repeat_nothing(issues):
    days = [date(2026, 1, 1) + timedelta(11 * number) for number in range(len(issues))]
    rows = [
        (card, day, cents)
        for day, one in zip(days, issues, strict=True)
        for card, cents in one.items()
    ]
    frame = pl.DataFrame(rows, ["card_id", "day", "cents"], orient="row")
    months = [
        month
        for _, month in frame.group_by(
            pl.col("day").dt.truncate("1mo").alias("month"), maintain_order=True
        )
    ]
    changes, known = pl.concat(changed_rows(months)), {}
    for day, issue in zip(days, issues, strict=True):
        for card, cents in changes.filter(day=day).select("card_id", "cents").rows():
            assert known.get(card) != cents
            known[card] = cents
        assert {card: cents for card, cents in known.items() if cents} == issue


def test_an_issue_of_the_counts_has_the_totals_of_edhrecs_tables(folder):
    store_printings(folder)
    store_counts(folder, "2026-01-01", AVERAGES.replace("100,", "90,"))
    store_counts(folder, "2026-01-08")
    tables, downloads = published(folder), load_downloads(folder, load_catalog(folder))

    commanders = tables["edhrec_commander_history"]
    assert commanders.filter(commander="Black Friend")["decks"].to_list() == [90, 100]
    latest = commanders.filter(day=date(2026, 1, 8)).drop("day")
    assert latest.rows() == downloads.edhrec_commanders.select("commander", "decks").rows()

    cards = load_catalog(folder).cards
    shares = downloads.edhrec_shares.select("card_id", "decks", "share").rows()
    expected = {cards[card_id].name: (decks, share) for card_id, decks, share in shares}
    # A card's total has no commanders in it, so it includes the 9 decks of one that is no card.
    decks, share = expected["Trinket 1"]
    expected["Trinket 1"] = (decks + 9, pytest.approx(share * (decks + 9) / decks))
    latest = tables["edhrec_card_history"].filter(day=date(2026, 1, 8)).drop("day")
    assert {card: (decks, share) for card, decks, share in latest.rows()} == expected


def test_the_history_starts_from_the_snapshots_that_a_store_has(folder):
    store_ring(folder, "2026-01-01")
    store_prices(folder, "2026-01-01", ring=1.0)
    store_prices(folder, "2026-01-02", ring=2.0)
    as_format_2(folder)
    assert published(folder)["price_history"]["price_usd"].to_list() == [1.0, 2.0]
    assert not (folder.raw / "history").exists()

    store_prices(folder, "2026-01-03", ring=3.0)
    assert pl.concat(read_history(folder, PRICES))["price_usd"].to_list() == [1.0, 2.0, 3.0]


def test_a_build_is_due_only_if_the_history_tables_would_change(folder):
    store_ring(folder, "2026-01-01")
    store_prices(folder, "2026-01-01", ring=1.0)

    def versions():
        return [DownloadHistory(folder, each).version() for each in (PRICES, CARDS)]

    first = versions()
    store_ring(folder, "2026-01-02")
    store_prices(folder, "2026-01-02", ring=1.0)
    assert versions() == first
    store_prices(folder, "2026-01-03", ring=2.0)
    store_prices(folder, "2026-01-04", ring=1.0)
    assert versions() != first


def test_a_night_keeps_the_earlier_months_prices_and_repeats_none(folder):
    store_ring(folder, "2026-01-01")
    RawStore(folder).add([raw_deck()])
    nights = {"01-30": 1.0, "01-31": 2.0, "02-01": 2.0, "03-01": 2.0, "03-02": 3.0, "03-03": 4.0}
    stages = []
    for day, price in nights.items():
        store_prices(folder, f"2026-{day}", ring=price, orb=5.0)
        if day >= "02-01":
            stages.clear()
            build(folder, track=lambda name, work: stages.append(name) or work())
    assert ("earlier_prices" in stages, "recent_prices" in stages) == (False, True)
    with Database(folder) as database:
        rows = database.rows(
            "select card, (day::text)[6:], price_usd from price_history order by all"
        )
    changed = [("Ring", day, nights[day]) for day in ("01-30", "01-31", "03-02", "03-03")]
    assert rows == [("Orb", "01-30", 5.0), *changed]


def test_a_damaged_month_is_named_and_kept_and_costs_no_other(folder):
    store_ring(folder, "2026-01-01")
    for number, day in enumerate(["2026-01-31", "2026-02-01", "2026-02-02", "2026-02-03"]):
        store_prices(folder, day, ring=number + 1.0)
    february = folder.raw / "history/mtgjson/prices/2026-02.parquet"
    february.write_bytes(february.read_bytes()[:-9])
    [problem] = check_health(folder).problems
    assert f"{february} is damaged" in problem

    store_prices(folder, "2026-02-04", ring=5.0)
    assert pl.concat(read_history(folder, PRICES))["price_usd"].to_list() == [1.0, 3.0, 4.0, 5.0]
    [problem] = check_health(folder).problems
    assert ".damaged is damaged" in problem


@pytest.mark.parametrize("error", [PermissionError(13, "Permission denied"), pa.ArrowMemoryError()])
def test_a_sound_month_stays_when_the_system_fails_to_read_it(folder, monkeypatch, error):
    def issue(day):
        return Issue(date(2026, 2, day), "checksum", pl.DataFrame({"name": ["Sol Ring"]}))

    history = History(folder, "mtgjson", "prices")
    history.record(issue(1))
    with monkeypatch.context() as patch:
        patch.setattr("pyarrow.parquet.ParquetFile", Mock(side_effect=error))
        with pytest.raises(type(error)):
            history.record(issue(2))
    history.record(issue(2))
    assert sorted(history.index()) == [date(2026, 2, 1), date(2026, 2, 2)]


def test_removing_a_source_hides_its_history_and_erasing_deletes_it(folder, run):
    def months_after(*arguments):
        assert run(*arguments).status == 0
        return len(list(read_history(folder, COUNTS)))

    store_printings(folder)
    store_counts(folder, "2026-01-01")
    assert months_after("remove", "--source", "edhrec") == 0
    assert months_after("undo") == 1
    assert months_after("remove", "--source", "edhrec", "--erase", "--yes") == 0
    assert [path.name for path in (folder.raw / "history").iterdir()] == ["mtgjson"]


def test_changes_names_new_bans_and_large_price_moves(folder, run):
    small_moves = {"Red Spell/a/OLD": (0.1, 0.9), "Blue Spell/a/OLD": (50.0, 55.0)}
    prices = {"ring": (10.0, 4.0), "orb": (1.3, 2.3)} | small_moves
    RawStore(folder).add([raw_deck("a")])
    for night, legality in enumerate(["Legal", "Banned"]):
        day = f"2026-01-0{night + 1}"
        store_ring(folder, day, legality)
        store_prices(folder, day, **{uuid: pair[night] for uuid, pair in prices.items()})
        assert run("build").status == 0
    found = run("changes", "--json").json
    assert found["legalities"] == [
        {"card": "Ring", "format": "commander", "before": "legal", "after": "banned"}
    ]
    assert found["prices"] == [
        {"card": "Ring", "currency": "usd", "before": 10.0, "after": 4.0},
        {"card": "Orb", "currency": "usd", "before": 1.3, "after": 2.3},
    ]
    shown = run("changes").out
    assert "banned" in shown
    assert "-60%" in shown
