"""Splits a card's change of share into the mix of commanders and what happened within them.

Had each commander played the card at one rate on both sides, its share would still have moved with
the commanders' own shares. That part is `commander_mix`, and the rest is `within_commanders`. The
rest is a sum of each commander's change of rate, with the weights of Mantel and Haenszel, so a
commander that is seen on one side only adds nothing to it.
"""

import polars as pl

from decklore.measures.metagame.intervals import clopper_pearson, with_change

SIDES = ("earlier", "recent")


def within_sums(cells: pl.DataFrame) -> pl.DataFrame:
    """Sum each card's evidence over commanders. The sums of several shards can be concatenated.

    `cells` has a row for each commander and `card_id` that it plays. For each of the `SIDES`, it
    has the `_decks` that play the card, the `_total` that could, and their `_effective_size`.
    """
    earlier, recent = (pl.col(f"{side}_total").cast(pl.Float64) for side in SIDES)
    weight = earlier * recent / (earlier + recent)
    sums = {"weight": weight}
    for side in SIDES:
        sums[f"{side}_rates"] = weight * pl.col(f"{side}_decks") / pl.col(f"{side}_total")
        sums[f"{side}_squares"] = weight**2 / pl.col(f"{side}_effective_size")
    on_both_sides = cells.filter(earlier > 0, recent > 0)
    return _added_up(on_both_sides.select("card_id", **sums))


def with_split(
    changes: pl.DataFrame,
    sums: pl.DataFrame,
    earlier_total: pl.Expr,
    recent_total: pl.Expr,
    level: float,
) -> pl.DataFrame:
    """Add `within_commanders`, `within_low`, `within_high` and `commander_mix` to cards' changes.

    The totals are what each side's share is a share of. The interval is null for a card that no
    commander of both sides plays.
    """
    weight = pl.col("weight")
    rates = _added_up(sums).with_columns(
        **{f"{side}_share": (pl.col(f"{side}_rates") / weight).clip(0, 1) for side in SIDES}
    )
    earlier_size, recent_size = (weight**2 / pl.col(f"{side}_squares") for side in SIDES)
    within = with_change(rates, earlier_size, recent_size, level, clopper_pearson).select(
        "card_id", weight, within_commanders="change", within_low="change_low",
        within_high="change_high",
    )  # fmt: skip
    scale = weight * (1 / earlier_total + 1 / recent_total)
    parts = pl.col("within_commanders", "within_low", "within_high")
    return (
        changes.join(within, on="card_id", how="left", maintain_order="left")
        # Rounding hides the order of addition, which depends on the shards.
        .with_columns((parts * scale).round(9))
        .with_columns(pl.col("within_commanders").fill_null(0))
        .with_columns(commander_mix=(pl.col("change") - pl.col("within_commanders")).round(9))
        .drop("weight")
    )


def _added_up(sums: pl.DataFrame) -> pl.DataFrame:
    return sums.group_by("card_id", maintain_order=True).sum()
