"""The build: a pure function from the raw store to the published tables."""

import hashlib
from collections.abc import Iterator

import msgspec
import numpy as np
import polars as pl
import pyarrow as pa
from threadpoolctl import threadpool_limits

from decklore.cards.catalog import Catalog
from decklore.errors import InputError
from decklore.pipeline.accepted import Accepted, accept_decks
from decklore.pipeline.downloads import add_downloads, downloads_fingerprint, load_downloads
from decklore.pipeline.jobs import Mapper, Progress, map_locally
from decklore.pipeline.models import add_models
from decklore.pipeline.partitions import add_partitions
from decklore.pipeline.profiles import add_profiles
from decklore.pipeline.screen import UNKNOWN_QUANTITY
from decklore.pipeline.trends import add_trends
from decklore.resources import code_digest
from decklore.store.catalog import load_catalog
from decklore.store.database import BuildSummary, build_summary
from decklore.store.folder import DataFolder
from decklore.store.publish import Staging, publishing
from decklore.store.raw import RawStore

_DECKS_AT_ONCE = 25_000


def build(
    folder: DataFolder, mapper: Mapper = map_locally, progress: Progress = lambda stage: None
) -> BuildSummary:
    # Stages run jobs side by side. BLAS's own threads would compete with them, and would make the
    # last digits depend on the number of cores.
    with folder.writing(), threadpool_limits(1, "blas"):
        progress("Resolving names and applying the rules")
        accepted = accept_decks(folder, mapper)
        with publishing(folder) as staging:
            progress(f"Storing {len(accepted.matrix):,} accepted decks")
            staging.insert("cards", accepted.cards)
            catalog = msgspec.msgpack.encode(accepted.catalog)
            staging.insert("internal.catalog", pl.DataFrame({"content": [catalog]}))
            _add_decks(staging, accepted)
            downloads = load_downloads(folder, accepted.catalog)
            add_downloads(staging, downloads, accepted.cards)
            progress("Measuring popularity and influence")
            add_partitions(staging, accepted, mapper)
            progress("Profiling cards and commanders")
            add_profiles(staging, accepted)
            add_trends(staging, accepted)
            add_models(staging, accepted, mapper, progress, downloads)
            raw_decks = RawStore(folder).current("digest")
            staging.insert(
                "internal.build",
                pl.DataFrame(
                    {
                        "fingerprint": [_fingerprint(folder, accepted.catalog, raw_decks)],
                        "raw_decks": [raw_decks.height],
                        "is_invented": [folder.is_demo],
                    }
                ),
            )
            progress("Checking and publishing")
        summary = build_summary(folder)
    assert summary is not None
    return summary


def is_current(folder: DataFolder) -> bool:
    """Whether building again would publish the same tables."""
    try:
        summary = build_summary(folder)
    except InputError:
        return False
    if summary is None or not folder.parquet.is_dir():
        return False
    raw_decks = RawStore(folder).current("digest")
    return summary.fingerprint == _fingerprint(folder, load_catalog(folder), raw_decks)


def _fingerprint(folder: DataFolder, catalog: Catalog, raw_decks: pl.DataFrame) -> str:
    """Of content rather than files: MTGJSON's change daily, and batches get merged."""
    digest = hashlib.sha256(msgspec.msgpack.encode(catalog))
    digest.update(raw_decks["digest"].sort().to_numpy().tobytes())
    digest.update(downloads_fingerprint(folder).encode())
    digest.update(code_digest())
    return digest.hexdigest()


def _add_decks(staging: Staging, accepted: Accepted) -> None:
    staging.insert("decks", accepted.matrix.decks)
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
