"""How many of a set of decks play each card."""

import polars as pl

from decklore.measures.matrix import DeckMatrix


def popularity(decks: DeckMatrix) -> pl.DataFrame:
    """`card_id`, `decks` and `share`, for each card that is played."""
    counts = pl.DataFrame({"decks": decks.card_counts()}).with_row_index("card_id")
    played = counts.cast(pl.Int32).filter(pl.col("decks") > 0)
    return played.with_columns(share=played["decks"].to_numpy() / max(len(decks), 1))
