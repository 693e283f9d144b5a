"""Every answer gives a commander and a card the same rate, which is that of the tables."""

import pytest
from scipy.stats import binomtest

EVERY_ROW = 1_000_000

TABLES = """
    select commander, card, 'decks', inclusion, null, synergy from commander_cards where format = $1
    union all
    select pair.commander, card, 'edhrec', inclusion, estimated_inclusion, synergy
    from edhrec_commanders as pair join edhrec_cards as counts on counts.commander = counts_from
"""


@pytest.fixture(scope="module", params=["commander", "duel"])
def format(request):
    return request.param


@pytest.fixture(scope="module")
def profiles(corpus, format):
    """The profiles of some cards, from the most played to the least, and of all commanders."""
    played = "select card from card_shares where format = ? order by decks desc, card"
    cards = corpus.sql(played, [format])["card"].to_list()
    some = {"Sunstone Ring", "Swamp", *cards[:: len(cards) // 15]}
    leaders = "select distinct commander from internal.commander_rates where format = ?"
    return (
        {card: corpus.card_profile(card, 100, None, None, None, format) for card in some},
        {
            name: corpus.commander_profile([name], EVERY_ROW, format)
            for name in corpus.sql(leaders, [format])["commander"]
        },
    )


@pytest.fixture(scope="module")
def tables(corpus, format):
    return {row[:3]: row[3:] for row in corpus.sql(TABLES, [format]).rows()}


def is_falling(values):
    values = list(values)
    return values == sorted(values, reverse=True)


def test_cards_and_commanders_show_the_tables_rate(profiles, tables, format):
    cards, commanders = profiles
    for name, profile in commanders.items():
        for pick in profile.cards + profile.synergy_cards:
            shown = (pick.inclusion, pick.estimated_inclusion, pick.synergy)
            assert shown == tables[name, pick.card, profile.rests_on]
            assert pick.inclusion == pick.decks / pick.eligible_decks
    for name, profile in cards.items():
        for row in profile.commanders:
            assert row.rests_on == commanders[row.commander].rests_on
            shown = (row.inclusion, row.estimated_inclusion)
            assert shown == tables[row.commander, name, row.rests_on][:2]
            assert row.inclusion == row.decks / row.eligible_decks
    kinds = {profile.rests_on for profile in cards.values()}
    assert kinds >= {"decks", "both"} if format == "commander" else kinds == {"decks"}


def test_finding_commanders_for_a_card_shows_the_same_rate(corpus, profiles, tables, format):
    cards, commanders = profiles
    most_listed = sorted(cards, key=lambda name: -len(cards[name].commanders))
    kinds = set()
    for card in most_listed[::3]:
        found = corpus.commanders(cards=card, format=format, limit=EVERY_ROW)
        assert is_falling(found["inclusion_low"])
        for row in found.to_dicts():
            rests_on = row["inclusion_rests_on"]
            assert rests_on == commanders[row["commander"]].rests_on
            shown = (row["inclusion"], row["estimated_inclusion"], row["synergy"])
            assert shown == pytest.approx(tables[row["commander"], card, rests_on])
            kinds.add(rests_on)
    assert kinds == ({"decks", "edhrec"} if format == "commander" else {"decks"})


def test_lists_are_in_the_order_of_a_figure_that_they_show(profiles):
    cards, commanders = profiles
    for profile in commanders.values():
        assert is_falling(pick.inclusion for pick in profile.cards)
        assert is_falling(pick.synergy for pick in profile.synergy_cards)
    for profile in cards.values():
        assert is_falling(row.inclusion_low for row in profile.commanders)


def test_a_few_decks_do_not_lead_a_list(profiles):
    cards, commanders = profiles
    for profile in cards.values():
        assert len({row.decks >= 5 for row in profile.commanders}) <= 1
    for profile in commanders.values():
        if profile.rests_on == "decks":
            assert all(pick.eligible_decks >= min(10, profile.decks / 2) for pick in profile.cards)


def test_the_lower_bound_is_wilsons(profiles):
    for row in profiles[0]["Sunstone Ring"].commanders or profiles[0]["Swamp"].commanders:
        interval = binomtest(row.decks, row.eligible_decks).proportion_ci(method="wilson")
        assert row.inclusion_low == pytest.approx(interval.low, abs=1e-4)


@pytest.mark.parametrize("limit", [0, 7])
def test_a_limit_keeps_the_first_rows(corpus, world, limit):
    [name] = world.deckless_leaders[0].names
    whole, cut = (corpus.commander(name, limit=rows) for rows in (EVERY_ROW, limit))
    played = "from edhrec_cards join cards on name = card where commander = ? and not is_basic"
    assert len(whole["cards"]) == corpus.sql(played, [name]).height
    for key in ("cards", "synergy_cards"):
        assert cut[key] == whole[key][:limit]
    whole, cut = (corpus.card("Sunstone Ring", limit=rows) for rows in (EVERY_ROW, limit))
    assert cut["commanders"] == whole["commanders"][:limit]


def test_the_commands_print_one_rate_and_mark_the_estimate(ask, corpus):
    [(commander, card, inclusion, estimate)] = corpus.sql("""
        select commander, card, inclusion, estimated_inclusion from internal.commander_rates
        where estimated_inclusion > inclusion + 0.01 and decks >= 5 and synergy > 0
            and not is_repeat
        order by inclusion desc, commander, card limit 1
    """).rows()
    for arguments, name in (
        (("commander", commander), card),
        (("card", card), commander),
        (("commanders", "--with", card), commander),
    ):
        text = ask(*arguments, "--limit", 1000).out
        line = next(line for line in text.splitlines() if line.startswith(f"{name}  "))
        assert line.index(f"{inclusion:.1%}") < line.index(f"{estimate:.1%}")
        assert "Estimate: " in text
