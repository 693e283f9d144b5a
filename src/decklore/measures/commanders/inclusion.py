"""Measures how often the decks that could play a card do so, in a format and by commander."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.measures import PRIOR_DECKS
from decklore.measures.counting import eligible_counts, eligible_weights, shrunk_share
from decklore.measures.matrix import DeckMatrix, Float64Array, Ints

ESTIMATED_INCLUSION = (pl.col("decks") / pl.col("eligible_decks")).alias("estimated_inclusion")
"""EDHREC's rate corrected for a card's age and colours, for rows of `edhrec_cards`."""


def commander_counts(decks: DeckMatrix, cards: pl.DataFrame) -> pl.DataFrame:
    """Count each commander's decks that play each card, and those that could have.

    `decks` must hold all the decks of its commanders. A row has the `commander`, the `card_id`, the
    card's `decks` and their `weight`, its `eligible_decks` and `eligible_weight`, and whether the
    card `leads` those decks.
    """
    commanders = decks.decks["commander"].unique().sort()
    deck_groups = commanders.search_sorted(decks.decks["commander"]).to_numpy().astype(np.int64)
    weights, ones = decks.decks["weight"].to_numpy(), np.ones(len(decks))
    where = deck_groups.astype(np.int32), np.arange(len(decks), dtype=np.int32)
    shape = len(commanders), len(decks)
    members = csr_array((ones, where), shape)
    cells = (members @ decks.plays).sorted_indices().tocoo()
    # Every deck's weight is positive, so this product has the same cells in the same order.
    weighted = (csr_array((weights, where), shape) @ decks.plays).sorted_indices()
    groups, leaders = cells.row.astype(np.int64), (members @ decks.leads).tocoo()

    facts = cards.select("identity", "released")[cells.col]
    eligible, eligible_weight = (
        eligible_weights(decks.decks, facts, each, (deck_groups, groups))
        for each in (ones, weights)
    )
    return pl.DataFrame(
        {
            "commander": commanders.gather(groups),
            "card_id": cells.col.astype(np.int32),
            "decks": cells.data.astype(np.int32),
            "weight": weighted.data,
            "eligible_decks": np.maximum(eligible, cells.data).astype(np.int32),
            "eligible_weight": eligible_weight,
            "leads": np.isin(
                groups * cards.height + cells.col,
                leaders.row.astype(np.int64) * cards.height + leaders.col,
            ),
        }
    )


def format_inclusion(
    decks: pl.DataFrame, played: pl.DataFrame, cards: pl.DataFrame
) -> pl.DataFrame:
    """Return every card's `decks`, `eligible_decks`, `share` and `chance` in one format.

    `chance` estimates how likely the next deck is to play the card. Unlike `share`, it is shrunk
    towards 0, and decks that are close to a precon weigh less in it.
    """
    card_ids, eligible = played["card_id"].to_numpy(), eligible_counts(decks, cards)
    counts: Ints = np.bincount(card_ids, played["decks"], cards.height).astype(np.int64)
    weights: Float64Array = np.bincount(card_ids, played["weight"], cards.height).astype(np.float64)
    return cards.select("card_id").with_columns(
        decks=counts,
        eligible_decks=np.maximum(eligible, counts),
        share=counts / np.maximum(eligible, counts).clip(1),
        chance=shrunk_share(weights, eligible.astype(np.float64), 0, PRIOR_DECKS),
    )


def commander_inclusion(played: pl.DataFrame, usual: pl.DataFrame) -> pl.DataFrame:
    """Add `inclusion`, `synergy` and the shrunk `chance` to each commander's counts."""
    share, prior = (usual[name].gather(played["card_id"]) for name in ("share", "chance"))
    weight, eligible = played["weight"].to_numpy(), played["eligible_weight"].to_numpy()
    inclusion = played["decks"] / played["eligible_decks"]
    return played.with_columns(
        inclusion=inclusion,
        synergy=inclusion - share,
        chance=shrunk_share(weight, eligible, prior.to_numpy(), PRIOR_DECKS),
    )
