"""Events and entries, from decks as each source stores them."""

import json
from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from decklore.importing.archives import read_event
from tests.handmade import FILLER, raw_deck

DAY = date(2025, 3, 1)
TOP_EIGHT = [1, 2, 3, 3, 5, 5, 5, 5]


def report(source, key, lists, standings=None, *, days=0, **facts):
    """Lists are numbers. Unless it says otherwise, this is a whole field in order of finish."""
    facts = {"event": "Open", "event_size": len(lists), "format": "duel"} | facts
    return [
        raw_deck(
            f"{key}/{seat:02}",
            cards={FILLER[number]: 1},
            source=source,
            url=f"https://{source}.example/{key}",
            updated=DAY + timedelta(days),
            standing=standings[seat] if standings else seat + 1,
            **facts,
        )
        for seat, number in enumerate(lists)
    ]


def with_records(decks, wins, losses):
    return [replace(d, wins=w, losses=n) for d, w, n in zip(decks, wins, losses, strict=True)]


def column(accepted, *names):
    rows = accepted.events.entries.select(names)
    return rows.rows() if len(names) > 1 else rows.to_series().to_list()


def test_a_whole_field_has_a_quarter_in_its_top_quarter(accept):
    places = [*TOP_EIGHT, *range(9, 19)]
    accepted = accept(report("club", "a", range(18), places))
    assert column(accepted, "top_quarter") == [1] * 4 + [0.125] * 4 + [0] * 10
    assert column(accepted, "last_standing")[:9] == [1, 2, 4, 4, 8, 8, 8, 8, 9]


def test_top_finishes_keep_their_places_and_count_for_no_rate(accept):
    decks = report("club", "a", range(8), TOP_EIGHT, event_size=18, wins=4, losses=1)
    accepted = accept(decks)
    assert accepted.events.events.select("size", "is_complete").rows() == [(18, False)]
    assert column(accepted, "standing") == TOP_EIGHT
    assert set(column(accepted, "top_quarter", "matches")) == {(None, None)}


def test_a_rejected_deck_is_still_part_of_the_field(accept):
    decks = report("club", "a", range(8), TOP_EIGHT)
    decks[-1] = replace(decks[-1], cards={"No Such Card": 99})
    accepted = accept(decks)
    assert accepted.events.events.select("entries", "is_complete").rows() == [(7, True)]
    assert column(accepted, "last_standing")[-1] == 8


@pytest.mark.parametrize(
    ("source", "losses", "kept", "matches"),
    [
        ("club", [0, 1, 1, 2], [0, 1, 1, 2], [2] * 4),
        ("club", [0, 2, 2, 2], [None] * 4, [None] * 4),
        ("mtgo", [0, 1, 1, 2], [None] * 4, [None] * 4),
    ],
)
def test_losses_count_only_if_they_are_real(accept, source, losses, kept, matches):
    accepted = accept(with_records(report(source, "a", range(4)), [2, 1, 1, 0], losses))
    assert (column(accepted, "losses"), column(accepted, "matches")) == (kept, matches)
    assert column(accepted, "wins", "top_quarter") == [(2, 1), (1, 0), (1, 0), (0, 0)]


def test_in_pods_three_lose_for_each_who_wins(accept):
    decks = with_records(report("club", "a", range(4), format="cedh"), [1, 0, 0, 0], [0, 1, 1, 1])
    assert column(accept(decks), "matches") == [1] * 4


def test_standings_that_are_cut_short_are_no_whole_field(accept):
    decks = with_records(report("mtgo", "a", range(16)), [4] * 16, [None] + [1] * 15)
    accepted = accept(decks)
    assert not accepted.events.events["is_complete"].item()


def test_an_event_of_two_sources_counts_once(accept):
    mistyped = [0, 1, 3, 2, 7, 6, 5, 50]
    accepted = accept(
        report("mtgo", "a", range(16))
        + report("mtgtop8", "b", mistyped, TOP_EIGHT, days=1, event_size=16)
    )
    events = accepted.events.events.select("played", "entries", "is_complete", "sources")
    assert events.rows() == [(DAY, 16, True, ["mtgo", "mtgtop8"])]
    assert column(accepted, "standing") == list(range(1, 17))
    assert accepted.events.metagame.height == 16


