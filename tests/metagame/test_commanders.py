"""`decklore commanders`, against plain SQL and what the world planted."""

import re

import pytest

import decklore
from decklore import InputError


@pytest.fixture(scope="module")
def corpus(built):
    with decklore.open(built) as opened:
        yield opened


@pytest.fixture
def ask(cli, built):
    return lambda *arguments: cli("commanders", *arguments, "--data", built)


def test_casual_play_is_edhrecs_and_says_so(ask, corpus):
    expected = corpus.sql("""
        select commander, identity, decks, decks / sum(decks) over () as share
        from edhrec_commanders order by decks desc, commander limit 5
    """)
    answer = ask("--limit", 5, "--json").json
    assert answer == corpus.commanders(limit=5).to_dicts()
    assert [{key: row[key] for key in expected.columns} for row in answer] == expected.to_dicts()
    assert {row["rests_on"] for row in answer} == {"edhrec"}
    assert "EDHREC" in ask().out


@pytest.mark.parametrize("format", ["commander", "duel"])
def test_dates_count_the_corpuss_own_entries(corpus, format):
    expected = corpus.sql(
        """
        select commander, count(*) as decks, decks / sum(decks) over () as share, 'decks'
        from metagame where format = ? and played between '2025-02-01' and '2025-10-31'
        group by commander order by decks desc, commander
        """,
        [format],
    )
    found = corpus.commanders(since="2025-02", until="2025-10", format=format, limit=1000)
    assert expected.height
    assert found.select("commander", "decks", "share", "rests_on").rows() == expected.rows()


def test_a_tournament_format_is_ranked_on_its_last_months_and_says_so(ask, corpus):
    until, since = corpus.sql(
        "select until, (until - interval 3 month)::date + 1 from commander_trends "
        "where format = 'duel'"
    ).row(0)
    recent = corpus.commanders(format="duel")
    assert recent.equals(corpus.commanders(format="duel", since=since, until=until))
    assert f"{recent['sample_since'][0]} to {until}, from " in ask("--format", "duel").out

    everything = ask("--format", "duel", "--all-dates", "--limit", 1000, "--json").json
    counts = "select count(*), count(distinct deck_id) from metagame where format = 'duel'"
    totals = tuple(sum(row[key] for row in everything) for key in ("decks", "lists"))
    assert totals == corpus.sql(counts).row(0)
    assert recent["decks"].sum() < totals[0]


def test_results_state_the_sample_that_they_rest_on(ask, cli, built, corpus):
    counted = """
        select count(*), count(distinct event_id), min(played), max(played)
        from tournament_results join decks using (deck_id)
        where format = 'duel' and top_quarter is not null and commander = coalesce(?, commander)
    """
    best = corpus.commanders("results", format="duel").row(0, named=True)
    assert (best["sample_since"], best["sample_until"]) == corpus.sql(counted, [None]).row(0)[2:]
    assert best["sample"] in ask("--by", "results", "--format", "duel").out

    entries, events, since, until = corpus.sql(counted, [best["commander"]]).row(0)
    shown = cli("commander", best["commander"], "--format", "duel", "--data", built).out
    assert re.search(f"rests on {entries} entries .* at {events} events, {since} to {until}", shown)


def test_colours_choose_commanders_and_leave_their_shares(corpus):
    everyone = corpus.commanders(limit=1000)
    assert corpus.commanders(identity="dimir").equals(everyone.filter(identity="UB"))
    within = set(corpus.commanders(within="UB", limit=1000)["identity"])
    assert {"B", "UB"} <= within <= {"C", "U", "B", "UB"}


@pytest.mark.parametrize(
    ("by", "table", "order"),
    [
        ("growth", "commander_trends", "sure_change desc, change desc"),
        ("decline", "commander_trends", "sure_change, change"),
        ("results", "commander_results", "shrunk_top_quarter_rate desc"),
    ],
)
def test_rankings_agree_with_the_tables(ask, corpus, by, table, order):
    stored = corpus.sql(f"from {table} where format = 'duel' order by {order}").to_dicts()
    answer = ask("--by", by, "--format", "duel", "--limit", 1000, "--json").json
    key = order.split()[0].rstrip(",")
    assert [row[key] for row in answer] == pytest.approx([row[key] for row in stored])
    assert {row["commander"] for row in answer} == {row["commander"] for row in stored}
    assert answer[0]["commander"] in ask("--by", by, "--format", "duel").out


def test_no_results_say_why(ask):
    result = ask("--by", "results", "--json")
    assert (result.status, result.json) == (1, [])
    assert "whole field" in result.err


def test_with_counts_afresh_in_the_chosen_sources(corpus, world):
    card = world.combos("B")[0][0]
    found = corpus.commanders(cards=card.lower(), source="demo")
    table = (
        "select commander, inclusion from commander_cards where format = 'commander' and card = ?"
    )
    rates = dict(corpus.sql(table, [card]).rows())
    assert found.height
    assert found["inclusion_low"].is_sorted(descending=True)
    for row in found.to_dicts():
        assert row["inclusion"] == pytest.approx(rates[row["commander"]])
        assert (row["inclusion_rests_on"], row["estimated_inclusion"]) == ("decks", None)
        assert "B" in row["identity"]
        assert row["synergy"] >= 0


def test_with_needs_the_colours_of_every_card(ask, world):
    black, blue = (
        next(name for pair in world.combos() for name in pair if not world.cards[name].fits(other))
        for other in ("WURG", "WBRG")
    )
    answer = ask("--with", black, "--with", blue, "--json").json
    assert answer
    assert all({"U", "B"} <= set(row["identity"]) for row in answer)


def test_owned_finds_the_deck_and_prices_the_rest(ask, corpus, world, tmp_path):
    leader = world.leaders[3].names[0]
    deck = corpus.sql(
        """
        select card, price_usd, price_eur from average_decks join cards on name = card
        where format = 'commander' and commander = ? and not is_basic order by price_usd desc
        """,
        [leader],
    ).sort("price_usd", descending=True, nulls_last=True)
    lacking, collection = deck.head(3), tmp_path / "mine.txt"
    collection.write_text("".join(f"2 {card}\n" for card in deck["card"][3:]) + "1 No Such Card\n")

    result = ask("--owned", collection, "--json")
    best = result.json[0]
    assert (best["commander"], best["owned"], best["needed"]) == (leader, len(deck) - 3, len(deck))
    assert best["missing"] == sorted(lacking["card"])
    assert best["price"] == pytest.approx(lacking["price_usd"].sum())
    assert "No Such Card" in result.err
    euros = ask("--owned", collection, "--currency", "eur").out
    assert f"€{lacking['price_eur'].sum():,.2f}" in euros


def test_an_empty_collection_holds_nothing(corpus):
    assert set(corpus.commanders(owned=[])["owned"]) == {0}


@pytest.mark.parametrize("by", ["play", "growth", "results"])
def test_no_decks_give_an_empty_frame(corpus, world, by):
    found = corpus.commanders(by, cards=world.rising, owned=[], until="2015")
    assert found.is_empty()
    assert {"commander", "identity", "decks", "share"} <= set(found.columns)


def test_an_unknown_order_lists_the_known(corpus):
    with pytest.raises(InputError, match="play, growth"):
        corpus.commanders("wins")
