"""Each adapter through a whole run, against a site written from its description."""

import time
from datetime import UTC, date, datetime, timedelta
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decklore.crawl.adapter import Reply
from decklore.crawl.errors import CrawlError, GoneError, TransientError
from decklore.crawl.http.client import Client
from decklore.crawl.sites import tappedout
from decklore.crawl.state import Lead
from decklore.decks.record import RawDeck
from decklore.files import write_whole
from decklore.store.raw.decks import RawStore
from tests.crawl.stub import Answer, Casual

KEY = "a-secret-key"
RESULT = ("event", "event_id", "event_size", "standing", "last_standing", "wins", "losses", "draws")


def result_of(deck):
    return tuple(deck[field] for field in RESULT)


def mtgtop8(counts):
    def answer(visit):
        if visit.path == "/search":
            form = dict(parse_qsl(visit.body.decode()))
            code, start = form["format"], 25 * (int(form["current_page"]) - 1)
            rows = "".join(
                f"<tr class=hover_tr><td><td><a href=event?e=7&d={code}{n}&f={code}>Elves</a>"
                f"<td><a class=player href=search?player=Zed>Zed</a><td>x<td>Fête @ Café<td>"
                f"<td>{n if n else '3-4'}<td>02/03/24</tr>"
                for n in range(counts[code])[start : start + 25]
            )
            page = f"<div>{counts[code]} decks matching</div><table>{rows}</table>"
        else:
            page = (
                "<div class=event_title>#3 Elves - <a class=player_big>Zed</a></div>"
                "<div><div class=meta_arch>Format</div><div>49 players - 02/03/24</div></div>"
                "<span class=O14>9</span><div class=O14>COMMANDER</div>"
                "<div class=deck_line>1 <span class=L14>Théo, the King</span></div>"
                "<div class=O14>99 LANDS</div>"
                "<div class=deck_line>99 <span class=L14>Bog</span></div>"
            )
        return f"<html>{page}</html>".encode("latin-1")

    return answer


def test_mtgtop8_keeps_the_result_and_no_player(serve, crawl, stored, everything_kept):
    assert crawl(serve(mtgtop8({"cEDH": 2, "EDH": 27})), "mtgtop8").new == 29
    deck = stored()["cEDH0"]
    assert (deck["format"], deck["updated"]) == ("cedh", date(2024, 3, 2))
    assert (deck["commanders"], deck["cards"]) == (["Théo, the King"], {"Bog": 99})
    assert result_of(deck) == ("Fête @ Café", "7", 49, 3, 4, None, None, None)
    assert result_of(stored()["EDH26"]) == ("Fête @ Café", "7", 49, 26, None, None, None, None)
    assert "Zed" not in everything_kept()


def test_mtgtop8_shares_its_budget_and_skips_imported_decks(serve, crawl, folder, stored):
    imported = RawDeck(source="mtgtop8", source_id="EDH0", format="duel", commanders=[], cards={})
    RawStore(folder).add([imported])
    crawl(serve(mtgtop8({"cEDH": 9, "EDH": 9})), "mtgtop8", max_decks=4)
    assert sorted(stored()) == ["EDH0", "EDH1", "EDH2", "cEDH0", "cEDH1"]


def modern_on_mtgtop8(visit):
    return mtgtop8({"cEDH": 60, "EDH": 60})(visit).replace(b"&f=", b"&f=MO")


def modern_on_archidekt(visit):
    row = {"id": 1, "updatedAt": "2024-01-01T00:00:00Z", "deckFormat": 2}
    return {"next": "more" if visit.query["page"] == "1" else None, "results": [row]}


@pytest.mark.parametrize(
    ("source", "answer"), [("mtgtop8", modern_on_mtgtop8), ("archidekt", modern_on_archidekt)]
)
def test_a_listing_of_other_formats_is_no_empty_success(serve, crawl, source, answer):
    result = crawl(serve(answer), source)
    assert (result.outcome, "only others" in result.message) == ("failed", True)
    assert result.requests <= 3


