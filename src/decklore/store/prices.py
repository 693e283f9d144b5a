"""Putting the day's prices on a catalog's cards."""

from msgspec.structs import replace

from decklore.cards.catalog import Catalog
from decklore.store.downloads.download import read_download
from decklore.store.downloads.mtgjson import PRICES, cheapest_prices
from decklore.store.folder import DataFolder


def with_prices(folder: DataFolder, catalog: Catalog) -> Catalog:
    """Each card at the cheapest of its printings that may be played."""
    stored = read_download(folder, PRICES)
    if not stored or (prices := cheapest_prices(folder, stored.tables)) is None:
        return catalog
    cheapest = prices.rows_by_key("name", named=True, unique=True)
    priced = [replace(card, **cheapest.get(card.name, {})) for card in catalog.cards]
    return replace(catalog, cards=priced)
