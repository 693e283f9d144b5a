"""The adapters on responses recorded from the real sites."""

import json
from datetime import date

import pytest

from decklore.crawl.adapter import Reply
from decklore.crawl.errors import TransientError
from decklore.crawl.http.responses import refusal_in_body
from decklore.crawl.sites import archidekt, mtgtop8, tappedout, topdeck
from decklore.crawl.state import Lead

FACTS = {"event_id": "1", "format": "EDH", "event": "Weekly", "rank": "1", "date": "17/11/26"}


@pytest.fixture
def recorded(shared):
    return lambda name: Reply("", (shared / "sites" / name).read_bytes())


def size(deck):
    return sum(deck.cards.values()) + len(deck.commanders)


def test_tappedout_export_and_board_agree(recorded):
    reply, lead = recorded("tappedout/deck-partners-companion.html"), Lead(source_id="x")
    deck = tappedout.read_deck(reply, lead)
    assert (size(deck), len(deck.commanders), deck.updated) == (100, 2, date(2025, 7, 2))
    assert deck.companion.startswith("Obosh")
    board = tappedout.read_deck(Reply("", reply.body.replace(b"mtga-textarea", b"gone")), lead)
    assert (sorted(board.commanders), size(board)) == (sorted(deck.commanders), 100)
    assert {name.split(" /")[0] for name in board.cards} == {
        name.split(" /")[0] for name in deck.cards
    }


def test_mtgtop8_search(recorded):
    page = mtgtop8.read_listing(recorded("mtgtop8/search.html"), "EDH", None)
    assert (len(page.entries), page.next) == (7, "2")
    assert "Player" not in repr(page)


def test_mtgtop8_events(recorded):
    lead = Lead(source_id="1", facts=FACTS)
    duel = mtgtop8.read_deck(recorded("mtgtop8/event-duel-partners-reduced.html"), lead)
    assert (size(duel), len(duel.commanders), duel.event_size) == (100, 2, 49)
    whole_markup = mtgtop8.read_deck(recorded("mtgtop8/event-deck-modern.html"), lead)
    assert (sum(whole_markup.cards.values()), whole_markup.event_size) == (60, None)


def test_mtgtop8_league(recorded):
    lead = Lead(source_id="912701", facts=FACTS | {"event": "MTGO League"})
    deck = mtgtop8.read_deck(recorded("mtgtop8/league-reduced.html"), lead)
    assert (deck.commanders, deck.cards) == (["Aerid Konstrari"], {"Arena of Glory": 1})
    assert (deck.standing, deck.event_size, deck.wins, deck.losses) == (1, None, None, None)


def test_topdeck_text_and_object_agree(recorded):
    def decks(event):
        reply = Reply("", json.dumps([event | {"format": "EDH", "startDate": 1e9}]).encode())
        return topdeck.read_listing(reply, "EDH", None).entries

    event = json.loads(recorded("topdeck/tournament-modern-trimmed.json").body)
    (deck,) = decks(event)
    assert (sum(deck.cards.values()), deck.standing, deck.wins) == (60, None, 4)
    event["standings"][0]["deckObj"] = None
    assert decks(event) == [deck]
    assert decks(json.loads(recorded("topdeck/tournament-no-decklists-trimmed.json").body)) == []


def test_archidekt(recorded):
    page = archidekt.read_listing(recorded("archidekt/listing.json"), "deckFormat=3", None)
    assert (len(page.entries), page.next, page.at_cap) == (3, "2", True)
    deck = archidekt.read_deck(recorded("archidekt/deck-partners-companion.json"), page.entries[0])
    assert (size(deck), len(deck.commanders), bool(deck.companion)) == (100, 2, True)
    with pytest.raises(TransientError, match="timed out"):
        archidekt.read_listing(recorded("archidekt/search-timeout.json"), "deckFormat=3", "2")


def test_only_the_challenge_is_a_refusal(shared):
    pages = shared.glob("sites/*/*.*")
    refusals = [path.name for path in pages if refusal_in_body(path.read_bytes())]
    assert refusals == ["cloudflare-challenge-403.html"]