def topdeck(visit):
    structured = {
        "Commanders": {"A": {"count": 1}, "B": {"count": 1}},
        "Mainboard": {"Bog": {"count": 98}},
        "metadata": {"game": "Magic"},
    }
    text = "~~Commanders~~\\n1 Urd\\'s Heir\\n\\n~~Mainboard~~\\n90 Bog\\n9 Bog\\n"
    standings = [
        {"name": "Zed", "id": "Zed1", "decklist": None, "deckObj": None},
        {"name": "Zed", "id": "Zed2", "deckObj": structured, "wins": 3, "losses": 1, "draws": 0},
        {"name": "Zed", "decklist": text, "standing": 1},
        {"name": "Zed", "decklist": "https://decks.invalid/Zed"},
        {"name": "Zed", "deckObj": {"Mainboard": {"Bog": {"count": 1 << 40}}}},
    ]
    query, day = visit.json, 86_400
    starts = {"new": time.time() - day, "old": time.time() - 200 * day}
    return [
        {"TID": name, "tournamentName": "Open", "startDate": start, "standings": standings}
        for name, start in starts.items()
        if query["start"] <= start < query["end"] and query["format"] == "EDH"
    ]


def test_topdeck_steps_back_through_the_dates(serve, crawl, stored, everything_kept, monkeypatch):
    site = serve(topdeck)
    assert (crawl(site, "topdeck").outcome, site.log) == ("off", [])

    monkeypatch.setenv("TOPDECK_API_KEY", KEY)
    result = crawl(site, "topdeck")
    assert (result.outcome, result.new) == ("done", 4)
    assert "unreadable" in result.message
    first, second = list(stored().values())[:2]
    assert (first["commanders"], first["cards"]) == (["A", "B"], {"Bog": 98})
    assert result_of(first) == ("Open", "new", 5, None, None, 3, 1, 0)
    assert (second["commanders"], second["cards"]) == (["Urd's Heir"], {"Bog": 99})
    assert (second["standing"], second["last_standing"]) == (1, 1)
    assert [visit.headers.get("Authorization") for visit in site.log[:2]] == [None, KEY]
    assert "Zed" not in everything_kept()


@pytest.mark.parametrize(
    "answer", [Answer(401), {"echo": KEY, "name": "Zed"}, Answer(307, headers={"Location": ""})]
)
def test_the_key_goes_nowhere_else(serve, crawl, everything_kept, monkeypatch, caplog, answer):
    monkeypatch.setenv("TOPDECK_API_KEY", KEY)
    caplog.set_level("DEBUG")
    other = serve(lambda _: [])
    if isinstance(answer, Answer) and answer.status == 307:
        answer = Answer(307, headers={"Location": other.url})
    result = crawl(serve(lambda _: answer), "topdeck")
    assert (result.outcome, other.log) == ("failed", [])
    assert KEY not in result.message + everything_kept() + caplog.text
    assert "Zed" not in everything_kept()


@pytest.mark.parametrize(
    ("address", "key"), [("http://mirror.invalid", KEY), ("http://127.0.0.1:1", f"{KEY}\nx")]
)
def test_a_key_is_refused_before_it_could_leak(address, key):
    with pytest.raises(CrawlError) as error:
        Client(address, None, 1, key=key)
    assert KEY not in str(error.value)


@pytest.mark.parametrize("path", ["", "/api/v2"])
def test_a_base_url_may_include_the_path_of_the_api(serve, crawl, path, monkeypatch):
    monkeypatch.setenv("TOPDECK_API_KEY", KEY)
    site = serve(topdeck)
    site.url += path
    crawl(site, "topdeck", max_decks=1)
    assert site.paths[:2] == ["/robots.txt", "/api/v2/tournaments"]


def archidekt(stamps, next_page="more"):
    """One deck a page."""

    def answer(visit):
        if page := int(visit.query.get("page", 0)):
            rows = [{"id": page, "updatedAt": stamps[page], "owner": {"username": "Zed"}}]
            return {"count": 2, "next": next_page if page == 1 else None, "results": rows}
        cards = [
            {"quantity": count, "categories": [zone], "card": {"oracleCard": {"name": name}}}
            for name, count, zone in [
                ("A", 1, "Commander"),
                ("Bog", 99, "Land"),
                ("C", 1, "Sideboard"),
            ]
        ]
        return {"deckFormat": 3, "updatedAt": stamps[int(visit.path.split("/")[3])], "cards": cards}

    return answer


