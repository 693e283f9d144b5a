"""Measures how many lands, and how much ramp, draw and removal, decks usually play."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from decklore.cards.card import OTHER_ROLES
from decklore.measures.matrix import DeckMatrix

SPELL_ROLES = ("ramp", "draw", "removal", "wipe", *OTHER_ROLES)


@dataclass(frozen=True)
class NormSettings:
    prior_decks: float = 5
    """A norm is shrunk as if it had this many more decks at its identity's or format's norm."""


SETTINGS = NormSettings()


def role_sums(decks: DeckMatrix, roles: pl.Series, lands: pl.Series) -> pl.DataFrame:
    """Sum the decks' role counts and their squares by `role`, `identity` and `commander`.

    The sums of several shards can be concatenated and passed to `role_norms`. `roles` lists each
    card's roles, and `lands` is each deck's number of lands, or null where that is not known.
    """
    has_role = np.column_stack([roles.list.contains(role) for role in SPELL_ROLES]).view(np.uint8)
    spells = (decks.plays @ has_role - decks.leads @ has_role).astype(np.float64)
    counts = pl.DataFrame(spells, schema=SPELL_ROLES).with_columns(land=lands)
    keys, value, weight = ["identity", "commander", "weight"], pl.col("value"), pl.col("weight")
    return (
        counts.hstack(decks.decks.select(keys))
        .unpivot(index=keys, variable_name="role")
        .drop_nulls()
        .group_by("role", "identity", "commander")
        .agg(
            decks=pl.len(),
            weight=weight.sum(),
            mean=(weight * value).sum(),
            square=(weight * value**2).sum(),
        )
    )


def role_norms(sums: pl.DataFrame) -> pl.DataFrame:
    """Return the `mean` and `deviation` of each role's count in one format, from `role_sums`.

    There are rows for each commander, each identity and the whole format. An identity's norm has a
    null `commander`, and the format's has a null `identity` too.
    """
    overall = _moments(sums, ["role"], None)
    by_identity = _moments(sums, ["role", "identity"], overall)
    by_commander = _moments(sums, ["role", "identity", "commander"], by_identity)
    return (
        pl.concat([by_commander, by_identity, overall], how="diagonal")
        .with_columns(deviation=(pl.col("square") - pl.col("mean") ** 2).clip(0).sqrt())
        .drop("square")
        # Sums differ in their last bits with the order of addition.
        .with_columns(pl.col("mean", "deviation").round(4))
        .sort("identity", "commander", "role")
    )


def _moments(sums: pl.DataFrame, keys: list[str], wider: pl.DataFrame | None) -> pl.DataFrame:
    """Return each group's weighted `mean` and mean `square`, shrunk towards the `wider` norm."""
    weight = pl.col("weight")
    sums = sums.group_by(keys).agg(pl.col("decks", "weight", "mean", "square").sum())
    if wider is not None:
        prior = SETTINGS.prior_decks
        sums = sums.join(wider, on=keys[:-1]).with_columns(
            weight + prior,
            *(pl.col(name) + prior * pl.col(f"{name}_right") for name in ("mean", "square")),
        )
    return sums.select(*keys, "decks", pl.col("mean", "square") / weight)
