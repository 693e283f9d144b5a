"""The part of EDHREC's counts that the models learn from."""

import numpy as np
import polars as pl

from decklore.measures.recommend import lists


def test_ties_never_make_a_profile_longer_than_its_limit(monkeypatch):
    monkeypatch.setattr(lists, "SETTINGS", lists.ListSettings(profile_cards=5))
    monkeypatch.setattr(lists, "_ROWS_AT_ONCE", 17)
    decks = np.random.default_rng(0).choice([0, 1, 9], (6, 40), p=[0.3, 0.65, 0.05])
    leaders, played = np.nonzero(decks)
    counts = pl.DataFrame(
        {"counts_id": leaders + 40, "card_id": played, "decks": decks[leaders, played]}
    ).with_columns(eligible_decks=10)
    commanders = pl.DataFrame({"counts_id": range(40, 46), "identity": "B", "counts_decks": 10})
    cards = pl.DataFrame({"is_basic": [False] * 46}).with_columns(released=pl.date(2020, 1, 1))

    rates = lists.edhrec_lists(commanders, counts, cards).rates.toarray()[:, :40]
    overall = decks.sum(axis=0)
    for own, kept in zip(decks, rates, strict=True):
        best = sorted(range(40), key=lambda card: (own[card], overall[card], card))[-5:]
        assert np.flatnonzero(kept).tolist() == sorted(best)