def test_archidekts_time_out_is_not_the_end_of_the_listing(serve, crawl):
    whole = archidekt(dict.fromkeys([1, 2], "2024-01-01T00:00:00Z"))
    time_out = {"count": -1, "next": None, "results": [], "message": "statement timeout"}
    site = serve(lambda visit: time_out if visit.query.get("page") == "2" else whole(visit))
    result = crawl(site, "archidekt")
    assert (result.outcome, result.new, "timed out" in result.message) == ("failed", 1, True)
    site.answer = whole
    assert crawl(site, "archidekt").new == 1


def test_archidekt_counts_pages_itself_and_notices_changes(serve, crawl, stored, everything_kept):
    other, stamps = serve(lambda _: {}), {1: "2024-01-02T03:04:05Z", 2: "2024-01-01T00:00:00Z"}
    site = serve(archidekt(stamps, other.url))
    assert crawl(site, "archidekt").new == 2
    assert (stored()["1"]["commanders"], stored()["1"]["cards"]) == (["A"], {"Bog": 99})
    stamps[1] = "2024-01-02T03:04:06Z"
    assert crawl(site, "archidekt").changed == 1
    assert (site.paths.count("/api/decks/2/"), other.log) == (1, [])
    assert "Zed" not in everything_kept()


def test_tappedout_links_lead_nowhere_else(serve, crawl):
    other, decks = serve(Casual(1)), Casual(1)
    decks.spoiled[1] = decks.listing(1).replace('href="', f'href="{other.url}')
    assert (crawl(serve(decks)).new, other.log) == (1, [])


def test_tappedout_pages_that_are_cut_or_of_another_format():
    page, lead = Casual(1).deck("deck-0"), Lead(source_id="deck-0")
    for end in range(len("<html"), len(page)):
        with pytest.raises(TransientError):
            tappedout.read_deck(Reply("", page[:end].encode()), lead)
    modern = '<a class="btn-success btn-xs" href="/mtg-deck-builder/modern/">Modern</a>'
    with pytest.raises(GoneError):
        tappedout.read_deck(Reply("", (modern + page).encode()), lead)


def words_for(seconds):
    units = {"year": 365 * 86_400, "month": 30 * 86_400, "week": 604_800, "day": 86_400}
    for unit, length in (units | {"hour": 3_600, "minute": 60}).items():
        if seconds >= length:
            return f"Updated {seconds // length}\xa0{unit}s ago."
    return "Updated just now."


@given(st.integers(0, 10**8))
def test_a_rough_age_brackets_the_true_time(age):
    moment = datetime(2030, 1, 1, tzinfo=UTC)
    earliest, latest = map(datetime.fromisoformat, tappedout.change_window(words_for(age), moment))
    assert earliest < moment - timedelta(seconds=age) <= latest


@pytest.mark.parametrize(
    "page",
    [
        "<html><x-Zed class=Zed data-Zed=Zed>Piloted by Zed</x-Zed><!-- Zed --></html>",
        "<html><p>Zed's deck, cut sh",
        '{"Zed": {"pilot": "Zed"}}',
        '<html><textarea id="mtga-textarea">Deck\nBy Zed</textarea></html>',
        "<html><ul class=boardlist><li class=member><a class='qty board' data-board=main "
        "data-name=Bog data-qty=Zed></a></ul></html>",
    ],
)
def test_a_failed_page_leaves_no_name_whatever_its_layout(
    serve, crawl, folder, everything_kept, page
):
    write_whole(folder.cache / "failed-pages" / "mtgtop8" / "old.txt", b"Zed")
    decks = Casual(1)
    decks.spoiled["deck-0"] = page
    result = crawl(serve(decks))
    assert (result.outcome, "/mtg-decks/deck-0/" in result.message) == ("failed", True)
    assert "Zed" not in result.message + everything_kept()


def test_a_player_in_another_column_is_not_taken_for_the_event(serve, crawl, everything_kept):
    def moved(visit):
        return mtgtop8({"cEDH": 1, "EDH": 1})(visit).replace(
            b"<td><a class=player href=search?player=Zed>Zed</a><td>x<td>",
            b"<td>x<td>x<td><a class=player href=search?player=Zed>Zed</a>",
        )

    assert crawl(serve(moved), "mtgtop8").outcome == "failed"
    assert "Zed" not in everything_kept()
