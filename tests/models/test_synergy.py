from unittest import mock

import duckdb
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from decklore.cards.text.mechanics import Mechanics
from decklore.measures import ease
from decklore.measures.matrix import DeckMatrix
from decklore.measures.pairs import synergy
from decklore.measures.pairs.synergy import synergies
from decklore.measures.weighted_decks import WeightedDecks
from decklore.store.folder import DataFolder

DRAINS = "Whenever you gain life, target opponent loses that much life."
HEALS = "Whenever an opponent loses life, you gain that much life."
UNTAPS = "{U}: Untap enchanted creature."
TAPS_FOR_MANA = "{T}: Add {G}{G}."
DECKS, CARDS = 400, 60


def card_frame(texts):
    return pl.DataFrame(
        {
            "name": [f"Card {number}" for number in range(CARDS)],
            "rules_text": [texts.get(number, "") for number in range(CARDS)],
            "released": pl.Series(range(CARDS), dtype=pl.Date),
        }
    ).with_columns(type_line=pl.lit(""), identity=pl.lit("C"), is_land=False, is_basic=False)


def deck_matrix(plays, weights=1.0):
    decks = pl.DataFrame({"identity": "C", "weight": np.broadcast_to(weights, len(plays))})
    plays = csr_array(plays.astype(np.uint8))
    return DeckMatrix(decks.with_columns(commander=None, as_of=None), plays, plays * 0)


def find(plays, weights=1.0, texts=None, alike=()):
    decks, cards = deck_matrix(plays, weights), card_frame(texts or {})
    schema = {"card_id": int, "other_id": int, "score": float}
    similar = pl.DataFrame([(a, b, 0.9) for a, b in alike], schema, orient="row")
    found = synergies(WeightedDecks.of(decks), cards, Mechanics.of(cards), similar)
    together = plays.T.astype(int) @ plays
    return found.with_columns(together=together[found["card_id"], found["other_id"]])


def pair(found, card, other):
    return found.filter(card_id=card, other_id=other).row(0, named=True)


@pytest.fixture
def plays():
    return np.random.default_rng(0).random((DECKS, CARDS)) < 0.25


@given(st.integers(0, 99), st.integers(1, 30), st.integers(1, 12))
def test_counts_and_inverse_match_the_plain_formulas(seed, decks, cards):
    rng = np.random.default_rng(seed)
    plays, weights = rng.integers(0, 2, (decks, cards)), rng.choice([0.1, 0.5, 1], decks)
    matrix = deck_matrix(plays, weights)
    with mock.patch.multiple(ease, _ROWS_AT_ONCE=5, _DECKS_AT_ONCE=7):
        assert (ease.gram(matrix.plays) == plays.T @ plays).all()
    weighted = ease.gram(csr_array(plays * np.sqrt(weights)[:, None]))
    plain = np.linalg.inv(plays.T * weights @ plays + 3 * np.eye(cards))
    assert ease.ridge_inverse(weighted, 3) == pytest.approx(plain, abs=1e-5)


def test_blocks_change_nothing(plays, monkeypatch):
    whole = find(plays)
    monkeypatch.setattr(ease, "_ROWS_AT_ONCE", 7)
    monkeypatch.setattr("decklore.measures.pairs.synergy._CARDS_AT_ONCE", 11)
    assert find(plays).equals(whole)


def test_a_niche_pair_comes_first(plays):
    plays[:, :2] = False
    plays[:22, :2] = True
    plays[19:, 2] = False
    found = find(plays)
    assert pair(found, 0, 1)["rank"] == pair(found, 1, 0)["rank"] == 1
    assert 2 not in {*found["card_id"], *found["other_id"]}
    assert (found["card_id"] != found["other_id"]).all()


def test_cards_past_the_inverse_still_get_partners(plays, monkeypatch):
    few = synergy.SynergySettings(fewest_cards=10, most_cards=40)
    monkeypatch.setattr(synergy, "SETTINGS", few)
    plays[:, :4] = False
    plays[:25, :2] = plays[100:160, 2] = plays[100:260, 3] = True
    found = find(plays)
    assert found["card_id"].n_unique() == CARDS
    assert (pair(found, 0, 1)["rank"], pair(found, 0, 1)["together"]) == (1, 25)
    assert pair(found, 3, 2)["rank"] == 1


def test_three_decks_never_top_a_ranking(plays):
    plays[:, :2] = False
    plays[:20, 0] = plays[17:37, 1] = True
    assert pair(find(plays, texts={0: DRAINS, 1: HEALS}), 0, 1)["rank"] == 4
    assert find(plays)["together"].min() > 3


def test_a_precons_filler_scores_below_a_chosen_pair(plays):
    plays[:, :4] = False
    plays[:100, :2] = plays[100:160, 2:4] = True
    plain, weighted = find(plays), find(plays, np.where(np.arange(DECKS) < 100, 0.21, 1))
    assert pair(plain, 0, 1)["score"] > pair(plain, 2, 3)["score"]
    assert pair(weighted, 0, 1)["score"] < pair(weighted, 2, 3)["score"] * 0.6


def test_twins_are_labelled_both_ways_but_mirrored_rules_are_partners(plays):
    plays[:, 1], plays[:, 3] = plays[:, 0], plays[:, 2]
    found = find(plays, texts={0: DRAINS, 1: DRAINS, 2: DRAINS, 3: HEALS}, alike=[(0, 1), (2, 3)])
    assert pair(found, 0, 1)["relation"] == pair(found, 1, 0)["relation"] == "twins"
    assert pair(found, 2, 3)["relation"] == "partners"
    assert pair(found, 2, 3)["score"] > pair(found, 0, 1)["score"]


@pytest.mark.parametrize(
    ("cause", "use", "feeds"),
    [
        (UNTAPS, TAPS_FOR_MANA, True),
        (TAPS_FOR_MANA, UNTAPS, True),
        (UNTAPS, "{T}: Add {G}.", False),
        (DRAINS, HEALS, True),
        (DRAINS, DRAINS, False),
        ("Sacrifice a creature: Scry 1.", "Persist (Reminder.)", True),
        # A trigger's condition is not something that the card causes.
        (*["Whenever an opponent discards a card, scry 1."] * 2, False),
    ],
)
def test_rules_that_feed_each_other(cause, use, feeds):
    assert Mechanics.of(card_frame({0: cause, 1: use})).feeds(0, 1) == feeds


def test_too_few_decks_give_an_empty_table(plays):
    assert find(plays[:5]).is_empty()
    assert find(plays[:1]).is_empty()


def test_the_build_finds_the_planted_combos(world, built):
    with duckdb.connect(DataFolder(built).database, read_only=True) as connection:
        found = connection.sql("from synergies where format = 'commander'").pl()
    listed = set(found["card"])
    combos = [combo for combo in world.combos() if listed.issuperset(combo)]
    assert len(combos) >= 3
    for card, other in combos:
        row = found.filter(card=card, other=other).row(0, named=True)
        assert row["rank"] <= 3
        assert row["relation"] == "partners"
