"""A publisher's bad day never leaves an older or poorer file in use unannounced."""

import gzip
import json
from datetime import date, timedelta

import polars as pl
import pytest

from decklore.corpus.questions.health import check_health
from decklore.crawl.downloads import fetching
from decklore.crawl.state import now
from decklore.store.catalog import load_catalog
from decklore.store.downloads.snapshots import snapshot_in_use, stored_snapshots
from decklore.store.raw.decks import RawStore
from tests.downloads.publishing import as_format_2, dated, json_lines, parquet, repacked
from tests.downloads.test_fetching import LARGE, PARQUET, sent

PRICES = f"{PARQUET}/AllPricesToday.parquet"
META = f"{PARQUET}/meta.parquet"
PRECONS = f"{PARQUET}/setDecks.parquet"


def change(site, path, how):
    site.files[path] = parquet(how(pl.read_parquet(site.files[path])))


def redate(site, name, day):
    if name in ("mtgjson", "prices"):
        path = META if name == "mtgjson" else PRICES
        site.files[path] = dated(site.files[path], day)
    elif name == "edhrec":
        site.files[LARGE[name]] = repacked(site.files[LARGE[name]], day)
    elif name == "spellbook":
        file = json.loads(gzip.decompress(site.files[LARGE[name]]))
        site.files[LARGE[name]] = json_lines(file | {"timestamp": f"{day}T00:00:00Z"})
    else:
        index = json.loads(site.files["/scryfall/bulk-data"])
        index["data"][0]["updated_at"] = f"{day}T00:00:00Z"
        site.files["/scryfall/bulk-data"] = json.dumps(index).encode()
        content = gzip.decompress(site.files[LARGE[name]])
        site.files[LARGE[name]] = gzip.compress(content, mtime=int(day[:4]))


@pytest.fixture
def days_pass(monkeypatch):
    def set_clock(days):
        monkeypatch.setattr(fetching, "now", lambda: now() + timedelta(days))

    return set_clock


@pytest.mark.parametrize("name", [*LARGE, "prices"])
def test_the_newest_by_its_own_date_counts(name, site, crawl, folder, monkeypatch):
    monkeypatch.setattr(fetching, "DUE_AFTER", timedelta(0))
    source = "mtgjson" if name == "prices" else name
    crawl(source)
    for day, problem in (("2024-05-01", "older than the stored one"), ("2099-01-01", "future")):
        redate(site, name, day)
        assert problem in crawl(source).message
        assert snapshot_in_use(folder, name).as_of == date(2026, 1, 1)
        assert any(problem in each for each in check_health(folder).problems)

    redate(site, name, "2024-05-01")
    assert crawl(source, force=True).ok
    redate(site, name, "2025-05-01")
    assert crawl(source).ok
    assert snapshot_in_use(folder, name).as_of == date(2025, 5, 1)


def test_a_first_file_from_the_future_keeps_no_later_one_out(site, crawl, folder):
    redate(site, "spellbook", "2099-01-01")
    assert crawl("spellbook").ok
    redate(site, "spellbook", "2026-01-02")
    assert crawl("spellbook").ok
    assert snapshot_in_use(folder, "spellbook").as_of == date(2026, 1, 2)


def test_of_snapshots_that_came_out_of_order_before_the_newest_counts(site, crawl, folder):
    crawl("mtgjson")
    redate(site, "prices", "2024-05-01")
    crawl("mtgjson", force=True)
    as_format_2(folder)
    assert snapshot_in_use(folder, "prices").as_of == date(2026, 1, 1)
    assert "older than" in crawl("mtgjson").message


def test_a_refused_card_list_holds_up_precons_but_not_prices(site, crawl, folder):
    crawl("mtgjson")
    redate(site, "mtgjson", "2024-05-01")
    redate(site, "prices", "2026-01-02")
    change(site, PRECONS, lambda rows: rows.with_columns(releaseDate=pl.lit("2024-01-01")))
    assert crawl("mtgjson").outcome == "failed"
    assert snapshot_in_use(folder, "prices").as_of == date(2026, 1, 2)
    assert len(stored_snapshots(folder, "precons")) == 1


