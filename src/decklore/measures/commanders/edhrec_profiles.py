"""Describes a commander by EDHREC's counts where the corpus has few of its decks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from decklore.cards.card import DECK_SIZE
from decklore.measures import PRIOR_DECKS
from decklore.measures.commanders.inclusion import ESTIMATED_INCLUSION
from decklore.measures.commanders.norms import SPELL_ROLES
from decklore.measures.counting import shrunk_share
from decklore.measures.matrix import identity_masks


@dataclass(frozen=True)
class EdhrecSettings:
    enough_decks: float = 50
    """A commander whose decks in the corpus weigh this much is described by them."""
    least_inclusion: float = 0.02
    """Cards with a lower estimated inclusion are skipped: they are many, and change no average."""
    land_deviation: float = 2.5
    """The standard deviation assumed for a deck's lands, since EDHREC gives only the mean.

    Stored casual decks vary by about this much.
    """


SETTINGS = EdhrecSettings()

_COMMANDERS_AT_ONCE = 250


class Profiles(NamedTuple):
    """The inputs to the average decks of a batch of commanders, and their norms."""

    commanders: pl.DataFrame
    played: pl.DataFrame
    """This and `commanders` are the arguments of the same names to `average_decks`."""
    norms: pl.DataFrame
    """The commanders' norms, with the columns that `role_norms` returns."""


def described_by_edhrec(decks: pl.DataFrame, commanders: pl.DataFrame) -> pl.Series:
    """Choose the commanders that EDHREC's counts describe, in place of their stored decks.

    This is the only rule for that choice. Every command and page follows it, through the view
    `internal.commander_rates`.
    """
    own = decks.group_by("commander").agg(own=pl.col("weight").sum())
    is_scarce = pl.col("own").fill_null(0) < pl.min_horizontal(SETTINGS.enough_decks, "weight")
    return _counted(commanders).join(own, on="commander", how="left").filter(is_scarce)["commander"]


def _counted(commanders: pl.DataFrame) -> pl.DataFrame:
    return (
        commanders.filter(pl.col("counts_id").is_not_null(), pl.col("counts_decks") > 0)
        .with_columns(weight=pl.col("counts_decks").cast(pl.Float64))
        .select("commander", "identity", "lands", "weight", "counts_id", leaders="commander_ids")
        .sort("commander")
    )


def edhrec_profiles(
    commanders: pl.DataFrame,
    counts: Iterable[pl.DataFrame],
    shares: pl.DataFrame,
    cards: pl.DataFrame,
) -> Iterator[Profiles]:
    """Describe the commanders that EDHREC has counted, a batch of them at a time.

    `counts` are slices of `edhrec_cards`.
    """
    chosen = _counted(commanders)
    if chosen.is_empty():
        return
    is_common = pl.col("decks") >= SETTINGS.least_inclusion * pl.col("eligible_decks")
    common = pl.concat(rows.drop("inclusion", "synergy").filter(is_common) for rows in counts)
    for batch in chosen.iter_slices(_COMMANDERS_AT_ONCE):
        theirs = common.filter(pl.col("counts_id").is_in(batch["counts_id"].implode()))
        theirs = theirs.join(shares.select("card_id", "share"), on="card_id")
        yield _profiles(batch, theirs, cards)


def _profiles(chosen: pl.DataFrame, common: pl.DataFrame, cards: pl.DataFrame) -> Profiles:
    decks_with, eligible, usual = (
        common[c].to_numpy() for c in ("decks", "eligible_decks", "share")
    )
    rates = common.select(
        "counts_id",
        "card_id",
        rate=ESTIMATED_INCLUSION,
        chance=shrunk_share(decks_with, eligible, usual, PRIOR_DECKS),
    )
    played = chosen.join(rates, on="counts_id").filter(~pl.col("card_id").is_in(pl.col("leaders")))
    # The counts of a commander that has partners hold cards of all their colours.
    card_masks = identity_masks(cards["identity"])[played["card_id"].to_numpy()]
    played = played.filter(card_masks & ~identity_masks(played["identity"]) == 0)
    weights = played.select(
        "commander", "card_id", "chance", weight=pl.col("rate") * pl.col("weight")
    )
    return Profiles(chosen, weights, _norms(chosen, played, cards))


def _norms(commanders: pl.DataFrame, played: pl.DataFrame, cards: pl.DataFrame) -> pl.DataFrame:
    """Estimate each role's count as its share of the counted spells, times a deck's spells."""
    facts = cards.select(
        "is_land", *(pl.col("roles").list.contains(r).alias(r) for r in SPELL_ROLES)
    )
    rate = pl.col("rate")
    parts = (
        played.select("commander", "rate")
        .hstack(facts[played["card_id"]])
        .filter(~pl.col("is_land"))
        .group_by("commander")
        .agg((pl.col(SPELL_ROLES) * rate).sum() / rate.sum())
    )
    spells = DECK_SIZE - pl.col("leaders").list.len() - pl.col("lands")
    mean = pl.col("mean")
    return (
        commanders.drop_nulls("lands")
        .join(parts, on="commander")
        .select("identity", "commander", pl.col(SPELL_ROLES) * spells, land="lands", decks="weight")
        .unpivot(index=["identity", "commander", "decks"], variable_name="role", value_name="mean")
        .with_columns(
            pl.col("decks").cast(pl.Int32),
            # Cards that are each played by chance make a count spread like Poisson's.
            deviation=pl.when(role="land").then(SETTINGS.land_deviation).otherwise(mean.sqrt()),
        )
        .with_columns(pl.col("mean", "deviation").round(4))
        .sort("identity", "commander", "role")
    )
