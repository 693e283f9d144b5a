"""Each card's best partners."""

import numpy as np
import polars as pl

from decklore.analytics.ease import Singles
from decklore.analytics.matrix import Ints

MIN_DECKS = 20
_PARTNERS = 20


def synergies(inverse: Singles, together: Singles, vocabulary: Ints) -> pl.DataFrame:
    scale = inverse.diagonal() ** -0.5
    scores = -inverse * scale * scale[:, None]
    others = np.argsort(-scores, axis=1)[:, :_PARTNERS]
    rows, ranks = np.indices(others.shape).reshape(2, -1)
    others = others.ravel()
    return pl.DataFrame(
        {
            "card_id": vocabulary[rows],
            "other_id": vocabulary[others],
            "score": scores[rows, others],
            "rank": ranks + 1,
            "together": together[rows, others].astype(np.int64),
        }
    ).filter(pl.col("score") > 0)
