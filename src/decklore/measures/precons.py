"""Find the decks that are barely changed copies of preconstructed products."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.measures.matrix import Flags
from decklore.measures.precon_weight import SETTINGS, PreconSettings, precon_weight

_DECKS_AT_ONCE = 50_000


def closest_precons(
    plays: csr_array,
    precons: csr_array,
    names: pl.Series,
    is_basic: Flags,
    settings: PreconSettings = SETTINGS,
) -> pl.DataFrame:
    """Return, for each deck, the `precon` that it is close to, if any, and its `weight`."""
    closest, shares = np.zeros(plays.shape[0], dtype=np.int64), np.zeros(plays.shape[0])
    if len(names):
        contents = np.ascontiguousarray((precons.toarray() * ~is_basic).T, dtype=np.uint8)
        sizes = np.maximum(contents.sum(axis=0), 1).astype(np.float32)
        for start in range(0, plays.shape[0], _DECKS_AT_ONCE):
            rows = slice(start, start + _DECKS_AT_ONCE)
            kept = (plays[rows] @ contents) / sizes
            closest[rows], shares[rows] = kept.argmax(axis=1), kept.max(axis=1)
    positions = pl.Series(closest).set(pl.Series(shares < settings.close_share - 1e-6), None)
    return pl.DataFrame(
        {
            "precon": names.extend_constant(None, 1).gather(positions),
            "weight": precon_weight(shares, settings),
        }
    )
