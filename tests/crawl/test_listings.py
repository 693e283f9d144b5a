import random
import signal
import subprocess
import threading
from datetime import timedelta

import pytest

from benchmarks.crawl import FAULTS, trial
from decklore.crawl.session import DECKS_PER_FLUSH
from decklore.crawl.state import load_state, save_state
from decklore.errors import DeckloreError
from decklore.store.raw.decks import RawStore
from tests.crawl.stub import Answer, Casual, fetched

REDESIGNED = "<html><p>A new look</p></html>"


def pages(site):
    return [int(visit.query["page"]) for visit in site.log if "page" in visit.query]


def test_new_decks_come_first_then_the_backfill_goes_on_where_it_stopped(serve, crawl):
    decks = Casual(50, page_size=5)
    site = serve(decks)
    assert crawl(site, max_decks=40).outcome == "budget"
    decks.add(2)
    site.log.clear()
    assert crawl(site).outcome == "done"
    assert fetched(site) == [f"deck-{n}" for n in (51, 50, *range(9, -1, -1))]
    assert not {3, 4, 5, 6} & set(pages(site))


def test_only_a_changed_deck_is_fetched_again_and_it_replaces_its_copy(serve, crawl, stored):
    decks = Casual(30, page_size=5)
    site = serve(decks)
    crawl(site)
    decks.edit("deck-3")
    site.log.clear()
    result = crawl(site)
    assert (result.new, result.changed, fetched(site)) == (0, 1, ["deck-3"])
    assert (len(stored()), stored()["deck-3"]["cards"]["Edition"]) == (30, 2)


def test_a_gap_between_new_and_old_decks_is_filled(serve, crawl, stored):
    decks = Casual(15, page_size=5)
    site = serve(decks)
    crawl(site)
    decks.add(30)
    for _ in range(4):
        crawl(site, max_decks=8)
    assert sorted(fetched(site)) == sorted(stored()) == sorted(decks.order)


def test_decks_that_slip_back_a_page_during_a_run_are_found(serve, crawl, stored):
    decks = Casual(20, page_size=5)

    def deleting(visit):
        answer = decks(visit)
        if visit.path == "/mtg-decks/deck-10/":
            del decks.order[:7]
        return answer

    crawl(serve(deleting))
    assert len(stored()) == 20


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_lost_however_the_listing_moves(serve, crawl, stored, seed):
    chance, decks = random.Random(seed), Casual(40, page_size=4)

    def stir(times):
        for _ in range(times):
            slug = chance.choice(decks.order)
            match chance.choice(["add", "delete", "edit"]):
                case "add":
                    decks.add(chance.randint(1, 5))
                case "delete":
                    decks.order.remove(slug)
                case "edit" if decks.editions[slug] == 1:
                    decks.edit(slug)

    def moving(visit):
        stir(chance.random() < 0.15)
        return decks(visit)

    site = serve(moving)
    for _ in range(5):
        crawl(site, max_decks=chance.randint(1, 15))
        stir(chance.randint(0, 6))
    site.answer = decks
    assert crawl(site).outcome == "done"
    editions = {slug: deck["cards"]["Edition"] for slug, deck in stored().items()}
    assert {slug: editions.get(slug) for slug in decks.order} == {
        slug: decks.editions[slug] for slug in decks.order
    }
    assert all(fetched(site).count(slug) <= decks.editions[slug] for slug in decks.order)


def test_a_listing_that_ended_early_is_taken_up_again(serve, crawl, stored):
    decks = Casual(22, page_size=5, last_page=2)
    site = serve(decks)
    assert crawl(site).new == 10
    decks.last_page = None
    assert crawl(site).new == 12


def test_a_page_that_is_repeated_once_loses_nothing(serve, crawl):
    decks = Casual(20, page_size=5)
    repeats = [decks.listing(2)]
    site = serve(lambda v: repeats.pop() if repeats and v.query.get("page") == "3" else decks(v))
    assert crawl(site).new == 20


def test_a_listing_that_repeats_its_last_page_for_ever_ends(serve, crawl):
    decks = Casual(8, page_size=5)
    site = serve(
        lambda v: decks.listing(min(int(v.query["page"]), 2)) if "page" in v.query else decks(v)
    )
    result = crawl(site)
    assert (result.outcome, result.new) == ("done", 8)
    assert "ignores filters" in result.message
    assert len(pages(site)) < 12


def test_decks_beyond_the_paging_cap_are_reached_by_commander(serve, crawl, stored):
    decks = Casual(62, last_page=2)
    site = serve(decks)
    crawl(site, max_decks=50)
    crawl(site)
    assert len(stored()) == 62

    site.log.clear()
    assert crawl(site).new == 0
    assert not any("general" in visit.query for visit in site.log)

    decks.add(45)
    assert crawl(site).new == 45


def test_a_search_that_always_fails_hides_no_other_commander(serve, crawl, stored):
    decks = Casual(62, last_page=2)

    def answer(visit):
        return Answer(400) if visit.query.get("general") == "leader-1" else decks(visit)

    assert crawl(serve(answer)).outcome == "failed"
    missing = set(decks.order) - set(stored())
    assert {decks.commander(slug) for slug in missing} == {"Leader 1"}


