"""Loads the optional downloads as frames keyed by `card_id`, and fills their tables."""

from datetime import date
from typing import Any

import numpy as np
import polars as pl
from msgspec import Struct
from msgspec.structs import asdict

from decklore.cards.catalog import Catalog
from decklore.cards.frame import with_names
from decklore.colours import IDENTITIES, MASKS
from decklore.measures.commanders.inclusion import ESTIMATED_INCLUSION
from decklore.pipeline.edhrec_rates import PackedCounts, edhrec_rates
from decklore.store.combos import combo_frames
from decklore.store.downloads.download import Download, read_download
from decklore.store.downloads.edhrec import COUNTS, MEANS
from decklore.store.downloads.scryfall import TAGS
from decklore.store.downloads.snapshots import snapshot_in_use
from decklore.store.folder import DataFolder
from decklore.store.published.staging import Staging, as_names

_WORDS = pl.List(pl.String)
_Tables = dict[str, pl.DataFrame]
"""The rows of some tables by their names, with card ids in place of the cards' names."""


def _empty(**schema: Any) -> pl.DataFrame:
    return pl.DataFrame(schema=schema)


_NO_TAGS = {
    "tags": _empty(tag=pl.String, aliases=_WORDS),
    "card_tags": _empty(card_id=pl.Int32, tag=pl.String),
}


class EdhrecCounts(Struct, frozen=True):
    """EDHREC's counts. The frames are empty if they have not been downloaded.

    Each frame holds the rows of the table of the same name, with card ids in place of names.
    """

    edhrec_commanders: pl.DataFrame = _empty(
        commander=pl.String,
        commander_ids=pl.List(pl.Int32),
        identity=pl.String,
        decks=pl.Int32,
        counts_id=pl.Int32,
        counts_decks=pl.Int32,
        **dict.fromkeys(MEANS.values(), pl.Float64),
    )
    """`counts_id` is the card under which EDHREC files the counts for this commander or pair."""
    edhrec_slices: PackedCounts = PackedCounts([], np.zeros(0, np.int32), np.zeros(0))
    """The rows of `edhrec_cards`, unpacked a slice at a time whenever they are iterated."""
    edhrec_shares: pl.DataFrame = _empty(
        card_id=pl.Int32, decks=pl.Int64, allowed_decks=pl.Int64, share=pl.Float64
    )

    @property
    def edhrec_cards(self) -> pl.DataFrame:
        """All the slices as one new frame. It takes 400 MB at the real size, so do not keep it."""
        empty = _empty(
            **dict.fromkeys(("counts_id", "card_id", "decks", "eligible_decks"), pl.Int32),
            **dict.fromkeys(("inclusion", "synergy"), pl.Float32),
        )
        return pl.concat([empty, *(rows.cast(empty.schema) for rows in self.edhrec_slices)])


class Downloads(EdhrecCounts, frozen=True):
    """All the optional downloads: EDHREC's counts, and the tags and the combos in the same form."""

    tags: pl.DataFrame = _NO_TAGS["tags"]
    card_tags: pl.DataFrame = _NO_TAGS["card_tags"]
    combos: pl.DataFrame = _empty(
        combo_id=pl.String,
        bracket=pl.Int32,
        commander_bracket=pl.Int32,
        results=_WORDS,
        templates=_WORDS,
        prerequisites=pl.String,
        popularity=pl.Int64,
        identity=pl.String,
        size=pl.Int32,
    )
    combo_cards: pl.DataFrame = _empty(
        combo_id=pl.String, card_id=pl.Int32, quantity=pl.Int32, must_be_commander=pl.Boolean
    )


def load_downloads(folder: DataFolder, catalog: Catalog) -> Downloads:
    tags, combos = load_tags(folder, catalog), load_combo_tables(folder, catalog)
    frames: dict[str, Any] = {**asdict(load_edhrec(folder, catalog)), **tags, **combos}
    return Downloads(**frames)


def snapshot_version(folder: DataFolder, download: Download) -> tuple[str, date] | None:
    """Return a value that changes whenever a download's frames would, given the same catalog."""
    snapshot = snapshot_in_use(folder, download.name)
    return (snapshot.sha256, snapshot.as_of) if snapshot else None


def add_edhrec(staging: Staging, edhrec: EdhrecCounts, cards: pl.DataFrame) -> None:
    names = cards["name"]
    commanders = edhrec.edhrec_commanders
    staging.insert(
        "edhrec_commanders",
        commanders.drop("commander_ids", "counts_id").with_columns(
            commanders=commanders["commander_ids"].list.eval(
                pl.element().replace_strict(cards["card_id"], names)
            ),
            counts_from=names.gather(commanders["counts_id"]),
        ),
    )
    for rows in edhrec.edhrec_slices:
        staging.insert("internal.edhrec_card_ids", rows.drop("inclusion", "synergy"))
        named = rows.drop("counts_id", "card_id").with_columns(ESTIMATED_INCLUSION).to_arrow()
        named = named.add_column(0, "card", as_names(rows["card_id"].to_numpy(), names))
        named = named.add_column(0, "commander", as_names(rows["counts_id"].to_numpy(), names))
        staging.export_rows("edhrec_cards", named)
    staging.insert("edhrec_shares", with_names(edhrec.edhrec_shares, cards))


def add_tables(staging: Staging, tables: _Tables, cards: pl.DataFrame) -> None:
    for table, rows in tables.items():
        staging.insert(table, with_names(rows, cards))


def load_edhrec(folder: DataFolder, catalog: Catalog) -> EdhrecCounts:
    if not (stored := read_download(folder, COUNTS)):
        return EdhrecCounts()
    counts, averages = stored.tables["counts"], stored.tables["averages"]
    # Not a step for the workers, since a cluster would have to be sent all the counts unpacked.
    return EdhrecCounts(*edhrec_rates(counts, averages, catalog, stored.snapshot.as_of))


def edhrec_commanders(counts: EdhrecCounts) -> pl.DataFrame:
    return counts.edhrec_commanders


def load_tags(folder: DataFolder, catalog: Catalog) -> _Tables:
    if not (stored := read_download(folder, TAGS)):
        return _NO_TAGS
    ids = pl.DataFrame(
        [(card.card_id, card.oracle_id) for card in catalog.cards],
        {"card_id": pl.Int32, "oracle_id": pl.String},
        orient="row",
    )
    card_tags = ids.join(stored.tables["taggings"], on="oracle_id").drop("oracle_id")
    return {"tags": stored.tables["tags"], "card_tags": card_tags.sort("card_id", "tag")}


def load_combo_tables(folder: DataFolder, catalog: Catalog) -> _Tables:
    if not (frames := combo_frames(folder, catalog)):
        return {}
    combos, combo_cards = frames
    masks = pl.Series([MASKS[card.identity] for card in catalog.cards], dtype=pl.Int32)
    facts = (
        combo_cards.with_columns(mask=masks.gather(combo_cards["card_id"]))
        .group_by("combo_id")
        .agg(pl.col("mask").bitwise_or(), size=pl.len().cast(pl.Int32))
    )
    facts = facts.select(
        "combo_id", identity=pl.Series(IDENTITIES).gather(facts["mask"]), size="size"
    )
    kinds = pl.col("templates").list.eval(pl.element().struct["name"].fill_null("Another card"))
    combos = combos.join(facts, on="combo_id", maintain_order="left").with_columns(kinds)
    return {"combos": combos, "combo_cards": combo_cards}
