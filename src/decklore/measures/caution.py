"""Whether a set of decks is large and varied enough for its pairs to be trusted."""

from dataclasses import dataclass

import polars as pl


@dataclass(frozen=True)
class CautionSettings:
    few_decks: int = 50
    top_commanders: int = 3
    crowded_share: float = 0.5
    """If the top commanders lead more of the decks than this, pairs only describe their builds."""


SETTINGS = CautionSettings()


def caution(commanders: pl.Series, settings: CautionSettings = SETTINGS) -> str | None:
    """What a reader should know before trusting the pairs of the decks with these commanders."""
    if not len(commanders):
        return "No decks."
    if len(commanders) < settings.few_decks:
        return f"Too few decks ({len(commanders)}) for pairs to mean much."
    counts = commanders.rename("name").value_counts()
    top = counts.sort("count", "name", descending=[True, False]).head(settings.top_commanders)
    share = top["count"].sum() / len(commanders)
    if share <= settings.crowded_share:
        return None
    return (
        f"{share:.0%} of these decks are led by {' or '.join(top['name'])}, "
        "so pairs may only reflect those builds."
    )
