"""Loads the downloaded combos, as frames for the build and as an index for looking them up."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from decklore.cards.catalog import Catalog
from decklore.decks.combos import Combo, ComboIndex, Template
from decklore.store.cache import cached
from decklore.store.catalog import catalog_inputs, load_catalog, own_aliases
from decklore.store.downloads.snapshots import snapshot_ids, stored_snapshots
from decklore.store.folder import DataFolder

if TYPE_CHECKING:
    import polars as pl


def load_combos(folder: DataFolder) -> ComboIndex | None:
    """Return the combos with the card ids of the folder's catalog, or None without the download."""
    if not stored_snapshots(folder, "spellbook"):
        return None
    inputs = catalog_inputs(folder), own_aliases(folder), snapshot_ids(folder, ["spellbook"])
    index = cached(folder, "combos", inputs, ComboIndex, lambda: ComboIndex.of(_combos(folder)))
    return index or None


def combo_frames(
    folder: DataFolder, catalog: Catalog
) -> "tuple[pl.DataFrame, pl.DataFrame] | None":
    """Return the combos and their cards, leaving out any combo with a card that is unknown."""
    # A question that finds the index in the cache must not wait for polars.
    import polars as pl

    from decklore.store.downloads.download import read_download
    from decklore.store.downloads.spellbook import VARIANTS

    if not (stored := read_download(folder, VARIANTS)):
        return None
    by_oracle_id = {card.oracle_id: card for card in catalog.cards if card.oracle_id}
    uses, keys = stored.tables["uses"], ["name", "oracle_id"]
    names = uses.select(keys).unique()
    cards = [by_oracle_id.get(oracle) or catalog.find(name or "") for name, oracle in names.rows()]
    ids = pl.Series([card.card_id if card else None for card in cards], dtype=pl.Int32)
    uses = uses.join(names.with_columns(card_id=ids), on=keys, nulls_equal=True)
    combo_cards = (
        uses.join(uses.filter(pl.col("card_id").is_null()), on="combo_id", how="anti")
        .group_by("combo_id", "card_id")
        .agg(pl.col("quantity").sum(), pl.col("must_be_commander").any())
        .sort("combo_id", "card_id")
    )
    combos = stored.tables["combos"].join(combo_cards, on="combo_id", how="semi")
    return combos.sort("combo_id"), combo_cards


def _combos(folder: DataFolder) -> Iterator[Combo]:
    if not (frames := combo_frames(folder, load_catalog(folder))):
        return
    combos, combo_cards = frames
    pieces = combo_cards.group_by("combo_id").agg("card_id", "quantity", "must_be_commander")
    for row in combos.join(pieces, on="combo_id").iter_rows(named=True):
        must_lead = zip(row["card_id"], row["must_be_commander"], strict=True)
        yield Combo(
            id=row["combo_id"],
            cards=dict(zip(row["card_id"], row["quantity"], strict=True)),
            commanders=tuple(card_id for card_id, must in must_lead if must),
            templates=tuple(Template(**template) for template in row["templates"]),
            prerequisites=tuple(row["prerequisites"].splitlines()),
            results=tuple(row["results"]),
            bracket=row["bracket"],
            commander_bracket=row["commander_bracket"],
        )