@pytest.mark.parametrize(
    "other",
    [
        report("mtgtop8", "b", range(3), event_size=17),
        report("mtgtop8", "b", range(8), event_size=16, days=7),
        report("mtgtop8", "b", range(15, 7, -1), event_size=16),
        report("mtgo", "b", range(16), days=1),
    ],
    ids=["size", "date", "places", "the next day"],
)
def test_the_same_players_at_another_event_count_again(accept, other):
    decks = report("mtgo", "a", range(16))
    # Without the commanders' names to tell them apart, only lists and places do.
    decks[8:] = [replace(deck, commanders=["Duel Tyrant"]) for deck in decks[8:]]
    if other[0].cards != decks[0].cards:
        other = [replace(deck, commanders=["Duel Tyrant"]) for deck in other]
    accepted = accept(decks + other)
    assert (accepted.events.events.height, len(column(accepted, "wins"))) == (2, 16 + len(other))


@pytest.mark.parametrize("source", ["mtgo", "mtgtop8"])
def test_a_repeat_that_miscounts_the_players_counts_once(accept, source):
    repeat = report("mtgtop8", "b", range(8), TOP_EIGHT, event_size=17)
    events = accept(report(source, "a", range(16)) + repeat).events.events
    assert events.select("size", "entries").rows() == [(16, 16)]


def test_an_event_with_an_id_stays_one_though_it_lists_more_decks_than_players(accept):
    events = accept(report("mtgtop8", "a", range(8), TOP_EIGHT, event_size=4)).events.events
    assert events.select("entries", "is_complete").rows() == [(8, False)]


@pytest.mark.parametrize("event", ["Open", "MTGO League"])
@pytest.mark.parametrize("fault", [{"cards": {"No Such Card": 99}}, {"commanders": ["Nobody"]}])
def test_a_repeat_is_recognised_though_each_source_has_rejected_decks(accept, event, fault):
    whole = report("mtgo", "a", range(8), event=event)
    repeat = report("mtgtop8", "b", range(6), days=1, event=event, event_size=8)
    whole[1:4] = [replace(deck, **fault) for deck in whole[1:4]]
    repeat[3:5] = [replace(deck, **fault) for deck in repeat[3:5]]
    accepted = accept(whole + repeat)
    assert accepted.events.events["entries"].to_list() == [7]
    assert len(set(column(accepted, "deck_id"))) == 7
    if event == "Open":
        # Second and third have their lists from one source, and their results from the other.
        assert column(accepted, "source", "standing", "top_quarter")[-2:] == [
            ("mtgtop8", 2, 1),
            ("mtgtop8", 3, 0),
        ]


def test_rejected_decks_do_not_make_two_events_alike(accept):
    fault = {"cards": {"No Such Card": 99}}
    first, other = report("mtgo", "a", range(4)), report("mtgtop8", "b", [0, 5, 6, 7])
    first[1:] = [replace(deck, **fault) for deck in first[1:]]
    other[1:] = [replace(deck, commanders=["Duel Tyrant"], **fault) for deck in other[1:]]
    assert accept(first + other).events.events["entries"].to_list() == [1, 1]


@pytest.mark.parametrize(("size", "places"), [(4, [1, 2, 3, 4]), (5, [1, 1, 2, 3, 4])])
def test_a_list_twice_in_one_place_is_one_entry_if_the_field_has_no_room(accept, size, places):
    accepted = accept(report("club", "a", [0, 0, 1, 2, 3], [1, 1, 2, 3, 4], event_size=size))
    assert column(accepted, "standing") == places
    assert accepted.events.events["is_complete"].item()


def test_a_repeat_goes_to_the_event_that_it_fits_best(accept):
    accepted = accept(
        report("mtgo", "a", range(8))
        + report("mtgo", "b", [0, 1, 2, 20, 21, 22, 23, 24], days=1)
        + report("mtgtop8", "c", range(4), days=1, event_size=8)
    )
    assert accepted.events.events["sources"].to_list() == [["mtgo", "mtgtop8"], ["mtgo"]]


