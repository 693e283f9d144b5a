"""Each commander's share of some entries, with its interval."""

from dataclasses import dataclass

import polars as pl

from decklore.measures.metagame.intervals import wilson, with_players


@dataclass(frozen=True)
class ShareSettings:
    level: float = 0.95


SETTINGS = ShareSettings()


def commander_shares(
    entries: pl.DataFrame, period: pl.Expr, settings: ShareSettings = SETTINGS
) -> pl.DataFrame:
    """For each `period` and `commander`: `entries`, `share`, `share_low` and `share_high`.

    A player who comes back says little new, so `worth` is how many independent entries the period
    holds as far as this commander is concerned.
    """
    size, count, squares = pl.col("len"), pl.col("entries"), pl.col("squares")
    total = count.sum().over("period")
    # Entries per player: this commander's own, unless its few players fall short of the usual.
    inflation = pl.max_horizontal(squares / count, squares.sum().over("period") / total)
    low, high = wilson(pl.col("share"), pl.col("worth"), settings.level)
    return (
        with_players(entries)
        .group_by("commander", "player", period=period)
        .len()
        .group_by("period", "commander")
        .agg(entries=size.sum(), squares=(size**2).sum())
        .with_columns(share=count / total, worth=total / inflation)
        .with_columns(share_low=low, share_high=high)
        .drop("squares")
        .sort("commander", "period")
    )
