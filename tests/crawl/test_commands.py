import json

import pytest

from decklore.crawl.state import CrawlState, after, load_state, save_state
from decklore.decks.record import RawDeck
from decklore.settings import Settings, SourceSettings
from decklore.store.raw.decks import RawStore
from tests.crawl.stub import Answer, Casual


@pytest.fixture
def run(cli, folder):
    folder.root.mkdir()
    folder.settings.write_text("[sources.tappedout]\npace = 0.0001\n")
    return lambda *arguments: cli(*arguments, "--data", folder.root)


def states(status):
    return {one["source"]: (one["state"], one["decks"]) for one in status.json["sources"]}


def test_crawl_then_status(run, serve, folder):
    assert run("status").status == 1
    crawled = run("crawl", "tappedout", "--base-url", serve(Casual(5)).url, "--max-decks", 3)
    assert crawled.status == 0
    assert "3 new decks" in crawled.out
    assert "Decks from TappedOut" in crawled.out

    mine = RawDeck(source="mine", source_id="1", format="duel", commanders=[], cards={})
    RawStore(folder).add([mine])
    status = run("status", "--json")
    assert (status.status, status.json["build"]) == (0, None)
    assert (
        states(status).items()
        >= {
            "mtgjson": ("not crawled", 0),
            "mtgtop8": ("not crawled", 0),
            "topdeck": ("off", 0),
            "tappedout": ("ok", 3),
            "archidekt": ("off", 0),
            "mine": ("imported", 1),
        }.items()
    )


def test_a_ban_gives_status_1_until_the_source_is_switched_off(run, serve, folder):
    crawled = run("crawl", "tappedout", "--base-url", serve(lambda _: Answer(403)).url)
    assert crawled.status == 1
    assert "refuses this crawler" in crawled.err
    status = run("status")
    assert status.status == 1
    assert "cooling down" in status.out
    assert "refuses this crawler" in status.out
    folder.settings.write_text("[sources.tappedout]\nenabled = false\n")
    assert states(run("status", "--json"))["tappedout"] == ("off", 0)


def test_a_removed_source_is_not_asked_again(run, serve):
    site = serve(Casual(1))
    run("crawl", "tappedout", "--base-url", site.url)
    assert run("remove", "--source", "tappedout").status == 0
    site.log.clear()
    assert "decklore undo" in run("crawl", "tappedout", "--base-url", site.url).err
    assert site.log == []


def test_a_success_clears_a_failure(run, serve):
    site = serve(lambda _: "<p>A new look</p>")
    assert run("crawl", "tappedout", "--base-url", site.url).status == 1
    assert states(run("status", "--json"))["tappedout"] == ("failing", 0)
    site.answer = Casual(1)
    assert run("crawl", "tappedout", "--base-url", site.url).status == 0
    assert run("status").status == 0


def test_max_age_notices_a_schedule_that_has_died(run, folder):
    save_state(folder, "mtgtop8", CrawlState(last_success=after(-3 * 3_600)))
    for hours, state in [(2, "stale"), (4, "ok")]:
        assert states(run("status", "--json", "--max-age", hours))["mtgtop8"] == (state, 0)


def test_status_shows_cards_and_build(cli, built):
    status = cli("status", "--json", "--data", built)
    assert status.status == 0
    assert status.json["cards_stored_at"]
    build = status.json["build"]
    stored = sum(decks for _, decks in states(status).values())
    assert sum(build["decks"].values()) + build["rejected"] == stored


@pytest.mark.parametrize("name", ["tappedout", "archidekt"])
def test_casual_sites_are_off_until_the_user_opts_in(name):
    assert "terms" in Settings().why_off(name)
    mirror = SourceSettings(base_url="https://mirror.invalid")
    assert Settings(sources={name: mirror}).why_off(name)
    assert Settings(sources={name: SourceSettings(enabled=True)}).why_off(name) is None


@pytest.mark.parametrize(
    "arguments",
    [
        ["moxfield"],
        ["edhtop16"],
        ["topdeck"],
        ["tappedout", "--max-decks", "0"],
        ["tappedout", "--minutes", "-1"],
        ["tappedout", "--minutes", "nan"],
    ],
)
def test_bad_arguments_send_nothing(run, serve, arguments):
    site = serve(Casual(1))
    assert (run("crawl", *arguments, "--base-url", site.url).status, site.log) == (2, [])


def test_a_base_url_needs_its_scheme(run, serve):
    address = serve(Casual(1)).url.removeprefix("http://")
    assert "--base-url must be" in run("crawl", "tappedout", "--base-url", address).err


def test_a_damaged_position_is_named_and_costs_no_deck(run, serve, folder):
    site = serve(Casual(3))
    run("crawl", "tappedout", "--base-url", site.url)
    path = folder.raw / "crawl" / "tappedout.json"
    path.write_text("{")
    assert "tappedout.json is damaged" in run("crawl", "tappedout", "--base-url", site.url).err
    assert states(run("status", "--json"))["tappedout"] == ("failing", 3)
    path.unlink()
    assert "0 new decks, 0 changed" in run("crawl", "tappedout", "--base-url", site.url).out


def test_the_first_form_of_the_state_file_stays_readable(folder):
    first = {
        "cooldown_until": "2999-01-01T00:00:00Z",
        "positions": {"EDH": {"stretches": [{"top": [1], "cursor": "7"}]}},
        "deferred": {"9": {"lead": {"source_id": "9"}, "due": "2026-01-01T00:00:00Z"}},
        "from_a_later_release": True,
    }
    (folder.raw / "crawl").mkdir(parents=True)
    (folder.raw / "crawl" / "mtgtop8.json").write_text(json.dumps(first))
    state = load_state(folder, "mtgtop8")
    assert state.is_cooling_down
    assert state.positions["EDH"].stretches[0].cursor == "7"
    assert state.deferred["9"].lead.source_id == "9"
