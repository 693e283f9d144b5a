"""The stages that store the cards and sets, and the decks and values that the build left out."""

import polars as pl

from decklore.cards.printings import Printings
from decklore.store.catalog import StoredCatalog
from decklore.store.published.staging import Staging


def add_cards(
    staging: Staging, cards: pl.DataFrame, catalog: StoredCatalog, printings: Printings
) -> None:
    staging.insert("cards", cards)
    staging.insert("sets", printings.sets)
    staging.insert("printings", printings.printings)
    staging.insert("internal.catalog", pl.DataFrame([catalog._asdict()]))


def add_rejections(
    staging: Staging,
    rejections: pl.DataFrame,
    unresolved_names: pl.DataFrame,
    impossible_values: pl.DataFrame,
) -> None:
    staging.insert("rejections", rejections)
    staging.insert("unresolved_names", unresolved_names)
    staging.insert("impossible_values", impossible_values)
