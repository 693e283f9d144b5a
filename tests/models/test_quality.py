from datetime import date
from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from decklore.measures.similarity.quality import card_quality, head_to_head
from decklore.measures.weighted_decks import WeightedDecks
from tests.models.invented import NEW, OLD, card, deck, frame, matrix

IDENTITIES = st.sampled_from(["C", "W", "U", "WU", "WUB"])
DAYS = st.sampled_from([None, OLD, date(2010, 1, 1), NEW])


def rate(cards, decks, *groups, **other_formats):
    """Quality by name, where the cards of a group are each other's substitutes."""
    cards = frame(*cards)
    ids = dict(zip(cards["name"], cards["card_id"], strict=True))
    by_format = {
        f: WeightedDecks.of(matrix(cards, some))
        for f, some in (other_formats | {"commander": decks}).items()
    }
    pairs = [pair for group in groups for pair in permutations(group, 2)]
    rows = [(format, ids[a], ids[b], 0.9, 1) for format in by_format for a, b in pairs]
    schema = {"format": str, "card_id": pl.Int32, "other_id": pl.Int32, "score": float, "rank": int}
    rated = card_quality(by_format, cards, pl.DataFrame(rows, schema, orient="row"))
    rated = rated.filter(format="commander")
    return {cards["name"][card_id]: quality for _, card_id, quality in rated.iter_rows()}


@given(
    st.lists(st.tuples(IDENTITIES, DAYS), min_size=3, max_size=3),
    st.lists(
        st.tuples(st.sets(st.sampled_from("ABC")), IDENTITIES, DAYS, st.sampled_from([0.25, 1.0])),
        min_size=1,
        max_size=12,
    ),
)
def test_head_to_head_equals_counting_deck_by_deck(facts, rows):
    cards = [
        card(name, identity=identity, released=day)
        for name, (identity, day) in zip("ABC", facts, strict=True)
    ]
    decks = [deck(*names, identity=i, as_of=day or OLD, weight=w) for names, i, day, w in rows]

    def could_play(one, wanted):
        fits = set(wanted["identity"]) - {"C"} <= set(one["identity"])
        return fits and (wanted["released"] or OLD) <= one["as_of"]

    pairs = [(0, 1), (2, 0), (1, 2)]
    expected = [
        [
            sum(
                one["weight"]
                for one in decks
                if "ABC"[picked] in one["names"] and all(could_play(one, cards[c]) for c in pair)
            )
            for picked in pair
        ]
        for pair in pairs
    ]
    held = matrix(frame(*cards), decks)
    found = head_to_head(held.decks, held.plays, frame(*cards), np.array(pairs))
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize(
    ("narrow", "shut_out"),
    [({"identity": "WU"}, {"identity": "W"}), ({"released": NEW}, {"as_of": OLD})],
)
def test_decks_that_had_no_choice_do_not_count(narrow, shut_out):
    decks = [deck("Plain", commander="Other", **shut_out)] * 200
    decks += [deck("Plain")] * 5 + [deck("Narrow")] * 40
    quality = rate([card("Plain"), card("Narrow", **narrow)], decks, ["Plain", "Narrow"])
    assert quality["Narrow"] > 0.5 > quality["Plain"]


def test_precon_filler_does_not_look_good():
    decks = [deck("Filler", weight=0.05)] * 100 + [deck("Chosen")] * 30
    quality = rate([card("Filler"), card("Chosen")], decks, ["Filler", "Chosen"])
    assert quality["Chosen"] > quality["Filler"]


def test_leading_a_deck_is_not_a_choice_between_substitutes():
    decks = [deck("Leader", commander="Leader")] * 100 + [deck("Chosen")] * 30
    quality = rate([card("Leader"), card("Chosen")], decks, ["Leader", "Chosen"])
    assert quality["Chosen"] > quality["Leader"]


def test_the_pick_of_decks_that_choose_well_elsewhere_wins_a_tie():
    decks = [deck("Good", "Dear")] * 20 + [deck("Bad", "Cheap")] * 20 + [deck("Good")] * 100
    cards = [card(name) for name in ("Good", "Bad", "Dear", "Cheap")]
    quality = rate(cards, decks, ["Good", "Bad"], ["Dear", "Cheap"])
    assert quality["Dear"] > quality["Cheap"]


def test_another_format_breaks_a_tie_but_does_not_overrule():
    cards, duel = [card("Dear"), card("Cheap")], [deck("Dear")] * 100
    tied = rate(cards, [deck("Dear"), deck("Cheap")] * 50, ["Dear", "Cheap"], duel=duel)
    clear = rate(cards, [deck("Dear")] + [deck("Cheap")] * 99, ["Dear", "Cheap"], duel=duel)
    assert tied["Dear"] > tied["Cheap"]
    assert clear["Dear"] < clear["Cheap"]


def test_three_decks_do_not_top_the_ranking():
    decks = [deck("Staple", as_of=OLD)] * 200 + [deck("Weak", as_of=OLD)] * 10 + [deck("Fad")] * 3
    cards = [card("Staple"), card("Weak"), card("Fad", released=NEW)]
    quality = rate(cards, decks, ["Staple", "Weak", "Fad"])
    assert max(quality, key=quality.get) == "Staple"


def test_only_played_cards_are_rated_and_one_without_rivals_is_middling():
    cards = [card("Alone"), card("Unplayed"), card("Wastes", type_line="Basic Land")]
    assert rate(cards, [deck("Alone", "Wastes")]) == {"Alone": 0.5}
