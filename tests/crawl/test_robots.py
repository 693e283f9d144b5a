"""robots.txt, as RFC 9309 has it."""

import gzip
from itertools import chain, repeat

import httpx
import pytest

from decklore.crawl.http.client import _may_hold_robots
from tests.crawl.stub import CHALLENGE, Answer, Casual, Drip, fetched, gaps

NO_DECK_1 = "User-agent: *\nDisallow: /mtg-decks/deck-1/\n"


@pytest.mark.parametrize("status", [204, 400, 401, 403, 404, 408, 410, 451])
def test_a_missing_or_empty_file_means_no_rules(serve, crawl, status):
    body = "" if status == 204 else "User-agent: *\nDisallow: /"
    assert crawl(serve(Casual(1), Answer(status, body))).new == 1


@pytest.mark.parametrize(
    "robots",
    [
        Answer(503),
        Answer(429, headers={"Retry-After": 0}),
        Answer(200, CHALLENGE),
        Answer(403, CHALLENGE),
        Answer(403, headers={"cf-mitigated": "challenge"}),
        Answer(302, headers={"Location": "/robots.txt"}),
    ],
)
def test_nothing_is_crawled_without_robots(serve, crawl, robots):
    site = serve(Casual(1), robots)
    assert not crawl(site).ok
    assert set(site.paths) == {"/robots.txt"}


def test_robots_that_times_out_does_not_allow_crawling(serve, crawl):
    site = serve(Casual(1), Answer(200, Drip(0.1)))
    assert "Without robots.txt nothing is crawled" in crawl(site, timeout=0.05).message
    assert set(site.paths) == {"/robots.txt"}


def test_a_disallowed_listing_is_never_asked_for(serve, crawl):
    site = serve(Casual(2), Answer(200, "\ufeffUser-agent: decklore\r\nDisallow: /*?*page=\r\n"))
    result = crawl(site)
    assert (result.outcome, site.paths) == ("failed", ["/robots.txt"])
    assert "robots.txt disallows" in result.message


def test_a_disallowed_deck_is_passed_over_even_behind_a_redirect(serve, crawl):
    decks = Casual(3)
    decks.spoiled["deck-0"] = Answer(302, headers={"Location": "/mtg-decks/deck-1/"})
    site = serve(decks, Answer(200, NO_DECK_1))
    assert "2 passed over" in crawl(site).message
    assert fetched(site) == ["deck-2", "deck-0"]


def test_five_redirects_are_followed_to_another_host_without_the_key(serve, crawl, monkeypatch):
    def hop(visit):
        number = int(visit.path[1:])
        onwards = Answer(307, headers={"Location": f"/{number + 1}"})
        return onwards if number < 5 else "User-agent: *\nDisallow: /api/"

    monkeypatch.setenv("TOPDECK_API_KEY", "secret")
    other = serve(hop)
    site = serve(lambda _: [], Answer(301, headers={"Location": f"{other.url}/1"}))
    assert "robots.txt disallows" in crawl(site, "topdeck").message
    assert (site.paths, len(other.log)) == (["/robots.txt"], 5)
    assert "secret" not in repr(site.log + other.log)


@pytest.mark.parametrize(
    ("target", "followed"),
    [
        ("https://cdn.invalid/r", True),
        ("http://127.0.0.1/r", False),
        ("http://localhost/r", False),
        ("http://192.168.0.1/r", False),
        ("ftp://cdn.invalid/r", False),
    ],
)
def test_a_public_sites_redirect_stays_on_the_public_web(target, followed):
    assert _may_hold_robots(httpx.URL("https://site.invalid"), httpx.URL(target)) == followed


def large_files():
    start = ("#" * 99 + "\n") * 5_200 + NO_DECK_1
    # Cut at the limit, this line would bar every deck.
    cut = "\nDisallow: /mtg-decks/"
    text = (start.ljust((1 << 20) - len(cut), "#") + cut + "none/\n" + "#" * 9_999).encode()
    return [
        Answer(200, text),
        Answer(200, gzip.compress(text), {"Content-Encoding": "gzip"}),
        Answer(200, chain([text], repeat(b"#" * 65_536))),
    ]


@pytest.mark.parametrize("robots", large_files())
def test_a_large_file_is_read_up_to_a_limit(serve, crawl, robots):
    site = serve(Casual(2), robots)
    crawl(site)
    assert fetched(site) == ["deck-0"]


def test_crawl_delay_holds_within_and_between_runs_and_for_retries_of_robots(serve, crawl):
    site = serve(Casual(2), Answer(200, "User-agent: *\nCrawl-delay: 0.02\n"))
    assert [crawl(site, max_decks=1).new for _ in range(2)] == [1, 1]
    site.robots = Answer(503)
    assert crawl(site, minutes=0.01).outcome == "failed"
    assert site.paths[-3:] == ["/robots.txt"] * 3
    assert min(gaps(site)) >= 0.02