def test_a_leagues_lists_are_entries_without_places(accept):
    online = report("mtgo", "a", range(3), [None] * 3, event="Duel League", event_size=None)
    repeated = report("mtgtop8", "b", range(3), days=1, event="MTGO League", event_size=None)
    alone = report("mtgtop8", "c", range(3), days=9, event="MTGO League", event_size=None)
    shop = report("mtgtop8", "d", range(2), days=20, event="Weekly League", event_size=9)
    accepted = accept(online + repeated + alone + shop)
    assert accepted.events.events["is_league"].to_list() == [True, True, False]
    assert column(accepted, "standing") == [None] * 6 + [1, 2]
    # Two of the lists also have a real place, from the shop.
    assert accepted.matrix.decks["standing"].to_list() == [1, 2, None]


def test_topdecks_row_numbers_are_no_places(accept):
    old = report("topdeck", "a", range(4))
    new = [replace(d, last_standing=d.standing) for d in report("topdeck", "b", range(4), days=9)]
    assert column(accept(old + new), "standing") == [None] * 4 + [1, 2, 3, 4]


def test_one_source_fills_in_what_another_lacks(accept):
    records = with_records(report("topdeck", "a", range(4), format="cedh"), [1, 0, 0, 0], [1] * 4)
    accepted = accept(records + report("edhtop16", "a", [3, 2, 1, 9], format="cedh"))
    assert accepted.events.events["entries"].to_list() == [4]
    assert sorted(column(accepted, "standing", "wins")) == [(1, 0), (2, 0), (3, 0), (4, 1)]
    assert set(column(accepted, "matches")) == {1, 2}


def test_a_corpus_names_its_events_by_name_date_and_size(accept):
    fields = [*report("club", "a", range(4)), *report("club", "b", range(4, 8))]
    decks = [replace(deck, url=None) for deck in fields + report("club", "c", range(4), days=7)]
    accepted = accept(decks)
    assert accepted.events.events.select("entries", "is_complete").rows() == [(4, True)] * 3
    assert sum(column(accepted, "top_quarter")) == 3


def test_decks_that_name_no_event_count_once_a_day_across_sources(accept):
    def played(source, *days, format="duel"):
        return [
            raw_deck(f"{format} {day}", source=source, format=format, updated=DAY + timedelta(day))
            for day in days
        ]

    accepted = accept(
        played("a", 0, 1, 9) + played("b", 1, 2, 5) + played("a", 0, 1, format="commander")
    )
    assert accepted.events.entries.is_empty()
    assert accepted.events.metagame.select("source", "source_id").rows() == [
        ("a", "commander 0"),
        *(("a", f"duel {day}") for day in (0, 1, 9)),
        ("b", "duel 5"),
    ]


@pytest.mark.parametrize(
    ("result", "places"),
    [
        (5, (5, None)),
        ("5", (5, None)),
        ("2nd Place", (2, None)),
        ("5-8", (5, 8)),
        ("9th – 16th", (9, 16)),
        ("4-1", (None, None)),
        ("5-0", (None, None)),
        ("", (None, None)),
    ],
)
def test_the_archives_spellings_of_a_place(tmp_path, result, places):
    deck = {"result": result, "mainboard": [{"count": 99, "name": "Bog"}]}
    event = {"url": "https://mtgtop8.com/event?e=1", "format": "Duel Commander"}
    (path := tmp_path / "event.json").write_text(json.dumps({"tournament": event, "decks": [deck]}))
    [read] = read_event(path, pytest.fail)
    assert (read.standing, read.last_standing) == places


@pytest.mark.parametrize(
    ("players", "listed", "size"), [(0, 20, 20), (0, 32, None), (32, 32, 32), (33, 32, 33)]
)
def test_a_full_page_of_standings_is_no_count_of_players(tmp_path, players, listed, size):
    event = {
        "tournament": {"url": "https://mtgo.com/a", "format": "Duel Commander", "players": players},
        "decks": [{"mainboard": [{"count": 99, "name": "Bog"}]}],
        "standings": [{"rank": rank} for rank in range(1, listed + 1)],
    }
    (path := tmp_path / "event.json").write_text(json.dumps(event))
    assert [deck.event_size for deck in read_event(path, pytest.fail)] == [size]
