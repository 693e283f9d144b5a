"""How themes connect: two are linked when the same commanders take the cards of both."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from decklore.measures.weighted_decks import WeightedDecks, balanced_weights


@dataclass(frozen=True)
class LinkSettings:
    neighbours: int = 3
    """Each theme is linked to this many others at least, if their correlation is high enough."""
    least_correlation: float = 0.2


SETTINGS = LinkSettings()


def theme_links(
    evidence: WeightedDecks, theme_cards: pl.DataFrame, settings: LinkSettings = SETTINGS
) -> pl.DataFrame:
    """Give `theme_a`, `theme_b` and the `correlation` of their cards' weight across decks."""
    names = theme_cards["theme"].unique().sort()
    places = theme_cards["card_id"].to_numpy(), names.search_sorted(theme_cards["theme"]).to_numpy()
    weights = csr_array((theme_cards["weight"], places), (evidence.picks.shape[1], len(names)))
    held, deck_weights = (evidence.picks @ weights).toarray(), balanced_weights(evidence.rows)
    held -= deck_weights @ held / max(deck_weights.sum(), 1)
    held *= np.sqrt(deck_weights)[:, None]
    held /= np.maximum(np.linalg.norm(held, axis=0), 1e-9)
    correlations = (held.T @ held).round(3)
    np.fill_diagonal(correlations, 0)
    is_near = np.argsort(np.argsort(-correlations, kind="stable")) < settings.neighbours
    a, b = np.nonzero(np.triu(is_near | is_near.T) & (correlations >= settings.least_correlation))
    return pl.DataFrame(
        {"theme_a": names.gather(a), "theme_b": names.gather(b), "correlation": correlations[a, b]}
    )
