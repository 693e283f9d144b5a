import hashlib

import httpx
import pytest
from protego import Protego
from selectolax.lexbor import LexborHTMLParser

from decklore.crawl.adapter import Reply
from decklore.crawl.sites import tappedout
from decklore.crawl.state import Lead
from decklore.demo.site import DemoSite
from decklore.demo.world import World

WORLD = World(45)


@pytest.fixture
def site():
    return DemoSite(WORLD)


@pytest.fixture
def browser(site):
    with site.serving() as url, httpx.Client(base_url=url, trust_env=False) as client:
        yield client


def listed(browser, page, **filters):
    response = browser.get("/mtg-decks/search/", params={"page": page, **filters})
    links = LexborHTMLParser(response.text).css("h3.deck-wide-header a")
    return [link.attributes["href"].split("/")[2] for link in links]


def test_the_listing_gives_every_deck_once_newest_first_and_then_ends(site, browser):
    slugs = [slug for page in (1, 2, 3) for slug in listed(browser, page)]

    assert sorted(slugs) == sorted(site.decks)
    days = [site.decks[slug].updated for slug in slugs]
    assert days == sorted(days, reverse=True)
    for page in (4, 0, "last"):
        assert browser.get("/mtg-decks/search/", params={"page": page}).status_code == 404


def test_a_search_can_be_narrowed_to_a_commander(site, browser):
    morwen = {slug for slug, deck in site.decks.items() if "Morwen" in deck.commanders[0]}

    assert set(listed(browser, 1, general="morwen-queen-of-feasts")) == morwen != set()


def test_a_page_holds_the_whole_deck(browser):
    deck = next(deck for deck in WORLD.decks() if len(deck.commanders) == 2)
    page = Reply("", browser.get(f"/mtg-decks/{deck.source_id}/").content)

    read = tappedout.read_deck(page, Lead(source_id=deck.source_id))
    assert (read.commanders, read.cards) == (deck.commanders, deck.cards)
    assert read.updated == deck.updated
    assert browser.get("/mtg-decks/no-such-deck/").status_code == 404


def test_a_request_sooner_than_robots_txt_allows_is_refused_and_logged(site, browser):
    site.interval = 60

    assert Protego.parse(browser.get("/robots.txt").text).crawl_delay("decklore") == 60
    browser.get("/mtg-decks/search/")
    assert browser.get("/mtg-decks/search/").headers["Retry-After"] == "60"
    assert [visit.status for visit in site.log] == [200, 200, 429]


def test_mtgjsons_parquet_files_are_allowed_and_match_their_checksums(browser):
    content = browser.get("/api/v5/parquet/cards.parquet").content
    checksum = browser.get("/api/v5/parquet/cards.parquet.sha256").text
    robots = Protego.parse(browser.get("/robots.txt").text)

    assert content == WORLD.downloads["mtgjson"]["cards.parquet"]
    assert checksum == hashlib.sha256(content).hexdigest()
    assert robots.can_fetch("/api/v5/parquet/cards.parquet.sha256", "decklore")
    assert not robots.can_fetch("/api/v5/AtomicCards.json.xz", "decklore")
    assert browser.get("/api/v5/parquet/nothing.parquet.sha256").status_code == 404
