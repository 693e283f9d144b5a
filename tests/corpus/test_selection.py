"""Conditions on cards and dates, against counting the decks one by one."""

from collections import Counter
from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from decklore.corpus.window import Window

MORWEN = "Morwen, Queen of Feasts"
NAMES = ["Sunstone Ring", "Thinking Stone", "Crimson Covenant", "Idle Musing", "Meadow Finch"]
DAYS = st.none() | st.dates(date(2022, 1, 1), date(2025, 12, 31))


@settings(max_examples=20)
@given(
    roles=st.lists(st.sampled_from("+-.."), min_size=len(NAMES), max_size=len(NAMES)),
    commander=st.sampled_from([None, None, MORWEN]),
    days=st.tuples(DAYS, DAYS).filter(lambda days: not all(days) or days[0] <= days[1]),
)
def test_the_bitsets_give_what_counting_gives(corpus, casual, facts, roles, commander, days):
    wanted, unwanted = ({n for n, r in zip(NAMES, roles, strict=True) if r == s} for s in "+-")
    since, until = days
    chosen = [
        deck
        for deck in casual
        if wanted <= deck.cards.keys()
        and unwanted.isdisjoint(deck.cards)
        and commander in (None, deck.commander)
        and (since or date.min) <= deck.updated <= (until or date.max)
    ]
    counts = Counter(card for deck in chosen for card in deck.cards)
    expected = {
        card: (decks, decks / len(chosen))
        for card, decks in counts.items()
        if card not in (*wanted, commander) and not facts[card]["is_basic"]
    }
    found = corpus.played_with(
        wanted, without=unwanted, commanders=commander or (), since=since, until=until, limit=9999
    )
    assert {card: (decks, share) for card, decks, share, *_ in found.rows()} == expected
    assert found["decks"].is_sorted(descending=True)


def test_the_usual_share_has_the_same_mix_of_colours(ask, casual):
    answer = ask("card", "crimson covenant", "--without", "Sunstone Ring", "--json").json
    chosen = [d for d in casual if "Crimson Covenant" in d.cards and "Sunstone Ring" not in d.cards]
    top = answer["synergy_cards"][0]
    assert (top["card"], answer["decks"]) == ("Leech King's Chalice", len(chosen))
    peers = [[d for d in casual if d.identity == deck.identity] for deck in chosen]
    usual = [sum(top["card"] in d.cards for d in decks) / len(decks) for decks in peers]
    assert top["usual_share"] == pytest.approx(sum(usual) / len(chosen), abs=1e-6)
    assert (answer["with"], answer["without"]) == (["Crimson Covenant"], ["Sunstone Ring"])


def test_conditions_as_text(ask):
    result = ask("commander", MORWEN, "--with", "Tireless Ghoul", "--since", "2023", "--limit", 1)
    assert f"commander decks led by {MORWEN}, with Tireless Ghoul, from 2023-01-01" in result.out
    assert "Altar of Echoes" in result.out


def test_no_such_deck_is_the_answer_no(ask):
    result = ask("commander", MORWEN, "--with", "Meadow Finch", "--json")
    assert (result.status, result.json["decks"], result.json["cards"]) == (1, 0, [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--without", "sunstone ring"], "both with and without Sunstone Ring"),
        (["--with", "Sunstone Rign"], "Did you mean 'Sunstone Ring'"),
        (["--since", "last week"], "is not a date"),
        (["--until", "2024-02-30"], "is not a date"),
        (["--since", "2025", "--until", "2024"], "is after until"),
        (["--limit", "-1"], "cannot be negative"),
    ],
)
def test_bad_conditions(ask, options, message):
    result = ask("card", "Sunstone Ring", *options)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


@pytest.mark.parametrize(
    ("day", "first", "last"),
    [
        ("2024", date(2024, 1, 1), date(2024, 12, 31)),
        ("2024-2", date(2024, 2, 1), date(2024, 2, 29)),
        (" 2024/06/15", date(2024, 6, 15), date(2024, 6, 15)),
        (datetime(2024, 6, 15, 23), date(2024, 6, 15), date(2024, 6, 15)),
    ],
)
def test_a_window_holds_the_whole_of_both_ends(day, first, last):
    assert Window.of(day, day) == Window(first, last)


def test_a_window_of_every_deck_gives_what_those_decks_give(corpus):
    assert_frame_equal(
        corpus.strongest_pairs("UB", format="duel", limit=999, since="2000"),
        corpus.strongest_pairs("UB", format="duel", limit=999),
    )
    whole = corpus.select(identity="B", where="updated is not null").graph()
    windowed = corpus.graph("B", until=date(2030, 1, 1))
    assert len(whole) > 20
    assert dict(windowed.nodes(data=True)) == dict(whole.nodes(data=True))
    assert list(windowed.edges(data=True)) == list(whole.edges(data=True))


def test_a_graph_counts_only_the_decks_in_its_window(corpus, casual):
    graph = corpus.graph("B", since="2023", until="2024")
    decks = [d.cards for d in casual if d.identity == "B" and d.updated.year in (2023, 2024)]
    assert graph.has_edge("Altar of Echoes", "Tireless Ghoul")
    for a, b, together in graph.edges(data="together"):
        assert together == sum(a in cards and b in cards for cards in decks)
        assert graph.nodes[a]["decks"] == sum(a in cards for cards in decks)
    assert len(corpus.graph("B", since="2031")) == 0
    assert corpus.strongest_pairs(since="2031").is_empty()
