"""The build: a pure function from the raw store to the published tables."""

from collections.abc import Iterator

import msgspec
import numpy as np
import polars as pl
import pyarrow as pa
from threadpoolctl import threadpool_limits

from decklore.pipeline.accepted import Accepted, accept_decks
from decklore.pipeline.deck_facts import add_decks_and_combos
from decklore.pipeline.downloads import add_downloads, load_downloads
from decklore.pipeline.guard import guard_corpus
from decklore.pipeline.jobs import Mapper, Progress, map_locally
from decklore.pipeline.models import add_models
from decklore.pipeline.partitions import add_partitions
from decklore.pipeline.profiles import add_profiles
from decklore.pipeline.provenance import add_provenance, is_current
from decklore.pipeline.screen import UNKNOWN_QUANTITY
from decklore.pipeline.trends import add_trends
from decklore.store.combos import load_combos
from decklore.store.database import BuildSummary, build_summary
from decklore.store.folder import DataFolder
from decklore.store.publish import Staging, publishing

__all__ = ["build", "is_current"]

_DECKS_AT_ONCE = 25_000


def build(
    folder: DataFolder,
    mapper: Mapper = map_locally,
    progress: Progress = lambda stage: None,
    *,
    force: bool = False,
) -> BuildSummary:
    # Stages run jobs side by side. BLAS's own threads would compete with them, and would make the
    # last digits depend on the number of cores.
    with folder.writing(), threadpool_limits(1, "blas"):
        progress("Resolving names and applying the rules")
        accepted = accept_decks(folder, mapper)
        if not force:
            guard_corpus(folder, accepted)
        with publishing(folder) as staging:
            progress(f"Storing {len(accepted.matrix):,} accepted decks")
            staging.insert("cards", accepted.cards)
            catalog = msgspec.msgpack.encode(accepted.catalog)
            staging.insert("internal.catalog", pl.DataFrame({"content": [catalog]}))
            add_decks_and_combos(staging, accepted, load_combos(folder))
            _add_decks(staging, accepted)
            downloads = load_downloads(folder, accepted.catalog)
            add_downloads(staging, downloads, accepted.cards)
            progress("Measuring popularity and influence")
            add_partitions(staging, accepted, mapper)
            progress("Profiling cards and commanders")
            add_profiles(staging, accepted, downloads)
            add_trends(staging, accepted)
            add_models(staging, accepted, mapper, progress, downloads)
            add_provenance(staging, folder, accepted.catalog)
            progress("Checking and publishing")
        summary = build_summary(folder)
    assert summary is not None
    return summary


def _add_decks(staging: Staging, accepted: Accepted) -> None:
    staging.insert("rejections", accepted.rejections)
    staging.insert("unresolved_names", accepted.unresolved_names)
    staging.insert("tournament_results", accepted.tournament_results)
    for rows in _deck_card_ids(accepted):
        staging.insert("internal.deck_card_ids", rows)


def _deck_card_ids(accepted: Accepted) -> Iterator[pa.Table]:
    starts = accepted.matrix.plays.indptr
    for first in range(0, len(accepted.matrix), _DECKS_AT_ONCE):
        decks = accepted.matrix.take(slice(first, first + _DECKS_AT_ONCE))
        quantities = accepted.quantities[starts[first] : starts[first + len(decks)]]
        yield pa.table(
            {
                "deck_id": np.repeat(decks.decks["deck_id"], np.diff(decks.plays.indptr)),
                "card_id": decks.plays.indices,
                "quantity": pa.array(quantities, mask=quantities == UNKNOWN_QUANTITY),
                "is_commander": (decks.plays + decks.leads).data == 2,
            }
        )
