import gzip
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from types import SimpleNamespace

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from decklore.crawl.http.client import ATTEMPTS
from decklore.crawl.http.pace import Pace, RunControl
from decklore.crawl.http.responses import retry_after
from decklore.crawl.run import crawl_source
from decklore.crawl.state import CrawlState, after, load_state, save_state, seconds_until
from decklore.settings import Settings, SourceSettings
from decklore.store.raw.decks import RawStore
from tests.crawl.stub import CHALLENGE, Answer, Casual, Drip, fetched, gaps


def once(answer, then):
    answers = [answer]
    return lambda visit: answers.pop() if answers else then(visit)


def test_it_says_who_it_is_and_reads_robots_first(serve, crawl):
    site = serve(Casual(2))
    assert crawl(site).new == 2
    assert site.paths[0] == "/robots.txt"
    assert all(visit.headers["User-Agent"].startswith("decklore/0.") for visit in site.log)


def test_a_contact_stays_text_and_goes_to_its_source_alone(serve, crawl):
    other = serve(Casual(0))
    site = serve(Casual(1), Answer(302, headers={"Location": f"{other.url}/robots.txt"}))
    assert crawl(site, contact="zoë@example.org) (\\").new == 1
    assert site.log[-1].headers["User-Agent"].endswith("; zo%C3%AB@example.org%29 %28%5C)")
    assert "example" not in other.log[0].headers["User-Agent"]


def test_a_run_after_a_kill_waits_out_the_pace(serve, crawl, folder):
    save_state(folder, "tappedout", CrawlState(running=True, delay=0.3))
    site, started = serve(Casual(1)), time.monotonic()
    crawl(site)
    assert site.log[0].time - started >= 0.3


@pytest.mark.parametrize(
    "refusal",
    [
        Answer(403, "Forbidden"),
        Answer(429, headers={"cf-mitigated": "challenge", "Retry-After": 1}),
        Answer(200, headers={"Cf-Mitigated": "challenge"}),
        Answer(200, CHALLENGE),
        Answer(503, CHALLENGE),
        Answer(404, "<title>Attention Required! | Cloudflare</title>"),
        Answer(429, headers={"Retry-After": 3600}),
        Answer(503, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}),
    ],
)
def test_a_refusal_ends_the_run_and_is_remembered(serve, crawl, folder, stored, refusal):
    decks = Casual(3)
    decks.spoiled["deck-1"] = refusal
    site = serve(decks)
    assert crawl(site).outcome == "refused"
    assert (fetched(site), list(stored())) == (["deck-2", "deck-1"], ["deck-2"])

    site.log.clear()
    assert "Cooling down" in crawl(site).message
    assert site.log == []

    state = load_state(folder, "tappedout")
    assert seconds_until(state.cooldown_until) > 3_500
    state.cooldown_until = after(-1)
    save_state(folder, "tappedout", state)
    decks.spoiled.clear()
    assert crawl(site).new == 2


def test_the_word_cloudflare_is_no_refusal(serve, crawl):
    decks = Casual(1)
    page = decks.deck("deck-0") + "<script src=//cloudflare.example/x.js></script>Just a moment..."
    decks.spoiled["deck-0"] = Answer(200, page, {"Server": "cloudflare"})
    assert crawl(serve(decks)).new == 1


def test_a_short_retry_after_is_waited_out(serve, crawl):
    site = serve(once(Answer(429, headers={"Retry-After": "0.3"}), Casual(1)))
    assert crawl(site).outcome == "done"
    assert gaps(site)[1] >= 0.3


def test_a_wait_that_outlasts_the_budget_is_left_to_the_next_run(serve, crawl, folder):
    decks = Casual(1)
    decks.spoiled["deck-0"] = Answer(429, headers={"Retry-After": 200})
    assert crawl(serve(decks), minutes=1).outcome == "budget"
    assert seconds_until(load_state(folder, "tappedout").not_before) > 150


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("120", 120),
        ("Mon, 01 Jan 2001 00:01:30 GMT", 90),
        ("Monday, 01-Jan-01 00:01:30 GMT", 90),
        ("Mon Jan  1 00:01:30 2001", 90),
        ("Sun, 31 Dec 2000 00:00:00 GMT", 0),
        ("9" * 400, 365 * 86_400),
        ("-5", None),
        ("nan", None),
        ("soon", None),
    ],
)
def test_retry_after_goes_by_the_sites_clock(value, seconds):
    headers = httpx.Headers({"Retry-After": value, "Date": "Mon, 01 Jan 2001 00:00:00 GMT"})
    assert retry_after(headers) == seconds


def test_retries_are_bounded_and_back_off(serve, crawl):
    site = serve(lambda _: Answer(500))
    assert crawl(site, pace=0.004).outcome == "failed"
    assert len(site.log) == 1 + ATTEMPTS
    assert all(gap >= 0.004 * 2**attempt for attempt, gap in enumerate(gaps(site)))


def test_a_budget_spent_on_errors_is_a_failure(serve, crawl):
    site = serve(lambda _: Answer(503, headers={"Retry-After": 200}))
    assert crawl(site, minutes=1).outcome == "failed"


def test_endless_429s_are_a_refusal(serve, crawl):
    assert crawl(serve(lambda _: Answer(429, headers={"Retry-After": 0}))).outcome == "refused"


