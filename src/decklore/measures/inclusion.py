"""How often a card is played by the decks that could play it."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.measures.matrix import DeckMatrix, day_numbers, eligible_counts, identity_masks

_DECKS_AT_ONCE = 100_000
_DAYS = 1 << 24


def card_shares(decks: DeckMatrix, cards: pl.DataFrame) -> pl.DataFrame:
    """`card_id`, `decks`, `eligible_decks` and `share`, for each card played in one format."""
    played = decks.card_counts()
    # A Rulebreaker's deck can play a card for which it is not eligible.
    eligible = np.maximum(eligible_counts(decks.decks, cards), played)
    return (
        pl.DataFrame({"card_id": cards["card_id"], "decks": played, "eligible_decks": eligible})
        .filter(pl.col("decks") > 0)
        .with_columns(share=pl.col("decks") / pl.col("eligible_decks"))
    )


def commander_cards(decks: DeckMatrix, cards: pl.DataFrame, shares: pl.DataFrame) -> pl.DataFrame:
    """Inclusion and synergy of each card under each commander of one format."""
    # A commander that chooses its colour has decks of several identities: count each apart.
    keys = decks.decks.select("commander", "identity")
    groups = keys.unique().sort(keys.columns).with_row_index("group")
    group_of = keys.join(groups, on=keys.columns, maintain_order="left")["group"].to_numpy()

    counts = csr_array((groups.height, cards.height), dtype=np.int32)
    for start in range(0, len(decks), _DECKS_AT_ONCE):
        rows = slice(start, start + _DECKS_AT_ONCE)
        members = csr_array(
            (
                np.ones(len(group_of[rows]), np.int32),
                (group_of[rows], np.arange(len(group_of[rows]))),
            ),
            shape=(groups.height, len(group_of[rows])),
        )
        counts += members @ decks.take(rows).plays
    entries = counts.tocoo()
    played = (
        pl.DataFrame({"card_id": entries.col.astype(np.int32), "decks": entries.data})
        .with_columns(groups["commander"][entries.row])
        .group_by("commander", "card_id")
        .agg(pl.col("decks").sum())
    )

    cells = played.join(groups, on="commander")
    card_ids, group = cells["card_id"].to_numpy(), cells["group"].to_numpy().astype(np.int64)
    timeline = np.sort(group_of.astype(np.int64) * _DAYS + day_numbers(decks.decks["as_of"]))
    since = group * _DAYS + day_numbers(cards["released"])[card_ids]
    recent = np.searchsorted(timeline, (group + 1) * _DAYS) - np.searchsorted(timeline, since)
    fits = identity_masks(cards["identity"])[card_ids] & ~identity_masks(groups["identity"])[group]
    return (
        cells.with_columns(eligible_decks=recent * (fits == 0))
        .group_by("commander", "card_id", "decks")
        .agg(pl.col("eligible_decks").sum())
        .with_columns(eligible_decks=pl.max_horizontal("eligible_decks", "decks"))
        .with_columns(inclusion=pl.col("decks") / pl.col("eligible_decks"))
        .join(shares.select("card_id", "share"), on="card_id")
        .with_columns(synergy=pl.col("inclusion") - pl.col("share"))
        .drop("share")
        .sort("commander", "card_id")
    )
