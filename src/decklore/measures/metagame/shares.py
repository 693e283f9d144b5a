"""Each commander's share of some entries, with its interval."""

from dataclasses import dataclass

import polars as pl

from decklore.measures.metagame.intervals import wilson, with_players


@dataclass(frozen=True)
class ShareSettings:
    """The interval of a commander's share."""

    level: float = 0.95
    """The confidence level of the interval."""


SETTINGS = ShareSettings()


def commander_shares(
    entries: pl.DataFrame, period: pl.Expr, settings: ShareSettings = SETTINGS
) -> pl.DataFrame:
    """Return `entries`, `share`, `share_low` and `share_high` by `period` and `commander`.

    A player who comes back adds little evidence. So the interval uses `effective_size`, the number
    of independent entries that the period amounts to for this commander.
    """
    size, count, squares = pl.col("len"), pl.col("entries"), pl.col("squares")
    total = count.sum().over("period")
    # Entries per player: this commander's own, unless its few players fall short of the usual.
    inflation = pl.max_horizontal(squares / count, squares.sum().over("period") / total)
    low, high = wilson(pl.col("share"), pl.col("effective_size"), settings.level)
    return (
        with_players(entries)
        .group_by("commander", "player", period=period)
        .len()
        .group_by("period", "commander")
        .agg(entries=size.sum(), squares=(size**2).sum())
        .with_columns(share=count / total, effective_size=total / inflation)
        .with_columns(share_low=low, share_high=high)
        .drop("squares")
        .sort("commander", "period")
    )