@given(st.lists(st.sampled_from(["fine", "error", "429"])), st.floats(0.01, 200))
def test_errors_only_ever_slow_the_pace(events, floor):
    state = CrawlState()
    pace = Pace(httpx.URL("http://127.0.0.1"), floor, state, lambda: None, RunControl())
    for event in events:
        pace.obey_crawl_delay(0)
        before = state.delay
        if event == "fine":
            pace.succeeded()
        else:
            pace.failed(1, too_fast=event == "429")
        pace.obey_crawl_delay(0)
        assert state.delay >= (floor if event == "fine" else before)


@pytest.mark.parametrize(
    ("address", "wanted", "pace"),
    [(None, 1, 20), (None, 45, 45), ("https://mirror.invalid", 1, 20), ("http://[::1]:1", 1, 1)],
)
def test_only_loopback_may_go_faster(address, wanted, pace):
    settings = Settings(sources={"tappedout": SourceSettings(base_url=address, pace=wanted)})
    assert settings.pace("tappedout") == pace


@pytest.mark.parametrize(
    "huge",
    [
        Answer(200, b"", {"Content-Length": 1 << 40}),
        Answer(200, repeat(b" " * 65_536)),
        Answer(200, gzip.compress(b" " * (9 << 20)), {"Content-Encoding": "gzip"}),
    ],
)
def test_a_huge_answer_is_given_up(serve, crawl, huge):
    site = serve(lambda _: huge)
    assert "larger than the limit of 8 MiB" in crawl(site).message
    assert len(site.log) == 2


def test_an_answer_that_drips_is_given_up(serve, crawl):
    assert crawl(serve(lambda _: Drip(0.005)), timeout=0.04).outcome == "failed"


def test_a_gzip_stream_that_is_cut_short_is_fetched_again(serve, crawl):
    decks = Casual(1)

    def packed(visit, end=None):
        answer = decks(visit)
        if isinstance(answer, Answer):
            return answer
        return Answer(200, gzip.compress(answer.encode())[:end], {"Content-Encoding": "gzip"})

    cuts = [-4]
    site = serve(lambda visit: packed(visit, cuts.pop() if cuts else None))
    assert crawl(site).new == 1
    assert site.paths[1] == site.paths[2]


def test_redirects_stay_on_the_host(serve, crawl):
    other, decks = serve(Casual(3)), Casual(3)
    decks.spoiled["deck-0"] = Answer(302, headers={"Location": f"{other.url}/mtg-decks/deck-0/"})
    decks.spoiled["deck-1"] = Answer(301, headers={"Location": "/mtg-decks/deck-2/"})
    result = crawl(serve(decks))
    assert (result.new, result.failed, other.log) == (2, 1, [])
    assert "not followed" in result.message


def test_a_redirect_loop_ends(serve, crawl):
    site = serve(lambda _: Answer(302, headers={"Location": "/again"}))
    assert "circles" in crawl(site).message


def test_offline_is_told_at_the_first_try_and_owes_no_wait(crawl, folder):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = crawl(SimpleNamespace(url=f"http://127.0.0.1:{closed.getsockname()[1]}"), pace=60)
    assert (result.outcome, result.requests) == ("offline", 1)
    assert load_state(folder, "tappedout").not_before is None


def crawl_together(folder, addresses, pace):
    chosen = {name: SourceSettings(base_url=url, pace=pace) for name, url in addresses.items()}
    store = RawStore(folder)
    with folder.writing(), ThreadPoolExecutor() as pool:
        runs = pool.map(
            lambda name: crawl_source(name, folder, store, Settings(sources=chosen)), chosen
        )
        return [result.outcome for result in runs]


def test_sources_on_one_host_take_turns_and_fail_alone(serve, folder):
    decks = Casual(2)
    site = serve(lambda visit: decks(visit) if "mtg-decks" in visit.path else "{}")
    addresses = {"tappedout": site.url, "archidekt": site.url}
    assert crawl_together(folder, addresses, 0.03) == ["done", "failed"]
    assert min(gaps(site)) >= 0.03


def test_hosts_are_crawled_in_parallel(serve, folder):
    both = threading.Barrier(2, timeout=20)

    def once_both_are_asked(_):
        both.wait()
        return Answer(403)

    sites = [serve(once_both_are_asked) for _ in range(2)]
    addresses = {"tappedout": sites[0].url, "archidekt": sites[1].url}
    assert crawl_together(folder, addresses, 0.001) == ["refused", "refused"]


@pytest.mark.parametrize(
    ("text", "charset", "encoding"),
    [
        ("Лим-Дул", "windows-1251", "cp1251"),
        ("稲妻", '"Shift_JIS"', "shift_jis"),
        ("Dûl\u2019s", "ISO-8859-1", "cp1252"),
        ("Ã©", "iso-8859-1", "cp1252"),
        ("Dûl", "iso-8859-1", "utf-8-sig"),
        ("Dûl", "utf-16le", "utf-16-le"),
        ("Dûl", "no-such", "utf-8"),
        ("Dûl", "zlib", "utf-8"),
    ],
)
def test_a_page_is_decoded_by_its_http_charset(serve, crawl, stored, text, charset, encoding):
    decks = Casual(1)
    page = decks.deck("deck-0").replace("Edition", text).encode(encoding)
    decks.spoiled["deck-0"] = Answer(200, page, {"Content-Type": f"text/html; charset={charset}"})
    crawl(serve(decks))
    assert text in stored()["deck-0"]["cards"]