def test_a_finished_listing_is_read_through_again_after_a_month(serve, crawl, folder):
    decks = Casual(30, page_size=5)
    site = serve(decks)
    crawl(site)
    decks.add(1)
    decks.order.insert(12, decks.order.pop(0))
    state = load_state(folder, "tappedout")
    state.positions["format=edh"].stretches[0].ended -= timedelta(days=31)
    save_state(folder, "tappedout", state)
    assert crawl(site).new == 1


@pytest.mark.parametrize("spoiled", [{1: REDESIGNED}, {1: Answer(404)}, {2: REDESIGNED}])
def test_a_listing_without_decks_is_a_failure(serve, crawl, folder, spoiled):
    decks = Casual(25)
    decks.spoiled = spoiled
    result = crawl(serve(decks))
    assert result.outcome == "failed"
    assert "no longer parses" in result.message
    assert load_state(folder, "tappedout").last_success is None


def test_a_blank_page_after_a_short_one_is_the_end(serve, crawl):
    decks = Casual(3)
    decks.spoiled[2] = "<html></html>"
    assert crawl(serve(decks)).outcome == "done"


@pytest.mark.parametrize("fault", [REDESIGNED, Answer(500)])
def test_a_failed_deck_is_visible_and_the_next_run_gets_it(serve, crawl, fault):
    decks = Casual(20, page_size=5)
    decks.spoiled["deck-7"] = fault
    site = serve(decks)
    result = crawl(site)
    assert (result.outcome, result.new, result.failed) == ("failed", 19, 1)
    decks.spoiled.clear()
    assert (crawl(site).new, crawl(site).new) == (1, 0)


def test_a_deck_that_never_parses_does_not_fail_every_run(serve, crawl):
    decks = Casual(3)
    decks.spoiled["deck-1"] = REDESIGNED
    site = serve(decks)
    assert [crawl(site).outcome for _ in range(3)] == ["failed", "failed", "done"]


def test_a_failed_deck_that_turns_private_is_not_the_first_request_for_ever(serve, crawl, folder):
    decks = Casual(2)
    decks.spoiled["deck-1"] = REDESIGNED
    site = serve(decks)
    crawl(site)
    decks.spoiled["deck-1"] = Answer(403)
    assert crawl(site).outcome == "refused"
    state = load_state(folder, "tappedout")
    assert state.deferred["deck-1"].due > state.cooldown_until


def test_failures_that_pile_up_stop_the_source(serve, crawl, everything_kept):
    decks = Casual(20)
    page = '<html><title>By Ann_9</title><a href="/users/Ann_9/">Ann_9</a>A new look</html>'
    decks.spoiled = dict.fromkeys(decks.order, page)
    site = serve(decks)
    assert "piling up" in crawl(site).message
    assert len(fetched(site)) == 5
    crawl(site)
    assert "Ann_9" not in everything_kept()

    decks.spoiled.clear()
    assert crawl(site).new == 17


def test_a_deleted_deck_is_no_failure_but_all_of_them_are(serve, crawl):
    decks = Casual(3)
    decks.spoiled["deck-1"] = Answer(404)
    site = serve(decks)
    assert [crawl(site).outcome for _ in range(2)] == ["done", "done"]
    assert fetched(site).count("deck-1") == 1
    decks.add(12)
    decks.spoiled = dict.fromkeys(decks.order, Answer(404))
    assert crawl(site).outcome == "failed"


def test_the_position_is_not_ahead_of_decks_that_could_not_be_stored(serve, crawl, monkeypatch):
    def full(*_):
        raise DeckloreError("the disk is full")

    site = serve(Casual(15, page_size=5))
    crawl(site, max_decks=5)
    with monkeypatch.context() as patch:
        patch.setattr(RawStore, "add", full)
        assert "the disk is full" in crawl(site).message
    assert crawl(site).new == 10


def test_a_run_that_is_stopped_keeps_what_it_fetched(serve, crawl, stored):
    decks, stop = Casual(9), threading.Event()

    def stopping_at_the_fourth(visit):
        if "deck-5" in visit.path:
            stop.set()
        return decks(visit)

    site = serve(stopping_at_the_fourth)
    result = crawl(site, stop=stop)
    assert (result.outcome, len(stored()), len(fetched(site))) == ("stopped", 3, 4)


def test_ctrl_c_keeps_what_was_fetched(serve, command, folder, stored):
    decks = Casual(9)

    def interrupting(visit):
        if visit.path == "/mtg-decks/deck-5/":
            crawler.send_signal(signal.SIGINT)
            crawler.wait()
        return decks(visit)

    arguments = ["crawl", "tappedout", "--base-url", serve(interrupting).url, "--data", folder.root]
    crawler = subprocess.Popen(
        [*command, *arguments],
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background inherits a SIGINT that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    message = crawler.communicate()[1]
    assert (crawler.returncode, len(stored())) == (1, 3)
    assert "Traceback" not in message


def test_every_deck_arrives_once_through_faults_and_kills(tmp_path):
    outcome = trial(tmp_path, 70, 0.005, share=0.1, kills=2, seed=1)
    assert set(outcome.faults) == set(FAULTS)
    assert (outcome.status, outcome.kills, outcome.too_soon) == (0, 2, 0)
    assert outcome.right == outcome.rows == 70
    assert outcome.most_refetched <= DECKS_PER_FLUSH
