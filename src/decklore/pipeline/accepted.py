"""From the raw store to the accepted decks: screen each batch, then drop the duplicates."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from decklore.cards.catalog import Catalog
from decklore.cards.frame import card_frame
from decklore.decks.record import PRECON_SOURCE
from decklore.errors import InputError
from decklore.measures.events.merge import Events, find_events
from decklore.measures.events.reports import RESULT_COLUMNS
from decklore.measures.matrix import DeckMatrix
from decklore.measures.precons import closest_precons
from decklore.pipeline.card_rules import CardRules
from decklore.pipeline.impossible import correct_values
from decklore.pipeline.jobs import Mapper, map_locally
from decklore.pipeline.screen import screen
from decklore.store.catalog import load_catalog
from decklore.store.folder import DataFolder
from decklore.store.raw import RawStore

_KEY = ["source", "source_id"]
_STORED_COLUMNS = (*_KEY, "format", "updated", "stored_on", "url", "event_id", *RESULT_COLUMNS)
_DECK_COLUMNS = (
    "deck_id", "source", "source_id", "format", "identity", "commander", "companion", "updated",
    "as_of", "url", *RESULT_COLUMNS, "has_quantities", "has_banned_card",
)  # fmt: skip
_NAMES_WITH_SUGGESTIONS = 2_000


@dataclass(frozen=True)
class Accepted:
    catalog: Catalog
    cards: pl.DataFrame
    matrix: DeckMatrix
    """Row i is `deck_id` i. The decks of a format, and of a partition, are consecutive."""
    quantities: NDArray[np.int16]
    """One for each entry of `matrix.plays`."""
    rejections: pl.DataFrame
    unresolved_names: pl.DataFrame
    impossible_values: pl.DataFrame
    events: Events

    @property
    def tournament_results(self) -> pl.DataFrame:
        return self.events.entries

    def by_format(self) -> dict[str, DeckMatrix]:
        return {key[0]: decks for key, decks in self._runs("format")}

    def by_partition(self) -> dict[tuple[str, str], DeckMatrix]:
        return {(key[0], key[1]): decks for key, decks in self._runs("format", "identity")}

    def _runs(self, *columns: str) -> Iterator[tuple[tuple[str, ...], DeckMatrix]]:
        firsts = self.matrix.decks.unique(columns, keep="first", maintain_order=True)
        bounds = pairwise([*firsts["deck_id"], len(self.matrix)])
        for key, (start, stop) in zip(firsts.select(columns).iter_rows(), bounds, strict=True):
            yield key, self.matrix.take(slice(start, stop))


def accept_decks(folder: DataFolder, mapper: Mapper = map_locally) -> Accepted:
    catalog = load_catalog(folder)
    card_rules, stored = CardRules.of(catalog), []

    def jobs() -> Iterator[tuple[pa.Table, CardRules]]:
        for batch in RawStore(folder).current_batches():
            # Rejected decks are part of an event's field too.
            stored.append(pl.DataFrame(batch.select(_STORED_COLUMNS)))
            yield batch, card_rules

    parts = list(mapper(screen, jobs()))
    if not parts:
        raise InputError(
            f"{folder.root} has no decks yet. Run `decklore refresh` to fetch some, or "
            "`decklore import` on files that you have."
        )
    rejections = pl.concat(part.rejections for part in parts)
    unresolved = _with_suggestions(pl.concat(part.unresolved for part in parts), catalog)
    passed = pl.concat(part.passed for part in parts).drop(RESULT_COLUMNS)
    leads = vstack([part.leads for part in parts], format="csr")
    quantities = vstack([part.quantities for part in parts], format="csr")
    del parts

    cards = card_frame(catalog.cards)
    corrected = correct_values(pl.concat(stored), passed, quantities, cards)
    cards = cards.with_columns(released=corrected.released)
    passed = _mark_duplicates(corrected.passed)
    kept = _number_decks(passed.filter(pl.col("row") == pl.col("original")))
    rows = kept["row"].to_numpy()
    quantities = quantities[rows]
    plays = csr_array(
        (np.ones(quantities.nnz, dtype=np.uint8), quantities.indices, quantities.indptr),
        shape=quantities.shape,
    )
    copies = passed.join(
        kept.select("deck_id", original="row", kept_source="source", kept_id="source_id"),
        on="original",
    )
    # A precon may have lost its place to a player's earlier or unchanged copy of it.
    precons = copies.filter(source=PRECON_SOURCE).sort("source_id").unique("deck_id", keep="first")
    precons = precons.sort("source_id")
    closeness = closest_precons(
        plays,
        plays[precons["deck_id"].to_numpy()],
        precons["source_id"],
        cards["is_basic"].to_numpy(),
    )
    lists = copies.select(*_KEY, "deck_id", "commander")
    played = corrected.stored.filter(pl.col("source") != PRECON_SOURCE)
    events = find_events(played.join(lists, on=_KEY, how="left"))
    kept = kept.join(events.reported, on=_KEY, how="left", maintain_order="left")
    return Accepted(
        catalog=catalog,
        cards=cards,
        matrix=DeckMatrix(kept.select(_DECK_COLUMNS).hstack(closeness), plays, leads[rows]),
        quantities=quantities.data,
        rejections=pl.concat([rejections, _duplicates(copies)]).sort("source", "source_id"),
        unresolved_names=unresolved,
        impossible_values=corrected.impossible_values,
        events=events,
    )


def _mark_duplicates(passed: pl.DataFrame) -> pl.DataFrame:
    """Number the decks, and give each the `original` row that stands for it."""
    return (
        passed.with_row_index("row")
        .sort("updated", "source", "source_id", nulls_last=True)
        .with_columns(original=pl.col("row").first().over("format", "commander", "card_set"))
    )


def _number_decks(kept: pl.DataFrame) -> pl.DataFrame:
    return kept.sort("format", "identity", "source", "source_id").with_columns(
        deck_id=pl.int_range(pl.len(), dtype=pl.Int32)
    )


def _duplicates(copies: pl.DataFrame) -> pl.DataFrame:
    return copies.filter(pl.col("row") != pl.col("original")).select(
        "source",
        "source_id",
        reason=pl.lit("duplicate"),
        detail=pl.format("The same {} deck as {} {}.", "commander", "kept_source", "kept_id"),
    )


def _with_suggestions(unresolved: pl.DataFrame, catalog: Catalog) -> pl.DataFrame:
    names = (
        unresolved.group_by("name")
        .agg(pl.col("decks").sum())
        .sort("decks", "name", descending=[True, False])
    )
    # A suggestion takes milliseconds, which a corpus in another language would multiply.
    suggestions = [catalog.suggest(name) for name in names["name"].head(_NAMES_WITH_SUGGESTIONS)]
    padding = [None] * (names.height - len(suggestions))
    return names.with_columns(suggestion=pl.Series([*suggestions, *padding], dtype=pl.String))
