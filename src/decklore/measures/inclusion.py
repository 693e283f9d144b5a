"""How often a card is played by the decks that could play it: in a format, and by commander."""

from typing import NamedTuple

import numpy as np
import polars as pl

from decklore.measures import PRIOR_DECKS
from decklore.measures.counting import (
    eligible_counts,
    eligible_weights,
    shrunk_share,
    weighted_counts,
)
from decklore.measures.matrix import DeckMatrix, Floats, Ints


class Inclusion(NamedTuple):
    """Both frames have `card_id`, `decks`, `eligible_decks` and `chance`.

    `chance` is that of the next deck to play the card. Unlike the plain counts, it is shrunk, and
    near-precons weigh less in it.
    """

    by_format: pl.DataFrame
    """A row for every card, with its `share`."""
    by_commander: pl.DataFrame
    """A row for each card that a `commander` plays, with its `weight`, `inclusion` and `synergy`,
    the format's `usual_chance`, and whether it `leads` the deck."""


def inclusion(decks: DeckMatrix, cards: pl.DataFrame) -> Inclusion:
    """Of one format's decks."""
    weights = decks.decks["weight"].to_numpy()
    eligible = eligible_counts(decks.decks, cards)
    by_format = _with_share(
        cards.select("card_id").with_columns(decks=decks.card_counts()), eligible
    ).with_columns(
        chance=shrunk_share(weighted_counts(decks), eligible.astype(np.float64), 0, PRIOR_DECKS)
    )

    played, deck_groups = _commander_counts(decks)
    card_ids, groups = played["card_id"].to_numpy(), (deck_groups, played["group"].to_numpy())
    facts, usual = cards.select("identity", "released")[card_ids], by_format[card_ids]
    counts, weight = (
        eligible_weights(decks.decks, facts, each, groups)
        for each in (np.ones(len(decks)), weights)
    )
    prior = usual["chance"].to_numpy()
    by_commander = _with_share(played, counts.astype(np.int64)).with_columns(
        synergy=pl.col("share") - usual["share"],
        chance=shrunk_share(played["weight"].to_numpy(), weight, prior, PRIOR_DECKS),
        usual_chance=prior,
    )
    return Inclusion(by_format, by_commander.rename({"share": "inclusion"}).drop("group"))


def _with_share(played: pl.DataFrame, eligible: Ints) -> pl.DataFrame:
    counts = played["decks"].to_numpy()
    share: Floats = counts / np.maximum(eligible, counts).clip(1)
    return played.with_columns(eligible_decks=np.maximum(eligible, counts), share=share)


def _commander_counts(decks: DeckMatrix) -> tuple[pl.DataFrame, Ints]:
    """The decks and weight of each commander's cards, with its `group`; then each deck's group."""
    commanders = (
        decks.decks.with_row_index("row").group_by("commander").agg("row").sort("commander")
    )
    deck_groups, parts = np.zeros(len(decks), np.int64), []
    # Arrays inside the loop: thousands of small frames would take longer than the arithmetic.
    for group, rows in enumerate(map(np.array, commanders["row"].to_list())):
        deck_groups[rows] = group
        own = DeckMatrix(decks.decks.select("weight"), decks.plays, decks.leads).take(rows)
        counts = own.card_counts()
        ids = np.flatnonzero(counts)
        leads = np.isin(ids, own.leads.indices)
        parts.append((np.full(len(ids), group), ids, counts[ids], weighted_counts(own)[ids], leads))
    names = ("group", "card_id", "decks", "weight", "leads")
    played = pl.DataFrame(
        dict(zip(names, map(np.concatenate, zip(*parts, strict=True)), strict=True))
    )
    return played.with_columns(commanders["commander"].gather(played["group"])), deck_groups
