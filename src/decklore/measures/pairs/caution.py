"""Warn when the evidence is too small or too one-sided for its pairs to be trusted."""

from dataclasses import dataclass

import polars as pl

from decklore.measures.weighted_decks import balanced_weights, weighted_rows


@dataclass(frozen=True)
class CautionSettings:
    """The thresholds at which pairs come with a warning."""

    few_decks: int = 50
    """Fewer decks than this get a warning."""
    top_commanders: int = 3
    """This many of the most played commanders are checked for dominating the evidence."""
    crowded_share: float = 0.5
    """There is a warning if those commanders have more than this share of the weight."""


SETTINGS = CautionSettings()


def caution(
    decks: pl.DataFrame, fractional: pl.DataFrame | None, settings: CautionSettings = SETTINGS
) -> str | None:
    """Return a warning about the pairs of these stored and fractional decks, if one is due."""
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