@pytest.mark.parametrize("is_upgraded", [False, True])
@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda rows: rows.filter(currency="EUR"), "dollar prices to 0"),
        (lambda rows: rows.with_columns(uuid="x" + pl.col("uuid")), "listed cards to 0"),
        (lambda rows: rows.head(int(0.76 * rows.height)), "priced printings to"),
    ],
)
def test_a_poor_price_file_is_refused(spoil, problem, is_upgraded, site, crawl, folder):
    crawl("mtgjson")
    if is_upgraded:
        as_format_2(folder)
    good = stored_snapshots(folder, "prices")
    change(site, PRICES, spoil)
    assert problem in crawl("mtgjson").message
    assert stored_snapshots(folder, "prices") == good


def test_small_losses_do_not_add_up_unless_they_are_accepted(site, crawl, folder, run):
    def shrink():
        change(site, PRICES, lambda rows: rows.head(int(0.94 * rows.height)))

    crawl("mtgjson")
    shrink()
    assert crawl("mtgjson").ok
    shrink()
    assert "`decklore crawl mtgjson --force`" in crawl("mtgjson").message

    address = stored_snapshots(folder, "prices")[0].files["AllPricesToday.parquet"].origin
    base_url = address.partition("/parquet/")[0]
    forced = run("crawl", "mtgjson", "--force", "--base-url", base_url)
    assert (forced.status, "New price list." in forced.out) == (0, True)
    shrink()
    assert crawl("mtgjson").ok


def test_a_corrected_precon_counts_though_its_release_date_is_earlier(site, crawl, folder, world):
    right = site.files[PRECONS]
    wrong = {"commander": pl.col("commander").reverse(), "releaseDate": pl.lit("2025-12-24")}
    change(site, PRECONS, lambda rows: rows.with_columns(**wrong))
    crawl("mtgjson")
    site.files[PRECONS] = right
    assert [crawl("mtgjson").changed for _ in range(2)] == [len(world.precons), 0]
    stored = RawStore(folder).current("commanders", "updated")
    assert sorted(stored.select("source_id", "commanders", "updated").rows()) == sorted(
        (deck.source_id, deck.commanders, deck.updated) for deck in world.precons
    )


def test_a_precon_that_the_publisher_renamed_is_named_until_it_is_removed(site, crawl, run, world):
    crawl("mtgjson")
    old_id = world.precons[0].source_id
    change(
        site,
        PRECONS,
        lambda rows: rows.with_columns(pl.col("name").replace(old_id.split("/")[1], "Renamed")),
    )
    assert f"no longer lists {old_id}." in crawl("mtgjson").message
    run("remove", "--source", "precons", "--id", old_id)
    assert "no longer" not in crawl("mtgjson").message


def test_edhrec_is_fetched_weekly_even_with_validators(site, crawl, days_pass, monkeypatch):
    answer = site.answer

    def with_etag(target):
        reply = answer(target)
        reply.headers["ETag"] = f'"{hash(reply.body)}"'
        return reply

    monkeypatch.setattr(site, "answer", with_etag)
    crawl("edhrec")
    redate(site, "edhrec", "2026-01-02")
    days_pass(6)
    assert (crawl("edhrec").requests, crawl("edhrec", force=True).requests) == (0, 0)
    days_pass(7)
    assert crawl("edhrec").ok
    assert sent(site) == [LARGE["edhrec"]]


def test_a_refused_file_of_edhrecs_waits_its_week_and_keeps_failing(site, crawl, days_pass):
    good, site.files[LARGE["edhrec"]] = site.files[LARGE["edhrec"]], b"rot"
    results = [crawl("edhrec") for _ in range(3)]
    assert [(one.ok, one.requests > 0) for one in results] == [(False, True)] * 2 + [(False, False)]
    assert "cannot be read" in results[-1].message
    site.files[LARGE["edhrec"]] = good
    days_pass(7)
    assert crawl("edhrec").ok


def test_status_names_a_damaged_snapshot_and_the_copy_in_its_place(site, crawl, folder):
    crawl("mtgjson")
    redate(site, "prices", "2026-01-02")
    crawl("mtgjson")
    assert check_health(folder).ok
    newest = stored_snapshots(folder, "prices")[0]
    (newest.directory(folder) / "AllPricesToday.parquet").write_bytes(b"rot")
    [problem] = check_health(folder).problems
    assert "the older copy of 2026-01-01 is in use" in problem
    assert load_catalog(folder).require("Sunstone Ring").price_usd == 1.5
