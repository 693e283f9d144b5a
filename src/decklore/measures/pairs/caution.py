"""Whether some evidence is large and varied enough for its pairs to be trusted."""

from dataclasses import dataclass

import polars as pl

from decklore.measures.weighted_decks import balanced_weights, weighted_rows


@dataclass(frozen=True)
class CautionSettings:
    few_decks: int = 50
    top_commanders: int = 3
    crowded_share: float = 0.5
    """If the top commanders keep more of the weight than this, pairs only describe their builds."""


SETTINGS = CautionSettings()


def caution(
    decks: pl.DataFrame, fractional: pl.DataFrame | None, settings: CautionSettings = SETTINGS
) -> str | None:
    """What a reader should know before trusting the pairs of some stored and fractional decks."""
    count = decks.height + (0 if fractional is None else int(fractional["decks"].sum()))
    if not count:
        return "No decks."
    if count < settings.few_decks:
        return f"Too few decks ({count}) for pairs to mean much."
    rows = weighted_rows(decks, fractional)
    totals = (
        rows.with_columns(weight=balanced_weights(rows))
        .group_by("commander")
        .agg(pl.sum("weight").round(6))
        .sort("weight", "commander", descending=[True, False])
    )
    top = totals.head(settings.top_commanders)
    share = float(top["weight"].sum()) / float(totals["weight"].sum())
    if share <= settings.crowded_share:
        return None
    return (
        f"{share:.0%} of the evidence is from decks led by {' or '.join(top['commander'])}, "
        "so pairs may only reflect those builds."
    )
