"""Putting the day's prices on a catalog's cards."""

import polars as pl
from msgspec.structs import replace

from decklore.cards.catalog import Catalog
from decklore.store.digests.mtgjson import CARDS, PRICES
from decklore.store.downloads import read_download
from decklore.store.folder import DataFolder


def with_prices(folder: DataFolder, catalog: Catalog) -> Catalog:
    """Each card at the cheapest of its printings that may be played."""
    if not (prices := read_download(folder, PRICES)) or not (cards := read_download(folder, CARDS)):
        return catalog
    cheapest = (
        cards.tables["printings"]
        .filter("is_playable")
        .join(prices.tables["prices"], on="uuid")
        .group_by("name")
        .agg(price_usd=pl.min("usd"), price_eur=pl.min("eur"))
        .rows_by_key("name", named=True, unique=True)
    )
    priced = [replace(card, **cheapest.get(card.name, {})) for card in catalog.cards]
    return replace(catalog, cards=priced)
