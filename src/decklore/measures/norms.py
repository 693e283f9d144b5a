"""How many lands, and how much ramp, draw and removal, decks usually play."""

import numpy as np
import polars as pl

from decklore.measures.matrix import DeckMatrix

_SPELL_ROLES = ("ramp", "draw", "removal", "wipe")
_PRIOR_DECKS = 5


def spell_role_counts(decks: DeckMatrix, roles: pl.Series) -> pl.DataFrame:
    """For each deck, how many different cards besides its commanders have each role."""
    has_role = np.column_stack([roles.list.contains(role) for role in _SPELL_ROLES]).view(np.uint8)
    counts = decks.plays @ has_role - decks.leads @ has_role
    return pl.DataFrame(counts.astype(np.float64), schema=_SPELL_ROLES)


def role_norms(decks: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    """`identity`, `commander`, `role`, `decks`, `mean` and `deviation`, for one format.

    `counts` has a row for each deck and a column for each role, null where it is not known.
    A commander's norm is shrunk towards its identity's, and that towards the format's. Those
    wider norms have a null `commander`, and the format's a null `identity` too.
    """
    keys = ["identity", "commander", "weight"]
    long = decks.select(keys).hstack(counts).unpivot(index=keys, variable_name="role").drop_nulls()
    overall = _moments(long, ["role"], None)
    by_identity = _moments(long, ["role", "identity"], overall)
    by_commander = _moments(long, ["role", "identity", "commander"], by_identity)
    return (
        pl.concat([by_commander, by_identity, overall], how="diagonal")
        .with_columns(deviation=(pl.col("square") - pl.col("mean") ** 2).clip(0).sqrt())
        .drop("square")
        # Sums differ in their last bits with the order of addition.
        .with_columns(pl.col("mean", "deviation").round(4))
        .sort("identity", "commander", "role")
    )


def _moments(long: pl.DataFrame, keys: list[str], wider: pl.DataFrame | None) -> pl.DataFrame:
    """The weighted `mean` and mean `square`, with a few made-up decks of the wider norm."""
    value, weight = pl.col("value"), pl.col("weight")
    sums = long.group_by(keys).agg(
        decks=pl.len(),
        weight=weight.sum(),
        mean=(weight * value).sum(),
        square=(weight * value**2).sum(),
    )
    if wider is not None:
        sums = sums.join(wider, on=keys[:-1]).with_columns(
            weight + _PRIOR_DECKS,
            *(pl.col(name) + _PRIOR_DECKS * pl.col(f"{name}_right") for name in ("mean", "square")),
        )
    return sums.select(*keys, "decks", pl.col("mean", "square") / weight)
