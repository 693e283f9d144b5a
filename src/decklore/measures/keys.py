"""Sorts millions of decks by their keys, and finds repeated keys, in little time and memory."""

import numpy as np
import polars as pl
from numpy.typing import NDArray


def key_order(decks: pl.DataFrame, *groups: str) -> NDArray[np.uint32]:
    """Return the rows in the order of `groups`, `source` and `source_id`, none of which is null.

    All but the last have few values, so numbering them is much quicker than comparing their text.
    """
    numbers = np.zeros(decks.height, np.int64)
    for column in decks.select(*groups, "source"):
        values = column.unique().sort()
        numbers = numbers * len(values) + column.cast(pl.Enum(values)).to_physical().to_numpy()
    order: NDArray[np.uint32] = decks["source_id"].arg_sort().to_numpy()
    narrow = numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
    return order[np.argsort(narrow[order], kind="stable")]


def is_repeated(numbers: pl.Series) -> pl.Series:
    """Mark the numbers that occur more than once. Few do, so a sort beats a table of them all."""
    ordered = numbers.sort()
    repeated = ordered.filter(ordered == ordered.shift())
    return numbers.is_in(repeated.implode()).fill_null(False)
