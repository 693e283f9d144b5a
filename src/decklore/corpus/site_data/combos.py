"""Lists the combos that the site's pages show."""

import polars as pl

from decklore.resources import query
from decklore.store.published.database import Database

ON_A_PROFILE = 8
"""The page of a card or commander lists those that decks hold, and then others, up to this many."""


def listed_combos(
    database: Database, candidates: str, limit: int = ON_A_PROFILE, **asked: object
) -> pl.DataFrame:
    """Return the best combos of each name, from the candidates that the query so named gives."""
    return database.frame(query(candidates) + query("listed_combos"), {"limit": limit, **asked})


def combos_version(database: Database) -> object:
    return [database.table_versions[table] for table in ("combos", "combo_cards")]
